//! One foot under the lock: held, or on its way back to the animation. A step is a lift that frees it.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::rules::{FootLock, Footfall, Moment};
use super::sole::{Sole, turning};
use crate::character::motion::{CONTACT_HEIGHT, Nudge};
use crate::rig::pose::swell;

/// The weight of the clips that must plant a foot for it to be taken hold of, and to stay held.
const TAKE_HOLD: f32 = 0.35;
pub(crate) const LET_GO: f32 = 0.2;

/// A foot that lands loses speed at this many metres a second in a second, so that the lock adds no jolt.
const BRAKING: f32 = 150.0;

/// The strains between which a foot in its stride goes from held to sliding.
const GIVES_WAY: Range<f32> = 0.7..2.2;
/// A foot takes this many seconds to leave the floor, so its step begins that much ahead of need.
const LIFT_OFF: f32 = 0.05;

#[derive(Clone, Copy, Debug, Default)]
struct Rejoin {
    from: Offset,
    velocity: Offset,
    elapsed: f32,
    seconds: f32,
}

#[derive(Clone, Copy, Debug)]
struct Lift {
    height: f32,
    elapsed: f32,
    seconds: f32,
}

/// The lock's state for one foot, in the character's space.
#[derive(Clone, Debug, Default)]
pub(super) struct Foot {
    is_held: bool,
    /// Whether it has been held through anything but a steady stride.
    is_displaced: bool,
    offset: Offset,
    velocity: Offset,
    rejoin: Rejoin,
    lift: Option<Lift>,
    sole: Sole,
}

impl Lift {
    fn height(self) -> f32 {
        let arc = libm::sinf(std::f32::consts::PI * self.elapsed / self.seconds).max(0.0);
        self.height * arc * arc.sqrt()
    }
}

impl Foot {
    pub fn is_stepping(&self) -> bool {
        self.lift.is_some_and(|lift| lift.elapsed < 0.7 * lift.seconds)
    }

    pub fn nudge(&self) -> Nudge {
        Nudge {
            shift: Vec3::new(self.offset.x, self.lift.map_or(0.0, Lift::height), self.offset.y),
            yaw: self.offset.z,
        }
    }

    /// Moves on by a tick. Returns how far the hips should go down for it, of which they can do `most_drop`.
    pub fn follow(
        &mut self,
        lock: &FootLock,
        moment: &Moment,
        index: usize,
        footfall: Footfall,
        may_step: bool,
        most_drop: f32,
    ) -> f32 {
        let (Some(leg), seconds) = (&lock.legs.legs[index], moment.seconds) else { return 0.0 };
        let points = &moment.feet.points[moment.feet.feet[index].points.clone()];
        let placed = points.iter().map(|point| point.position_aligned(moment.matrices, moment.scale));
        let is_break = moment.is_break || self.sole.is_empty();
        if is_break || !self.offset.is_finite() {
            *self = Self { sole: Sole::at_rest(placed.clone().collect()), ..Self::default() };
        }
        if is_break || seconds <= 0.0 {
            return 0.0;
        }
        self.sole.advance(placed, moment);
        self.lift = self
            .lift
            .map(|lift| Lift { elapsed: lift.elapsed + seconds, ..lift })
            .filter(|lift| lift.elapsed < lift.seconds);

        let limits = Limits::new(lock, leg.joints(moment.matrices), most_drop, seconds);
        let (pivot, animated) = self.sole.lowest();
        let is_down = animated.y + self.nudge().shift.y - footfall.ground <= limits.down;
        let (was, was_held) = (self.offset, self.is_held);
        self.is_held = is_down && footfall.planted >= if was_held { LET_GO } else { TAKE_HOLD };
        self.is_displaced =
            self.is_held && (self.is_displaced || !footfall.is_in_stride || was.z.abs() > MOST_YAW / 4.0);
        let turn = if self.is_held {
            self.hold(moment, &limits, pivot, animated.xz())
        } else {
            if was_held {
                self.let_go(&limits, is_down, seconds);
            }
            self.rejoin.elapsed += seconds;
            self.offset = self.rejoin.offset();
            turning(self.offset.z)
        };
        self.sole.put(turn, limits.end.xz(), self.offset.xy());
        self.velocity = (self.offset - was) / seconds;

        let ahead = self.offset + self.velocity * LIFT_OFF;

        if self.is_displaced && self.lift.is_none() && limits.strain(ahead, if may_step { 1.0 } else { 2.0 }) > 1.0 {
            // It stays up rather than come down just before its gait lifts it.
            let needed = limits.time_for(ahead) + 2.0 * LIFT_OFF;
            let seconds = (footfall.lifts_in)(index)
                .filter(|left| *left < needed + 2.0 * LIFT_OFF)
                .map_or(needed, |left| needed.max(left + 2.0 * LIFT_OFF));
            self.lift = Some(Lift { height: limits.lift_for(ahead).max(2.2 * limits.down), elapsed: 0.0, seconds });
        }

        if !self.is_held {
            return 0.0;
        }
        let lift = self.nudge().shift.y;
        limits.drop_for(self.offset, lift).max(limits.drop_for(ahead, lift))
    }

    /// Keeps the lowest point of the sole where it was. Returns the foot's turn.
    fn hold(&mut self, moment: &Moment, limits: &Limits, pivot: usize, animated: Vec2) -> Vec2 {
        let (was, (at, velocity)) = (self.offset, self.sole.last_put(pivot));
        // Toward its limit, it gives way to the turn ever more.
        let grip = if was.z * moment.turn < 0.0 { 1.0 - (was.z / MOST_YAW).powi(2) } else { 1.0 };
        let yaw = (was.z - moment.turn * grip).clamp(-MOST_YAW, MOST_YAW);
        let (turn, end) = (turning(yaw), limits.end.xz());
        let still = at - (end + turn.rotate(animated - end));
        let (braked, animated_step) =
            (velocity.move_towards(Vec2::ZERO, BRAKING * moment.seconds) * moment.seconds, was.xy() - still);
        let step = if braked.length_squared() < animated_step.length_squared() { braked } else { animated_step };
        let offset = (still + step).clamp_length_max(limits.length).extend(yaw);
        // A hop in every stride would look worse than the gait's own drift, so there the foot gives way instead.
        let is_outward = offset.xy().length_squared() > was.xy().length_squared();
        let slack = if self.is_displaced || !is_outward {
            0.0
        } else {
            ((limits.strain(offset, 1.0) - GIVES_WAY.start) / (GIVES_WAY.end - GIVES_WAY.start)).clamp(0.0, 1.0)
        };
        self.offset = offset.xy().lerp(was.xy(), slack * slack * (3.0 - 2.0 * slack)).extend(yaw);
        turn
    }

    /// A foot that is still low is lifted, so that it does not drag on its way back.
    fn let_go(&mut self, limits: &Limits, is_down: bool, seconds: f32) {
        self.rejoin =
            Rejoin { from: self.offset, velocity: self.velocity, elapsed: 0.0, seconds: limits.time_for(self.offset) };
        if self.lift.is_none() && is_down && self.offset.xy().length() > limits.down {
            let height = limits.lift_for(self.offset).max(1.5 * limits.down);
            self.lift = Some(Lift { height, elapsed: seconds, seconds: self.rejoin.seconds + 2.0 * LIFT_OFF });
        }
    }
}

impl Rejoin {
    fn offset(&self) -> Offset {
        if self.elapsed >= self.seconds {
            return Offset::ZERO;
        }
        let done = self.elapsed / self.seconds;
        self.from * (1.0 - done * done * (3.0 - 2.0 * done))
            + self.velocity * swell(self.elapsed.into(), self.seconds.into()) as f32
    }
}

/// A foot is down within this share of the height from the ground: a little more than what counts as a contact.
const DOWN: f32 = 1.25 * CONTACT_HEIGHT;
/// How far a held foot may be turned from its animated heading, in radians.
const MOST_YAW: f32 = 0.6;
/// A step's height as a share of its length, and at most as a share of the leg.
const LIFT_OF_STEP: f32 = 0.3;
const MOST_LIFT_OF_LEG: f32 = 0.14;
/// A leg is straightened to this share of its length, unless its clip goes further.
const REACH: f32 = 0.98;

/// How a foot differs from the animation. X and Y are its shift over the ground, and Z is its yaw.
type Offset = Vec3;

/// How far one leg can be held from its animation on one tick, in metres of the character's space.
struct Limits {
    hip: Vec3,
    end: Vec3,
    length: f32,
    down: f32,
    reach: f32,
    step: f32,
    release: f32,
    most_drop: f32,
}

impl Limits {
    fn new(lock: &FootLock, [hip, knee, end]: [Vec3; 3], most_drop: f32, seconds: f32) -> Self {
        let (step, release) = ((lock.tuning.step as f32).max(1e-3), (lock.tuning.release as f32).max(2.0 * seconds));
        let length = hip.distance(knee) + knee.distance(end);
        Self {
            hip,
            end,
            length,
            reach: (REACH * length).max(hip.distance(end)),
            down: DOWN * lock.height,
            step,
            release,
            most_drop,
        }
    }

    /// How far the hips must go down for the foot to get there.
    fn drop_for(&self, offset: Offset, lift: f32) -> f32 {
        let leg = self.end + Vec3::new(offset.x, lift, offset.y) - self.hip;
        -leg.y - (self.reach * self.reach - leg.xz().length_squared()).max(0.0).sqrt()
    }

    /// 1 where the foot is `steps` steps away, or at the end of its reach.
    fn strain(&self, offset: Offset, steps: f32) -> f32 {
        let away = (offset.xy().length() / self.step).max(offset.z.abs() / (0.9 * MOST_YAW)) / steps;
        away.max(self.drop_for(offset, 0.0) / (self.most_drop + 0.3 * self.down))
    }

    /// A way that is longer than a step takes longer, so that the foot is no more abrupt.
    fn time_for(&self, offset: Offset) -> f32 {
        self.release * (offset.xy().length() / self.step).clamp(1.0, 9.0).sqrt()
    }

    fn lift_for(&self, offset: Offset) -> f32 {
        (LIFT_OF_STEP * offset.xy().length()).min(MOST_LIFT_OF_LEG * self.length)
    }
}
