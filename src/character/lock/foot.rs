//! One foot under the lock: held, or on its way back to the animation. A step is a lift that frees it.

use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use super::rules::{FootLock, Footfall, Moment};
use crate::motion::{CONTACT_HEIGHT, Nudge, about};
use crate::pose::swell;

/// The weight of the clips that must plant a foot for it to be taken hold of, and to stay held.
const PLANTED: [f32; 2] = [0.35, 0.2];
/// A foot is down within this share of the height from the ground: a little more than what counts as a contact.
const DOWN: f32 = 1.25 * CONTACT_HEIGHT;
/// A foot that lands loses speed at this many metres a second in a second, so that the lock adds no jolt.
const BRAKING: f32 = 150.0;
/// How far a held foot may be turned from its animated heading, in radians.
const MOST_YAW: f32 = 0.6;
/// A foot takes this many seconds to leave the floor, so its step begins that much ahead of need.
const LIFT_OFF: f32 = 0.05;
/// A step's height as a share of its length, and at most as a share of the leg.
const LIFT: [f32; 2] = [0.3, 0.14];

/// How the foot differs from the animation. The first two are its shift over the ground, and the third its yaw.
type Offset = Vec3;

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

/// All is in the character's space.
#[derive(Clone, Debug, Default)]
pub(super) struct Foot {
    is_held: bool,
    offset: Offset,
    velocity: Offset,
    rejoin: Rejoin,
    lift: Option<Lift>,
    /// Where each sole point was put on the last tick, and its velocity over the ground.
    sole: Vec<(Vec3, Vec2)>,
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
        let animated = |point: usize| points[point].position(moment.matrices, moment.scale);
        if moment.is_break || !self.offset.is_finite() {
            *self = Self {
                sole: (0..points.len()).map(|point| (animated(point), Vec2::ZERO)).collect(),
                ..Self::default()
            };
        }
        if moment.is_break || seconds <= 0.0 {
            return 0.0;
        }
        self.move_with_the_ground(moment);
        self.lift = self
            .lift
            .map(|lift| Lift { elapsed: lift.elapsed + seconds, ..lift })
            .filter(|lift| lift.elapsed < lift.seconds);

        let [hip, knee, end] = leg.joints(moment.matrices);
        let height = |point: &usize| animated(*point).y + self.sole[*point].0.y;
        let pivot = (0..points.len()).min_by(|a, b| height(a).total_cmp(&height(b))).unwrap_or(0);
        let (down, length) = (DOWN * lock.height, hip.distance(knee) + knee.distance(end));
        let is_down = animated(pivot).y + self.nudge().shift.y - footfall.ground <= down;
        let is_held = is_down && footfall.planted >= PLANTED[usize::from(self.is_held)];
        let (was, step) = (self.offset, (lock.tuning.step as f32).max(1e-3));
        let time_for = |offset: Offset| {
            (lock.tuning.release as f32).max(2.0 * seconds) * (offset.xy().length() / step).clamp(1.0, 9.0).sqrt()
        };
        let is_let_go = std::mem::replace(&mut self.is_held, is_held) && !is_held;
        if is_let_go {
            self.rejoin = Rejoin { from: was, velocity: self.velocity, elapsed: 0.0, seconds: time_for(was) };
        }
        self.offset = if is_held {
            let (yaw, (at, velocity)) = (
                (was.z - moment.turn * (1.0 - (was.z / MOST_YAW).powi(2) * f32::from(was.z * moment.turn < 0.0)))
                    .clamp(-MOST_YAW, MOST_YAW),
                self.sole[pivot],
            );
            let wanted = at.xz() + velocity.move_towards(Vec2::ZERO, BRAKING * seconds) * seconds;
            (wanted - (end + about(Vec3::Y, yaw) * (animated(pivot) - end)).xz()).clamp_length_max(length).extend(yaw)
        } else {
            self.rejoin.elapsed += seconds;
            self.rejoin.offset()
        };
        self.velocity = (self.offset - was) / seconds;

        let ahead = self.offset + self.velocity * if is_held { LIFT_OFF } else { 0.0 };
        let drop_for = |offset: Offset, lift: f32| {
            let (reach, leg) =
                ((0.98 * length).max(hip.distance(end)), end + Vec3::new(offset.x, lift, offset.y) - hip);
            -leg.y - (reach * reach - leg.xz().length_squared()).max(0.0).sqrt()
        };
        let strain = (ahead.xy().length() / step).max(ahead.z.abs() / (0.9 * MOST_YAW));
        let must_step =
            is_held && (strain > if may_step { 1.0 } else { 2.0 } || drop_for(ahead, 0.0) > most_drop.max(0.3 * down));
        let would_drag = is_let_go && is_down && was.xy().length() > down;
        if self.lift.is_none() && (must_step || would_drag) {
            let height = (LIFT[0] * ahead.xy().length()).min(LIFT[1] * length).max(2.2 * down);
            self.lift = Some(Lift {
                height,
                elapsed: if is_held { 0.0 } else { seconds },
                seconds: time_for(ahead) + 2.0 * LIFT_OFF,
            });
        }

        let (Nudge { shift, .. }, turn) = (self.nudge(), about(Vec3::Y, self.offset.z));
        for (point, (at, velocity)) in self.sole.iter_mut().enumerate() {
            let now = end + shift + turn * (animated(point) - end);
            (*at, *velocity) = (now, (now - *at).xz() / seconds);
        }
        if is_held { drop_for(self.offset, shift.y).max(drop_for(ahead, shift.y)) } else { 0.0 }
    }

    /// What lies on the ground goes back as the character goes on.
    fn move_with_the_ground(&mut self, moment: &Moment) {
        let (turn, step) = (Vec2::from(libm::sincosf(moment.turn)).yx(), moment.step);
        for (at, velocity) in &mut self.sole {
            let flat = turn.rotate(at.xz()) - step;
            (*at, *velocity) = (Vec3::new(flat.x, at.y, flat.y), turn.rotate(*velocity));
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
