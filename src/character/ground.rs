//! How a model stands on the ground, and how each clip carries it over the ground.

use glam::{Affine3A, DVec2, Quat, Vec3};

use super::motion::{Body, Motion, Travel, braking_curve, heading_of, turned, wrap_degrees};

/// What a clip's ground speed comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpeedSource {
    RootMotion,
    Setup,
    PlantedFeet,
    /// The clip stays in place.
    Nothing,
}

/// How one clip travels, as it is played.
pub(crate) struct Ground {
    pub travel: Travel,
    /// In metres a second: the mean, or for an in-place run-stop the speed it starts at.
    pub speed: f64,
    pub source: SpeedSource,
}

/// What a clip is played as, which says how to read travel from its feet.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Usage {
    /// A loop that walks or runs.
    Gait,
    Loop,
    RunStop,
    Once,
}

impl Ground {
    pub fn of(body: &Body, motion: &Motion, placement: &Placement, usage: Usage, set_speed: Option<f64>) -> Self {
        if let Some(travel) = &motion.travel {
            let travel = travel.map(|offset| placement.place(offset));
            return Self {
                speed: travel.per_lap().length() / motion.duration(),
                travel,
                source: SpeedSource::RootMotion,
            };
        }
        // The travel for a speed of 1, and the speed that the feet suggest.
        let steady = |heading: f64| Travel::steady(turned(DVec2::Y, heading) * motion.duration());
        let implied = motion.track.implied_velocity;
        let (unit_travel, estimate) = match usage {
            Usage::RunStop => match braking_curve(body, &motion.track, placement.forward()) {
                (curve, initial) if initial > 0.0 => (curve.map(|at| turned(at, -placement.facing) / initial), initial),
                _ => (even_braking(motion.duration()), 0.0),
            },
            Usage::Gait | Usage::Loop if implied != DVec2::ZERO => {
                let speed = if usage == Usage::Gait { implied.length() } else { 0.0 };
                (steady((heading_of(placement.place(implied)) / 45.0).round() * 45.0), speed)
            }
            _ => (steady(0.0), 0.0),
        };
        // Rounded, so that the figure shown is the one used, and typing it in changes nothing.
        let speed = set_speed.unwrap_or((estimate * placement.scale * 1000.0).round().min(1e6) / 1000.0);
        let source = match set_speed {
            Some(_) => SpeedSource::Setup,
            None if speed > 0.0 => SpeedSource::PlantedFeet,
            None => SpeedSource::Nothing,
        };
        let travel = if speed > 0.0 { unit_travel.map(|offset| offset * speed) } else { Travel::default() };
        Self { travel, speed, source }
    }
}

/// From a speed of 1 down to 0, for a run-stop with no feet to go by.
fn even_braking(duration: f64) -> Travel {
    let knots = (0..=32).map(|step| f64::from(step) / 32.0);
    Travel::through(knots.map(|phase| (phase, DVec2::Y * duration * phase * (1.0 - phase / 2.0))))
}

/// A walk further than this many degrees from every axis says nothing clear about the facing.
const FACING_TOLERANCE: f64 = 25.0;

/// From the model's space to the character's: metres, facing +Z, standing on y = 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub scale: f64,
    /// The heading that the model was authored with, in degrees.
    pub facing: f64,
    pub character_from_model: Affine3A,
    /// The height of the ground. It is 0 unless a game keeps its root elsewhere, as in the middle of a capsule.
    pub floor: f32,
}

impl Placement {
    pub fn new(body: &Body, scale: f64, facing: f64) -> Self {
        let character_from_model = Affine3A::from_scale_rotation_translation(
            Vec3::splat(scale as f32),
            Quat::from_rotation_y(-facing.to_radians() as f32),
            Vec3::Y * (-body.floor * scale as f32),
        );
        Self { scale, facing, character_from_model, floor: 0.0 }
    }

    pub fn guess_scale(body: &Body) -> f64 {
        let height = f64::from(body.height);
        if (0.3..=10.0).contains(&height) {
            return 1.0;
        }
        let powers = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6];
        let miss = |scale: &f64| (height * scale / 1.5).ln().abs();
        powers.into_iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(1.0)
    }

    pub fn guess_facing<'a>(gaits: impl Iterator<Item = &'a Motion>) -> f64 {
        let heading = gaits.map(Motion::velocity).find(|direction| *direction != DVec2::ZERO).map_or(0.0, heading_of);
        let axis = (heading / 90.0).round() * 90.0;
        if (heading - axis).abs() <= FACING_TOLERANCE { wrap_degrees(axis) + 0.0 } else { 0.0 }
    }

    /// The forward direction, in the model's space.
    pub fn forward(&self) -> DVec2 {
        turned(DVec2::Y, self.facing)
    }

    /// Takes a ground vector from the model's space to the character's.
    pub fn place(&self, vector: DVec2) -> DVec2 {
        turned(vector, -self.facing) * self.scale
    }
}
