//! Whether each foot is planted, and how far it slips, from poses alone.

use std::collections::HashMap;

use glam::{Affine3A, DVec2, Vec3};

use super::contact::{Touch, ground_step};
use crate::character::Character;
use crate::character::motion::{CONTACT_HEIGHT, on_ground};
use crate::posing::Poser;
use crate::trace::Trace;

/// Ticks are posed this many at a time.
const STRETCH: usize = 32;
/// The ground is the lowest that a point has been within about this many seconds either way.
const GROUND_SECONDS: f64 = 1.0;
/// A point that rises or falls faster than this many heights a second is lifting off or coming down.
const SETTLED: f32 = 0.2;
/// A foot that moves this many times as fast as another that is down carries no weight.
const SWINGING: f64 = 1.5;

/// The sole points on some ticks, in the character's own space.
struct Stretch {
    points: Vec<Vec<Vec3>>,
    /// Each point's least height.
    lowest: Vec<f32>,
}

pub(super) struct BareFeet<'a> {
    character: &'a Character,
    trace: &'a Trace,
    stretches: HashMap<usize, Stretch>,
}

impl<'a> BareFeet<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace) -> Self {
        Self { character, trace, stretches: HashMap::new() }
    }

    fn pose(&self, index: usize) -> Stretch {
        let (character, mut poser) = (self.character, Poser::new(self.character, self.trace));
        let (mut pose, mut matrices) = (poser.blank(), character.body.matrices());
        let on_tick = |tick: usize| {
            poser.output(tick, &mut pose);
            poser.place(&pose, Affine3A::IDENTITY, &mut matrices);
            character
                .feet
                .points
                .iter()
                .map(|point| point.position(&matrices, character.placement.scale as f32))
                .collect()
        };
        let points: Vec<Vec<Vec3>> =
            (index * STRETCH..self.trace.len().min((index + 1) * STRETCH)).map(on_tick).collect();
        let lowest = |point: usize| points.iter().map(|all| all[point].y).fold(f32::INFINITY, f32::min);
        Stretch { lowest: (0..character.feet.points.len()).map(lowest).collect(), points }
    }

    pub fn read(&mut self, tick: usize, touches: &mut [Touch]) {
        let (clock, last, earlier) = (&self.trace.clock, self.trace.len() - 1, tick.saturating_sub(1));
        let from = clock.before(tick, GROUND_SECONDS).clamp(tick.saturating_sub(16 * STRETCH), earlier);
        let near = from / STRETCH..=clock.after(tick, GROUND_SECONDS).min(last).min(tick + 16 * STRETCH) / STRETCH;
        for index in near.clone() {
            if !self.stretches.contains_key(&index) {
                self.stretches.retain(|known, _| known >= near.start());
                self.stretches.insert(index, self.pose(index));
            }
        }
        let [before, now] = [earlier, tick].map(|tick| &self.stretches[&(tick / STRETCH)].points[tick % STRETCH]);
        let stretches: Vec<&Stretch> = near.map(|index| &self.stretches[&index]).collect();
        let (height, step) = (self.character.height() as f32, ground_step(self.trace, tick));
        let settled = SETTLED * height * clock.step(tick) as f32;
        let is_down = |point: &usize| {
            let ground = stretches.iter().map(|stretch| stretch.lowest[*point]).fold(f32::INFINITY, f32::min);
            let is_near_floor = now[*point].y - self.character.placement.floor <= 4.0 * CONTACT_HEIGHT * height;
            is_near_floor
                && now[*point].y.max(before[*point].y) - ground <= CONTACT_HEIGHT * height
                && (now[*point].y - before[*point].y).abs() <= settled
        };
        for (touch, foot) in touches.iter_mut().zip(&self.character.feet.feet) {
            let slips = foot.points.clone().filter(is_down).map(|point| on_ground(now[point] - before[point]) + step);
            // A heel that has struck may still skid, and carries no weight until the rest of the foot is down.
            let is_landing = foot.points.clone().any(|point| before[point].y - now[point].y > settled);
            let (sum, count) = slips.fold((DVec2::ZERO, 0.0), |(sum, count), slip| (sum + slip, count + 1.0));
            let slip = (count > 0.0 && !is_landing).then(|| sum / count);
            let centre = now[foot.points.clone()].iter().sum::<Vec3>() / foot.points.len().max(1) as f32;
            *touch =
                Touch { swept: glam::DVec2::ZERO, planted: slip.is_some(), centre, slip: slip.unwrap_or_default() };
        }
        let firmest =
            touches.iter().filter(|touch| touch.planted).map(|touch| touch.slip.length()).fold(f64::INFINITY, f64::min);
        for touch in touches {
            // A foot that goes forward under a character that goes forward is taking a step, however low.
            let is_stepping = (touch.slip - step).dot(step) > 0.25 * step.length_squared().max(1e-9);
            touch.planted &= !is_stepping && touch.slip.length() <= SWINGING * firmest + f64::from(settled);
        }
    }
}
