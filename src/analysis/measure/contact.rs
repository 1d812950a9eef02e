//! Whether each foot is planted on a tick, and how far it slips, from its sole as it is drawn.
//!
//! A sliding foot may move at any speed, so height alone decides: a foot is down at the bottom of each step.

use std::ops::Range;

use glam::{DVec2, Vec3, Vec4};

use super::authored;
use super::ground::{self, MOMENT, STEP_SECONDS, around, ground_step};
use super::joints::beyond;
use super::stances::Stances;
use super::steadiness::own_step;
use crate::character::Character;
use crate::character::motion::{on_ground, turned};
use crate::game::is_rebuildable;
use crate::trace::Trace;

/// A foot is down within this share of the height from the bottom of its step.
const DOWN: f32 = 0.015;
/// It must be within this share of the height from the floor too. Real floors and real clips are no more even.
const NEAR_THE_FLOOR: f32 = 0.05;
/// A floor that is not known is where any foot is lowest in so many seconds before or after, whichever is higher: a
/// start or a landing may dip a foot through it.
const FLOOR_SECONDS: f64 = 1.0;
/// A foot that rises or falls by more than this share of its slip, and of the height in a second, is not planted.
const STEEP: f32 = 0.3;
/// A stepping foot that moves this many times as fast as another that is down carries no weight.
const SWINGING: f64 = 1.5;
/// A foot whose step is this many metres a second out of line with those before and after has popped.
const POPPING: f32 = 2.5;

/// A step of fewer metres than this is the rounding of a sole's place, and nothing is gained by making it shorter.
const ROUNDING: f64 = 1e-6;

/// One foot on one tick, in the character's own space.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Touch {
    /// How much of its slip counts, from 0 for a foot that is not planted to 1. Since it comes down and lifts by
    /// degrees, a long tick adds no more than several short ones.
    pub planted: f64,
    /// The middle of the sole.
    pub centre: Vec3,
    /// Its step over the ground. In a simulated take, that is less what its clips slide it.
    pub slip: DVec2,
    /// What the character's turning adds to that.
    pub swept: DVec2,
}

fn lowest(heights: &[f32]) -> f32 {
    let (fours, rest) = heights.as_chunks();
    let least = fours.iter().fold(Vec4::MAX, |least, four| least.min(Vec4::from_array(*four)));
    rest.iter().copied().fold(least.min_element(), f32::min)
}

/// 1 for a value that is a third under its limit, and 0 for one that is as far over it.
fn under(value: f64, limit: f64) -> f64 {
    (2.0 - 1.5 * value / limit.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

fn shorter(a: DVec2, b: DVec2) -> DVec2 {
    if b.length_squared() < a.length_squared() { b } else { a }
}

/// The step of the point that moves least, anywhere between some points. A foot that pivots has one that is still.
///
/// That is the point of their steps' convex hull which is nearest to 0, found as by Gilbert, Johnson and Keerthi.
fn least_step(steps: &[(usize, DVec2)]) -> DVec2 {
    let mut least = least_by(steps, |step| step.length_squared());
    let mut edge = [least; 2];
    for _ in steps {
        let next = if is_rounding(least) { least } else { least_by(steps, |step| step.dot(least)) };
        if least.dot(least - next) <= ROUNDING * ROUNDING {
            break;
        }
        let sides = [edge[0].perp_dot(edge[1]), edge[1].perp_dot(next), next.perp_dot(edge[0])];
        if sides.iter().all(|side| *side > 0.0) || sides.iter().all(|side| *side < 0.0) {
            return DVec2::ZERO;
        }
        let nearest = |end: DVec2| end.lerp(next, (end.dot(end - next) / end.distance_squared(next)).clamp(0.0, 1.0));
        let [first, second] = edge.map(nearest);
        (least, edge) = if first.length_squared() < second.length_squared() {
            (first, [edge[0], next])
        } else {
            (second, [edge[1], next])
        };
    }
    least
}

fn least_by(steps: &[(usize, DVec2)], size: impl Fn(DVec2) -> f64) -> DVec2 {
    let (mut smallest, mut place) = (f64::INFINITY, 0);
    for (index, (_, step)) in steps.iter().enumerate() {
        // Which is least cannot be foreseen, so a branch would often be mispredicted.
        let size = size(*step);
        place = std::hint::select_unpredictable(size < smallest, index, place);
        smallest = if size < smallest { size } else { smallest };
    }
    steps.get(place).map_or(DVec2::ZERO, |(_, step)| *step)
}

fn is_rounding(step: DVec2) -> bool {
    step.length_squared() < ROUNDING * ROUNDING
}

/// The ticks that show where the floor is on one.
fn around_for_the_floor(trace: &Trace, tick: usize) -> Range<usize> {
    around(trace, tick, if ground::is_known(trace) { STEP_SECONDS } else { FLOOR_SECONDS })
}

pub(super) struct Soles<'a> {
    pub character: &'a Character,
    pub trace: &'a Trace,
    pub stances: Stances<'a>,
    /// The root's [`own_step`] on the tick that was last read, if any foot was down.
    pub root: DVec2,
    /// Room for the steps of the points that bear on the ground, each with its index.
    steps: Vec<(usize, DVec2)>,
}

impl<'a> Soles<'a> {
    /// They can be read from the first of some ticks on.
    pub fn new(character: &'a Character, trace: &'a Trace, ticks: Range<usize>) -> Self {
        let posed = around_for_the_floor(trace, ticks.start).start..trace.clock.after(ticks.end, 2.0 * FLOOR_SECONDS);
        let stances = Stances::new(character, trace, posed.start..posed.end.min(trace.len() + 1));
        Self { character, trace, stances, root: DVec2::ZERO, steps: Vec::new() }
    }

    /// Fills one touch for each foot.
    pub fn read(&mut self, tick: usize, touches: &mut [Touch]) {
        let (character, trace) = (self.character, self.trace);
        if !self.is_telling(tick) {
            return touches.fill(Touch::default());
        }
        let near = around(trace, tick, STEP_SECONDS);
        let (floor, mut slowest, mut root) = (self.floor(tick, &near), f64::INFINITY, None);
        for (foot, touch) in touches.iter_mut().enumerate() {
            let down = self.room(tick, foot, &near, floor).map(|room| {
                self.root = *root.get_or_insert_with(|| own_step(trace, tick));
                self.touch(tick, foot, room)
            });
            slowest = down.map_or(slowest, |down| slowest.min(down.slip.length()));
            *touch = down.unwrap_or_default();
        }
        let height = character.height() as f32;
        let firm = slowest * SWINGING + f64::from(STEEP * height) * trace.clock.step(tick);
        for (foot, touch) in touches.iter_mut().enumerate().filter(|(_, touch)| touch.planted > 0.0) {
            let (bears, lows) = (under(touch.slip.length(), firm), self.stances.lows(&near, foot));
            // A foot that never lifts is dragged, however firmly the other stands.
            let lifted = || lowest(lows) + DOWN / 2.0 * height;
            if bears < 1.0 && lows.iter().copied().fold(f32::MIN, f32::max) > lifted() {
                touch.planted *= bears;
            }
            if !trace.legend.has_snapshots && touch.planted > 0.0 {
                self.excuse(tick, foot, touch);
            }
        }
    }

    /// Whether a tick can say anything of slides. At an end of a game's run, it is not known where the floor is.
    fn is_telling(&self, tick: usize) -> bool {
        let (trace, clock) = (self.trace, &self.trace.clock);
        let is_posed = |tick: usize| trace.has_poses() || is_rebuildable(trace.frame(tick));
        let is_within = || clock.between(0, tick).min(clock.between(tick, trace.len() - 1)) >= MOMENT;
        (ground::is_known(trace) || (is_within() && is_posed(tick) && is_posed(tick - 1) && clock.step(tick) <= MOMENT))
            && !(trace.frame(tick).teleport || trace.legend.lacks_root || ground::is_airborne(trace, tick))
    }

    /// The floor's height on a tick. It poses all the stances that the tick needs.
    fn floor(&mut self, tick: usize, near: &Range<usize>) -> f32 {
        let is_known = ground::is_known(self.trace);
        let ticks = if is_known { near.clone() } else { around_for_the_floor(self.trace, tick) };
        self.stances.reach(ticks.end.max(self.trace.len().min(tick + 2)) + 1);
        if is_known {
            return self.character.placement.floor;
        }
        let feet = 0..self.character.feet.feet.len();
        let of_any = |ticks: Range<usize>| {
            feet.clone().map(|foot| lowest(self.stances.lows(&ticks, foot))).fold(f32::MAX, f32::min)
        };
        of_any(ticks.start..tick + 1).max(of_any(tick..ticks.end))
    }

    /// How much higher a foot could be and still be down, or `None` if it is not. `near` are the ticks of its step.
    fn room(&self, tick: usize, foot: usize, near: &Range<usize>, floor: f32) -> Option<f32> {
        let (height, low) = (self.character.height() as f32, lowest(self.stances.lows(&(tick..tick + 1), foot)));
        let by_the_floor = Some(floor + NEAR_THE_FLOOR * height - low).filter(|room| *room >= 0.0)?;
        let bottom = lowest(self.stances.lows(near, foot)).max(floor);
        let room = by_the_floor.min(bottom + DOWN * height - low);
        (room >= 0.0 && !self.has_popped(tick, &self.character.feet.feet[foot].points)).then_some(room)
    }

    fn touch(&mut self, tick: usize, foot: usize, room: f32) -> Touch {
        let (trace, height, sole) =
            (self.trace, self.character.height() as f32, &self.character.feet.feet[foot].points);
        let turn = trace.frame(tick).heading - trace.frame_before(tick).heading;
        let over_the_ground = least_step(self.steps(tick, foot, turn));
        // What the turning of the character adds is told apart, and what it takes away is no slide at all.
        let slip = if turn == 0.0 || is_rounding(over_the_ground) {
            over_the_ground
        } else {
            shorter(over_the_ground, least_step(self.steps(tick, foot, 0.0)))
        };
        let swept = (over_the_ground - slip).clamp_length_max(over_the_ground.length() - slip.length());
        let lows = self.stances.lows(&(tick..tick + 1), foot);
        let rise = (lows[1] - lows[0]).abs();
        let steep = STEEP * (height * trace.clock.step(tick) as f32).max(over_the_ground.length() as f32);
        let planted = f64::from((room / rise).min(1.0)) * under(rise.into(), steep.into());
        Touch { planted, centre: self.stances.centre(tick + 1, sole), slip, swept }
    }

    /// The steps over the ground of the sole's points that bear on it, had the character turned by so many degrees.
    fn steps(&mut self, tick: usize, foot: usize, turn: f64) -> &mut [(usize, DVec2)] {
        let (was, now) = (self.stances.points(tick), self.stances.points(tick + 1));
        let low = self.stances.lows(&(tick..tick + 1), foot).iter().sum::<f32>() / 2.0;
        let bearing = low + 2.0 * DOWN * self.character.height() as f32;
        let points = self.character.feet.feet[foot].points.clone();
        let (root, rotation) = (self.root, if turn == 0.0 { DVec2::X } else { turned(DVec2::X, -turn) });
        let step = |point: usize| on_ground(now[point].into()) - rotation.rotate(on_ground(was[point].into())) + root;
        self.steps.clear();
        for point in points.filter(|point| was[*point].y <= bearing || now[*point].y <= bearing) {
            self.steps.push((point, step(point)));
        }
        &mut self.steps
    }

    fn has_popped(&self, tick: usize, sole: &Range<usize>) -> bool {
        let (stances, clock) = (&self.stances, &self.trace.clock);
        let miss = || {
            let first = tick.checked_sub(1).filter(|_| tick + 1 < self.trace.len())?;
            let (mut velocities, mut was) = ([Vec3::ZERO; 3], stances.centre(first, sole));
            for (tick, velocity) in (first..).zip(&mut velocities) {
                let (root, now) =
                    (ground_step(self.trace, tick).length() as f32 * Vec3::Z, stances.centre(tick + 1, sole));
                let seconds = Some(clock.step(tick) as f32).filter(|seconds| *seconds > 0.0)?;
                *velocity = (root + now - std::mem::replace(&mut was, now)) / seconds;
            }
            Some(beyond(velocities[1], [velocities[0], velocities[2]]).length())
        };
        stances.poser.popped_to(tick).is_some() || miss().is_some_and(|miss| miss > POPPING)
    }

    /// Takes from a touch what its clips do alone. IK may have held the foot against them, so that never adds to it.
    fn excuse(&mut self, tick: usize, foot: usize, touch: &mut Touch) {
        let (character, trace) = (self.character, self.trace);
        if authored::is_on_the_spot(trace, tick) {
            return [touch.slip, touch.swept] = [DVec2::ZERO; 2];
        }
        if is_rounding(touch.slip) {
            return;
        }
        let steps = self.steps(tick, foot, 0.0);
        authored::excuse(character, trace, tick, foot, steps);
        touch.slip = shorter(touch.slip, least_step(steps));
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::least_step;

    #[test]
    fn the_least_step_may_be_between_two_points() {
        let least =
            |steps: &[[f64; 2]]| least_step(&Vec::from_iter(steps.iter().map(|step| DVec2::from(*step)).enumerate()));
        assert_eq!(least(&[[3.0, 0.0], [1.0, 0.0], [2.0, 1.0]]), DVec2::X);
        assert_eq!(least(&[[2.0, 0.0], [-2.0, 0.0]]), DVec2::ZERO);
        // The line that passes nearest does not end at the stillest point.
        assert_eq!(least(&[[2.0, 0.0], [1.0, 4.0], [1.0, -4.0]]), DVec2::X);
        // A foot that pivots about the middle of its sole does not slide.
        assert_eq!(least(&[[2.0, 0.0], [-1.0, 2.0], [-1.0, -2.0]]), DVec2::ZERO);
    }
}
