//! What a game tells the player before it starts.

use crate::controller::{Clip, ClipId, Fade};
use crate::trace::NodeId;

/// What one of the player's nodes plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Clip(ClipId),
    /// The walk and the run, mixed by shares that sum to 1. They may be the same clip.
    Blend {
        clips: [ClipId; 2],
        /// Whether they share one normalized time.
        synced: bool,
    },
}

impl Source {
    /// The player has a node for each of its clips, and then the blend.
    pub fn node(self, clips: &[Clip]) -> NodeId {
        NodeId::new(if let Self::Clip(clip) = self { clip.index() } else { clips.len() })
    }
}

/// The clip that plays each part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Roles {
    /// Played while standing.
    pub idle: ClipId,
    /// Played while T is held, and the first clip of the Move blend.
    pub walk: ClipId,
    /// The second clip of the Move blend. It may be the walk.
    pub run: ClipId,
    /// Without it, a release goes to Idle.
    pub run_stop: Option<ClipId>,
    /// Without it, Space does nothing.
    pub jump: Option<ClipId>,
    /// There is nothing to blend: Move plays `walk` alone.
    pub(crate) no_gait: bool,
}

impl Roles {
    /// Roles with no run-stop and no jump.
    pub fn new(idle: ClipId, walk: ClipId, run: ClipId) -> Self {
        Self { idle, walk, run, run_stop: None, jump: None, no_gait: false }
    }

    /// What Move plays.
    pub(crate) fn move_source(&self, synced: bool) -> Source {
        if self.no_gait { Source::Clip(self.walk) } else { Source::Blend { clips: [self.walk, self.run], synced } }
    }
}

/// The setup file's `[player]` table.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// How much `walk_to_run` changes in a second.
    pub walk_to_run_rate: f64,
    /// The blend's playback rate at a walk.
    pub walk_speed: f64,
    /// The blend's playback rate at a run.
    pub run_speed: f64,
    /// The share of the remaining turn that is made in a second.
    pub rotate_speed: f64,
    /// A release above this `walk_to_run` plays the run-stop.
    pub stop_threshold: f64,
    /// Whether moving again cuts the run-stop short.
    pub stop_interruptible: bool,
    /// Whether walk and run share one normalized time.
    pub blend_sync: bool,
    /// Whether the root's speed follows the fade into Idle and Jump.
    pub fade_root_motion: bool,
    /// Whether a jump travels only from take-off to landing.
    pub jump_speed_in_air: bool,
    /// The share of the jump after which a held direction leaves it.
    pub jump_exit_time: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            walk_to_run_rate: 1.0,
            walk_speed: 1.0,
            run_speed: 1.0,
            rotate_speed: 5.0,
            stop_threshold: 0.4,
            stop_interruptible: false,
            blend_sync: true,
            fade_root_motion: false,
            jump_speed_in_air: false,
            jump_exit_time: 1.0,
        }
    }
}

/// The node that a switch is about to leave.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outgoing {
    pub source: Source,
    /// Normalized, and never wrapped.
    pub time: f64,
    /// A blend's share for its second clip.
    pub share: f32,
}

/// Chooses the fade for each switch. A [`Fade`] chooses itself every time.
pub(crate) trait Transitions {
    /// The fade from the current node to `to`. If that is a blend, its second clip will have `share`.
    fn fade(&self, from: Outgoing, to: Source, share: f64) -> Fade;
}

impl Transitions for Fade {
    fn fade(&self, _: Outgoing, _: Source, _: f64) -> Fade {
        *self
    }
}
