//! One foot under the lock. It is held for just as long as it is low, so a step is a lift that frees it.
//!
//! All is in the character's space. A `Vec2` is an (x, z) on the ground.

use super::glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use super::glide::{Glide, Stride, decay};
use super::lock::{STILL, turning};
use super::{Leg, Lock, Nudge, Placed};

// These are shares of the character's height.
/// A foot is low within this of its own ground, which clips put up to so far over the floor.
const LOW: f32 = 0.015;
const HOVER: f32 = 0.04;
/// A foot that moves is lifted to this over its ground.
const CLEAR: f32 = 0.04;
/// A foot that is this near to its animated place takes no step to get there, and creeps by so much a second.
const NEAR: f32 = 0.015;
const CREEP: f32 = 0.01;
/// A foot or a character that moves by this much in a second is on its way.
const MOVING: f32 = 0.2;

/// A foot that is this share of its leg from its animated place steps, even with no other to stand on, and at this it slides.
const OVERDUE: f32 = 0.3;
const FURTHEST: f32 = 0.5;
/// A foot that slides by more than this many metres in one contact turns the lock on.
const SLIDE: f32 = 0.045;
/// A foot that rises or falls by more than this share of its slip, and of the height in a second, is not yet down.
const STEEP: f32 = 0.3;
/// A foot that moves this many times as fast as another that is down carries no weight.
const SWINGING: f32 = 1.5;
/// A foot that lands loses speed at this many metres a second in a second, so that the lock adds no jolt.
const BRAKING: f32 = 150.0;
/// How far a held foot may be turned from its animated heading, in radians.
const MOST_YAW: f32 = 0.6;
/// The time constant of each of the lift's two stages, in seconds.
const LIFTING: f32 = 0.025;
/// A foot stands for at least this many seconds between steps of the lock's own, and steps back to its place after so many.
const LEAST_STANCE: f32 = 0.15;
const SETTLING: f32 = 0.6;

/// What all feet are told on one frame.
pub(super) struct Tick<'a> {
    pub lock: &'a Lock,
    pub seconds: f32,
    /// The character's velocity, its turn in radians, and what turns the last frame's space into this one's.
    pub velocity: Vec2,
    pub turn: f32,
    pub back: Vec2,
    /// The velocity that the ground may have.
    pub ground: Vec2,
    pub is_grounded: bool,
    /// Whether neither the mix nor the character's way is changing.
    pub is_steady: bool,
    pub is_alert: bool,
}

impl Tick<'_> {
    /// The velocity over the ground of what went from one place to another.
    fn over_the_ground(&self, from: Vec2, to: Vec2) -> Vec2 {
        (to - self.back.rotate(from)) / self.seconds + self.velocity
    }

    /// The ground may also have stopped, so it gets the benefit of the doubt.
    fn unexplained(&self, slip: Vec2) -> Vec2 {
        slip - self.ground * (slip.dot(self.ground) / self.ground.length_squared().max(1e-12)).clamp(0.0, 1.0)
    }
}

/// A contact that the animation makes by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Contact {
    /// How far it has slid, beyond what the ground may explain.
    slide: Vec2,
    /// Its whole slip and its seconds, while all has been steady.
    steady_way: Vec2,
    steady_seconds: f32,
    is_disturbed: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Foot {
    /// Where the animation has each point of the sole, and where it was last put.
    animated: Vec<Vec3>,
    put: Vec<Vec2>,
    /// The height of the lowest point, and the least that it has lately been.
    height: f32,
    ground: f32,
    /// The stillest of the lowest points, and its animated velocity over the ground.
    pivot: usize,
    slip: Vec2,
    is_level: bool,
    is_low: bool,
    /// Whether it overtakes a character that is on its way.
    overtakes: bool,
    contact: Contact,
    /// Whether it is low, and still against the character.
    pub stands: bool,
    /// The mean slip of a steady contact that has just ended.
    pub steady_slip: Option<Vec2>,

    nudge: Nudge,
    /// The seconds for which it has been held, up to `SETTLING`.
    held_for: Option<f32>,
    is_stepping: bool,
    /// The velocity over the ground that it was drawn with.
    drawn: Vec2,
    /// Its shift over the ground as x and y, and its yaw as z; how fast that last changed; and when it has rejoined.
    glide: Glide,
    glide_velocity: Vec4,
    rejoins_in: f32,
    lift: [f32; 2],
}

impl Foot {
    pub fn new(leg: &Leg) -> Self {
        Self { animated: vec![Vec3::ZERO; leg.sole.len()], put: vec![Vec2::ZERO; leg.sole.len()], ..Self::default() }
    }

    /// Puts it where the animation has it, with no past.
    pub fn restart(&mut self, leg: &Leg, placed: &[Placed]) {
        let (animated, put) = (std::mem::take(&mut self.animated), std::mem::take(&mut self.put));
        *self = Self { animated, put, height: f32::MAX, ..Self::default() };
        for (index, point) in leg.sole.iter().enumerate() {
            let at = point.position(placed);
            (self.animated[index], self.put[index], self.height) = (at, at.xz(), self.height.min(at.y));
        }
        self.ground = self.height;
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let numbers = |foot: &Self| foot.contact.slide.extend(foot.ground).extend(foot.lift[1]);
        (self.held_for, self.is_stepping) == (other.held_for, other.is_stepping)
            && self.glide.offset.abs_diff_eq(other.glide.offset, 1e-5)
            && numbers(self).abs_diff_eq(numbers(other), 1e-5)
    }

    pub fn is_finite(&self) -> bool {
        self.glide.offset.is_finite() && (self.lift[1] + self.ground).is_finite() && self.drawn.is_finite()
    }

    pub fn nudge(&self) -> Option<Nudge> {
        Some(self.nudge).filter(|nudge| *nudge != Nudge::default() && nudge.shift.is_finite())
    }

    /// Its animated speed over the ground, if it can carry the body.
    pub fn support(&self) -> Option<f32> {
        (self.held_for.is_some() && !self.is_stepping).then(|| self.slip.length())
    }

    /// Reads what the animation does with it.
    pub fn observe(&mut self, tick: &Tick, leg: &Leg, placed: &[Placed]) {
        let (size, seconds) = (tick.lock.height, tick.seconds);
        let height = leg.sole.iter().map(|point| point.position(placed).y).fold(f32::MAX, f32::min);
        let mut own = Vec2::ZERO;
        self.slip = Vec2::INFINITY;
        for (index, (point, last)) in leg.sole.iter().zip(&mut self.animated).enumerate() {
            let now = point.position(placed);
            let was = std::mem::replace(last, now);
            let slip = tick.over_the_ground(was.xz(), now.xz());
            if now.y <= height + LOW * size && slip.length_squared() < self.slip.length_squared() {
                (self.pivot, self.slip, own) = (index, slip, (now - was).xz() / seconds);
            }
        }
        let rise = (height - std::mem::replace(&mut self.height, height)) / seconds;
        self.ground = (self.ground + LOW * size * seconds).min(height).clamp(0.0, HOVER * size);
        self.is_low = tick.is_grounded && height <= self.ground + LOW * size;
        self.is_level = rise.abs() <= STEEP * size.max(self.slip.length());
        let way = tick.velocity - tick.ground;
        self.overtakes = way.length() > MOVING * size && own.dot(way) > MOVING * way.length_squared();
        self.stands = self.is_low && own.length() <= STILL * size;

        let contact = &mut self.contact;
        self.steady_slip = None;
        if !self.is_low {
            let is_telling = !contact.is_disturbed && contact.steady_seconds > 0.0;
            self.steady_slip = is_telling.then(|| contact.steady_way / contact.steady_seconds);
            *contact = Contact::default();
        } else if self.is_level && !self.overtakes {
            contact.slide = tick.back.rotate(contact.slide) + tick.unexplained(self.slip) * seconds;
            contact.steady_way += self.slip * seconds;
            contact.steady_seconds += seconds;
            contact.is_disturbed |= !tick.is_steady;
        }
    }

    /// Whether its animation has slid too far, since it came down or this was last so.
    pub fn has_slid(&mut self, is_left_alone: bool) -> bool {
        if is_left_alone {
            self.contact = Contact { is_disturbed: true, ..Contact::default() };
        }
        let has_slid = self.contact.slide.length() > SLIDE;
        if has_slid {
            self.contact.slide = Vec2::ZERO;
        }
        has_slid
    }

    /// Holds it, lifts it or lets it rejoin. `support` is the least speed of any other foot that can carry the body.
    pub fn follow(&mut self, tick: &Tick, leg: &Leg, placed: &[Placed], support: Option<f32>) {
        let (&Lock { height: size, step, .. }, seconds, was) = (tick.lock, tick.seconds, self.glide.offset);
        let (away, speed) = (was.truncate().xy().length(), self.slip.length());
        let [hip, knee, end] = leg.joints(placed);
        let length = hip.distance(knee) + knee.distance(end);
        let is_outrun = support.is_some_and(|other| speed > SWINGING * other + MOVING * size);
        let swings = tick.is_alert && (self.overtakes || (is_outrun && tick.velocity.length() <= MOVING * size));
        if let Some(held_for) = self.held_for.filter(|held_for| *held_for >= LEAST_STANCE && support.is_some()) {
            let has_settled =
                held_for >= SETTLING && self.stands && (away > NEAR * size || was.z.abs() > MOST_YAW / 4.0);
            self.is_stepping |= has_settled || away > step || was.z.abs() > 0.9 * MOST_YAW;
        }
        self.is_stepping |= self.held_for.is_some() && away > OVERDUE * length;
        let is_on_its_way = self.held_for.is_none() && away > NEAR * size;
        let over = (self.height - self.ground).max(-LOW * size);
        let wanted = if self.is_stepping || swings || is_on_its_way { (CLEAR * size - over).max(0.0) } else { 0.0 };
        let kept = decay(seconds / LIFTING);
        let first = wanted + (self.lift[0] - wanted) * kept;
        let second = first + (self.lift[1] - first) * kept;
        self.lift = if wanted == 0.0 && second < 1e-4 * size { [0.0; 2] } else { [first, second] };

        let is_down = self.is_low && over + self.nudge.shift.y.max(self.lift[1]) <= LOW * size;
        let lands = self.is_level && wanted == 0.0;

        match self.held_for {
            None if !(is_down && lands) => {}
            Some(_) if !is_down => self.let_go(tick.lock, seconds),
            held_for => {
                self.held_for = Some((held_for.unwrap_or(0.0) + seconds).min(SETTLING));
                self.glide = Glide::default();
                self.glide.offset = self.hold(tick, was, end.xz(), FURTHEST * length);
            }
        }
        if self.held_for.is_none() {
            self.glide.advance(&Stride::new(seconds, self.rejoins_in));
        }
        self.rejoins_in = (self.rejoins_in - seconds).max(0.0);
        self.is_stepping &= self.held_for.is_some() || self.rejoins_in > 0.5 * tick.lock.release;
        let offset = self.glide.offset;
        self.glide_velocity = (offset - was) / seconds;
        let shift = leg.within_reach(placed, Vec3::new(offset.x, self.lift[1], offset.y));
        self.nudge = Nudge { shift, yaw: offset.z };

        let (turn, last) = (turning(offset.z), self.put[self.pivot]);
        for (put, animated) in self.put.iter_mut().zip(&self.animated) {
            *put = end.xz() + turn.rotate(animated.xz() - end.xz()) + offset.truncate().xy();
        }
        self.drawn = tick.unexplained(tick.over_the_ground(last, self.put[self.pivot]));
    }

    /// The offset that keeps its pivot where it was, or creeps to none while the lock is off.
    fn hold(&self, tick: &Tick, was: Vec4, end: Vec2, furthest: f32) -> Vec4 {
        if !tick.is_alert {
            let creep = CREEP * tick.lock.height * tick.seconds;
            let yaw = was.z - was.z.clamp(-10.0 * creep, 10.0 * creep);
            return was.truncate().xy().move_towards(Vec2::ZERO, creep).extend(yaw).extend(0.0);
        }
        // Toward its limit, it gives way to the turn ever more.
        let grip = if was.z * tick.turn < 0.0 { 1.0 - (was.z / MOST_YAW).powi(2) } else { 1.0 };
        let (shift, yaw) = (was.truncate().xy(), (was.z - tick.turn * grip).clamp(-MOST_YAW, MOST_YAW));
        let unheld = end + turning(yaw).rotate(self.animated[self.pivot].xz() - end) + shift;
        let slip = tick.unexplained(tick.over_the_ground(self.put[self.pivot], unheld));
        let braked = self.drawn.move_towards(Vec2::ZERO, BRAKING * tick.seconds);
        let left = if braked.length_squared() < slip.length_squared() { braked } else { slip };
        (shift + (left - slip) * tick.seconds).clamp_length_max(furthest).extend(yaw).extend(0.0)
    }

    /// A way that is longer than a step takes longer, so that the foot is no more abrupt.
    fn let_go(&mut self, lock: &Lock, seconds: f32) {
        let steps = self.glide.offset.truncate().xy().length() / lock.step.max(1e-3);
        (self.held_for, self.rejoins_in) = (None, lock.release.max(2.0 * seconds) * steps.clamp(1.0, 9.0).sqrt());
        self.glide.kick(self.glide_velocity, self.rejoins_in);
    }
}
