//! How the base layer's state moves the character.

use glam::DVec2;

use super::definition::{Machine, State};
use super::facts::Facts;
use super::layer::LayerRun;
use crate::player::{Facing, turn_toward};
use crate::setup::{Moving, Turn};

/// In the air, a state that gives no `up` falls at this many metres a second in a second.
const GRAVITY: f64 = 9.81;
/// In metres a second. It keeps every position finite, whatever an expression gives.
const FASTEST: f64 = 1e6;

#[derive(Clone, Debug, Default)]
pub(crate) struct Ground {
    pub position: DVec2,
    /// The last tick's step over the ground.
    pub step: DVec2,
    /// The step that it had when the state was entered.
    pub(super) kept_step: DVec2,
    climb: f64,
    facing: Facing,
}

impl Ground {
    pub(super) fn turn(machine: &Machine, state: &State, facts: &mut Facts) {
        let direction = match state.turn {
            Turn::Input if facts.moving => libm::atan2(-facts.axes[0], facts.axes[1]).to_degrees(),
            Turn::Camera => 0.0,
            _ => return,
        };
        facts.heading = turn_toward(facts.heading, facts.camera_yaw + direction, machine.dt * machine.rotate_speed)
            .unwrap_or(facts.heading);
    }

    #[inline]
    pub(super) fn move_on(&mut self, machine: &Machine, state: &State, base: &LayerRun, facts: &mut Facts) {
        self.facing.turn_to(facts.heading);
        let speed = |axis: usize| {
            state.velocity[axis].as_ref().map(|speed| speed.value(facts, &facts.layers[0]).clamp(-FASTEST, FASTEST))
        };
        self.step = match state.motion {
            _ if speed(0).or(speed(1)).is_some() => {
                self.facing.to_world(DVec2::new(-speed(1).unwrap_or(0.0), speed(0).unwrap_or(0.0)) * machine.dt)
            }
            Moving::None => DVec2::ZERO,
            Moving::Root if !state.moves_by_code() => self.facing.to_world(base.mixer.root_motion),
            Moving::Root | Moving::Keep => self.kept_step,
        };
        self.position += self.step;
        self.climb = speed(2).unwrap_or(if facts.height > 0.0 { self.climb - GRAVITY * machine.dt } else { 0.0 });
        facts.height = (facts.height + self.climb * machine.dt).max(0.0);
        if state.turn != Turn::Never {
            facts.heading = base.mixer.turned(facts.heading);
        }
    }
}
