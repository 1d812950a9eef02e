//! What a game says, in fadescope's space and whatever the file or the socket that it came by.

use glam::{DQuat, DVec3};

use crate::character::MixRule;
use crate::rig::Transform;
use crate::trace::{Ground, Joint, Seat};

/// The event on a frame that follows some which were not sent.
pub(crate) const FRAMES_DROPPED: &str = "frames dropped";
/// With a joint's name, the event on a frame whose pose could not be sent.
pub(crate) const NAN_IN: &str = "NaN in ";

/// What holds for a whole run.
#[derive(Clone, Debug, Default)]
pub(crate) struct About {
    pub source: Option<String>,
    pub character: Option<String>,
    /// A model's path, as the game wrote it.
    pub model: Option<String>,
    /// Metres in one unit of the game's own, where that is not 1. All lengths here are in metres even so.
    pub own_unit: Option<f32>,
    /// No joint is its own ancestor.
    pub joints: Vec<Joint>,
    /// The bind pose: a position and a rotation for each joint, wherever in the world the character stood.
    pub rest: Option<Vec<f32>>,
    /// Each joint's transform in its parent when no clip moves it. Empty unless the game says.
    pub locals: Vec<Transform>,
    pub mix_rule: MixRule,
    /// Whether its clips move its root.
    pub has_root_motion: bool,
    /// Whether its frames may say which node plays each clip, which is current, and what the character stands on.
    pub tells_its_tree: bool,
}

impl About {
    /// Whether fadescope wrote it from an input or as a remix, so that it can be made again.
    pub fn is_simulated(&self) -> bool {
        let version = self.source.as_deref().and_then(|source| source.strip_prefix("fadescope "));
        version.is_some_and(|version| version.starts_with(|first: char| first.is_ascii_digit()))
    }

    /// Whether fadescope's own mixer made the run, so that its words mean what they do here.
    pub fn is_our_own(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.starts_with("fadescope"))
    }
}

/// One frame. What is left out stays as it was. All numbers are finite, and rotations are of unit length.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    pub time: f64,
    pub root: Option<(DVec3, DQuat)>,
    /// A position and a rotation for each joint, in the world.
    pub pose: Option<Vec<f64>>,
    pub keys: Option<Vec<String>>,
    pub yaw: Option<f64>,
    pub params: Vec<(String, f64)>,
    pub layers: Option<Vec<LayerReport>>,
    /// Each with its clip, if that is known.
    pub events: Vec<(String, Option<String>)>,
    pub teleport: bool,
    /// Whether the pose was not finite, so that the last one stands in for it.
    pub has_lost_its_pose: bool,
    /// With the floor's height in the world, where that is known. The `height` within is not set.
    pub ground: Option<(Ground, Option<f64>)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LayerReport {
    pub name: Option<String>,
    pub state: Option<String>,
    pub weight: f64,
    pub clips: Option<Vec<ClipReport>>,
    pub placing: Placing,
    /// The `id` of the play that is fading in, or has.
    pub current: Option<String>,
    pub switch: Option<SwitchReport>,
}

/// A switch in the words of the user's editor or code.
#[derive(Clone, Debug, Default, serde::Deserialize)]
pub(crate) struct SwitchReport {
    pub name: Option<String>,
    /// The setting that holds its length.
    pub setting: Option<String>,
    /// In seconds.
    pub duration: Option<f64>,
}

/// Which slot each of a layer's clips gets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Placing {
    /// Any that is free.
    #[default]
    Free,
    /// The clips are the mixer's ports in order, and an empty name is an empty port. `current` is fading in, or has.
    Ports { current: Option<usize> },
}

/// One clip of a blend.
#[derive(Clone, Debug)]
pub(crate) struct LeafReport {
    pub clip: String,
    pub share: f64,
    /// What is added to the blend's time, in laps.
    pub shift: f64,
    /// Its own seconds, where it does not go by the blend's time.
    pub time: Option<f64>,
}

/// A clip that plays, or a blend of several.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClipReport {
    pub name: String,
    /// It tells two plays of one clip apart.
    pub id: String,
    pub weight: f64,
    /// In seconds from the clip's start.
    pub time: f64,
    pub speed: Option<f64>,
    /// Empty for a clip that goes by its own name. A blend's time is that of its first leaf, or of its heaviest where
    /// each has its own.
    pub leaves: Vec<LeafReport>,
    /// Whether it holds what was drawn before the layer's last switch.
    pub is_held: bool,
    pub seat: Option<Seat>,
}
