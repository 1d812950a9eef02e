//! Whether each foot of a game's character is planted, and how far it slips, from its soles as they are drawn.
//!
//! A sliding foot may move at any speed, so height alone decides: a foot is down at the bottom of each step.

use std::collections::VecDeque;
use std::ops::Range;

use glam::{Affine3A, DVec2, Vec2, Vec3, Vec3Swizzles};

use super::contact::Touch;
use super::joints::beyond;
use crate::character::Character;
use crate::character::motion::{on_ground, turned};
use crate::posing::Poser;
use crate::rig::pose::Pose;
use crate::trace::Trace;

/// A foot is down within this share of the height from its own lowest in so many seconds either way.
const OWN_LOWEST: Nearness = Nearness { height: 0.015, seconds: 0.3 };
/// It must be this near to the lowest of any foot too. Real floors and real clips are no more even.
const ANY_LOWEST: Nearness = Nearness { height: 0.05, seconds: 1.0 };
/// The points of a sole within this share of the height from its lowest may bear on the ground.
const BEARING: f32 = 0.03;
/// A foot that rises or falls by more than this share of its slip, and of the height in a second, is not yet down.
const STEEP: f32 = 0.3;
/// A foot that moves this many times as fast as another that is down carries no weight.
const SWINGING: f64 = 1.5;
/// A foot whose step is this many metres a second out of line with those before and after has popped.
const POPPING: f32 = 2.5;
/// A root that gains this many metres a second downward in a second is in the air.
const FALLING: f64 = 4.0;
/// Falling is judged over so many seconds either way, and in a longer frame a foot may have taken a step.
const MOMENT: f64 = 0.1;

struct Nearness {
    height: f32,
    seconds: f64,
}

/// The soles on one tick.
struct Stance {
    /// In the character's space.
    points: Vec<Vec3>,
    /// Each point's height over the ground's plane through the root, and each foot's least.
    heights: Vec<f32>,
    lows: Vec<f32>,
}

pub(super) struct DrawnFeet<'a> {
    character: &'a Character,
    trace: &'a Trace,
    poser: Poser<'a>,
    pose: Pose,
    matrices: Vec<Affine3A>,
    /// Those of the ticks from `first` on.
    stances: VecDeque<Stance>,
    first: usize,
}

/// The root's step over what it stands on, along the world's axes.
pub(super) fn ground_step(trace: &Trace, tick: usize) -> DVec2 {
    let (before, frame) = (trace.frame_before(tick), trace.frame(tick));
    DVec2::new(frame.x - before.x, frame.z - before.z) - on_ground(trace.ground(tick).velocity) * trace.clock.step(tick)
}

/// As the game says, or else as the root moves.
pub(super) fn is_airborne(trace: &Trace, tick: usize) -> bool {
    let is_falling = || {
        let (clock, ticks) = (&trace.clock, around(trace, tick, MOMENT));
        let climb =
            |from: usize, to: usize| f64::from(trace.frame(to).y - trace.frame(from).y) / clock.between(from, to);
        let (from, to) = (ticks.start, ticks.end - 1);
        (climb(tick, to) - climb(from, tick)) / clock.between(from, to) * 2.0 < -FALLING
    };
    trace.ground(tick).is_grounded.map_or_else(is_falling, |is_grounded| !is_grounded)
}

fn around(trace: &Trace, tick: usize, seconds: f64) -> Range<usize> {
    let [from, to] = trace.clock.window(tick, seconds);
    from.min(tick.saturating_sub(1))..(to.max(tick) + 1).min(trace.len())
}

/// How far the ground rises in a metre along the world's x and z: as the game says, or else as the root climbs.
fn slope(trace: &Trace, tick: usize) -> Vec2 {
    let (ground, ticks) = (trace.ground(tick), around(trace, tick, OWN_LOWEST.seconds));
    let rise = |tick: usize| trace.frame(tick).y - trace.frame_before(tick).y;
    if ground.slope != Vec2::ZERO || trace.frame(ticks.start).y == trace.frame(ticks.end - 1).y {
        return ground.slope;
    }
    let steps =
        ticks.filter(|tick| !is_airborne(trace, *tick)).map(|tick| (ground_step(trace, tick).as_vec2(), rise(tick)));
    let (steps, mut gradients): (Vec<Vec2>, Vec<f32>) = steps.map(|(step, rise)| (step, rise / step.length())).unzip();
    gradients.retain(|gradient| gradient.is_finite());
    gradients.sort_by(f32::total_cmp);
    let gradient = gradients.get(gradients.len() / 2).map_or(0.0, |gradient| gradient.clamp(-1.0, 1.0));
    steps.into_iter().sum::<Vec2>().normalize_or_zero() * gradient
}

/// The step of the point that moves least, on the lines between some points. A foot that pivots has one that is still.
fn least_step(steps: &[DVec2]) -> DVec2 {
    let pairs = steps.iter().enumerate().flat_map(|(index, a)| steps[..=index].iter().map(move |b| (*a, *b)));
    let nearest = |(a, b): (DVec2, DVec2)| a.lerp(b, (a.dot(a - b) / a.distance_squared(b).max(1e-18)).clamp(0.0, 1.0));
    pairs.map(nearest).min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
}

impl<'a> DrawnFeet<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace) -> Self {
        let (poser, matrices) = (Poser::of_legs(character, trace), character.body.matrices());
        Self { character, trace, pose: poser.blank(), poser, matrices, stances: VecDeque::new(), first: 0 }
    }

    fn stance(&mut self, tick: usize) -> Stance {
        let (feet, scale) = (&self.character.feet, self.character.placement.scale as f32);
        self.poser.output(tick, &mut self.pose);
        self.poser.place(&self.pose, Affine3A::IDENTITY, &mut self.matrices);
        let points: Vec<Vec3> = feet.points.iter().map(|point| point.position(&self.matrices, scale)).collect();
        let slope = turned(slope(self.trace, tick).as_dvec2(), -self.trace.frame(tick).heading).as_vec2();
        let heights: Vec<f32> = points.iter().map(|point| point.y - slope.dot(point.xz())).collect();
        let lows = feet.feet.iter().map(|foot| heights[foot.points.clone()].iter().copied().fold(f32::MAX, f32::min));
        Stance { lows: lows.collect(), points, heights }
    }

    /// Makes the stances those of at least `ticks`.
    fn slide_to(&mut self, ticks: Range<usize>) {
        if !(self.first..self.first + self.stances.len()).contains(&ticks.start) {
            (self.first, self.stances) = (ticks.start, VecDeque::new());
        }
        self.stances.drain(..ticks.start - self.first);
        self.first = ticks.start;
        for tick in self.first + self.stances.len()..ticks.end {
            let stance = self.stance(tick);
            self.stances.push_back(stance);
        }
    }

    fn lowest(&self, ticks: Range<usize>, feet: Range<usize>) -> f32 {
        let stances = self.stances.range(ticks.start - self.first..ticks.end - self.first);
        stances.flat_map(|stance| &stance.lows[feet.clone()]).copied().fold(f32::MAX, f32::min)
    }

    /// Whether a tick can say anything of slides. At an end of the run, it is not known where a step's bottom is.
    fn is_telling(&self, tick: usize) -> bool {
        let (trace, clock) = (self.trace, &self.trace.clock);
        let is_posed = |tick: usize| trace.has_poses() || crate::game::is_rebuildable(trace.frame(tick));
        let is_within = clock.between(0, tick).min(clock.between(tick, trace.len() - 1)) >= MOMENT;
        (is_within && is_posed(tick) && is_posed(tick - 1) && clock.step(tick) <= MOMENT)
            && !(trace.frame(tick).teleport || trace.legend.lacks_root || is_airborne(trace, tick))
    }

    fn centre(&self, tick: usize, sole: &Range<usize>) -> Vec3 {
        self.stances[tick - self.first].points[sole.clone()].iter().sum::<Vec3>() / sole.len() as f32
    }

    fn has_popped(&self, tick: usize, sole: &Range<usize>) -> bool {
        let velocity = |tick: usize| {
            let is_known =
                tick > self.first && tick < self.first + self.stances.len() && self.trace.clock.step(tick) > 0.0;
            let step = || {
                ground_step(self.trace, tick).length() as f32 * Vec3::Z + self.centre(tick, sole)
                    - self.centre(tick - 1, sole)
            };
            is_known.then(|| step() / self.trace.clock.step(tick) as f32)
        };
        let [before, now, after] = [tick - 1, tick, tick + 1].map(velocity);
        now.zip(before.zip(after)).is_some_and(|(now, sides)| beyond(now, sides.into()).length() > POPPING)
    }

    /// Fills one touch for each foot. Asking in order of ticks is fastest.
    pub fn read(&mut self, tick: usize, touches: &mut [Touch]) {
        let (trace, character) = (self.trace, self.character);
        if !self.is_telling(tick) {
            return touches.fill(Touch::default());
        }
        let [near, far] = [OWN_LOWEST, ANY_LOWEST].map(|window| around(trace, tick, window.seconds));
        self.slide_to(far.clone());
        let (height, seconds) = (character.height() as f32, trace.clock.step(tick));
        let floor = self.lowest(far, 0..touches.len());
        let [was, now] = [tick - 1, tick].map(|tick| &self.stances[tick - self.first]);
        let [before, frame] = [trace.frame(tick - 1), trace.frame(tick)];
        let step = turned(ground_step(trace, tick), -frame.heading);

        let mut steps = Vec::new();
        for (index, (touch, foot)) in touches.iter_mut().zip(&character.feet.feet).enumerate() {
            let (low, rise) = ((was.lows[index] + now.lows[index]) / 2.0, now.lows[index] - was.lows[index]);
            *touch = Touch::default();
            let limit = self.lowest(near.clone(), index..index + 1) + OWN_LOWEST.height * height;
            if low > limit.min(floor + ANY_LOWEST.height * height) {
                continue;
            }
            let bears = |point: &usize| was.heights[*point].min(now.heights[*point]) <= low + BEARING * height;
            let mut least = |turn: f64| {
                let moved = |point: usize| on_ground(now.points[point]) - turned(on_ground(was.points[point]), -turn);
                steps.clear();
                steps.extend(foot.points.clone().filter(bears).map(|point| moved(point) + step));
                least_step(&steps)
            };
            let (over_the_ground, unturned) = (least(frame.heading - before.heading), least(0.0));
            // What the turning of the character adds is told apart, and what it takes away is no slide at all.
            let slip = if unturned.length() < over_the_ground.length() { unturned } else { over_the_ground };
            let is_level = rise.abs() <= STEEP * (height * seconds as f32).max(over_the_ground.length() as f32);
            *touch = Touch {
                planted: is_level && !self.has_popped(tick, &foot.points),
                centre: self.centre(tick, &foot.points),
                slip,
                swept: (over_the_ground - slip).clamp_length_max(over_the_ground.length() - slip.length()),
            };
        }
        let speeds = touches.iter().filter(|touch| touch.planted).map(|touch| touch.slip.length());
        let slowest = speeds.fold(f64::INFINITY, f64::min) * SWINGING + f64::from(STEEP * height) * seconds;
        touches.iter_mut().for_each(|touch| touch.planted &= touch.slip.length() <= slowest);
    }
}
