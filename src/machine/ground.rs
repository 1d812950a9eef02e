//! How the base layer's state moves the character.

use glam::DVec2;

use super::definition::{Machine, State};
use super::facts::Facts;
use super::layer::LayerRun;
use crate::character::motion::wrap_degrees;
use crate::player::turn_toward;
use crate::setup::{Moving, Turn};

/// In the air, a state that gives no `up` falls at this many metres a second in a second.
const GRAVITY: f64 = 9.81;
/// In metres a second. It keeps every position finite, whatever an expression gives.
const FASTEST: f64 = 1e6;

#[derive(Clone, Debug)]
pub(crate) struct Ground {
    pub position: DVec2,
    /// The last tick's.
    pub step: DVec2,
    /// The step that it had when the state was entered.
    pub(super) kept_step: DVec2,
    climb: f64,
    /// A heading, with its sine and cosine.
    facing: (f64, (f64, f64)),
    has_turning_clips: bool,
}

impl Ground {
    pub(super) fn new(machine: &Machine) -> Self {
        let has_turning_clips =
            machine.nodes.iter().flat_map(|node| &node.leaves).any(|clip| !machine.clips[clip.index()].turn.is_still());
        Self {
            position: DVec2::ZERO,
            step: DVec2::ZERO,
            kept_step: DVec2::ZERO,
            climb: 0.0,
            facing: (0.0, (0.0, 1.0)),
            has_turning_clips,
        }
    }

    pub(super) fn turn(machine: &Machine, state: &State, facts: &mut Facts) {
        let direction = match state.turn {
            Turn::Input if facts.moving => libm::atan2(-facts.axes[0], facts.axes[1]).to_degrees(),
            Turn::Camera => 0.0,
            _ => return,
        };
        facts.heading = turn_toward(facts.heading, facts.camera_yaw + direction, machine.dt * machine.rotate_speed)
            .unwrap_or(facts.heading);
    }

    /// `earlier` has each port's time before the layer advanced.
    #[inline]
    pub(super) fn move_on(
        &mut self,
        machine: &Machine,
        state: &State,
        base: &LayerRun,
        earlier: [f64; 2],
        facts: &mut Facts,
    ) {
        if self.facing.0 != facts.heading {
            self.facing = (facts.heading, libm::sincos(facts.heading.to_radians()));
        }
        let (sin, cos) = self.facing.1;
        let in_the_world = |step: DVec2| DVec2::new(step.x * cos + step.y * sin, step.y * cos - step.x * sin);
        let speed = |axis: usize| {
            state.velocity[axis].as_ref().map(|own| own.value(facts, &facts.layers[0]).clamp(-FASTEST, FASTEST))
        };
        self.step = match state.motion {
            _ if speed(0).or(speed(1)).is_some() => {
                in_the_world(DVec2::new(-speed(1).unwrap_or(0.0), speed(0).unwrap_or(0.0)) * machine.dt)
            }
            Moving::None => DVec2::ZERO,
            Moving::Root if !state.moves_by_code() => in_the_world(base.mixer.root_motion),
            Moving::Root | Moving::Keep => self.kept_step,
        };
        self.position += self.step;
        self.climb = speed(2).unwrap_or(if facts.height > 0.0 { self.climb - GRAVITY * machine.dt } else { 0.0 });
        facts.height = (facts.height + self.climb * machine.dt).max(0.0);
        for port in (0..2).filter(|_| self.has_turning_clips) {
            let is_blend = base.leaves(machine, port).count() > 1;
            for (clip, share) in base.leaves(machine, port).map(|(clip, share)| (&machine.clips[clip.index()], share)) {
                let [from, to] = [earlier[port], base.time(port)]
                    .map(|time| clip.turn.at(time + if is_blend { clip.shift() } else { 0.0 }, clip.looping).x);
                if from != to {
                    facts.heading = wrap_degrees(facts.heading + (to - from) * share * base.mixer.weight(port));
                }
            }
        }
    }
}
