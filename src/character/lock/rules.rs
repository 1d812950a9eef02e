//! What the foot lock is told: its settings, and the animation on each tick.

use glam::{Affine3A, Vec2};

use crate::character::motion::{Feet, Legs};

/// The setup's `[foot_lock]` table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LockTuning {
    pub enabled: bool,
    /// How far a held foot may be left behind before it steps, in metres.
    pub step: f64,
    /// How long a foot takes to rejoin its animation, in seconds.
    pub release: f64,
}

#[derive(Debug)]
pub(crate) struct FootLock {
    pub tuning: LockTuning,
    pub legs: Legs,
    /// The character's height, in metres.
    pub height: f32,
}

/// One tick of the animation, in the character's space as it is after that tick.
pub(crate) struct Moment<'a> {
    pub seconds: f32,
    /// Whether nothing carries over from the tick before.
    pub is_break: bool,
    /// How the root moved, and how it turned in radians.
    pub step: Vec2,
    pub turn: f32,
    pub feet: &'a Feet,
    pub scale: f32,
    pub matrices: &'a [Affine3A],
}

/// What the clips say of one foot.
#[derive(Clone, Copy)]
pub(crate) struct Footfall<'a> {
    /// The weight of the clips that have it planted.
    pub planted: f32,
    /// The height of the ground under it.
    pub ground: f32,
    /// In a gait, the seconds until the animation lifts a foot. It is seldom asked.
    pub lifts_in: &'a dyn Fn(usize) -> Option<f32>,
    /// Whether a gait plays with no fade, so that any drift comes from the gait.
    pub is_in_stride: bool,
}
