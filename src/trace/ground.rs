//! What a game's character stands on.

use glam::{Vec2, Vec3};

use super::Trace;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Ground {
    pub is_grounded: Option<bool>,
    /// How far the floor is above the root, in metres.
    pub height: Option<f32>,
    /// How far it rises in a metre along the world's x and z.
    pub slope: Vec2,
    /// In metres a second, as of a platform.
    pub velocity: Vec3,
}

impl Trace {
    /// All is unknown where the game does not say.
    #[inline]
    pub fn ground(&self, tick: usize) -> Ground {
        self.grounds.get(tick).copied().unwrap_or_default()
    }
}
