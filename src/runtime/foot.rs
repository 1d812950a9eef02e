//! One foot under the lock. The ground grips it the more, the lower it is drawn, so a step is a lift that frees it.
//!
//! Lift and grip both change by degrees. A foot that was simply held or free would jerk its knee at each change.

use super::contact::Contact;
use super::glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};
use super::glide::{decay, ease, ramp};
use super::lock::{Tick, turning};
use super::{Leg, Nudge, Placed};

// These are shares of the character's height.
/// The ground has all of its grip up to the first height, and none from the second.
const FIRM: f32 = 0.002;
const FREE: f32 = 0.03;
/// A foot that moves is lifted to this over its ground, on a curve that joins its own within so much of that.
const CLEAR: f32 = 0.036;
const ROUNDING: f32 = 0.1;
/// A foot is raised if it is further under the floor than this.
const SUNK: f32 = 0.008;

/// A foot that is this near to its animated place takes no step to get there, and creeps by so much a second.
const NEAR: f32 = 0.015;
const CREEP: f32 = 0.01;

/// A leg whose hip is under the first share of its length from the floor is left alone, as in a fall or a roll.
/// From the second, it has all of its lift and grip.
const LYING: f32 = 0.35;
const UPRIGHT: f32 = 0.6;
/// A foot is held, and can carry the body, with more grip than this.
const HELD: f32 = 0.6;
/// At half of its grip, the ground stops a foot with this time constant, in seconds.
const GRIPPING: f32 = 0.065;
/// The time constant of each of the lift's three stages, and that of the knee, in seconds.
const LIFTING: f32 = 0.019;
const KNEE_LAG: f32 = 0.02;
/// A knee that is bent to this sine of half its angle has no lag.
const BENT: f32 = 0.8;
/// A foot is held against at most so many times its leg's length a second, and so many radians a second.
const FASTEST: f32 = 5.9;
const FASTEST_TURN: f32 = 1.5;
/// Its hold takes on at most so many heights a second in a second, since a root may start or stop in one frame.
const HARDEST: f32 = 55.0;
/// A foot that is this share of its leg from its animated place steps, even in a gait.
const OVERDUE: f32 = 0.45;
/// How far a held foot may be turned from its animated heading, in radians.
const MOST_YAW: f32 = 0.6;
/// A foot that has stood for so many seconds steps back to its place.
const SETTLING: f32 = 0.45;
/// A free foot is pulled to its place by a spring, which has so many time constants in the lock's `release`.
const SPRING: f32 = 4.0;
/// A step stays up for this share of the release.
const STAYING_UP: f32 = 0.75;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Foot {
    pub contact: Contact,
    /// Where the animation last had the leg's end, on the ground.
    end: Vec2,
    /// Its shift over the ground as x and y, and its yaw as z; and how fast those change.
    offset: Vec3,
    velocity: Vec3,
    /// The seconds for which it has been held, up to `SETTLING`. It is 0 for one that is not.
    held_for: f32,
    /// The seconds for which a step of the lock's own stays up, once the foot is free.
    stays_up: f32,
    /// The share of a whole lift that it is given, and the two stages by which its height follows.
    raised: f32,
    lift: [f32; 2],
    /// What it adds to the sine of half the knee's angle.
    bend: f32,
    nudge: Nudge,
}

impl Foot {
    /// Puts it where the animation has it, with no past.
    pub fn restart(&mut self, leg: &Leg, placed: &[Placed]) {
        let mut contact = std::mem::take(&mut self.contact);
        contact.restart(leg, placed);
        *self = Self { contact, end: leg.joints(placed)[2].xz(), ..Self::default() };
    }

    pub fn is_finite(&self) -> bool {
        (self.offset + self.velocity + self.lift[1] + self.bend + self.contact.clearance()).is_finite()
    }

    pub fn nudge(&self) -> Option<Nudge> {
        Some(self.nudge).filter(|nudge| *nudge != Nudge::default() && nudge.shift.is_finite())
    }

    pub fn can_carry(&self) -> bool {
        self.held_for > 0.0 && self.stays_up == 0.0
    }

    /// `is_carried` says whether another foot can carry the body.
    pub fn follow(&mut self, tick: &Tick, leg: &Leg, placed: &[Placed], is_carried: bool) {
        let [hip, knee, end] = leg.joints(placed);
        let length = hip.distance(knee) + knee.distance(end);
        self.step(tick, length, is_carried);
        let upright = ramp(hip.y / length, LYING, UPRIGHT);
        let lift = self.raise(tick, upright);
        // The knee lags, so the foot will be drawn between where it was and where it is sent.
        let drawn = (self.contact.clearance() + (lift + self.nudge.shift.y) / 2.0) / tick.lock.height;
        let grip = if tick.is_grounded { (1.0 - ramp(drawn, FIRM, FREE)) * upright } else { 0.0 };
        self.held_for = if grip > HELD { (self.held_for + tick.seconds).min(SETTLING) } else { 0.0 };
        self.shift(tick, grip, self.holding(tick, end.xz(), length));

        let Vec3 { x, y: z, z: yaw } = self.offset;
        let shift = leg.within_reach(placed, Vec3::new(x, lift, z));
        self.nudge = Nudge { shift: self.ease_the_knee(end - hip, shift, length, tick.seconds), yaw };
        self.end = end.xz();
    }

    /// Begins and ends a step of the lock's own. A gait needs none, as its clips lift the feet.
    fn step(&mut self, tick: &Tick, length: f32, is_carried: bool) {
        let (away, yaw) = (self.offset.xy().length(), self.offset.z.abs());
        let is_astray = away > NEAR * tick.lock.height || yaw > MOST_YAW / 4.0;
        let has_settled = self.held_for >= SETTLING && self.contact.stands && is_astray;
        let is_strained = has_settled || away > tick.lock.step || yaw > 0.9 * MOST_YAW;
        // A runner may have both feet in the air. Anyone else who does is hopping.
        let is_due = away > OVERDUE * length || (is_strained && is_carried && !tick.is_moving());
        if self.held_for == 0.0 {
            self.stays_up = (self.stays_up - tick.seconds).max(0.0);
        } else if is_due {
            self.stays_up = (STAYING_UP * tick.lock.release).max(tick.seconds);
        }
    }

    /// How far to lift it: out of the floor, and clear of the ground in a swing or a step.
    fn raise(&mut self, tick: &Tick, upright: f32) -> f32 {
        let (size, clearance) = (tick.lock.height, self.contact.clearance());
        let (swing, sunk) =
            if tick.is_alert { (self.contact.swing, (-clearance - SUNK * size).max(0.0)) } else { (0.0, 0.0) };
        let (short, rounding) = (CLEAR * size - clearance - sunk, ROUNDING * size);
        let whole = if short > rounding { short } else { (short + rounding).max(0.0).powi(2) / (4.0 * rounding) };
        let spans = tick.seconds / LIFTING;
        self.raised = ease(self.raised, if self.stays_up > 0.0 { 1.0 } else { swing }, spans);
        self.lift[0] = ease(self.lift[0], (sunk + self.raised * whole) * upright, spans);
        self.lift[1] = ease(self.lift[1], self.lift[0], spans);
        self.lift[1]
    }

    /// The offset's velocity that keeps the pivot where it was, or creeps to no offset while the lock is off.
    fn holding(&self, tick: &Tick, end: Vec2, length: f32) -> Vec3 {
        let (shift, yaw, seconds) = (self.offset.xy(), self.offset.z, tick.seconds);
        if !tick.is_alert {
            let creep = CREEP * tick.lock.height;
            return -(shift / seconds)
                .clamp_length_max(creep)
                .extend((yaw / seconds).clamp(-10.0 * creep, 10.0 * creep));
        }
        // Toward its limit, it gives way to the turn ever more.
        let firmness = if yaw * tick.turn < 0.0 { (1.0 - (yaw / MOST_YAW).powi(2)).max(0.0) } else { 1.0 };
        let spin = (-tick.turn * firmness / seconds).clamp(-FASTEST_TURN, FASTEST_TURN);
        let put = |sole: &[Vec3A], end: Vec2, yaw: f32| {
            end + turning(yaw).rotate(sole[self.contact.pivot].xz() - end) + shift
        };
        let (was, unheld) =
            (put(&self.contact.earlier, self.end, yaw), put(&self.contact.points, end, yaw + spin * seconds));
        let slip = tick.unexplained(tick.over_the_ground(was, unheld));
        (-slip.clamp_length_max(FASTEST * length)).extend(spin)
    }

    /// Moves the offset as the spring pulls it and, by its grip, as the ground holds it.
    fn shift(&mut self, tick: &Tick, grip: f32, holding: Vec3) {
        let (was, seconds) = (self.offset, tick.seconds);
        let rate = SPRING / tick.lock.release.max(seconds) * (1.0 - grip);
        let (pull, kept) = (self.velocity + was * rate, decay(rate * seconds));
        let free = ((was + pull * seconds) * kept - was) / seconds;
        let spans = if tick.is_alert || grip > HELD { seconds / GRIPPING * grip / (1.0 - grip).max(1e-6) } else { 0.0 };
        let braking = ((holding - free) * (1.0 - decay(spans))).clamp_length_max(HARDEST * tick.lock.height * seconds);
        self.offset = was + (free + braking) * seconds;
        self.velocity = (self.velocity - pull * rate * seconds) * kept + braking;
        if self.offset.length() < 1e-5 && self.velocity.length() < 1e-3 {
            (self.offset, self.velocity) = Default::default();
        }
    }

    /// The shift that is left once the knee has lagged, as a straight knee swings far for a small shift.
    /// `animated` is from the hip to the leg's end.
    fn ease_the_knee(&mut self, animated: Vec3, shift: Vec3, length: f32, seconds: f32) -> Vec3 {
        let other_side = |side: f32| (1.0 - side * side).max(0.0).sqrt();
        let [had, wanted] = [animated, animated + shift].map(|leg| other_side(leg.length() / length));
        let lag = KNEE_LAG * (1.0 - ramp(had.max(wanted), 0.0, BENT));
        self.bend = ease(self.bend, wanted - had, seconds / lag.max(1e-6)).max((wanted - had).min(0.0));
        if self.bend == wanted - had {
            return shift;
        }
        (animated + shift).normalize_or_zero() * other_side(had + self.bend) * length - animated
    }
}
