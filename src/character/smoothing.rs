//! What the smoother is told of a character.

use glam::{Affine3A, Vec3};

use super::Character;
use super::motion::Legs;
use crate::runtime::{Cures, Lock};

/// The lock takes a character to be at most so many legs tall, since a large head makes no larger steps.
const MOST_LEGS: f32 = 4.0;

/// The setup's `[smoother]` table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SmootherTuning {
    pub enabled: bool,
    /// The seconds over which a pop is hidden.
    pub duration: f64,
}

/// The setup's `[foot_lock]` table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LockTuning {
    pub enabled: bool,
    /// How far a held foot may be left behind before it steps, in metres.
    pub step: f64,
    /// How long a foot takes to rejoin its animation, in seconds.
    pub release: f64,
}

/// The default changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Smoothing {
    pub pops: SmootherTuning,
    pub feet: LockTuning,
}

impl Smoothing {
    pub fn is_on(&self) -> bool {
        self.pops.enabled || self.feet.enabled
    }
}

impl Character {
    /// The smoother's settings, and the node that is its base. With none, the base is the model's own space.
    pub fn cures(&self) -> (Cures, Option<usize>) {
        let (Smoothing { pops, feet }, placement) = (self.smoothing, &self.placement);
        let on_the_floor = Affine3A::from_translation(Vec3::NEG_Y * placement.floor) * placement.character_from_model;
        let legs = feet.enabled.then(|| Legs::find(&self.body, &self.feet, placement.forward()));
        let lengths = legs.iter().flat_map(|legs| legs.legs.iter().flatten()).map(|leg| leg.length);
        let leg = lengths.fold(0.0, f32::max) * placement.scale as f32;
        let (legs, base) = legs.and_then(|legs| legs.to_bend(&self.body, &self.feet, on_the_floor)).unzip();
        let (height, step, release) =
            ((self.height() as f32).min(MOST_LEGS * leg), feet.step as f32, feet.release as f32);
        let lock = legs.map(|legs| Lock { legs, height, step, release });
        (Cures { duration: if pops.enabled { pops.duration as f32 } else { 0.0 }, lock }, base.flatten())
    }
}
