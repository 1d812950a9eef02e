//! What the animation does with one foot: how low it is, how it slips, and whether it swings.
//!
//! All is in the character's space. A `Vec2` is an (x, z) on the ground.

use super::glam::{Vec2, Vec3A, Vec3Swizzles};
use super::glide::ramp;
use super::lock::{STILL, Tick};
use super::{Leg, Placed};

// These are shares of the character's height.
/// A foot is low within this of its own ground, which clips put up to so far over the floor.
const LOW: f32 = 0.018;
const HOVER: f32 = 0.03;
/// Only a foot within this of the lowest tells how the ground passes, since a swing may skim the floor.
const BEARING: f32 = 0.006;

/// A foot must bear for so many seconds to tell how the ground passes.
const TELLING: f32 = 0.045;
/// A foot that slides by more than this many metres in one contact turns the lock on.
const SLIDE: f32 = 0.045;
/// A foot that rises or falls by more than this share of its slip, and of the height in a second, is not yet down.
const STEEP: f32 = 0.3;
/// A foot's pace is its speed over the ground along the character's way, as a share of the character's. A swing begins
/// at the first pace, and is whole at the second.
const SWING_BEGINS: f32 = 0.3;
const FULL_SWING: f32 = 1.6;
/// At fewer heights a second than this, a pace counts for ever less, or a stop would end in a hop.
const SLOW: f32 = 0.5;
/// A foot at over this pace has no stance to slide in.
const OVERTAKING: f32 = 1.2;
/// A lift takes time, so the pace is foreseen by so many seconds, as if it changed by at most so much in a second.
const FORESIGHT: f32 = 0.033;
const PACE_CHANGE: f32 = 16.0;

/// One stay on the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Stance {
    /// How far it has slid, beyond what the ground may explain.
    slide: Vec2,
    /// Its whole slip and its seconds, while it has borne the body.
    steady_way: Vec2,
    steady_seconds: f32,
    is_disturbed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Contact {
    /// Where the animation has each point of the sole, and where it had it a frame ago.
    pub points: Vec<Vec3A>,
    pub earlier: Vec<Vec3A>,
    /// The stillest of the lowest points.
    pub pivot: usize,
    /// The height of the lowest point, and the least that it has lately been.
    pub height: f32,
    ground: f32,
    pace: f32,
    /// From 0 for a foot that bears, to 1 for one that overtakes a character that is on its way.
    pub swing: f32,
    /// Whether it is low, and still against the character.
    pub stands: bool,
    stance: Stance,
    /// The mean slip of a steady stance that has just ended.
    pub steady_slip: Option<Vec2>,
}

impl Contact {
    /// Forgets its past.
    pub fn restart(&mut self, leg: &Leg, placed: &[Placed]) {
        let [points, earlier] = [&mut self.points, &mut self.earlier].map(std::mem::take);
        *self = Self { points, earlier, ..Self::default() };
        self.height = self.place(leg, placed);
        self.earlier.clone_from(&self.points);
    }

    /// Returns the height of the lowest point.
    fn place(&mut self, leg: &Leg, placed: &[Placed]) -> f32 {
        self.points.clear();
        self.points.extend(leg.sole.iter().map(|point| point.position(placed)));
        self.points.iter().fold(Vec3A::MAX, |low, point| point.min(low)).y
    }

    /// The height of the lowest point over the foot's own ground. Under the floor, it is negative.
    pub fn clearance(&self) -> f32 {
        self.height - self.ground
    }

    pub fn observe(&mut self, tick: &Tick, leg: &Leg, placed: &[Placed]) {
        let (size, seconds) = (tick.lock.height, tick.seconds);
        std::mem::swap(&mut self.points, &mut self.earlier);
        let height = self.place(leg, placed);
        // The pivot's velocities over the ground, and against the character.
        let (mut slip, mut own) = (Vec2::INFINITY, Vec2::ZERO);
        for (index, (&was, &now)) in self.earlier.iter().zip(&self.points).enumerate() {
            let velocity = tick.over_the_ground(was.xz(), now.xz());
            if now.y <= height + LOW * size && velocity.length_squared() < slip.length_squared() {
                (self.pivot, slip, own) = (index, velocity, (now - was).xz() / seconds);
            }
        }
        let rise = (height - std::mem::replace(&mut self.height, height)) / seconds;
        let creep = if height <= HOVER * size { 2.0 * LOW * size * seconds } else { 0.0 };
        self.ground = (self.ground + creep).min(height).max(0.0);
        let is_low = tick.is_grounded && self.clearance() <= LOW * size;
        self.stands = is_low && own.length() <= STILL * size;

        let way = tick.velocity - tick.ground;
        let pace = (own + way).dot(way) / way.length_squared().max((SLOW * size).powi(2));
        let change = ((pace - std::mem::replace(&mut self.pace, pace)) / seconds).clamp(-PACE_CHANGE, PACE_CHANGE);
        self.swing = ramp(pace + FORESIGHT * change, SWING_BEGINS, FULL_SWING);

        let stance = &mut self.stance;
        self.steady_slip = None;
        if !is_low {
            let is_telling = !stance.is_disturbed && stance.steady_seconds > TELLING;
            self.steady_slip = is_telling.then(|| stance.steady_way / stance.steady_seconds);
            *stance = Stance::default();
        } else if rise.abs() <= STEEP * size.max(slip.length()) && pace <= OVERTAKING {
            // The end of a swing is low and level too, but still on its way down.
            let slid = if rise >= -STILL * size { tick.unexplained(slip) * seconds } else { Vec2::ZERO };
            stance.slide = tick.back.rotate(stance.slide) + slid;
            if height <= tick.lowest + BEARING * size {
                stance.steady_way += slip * seconds;
                stance.steady_seconds += seconds;
                stance.is_disturbed |= !tick.is_steady;
            }
        }
    }

    /// Whether it has slid too far, since it came down or this was last so.
    pub fn has_slid(&mut self, is_left_alone: bool) -> bool {
        if is_left_alone {
            self.stance = Stance { is_disturbed: true, ..Stance::default() };
        }
        let has_slid = self.stance.slide.length() > SLIDE;
        if has_slid {
            self.stance.slide = Vec2::ZERO;
        }
        has_slid
    }
}
