use std::fmt;

use crate::trace::Switch;

/// The player's state. Move and Stop are the children of one parent state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// Standing, or walking on the spot while T is held.
    Idle,
    /// Walking or running.
    Move,
    /// Playing the run-stop.
    Stop,
    /// Playing the jump.
    Jump,
    /// Playing a clip that was asked for by hand.
    Preview,
}

impl State {
    pub(crate) const ALL: [Self; 5] = [Self::Idle, Self::Move, Self::Stop, Self::Jump, Self::Preview];

    /// The name that traces use.
    pub fn name(self) -> &'static str {
        ["Idle", "Move", "Stop", "Jump", "Preview"][self as usize]
    }
}

/// Why the player changed its state or its node. It prints as a phrase.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// A direction is held.
    Moving,
    /// No direction is held any more.
    Released {
        /// The blend parameter at that moment.
        walk_to_run: f64,
        /// What it was compared with.
        threshold: f64,
    },
    /// T is held.
    THeld,
    /// T is not held any more.
    TReleased,
    /// Space went down.
    SpacePressed,
    /// The run-stop or the jump has played out.
    ClipEnded,
    /// A clip was asked for by hand.
    Requested,
    /// The jump is past its exit time, and a direction is held.
    ExitTime,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Released { walk_to_run, threshold } => {
                let sign = if walk_to_run > threshold + crate::trace::SLACK { '>' } else { '≤' };
                return write!(f, "keys released, walk_to_run {walk_to_run:.2} {sign} {threshold:.2}");
            }
            Self::Moving => "a direction is held",
            Self::THeld => "T is held",
            Self::TReleased => "T released",
            Self::SpacePressed => "Space pressed",
            Self::ClipEnded => "the clip played to its end",
            Self::ExitTime => "a direction is held past the exit time",
            Self::Requested => "a preview was requested",
        })
    }
}

/// A change of state, a switch of node, or both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    /// The state before. It may be the same as the state after.
    pub from: State,
    /// The state after.
    pub to: State,
    /// Why.
    pub cause: Cause,
    /// What the mixer did, if anything.
    pub(crate) switch: Option<Switch>,
}
