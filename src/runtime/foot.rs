//! One foot under the lock. It is held for just as long as it is low, so a step is a lift that frees it.
//!
//! All is in the character's space. A `Vec2` is an (x, z) on the ground.

use super::glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use super::glide::{Glide, Stride, decay};
use super::lock::{STILL, turning};
use super::{Leg, Lock, Nudge, Placed};

// These are shares of the character's height.
/// A foot is low within this of its own ground, which clips put up to so far over the floor.
const LOW: f32 = 0.018;
const HOVER: f32 = 0.04;
/// A foot that moves is lifted to this over its ground.
const CLEAR: f32 = 0.05;
/// A foot that is this near to its animated place takes no step to get there, and creeps by so much a second.
const NEAR: f32 = 0.015;
const CREEP: f32 = 0.01;
/// A foot or a character that moves by this much in a second is on its way.
const MOVING: f32 = 0.2;

/// A foot that is this share of its leg from its animated place steps, even with no other to stand on, and at this it slides.
const OVERDUE: f32 = 0.22;
const FURTHEST: f32 = 0.6;
/// A foot that slides by more than this many metres in one contact turns the lock on.
const SLIDE: f32 = 0.045;
/// A foot that rises or falls by more than this share of its slip, and of the height in a second, is not yet down.
const STEEP: f32 = 0.3;
/// A foot that moves this many times as fast as another that is down carries no weight.
const SWINGING: f32 = 1.5;
/// A foot that lands loses speed at this many metres a second in a second, so that the lock adds no jolt.
const BRAKING: f32 = 250.0;
/// How far a held foot may be turned from its animated heading, in radians.
const MOST_YAW: f32 = 0.6;
/// The time constant of each of the lift's two stages, in seconds.
const LIFTING: f32 = 0.024;
/// A straight knee swings far for a small shift, so it follows with this time constant. One that is bent to this sine
/// of half its angle follows at once.
const KNEE_LAG: f32 = 0.04;
const BENT: f32 = 0.5;
/// A foot is held against at most so many times its leg's length a second.
const FASTEST: f32 = 9.0;
/// In a gait, a foot that has stepped stays up for its clip to lift it, for at most this many seconds.
const STAYING_UP: f32 = 0.26;
/// A foot stands for at least this many seconds between steps of the lock's own, and steps back to its place after so many.
const LEAST_STANCE: f32 = 0.15;
const SETTLING: f32 = 0.45;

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
    /// Whether a pop is being hidden, which may carry a foot on through the floor.
    pub is_blending: bool,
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
    /// The height of the lowest point, how fast it rises, and the least that it has lately been.
    height: f32,
    rise: f32,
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
    /// The seconds for which it may still stay up.
    stays_up: f32,
    /// What it adds to the sine of half the knee's angle.
    bend: f32,
    /// The velocity over the ground that it was drawn with.
    drawn: Vec2,
    /// Its shift over the ground as x and y, and its yaw as z; how fast that last changed; and when it has rejoined.
    glide: Glide,
    glide_velocity: Vec4,
    rejoins_in: f32,
    lift: [f32; 2],
    /// How far under the floor it was when the hiding of a pop began, as a height.
    deepest: f32,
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
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let numbers =
            |foot: &Self| foot.contact.slide.extend(foot.ground).extend(foot.lift[1] + foot.bend + foot.stays_up);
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
        self.rise = (height - std::mem::replace(&mut self.height, height)) / seconds;
        let creep = if height <= HOVER * size { 2.0 * LOW * size * seconds } else { 0.0 };
        self.ground = (self.ground + creep).min(height).max(0.0);
        self.is_low = tick.is_grounded && height <= self.ground + LOW * size;
        self.is_level = self.rise.abs() <= STEEP * size.max(self.slip.length());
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
            // The end of a swing is low and level too, but still on its way down.
            let slid = if self.rise >= -STILL * size { tick.unexplained(self.slip) * seconds } else { Vec2::ZERO };
            contact.slide = tick.back.rotate(contact.slide) + slid;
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
        let is_moving = (tick.velocity - tick.ground).length() > MOVING * size;
        // A runner may have both feet in the air. Anyone else who does is hopping.
        let may_lift = is_moving || support.is_some();
        if let Some(held_for) = self.held_for.filter(|_| may_lift) {
            let has_settled =
                held_for >= SETTLING && self.stands && (away > NEAR * size || was.z.abs() > MOST_YAW / 4.0);
            let is_strained = has_settled || away > step || was.z.abs() > 0.9 * MOST_YAW;
            let is_torn_away = tick.is_alert && speed > FASTEST * length;
            let is_due = held_for >= LEAST_STANCE && (is_torn_away || (is_strained && support.is_some()));
            self.is_stepping |= is_due || away > OVERDUE * length;
        }
        // A gait that brings a foot down is not kept from it, or the character would hover.
        let is_in_full_swing = speed > SWINGING * tick.velocity.length();
        let is_coming_down =
            is_moving && !is_in_full_swing && self.rise < -if self.is_low { STEEP } else { STILL } * size;
        let is_on_its_way = self.held_for.is_none() && away > NEAR * size && may_lift;
        let wants_up = self.is_stepping || ((swings || is_on_its_way) && !is_coming_down);
        self.deepest = if tick.is_blending { self.deepest } else { self.height.min(0.0) };
        let is_kept_up = tick.is_blending && tick.is_grounded;
        let least = if is_kept_up { (self.deepest - LOW * size - self.height).max(0.0) } else { 0.0 };
        let over = (self.height - self.ground).max(-HOVER * size - least);
        let wanted = if wants_up { (CLEAR * size - over).max(0.0) } else { 0.0 };
        let kept = decay(seconds / LIFTING);
        let first = wanted + (self.lift[0] - wanted) * kept;
        let second = first + (self.lift[1] - first) * kept;
        let [first, second] = [first, second].map(|lift| lift.max(least));
        self.lift = if wanted == 0.0 && second < 1e-4 * size { [0.0; 2] } else { [first, second] };

        let is_down = self.is_low && over + self.nudge.shift.y <= LOW * size;
        let lands = self.is_level && wanted == 0.0 && !self.overtakes;

        match self.held_for {
            None if !(is_down && lands) => {}
            Some(_) if !is_down => self.let_go(tick.lock, seconds),
            held_for => {
                self.held_for = Some((held_for.unwrap_or(0.0) + seconds).min(SETTLING));
                self.glide = Glide::default();
                self.glide.offset = self.hold(tick, was, end.xz(), length);
            }
        }
        if self.held_for.is_none() {
            self.glide.advance(&Stride::new(seconds, self.rejoins_in));
        }
        self.rejoins_in = (self.rejoins_in - seconds).max(0.0);
        self.stays_up = if self.is_low && is_moving { (self.stays_up - seconds).max(0.0) } else { 0.0 };
        self.is_stepping &= self.held_for.is_some() || self.rejoins_in > 0.5 * tick.lock.release || self.stays_up > 0.0;
        let offset = self.glide.offset;
        self.glide_velocity = (offset - was) / seconds;
        let shift = leg.within_reach(placed, Vec3::new(offset.x, self.lift[1], offset.y));
        self.nudge = Nudge { shift: self.ease_the_knee(end - hip, shift, length, seconds), yaw: offset.z };

        let (turn, last) = (turning(offset.z), self.put[self.pivot]);
        for (put, animated) in self.put.iter_mut().zip(&self.animated) {
            *put = end.xz() + turn.rotate(animated.xz() - end.xz()) + offset.truncate().xy();
        }
        self.drawn = tick.unexplained(tick.over_the_ground(last, self.put[self.pivot]));
    }

    /// The shift that is left once the knee has lagged. `animated` is from the hip to the leg's end.
    fn ease_the_knee(&mut self, animated: Vec3, shift: Vec3, length: f32, seconds: f32) -> Vec3 {
        let other_side = |side: f32| (1.0 - side * side).max(0.0).sqrt();
        let [had, wanted] = [animated, animated + shift].map(|leg| other_side(leg.length() / length));
        let lag = KNEE_LAG * (1.0 - had.min(had + self.bend) / BENT);
        let kept = if lag > 0.0 { decay(seconds / lag) } else { 0.0 };
        let sine = (wanted + (had + self.bend - wanted) * kept).max(had.min(wanted));
        self.bend = sine - had;
        if (sine - wanted).abs() < 1e-4 {
            self.bend = wanted - had;
            return shift;
        }
        (animated + shift).normalize_or_zero() * other_side(sine) * length - animated
    }

    /// The offset that keeps its pivot where it was, or creeps to none while the lock is off.
    fn hold(&self, tick: &Tick, was: Vec4, end: Vec2, length: f32) -> Vec4 {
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
        (shift + (left - slip).clamp_length_max(FASTEST * length) * tick.seconds)
            .clamp_length_max(FURTHEST * length)
            .extend(yaw)
            .extend(0.0)
    }

    /// A way that is longer than a step takes longer, so that the foot is no more abrupt.
    fn let_go(&mut self, lock: &Lock, seconds: f32) {
        let steps = self.glide.offset.truncate().xy().length() / lock.step.max(1e-3);
        (self.held_for, self.rejoins_in) = (None, lock.release.max(2.0 * seconds) * steps.clamp(1.0, 3.0).sqrt());
        self.stays_up = STAYING_UP;
        self.glide.kick(self.glide_velocity, self.rejoins_in);
    }
}
