//! A motion, with what is worked out about it only when asked for.

use std::ops::Deref;
use std::sync::OnceLock;

use super::{Body, Feet, Health, Motion};

#[derive(Debug)]
pub(crate) struct Examined {
    motion: Motion,
    health: OnceLock<Health>,
}

impl Examined {
    pub fn new(motion: Motion) -> Self { Self { motion, health: OnceLock::new() } }

    /// The feet are those that it was measured with.
    pub fn health(&self, body: &Body, feet: &Feet) -> &Health {
        self.health.get_or_init(|| Health::examine(body, feet, &self.motion))
    }
}

impl Deref for Examined {
    type Target = Motion;

    fn deref(&self) -> &Motion { &self.motion }
}
