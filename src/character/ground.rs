//! How each clip carries the character over the ground.

use glam::DVec2;

use super::Placement;
use crate::character::motion::{Body, Motion, Travel, braking_curve, heading_of, turned};

/// What a clip's ground speed comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpeedSource {
    RootMotion,
    Setup,
    PlantedFeet,
    /// It stays in place.
    Nothing,
}

pub(crate) struct Ground {
    pub travel: Travel,
    /// In metres a second: the mean, or for an in-place run-stop the speed it starts at.
    pub speed: f64,
    pub source: SpeedSource,
}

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
