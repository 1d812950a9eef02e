//! What is wrong within one clip, whatever plays it.

mod feet;
mod frames;

pub(crate) use feet::{Foothold, Pace};
pub(super) use frames::frame_times;

use super::{Body, Feet, Motion};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum FlawKind {
    /// One frame is out of line with those on both sides.
    Spike,
    /// The first or the last frame is in quite another pose.
    StrayEnd {
        is_bind_pose: bool,
    },
    /// A loop stands still for a frame at its seam.
    HeldFrame,
    /// A loop lacks its last frame.
    FrameShort,
    BelowFloor,
    /// The clip stands in place on feet that slide.
    Skating,
    /// The ground passes at another speed than its feet step.
    WrongSpeed,
    /// The clip takes more strides in a lap than the clip that it is blended with.
    Strides {
        strides: usize,
        partner_strides: usize,
    },
}

impl FlawKind {
    /// The name in JSON reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Spike => "spike",
            Self::StrayEnd { .. } => "stray_frame",
            Self::HeldFrame => "held_frame",
            Self::FrameShort => "frame_short",
            Self::BelowFloor => "below_floor",
            Self::Skating => "skating",
            Self::WrongSpeed => "wrong_speed",
            Self::Strides { .. } => "strides",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Flaw {
    pub kind: FlawKind,
    /// From 0 to 1.
    pub phase: f64,
    /// The node at which it shows most.
    pub node: usize,
    /// How far that node is out of place.
    pub size: f64,
}

/// What is wrong within one clip, in the model's units. Whether each flaw matters depends on how the clip is played.
#[derive(Debug, Default)]
pub(crate) struct Health {
    pub flaws: Vec<Flaw>,
    /// The usual time between its keys, if they are close enough to be frames.
    pub frame_seconds: Option<f64>,
    /// How its feet step, if they do.
    pub pace: Option<Pace>,
    pub foothold: Option<Foothold>,
}

impl Health {
    pub(super) fn examine(body: &Body, feet: &Feet, motion: &Motion) -> Self {
        let (mut flaws, frame_seconds) = frames::examine(body, motion);
        let pace = Pace::of(body, feet, motion);
        flaws.extend(feet::skating(body, feet, motion).filter(|_| pace.is_none()));
        Self { flaws, frame_seconds, pace, foothold: feet::foothold(body, feet, motion) }
    }
}
