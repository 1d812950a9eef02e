//! What a detector hands on to be explained.

use std::ops::Range;

use glam::{DVec2, Vec3};

use super::jump_causes::JumpCause;
use crate::analysis::Kind;
use crate::character::motion::Flaw;
use crate::controller::ClipId;
use crate::trace::{Change, Event, NodeId, Transition};
/// A measurement that is over its limit, and is yet to be explained.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub kind: Kind,
    /// The tick to look at. It is within `ticks`.
    pub tick: usize,
    pub ticks: Range<usize>,
    /// In the kind's unit.
    pub value: f64,
    /// `None` for the character as a whole, and for what has no place.
    pub joint: Option<String>,
    /// From and to, in world metres.
    pub place: Option<[Vec3; 2]>,
    pub evidence: Evidence,
    /// For a jump, how far its point usually moves in a sixtieth of a second there, which hides it. In metres.
    pub usual_step: f64,
    /// Whether nothing but fingers moves.
    pub is_of_fingers: bool,
}

/// What the detector saw, beyond the size.
#[derive(Clone, Debug)]
pub(crate) enum Evidence {
    /// It happens at the instant of this switch.
    Switch(Transition),
    Slide(Drift),
    Judder(Judder),
    Stray(Stray),
    Stuck(Stuck),
    /// The character turns by the candidate's value at once, or else the long way round.
    Heading {
        is_at_once: bool,
    },
    /// A foot goes under the floor in this fade.
    Sunk(Transition),
    /// The state that this change enters is entered so many times, and left again each time.
    Flapping(Change, usize),
    /// A planted foot goes round with the character.
    Turn,
    Seam(ClipId),
    Doubled([Event; 2]),
    Filtered(Event),
    /// The events, by their names' indices, that a clip had still to fire when this switch came.
    CutOff(Transition, ClipId, Vec<u32>),
    /// Whether the key still waited when measuring stopped.
    Wait {
        goes_on: bool,
    },
    /// Into a state, and out of it.
    Flicker([Change; 2]),
    /// A pose that jumps from one frame to the next, with what the frames show there.
    Jump(Option<JumpCause>),
    /// What the weights sum to, at their worst.
    Sum(f64),
    /// It is within this clip.
    Flaw(ClipId, Flaw),
    /// With the param's index.
    Trigger(usize, Fate),
}

/// What came of a trigger.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fate {
    /// With the place of the change that used it.
    Used(usize),
    Dropped,
    StillRaised,
}

impl Candidate {
    /// One that lasts a tick, with no joint or place.
    pub fn new(kind: Kind, tick: usize, value: f64, evidence: Evidence) -> Self {
        Self {
            kind,
            tick,
            ticks: tick..tick + 1,
            value,
            joint: None,
            place: None,
            evidence,
            usual_step: 0.0,
            is_of_fingers: false,
        }
    }
}

/// How far a planted foot and the root went over the ground in so many seconds, in the character's space.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ways {
    pub seconds: f64,
    pub slip: DVec2,
    pub root: DVec2,
}

impl std::ops::Add for Ways {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { seconds: self.seconds + other.seconds, slip: self.slip + other.slip, root: self.root + other.root }
    }
}

/// What moved while a foot slid.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Drift {
    /// On the ticks on which it slipped.
    pub own: Ways,
    /// Those of whichever foot stood most firmly in the stride around it, if the root and the clips kept on as they
    /// were. One contact may be a mere scuff, and says little of a gait.
    pub stride: Option<Ways>,
    /// The length of its path while a fade ran, and while none did.
    pub in_fades: f64,
    pub outside_fades: f64,
}

/// Something that moves by fits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Judder {
    /// The node whose time moves by fits. Otherwise the root does.
    pub node: Option<NodeId>,
    /// Whether it stands still between its fits. Otherwise it moves on, and is corrected.
    pub waits: bool,
    /// How many fits, and how many frames, there are in a second.
    pub rate: f64,
    pub frame_rate: f64,
}

/// How a joint is out of place.
#[derive(Clone, Debug)]
pub(crate) enum Stray {
    /// With the name of the topmost joint that is off.
    FromItsClips(String),
    /// It turns further on its parent than a trunk can.
    Twisted,
    /// With the name of its parent.
    Late(String),
}

/// How logic is stuck.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stuck {
    /// With the seconds into the clip at which it stands.
    AtItsStart(NodeId, f64),
    /// A layer above the base holds a clip's last pose.
    AtItsEnd {
        layer: usize,
        node: NodeId,
    },
    Reentered(NodeId),
    /// With the param's index, and the values that it goes between.
    Swept(usize, [f64; 2]),
}
