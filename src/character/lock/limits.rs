//! How far one leg can be held from its animation, and how it steps back.

use glam::{Vec3, Vec3Swizzles};

use super::rules::FootLock;
use crate::character::motion::CONTACT_HEIGHT;

/// A foot is down within this share of the height from the ground: a little more than what counts as a contact.
const DOWN: f32 = 1.25 * CONTACT_HEIGHT;
/// How far a held foot may be turned from its animated heading, in radians.
pub(super) const MOST_YAW: f32 = 0.6;
/// A step's height as a share of its length, and at most as a share of the leg.
const LIFT: [f32; 2] = [0.3, 0.14];
/// A leg is straightened to this share of its length, unless its clip goes further.
const REACH: f32 = 0.98;

/// How a foot differs from the animation. The first two are its shift over the ground, and the third its yaw.
pub(super) type Offset = Vec3;

/// For one tick, in metres of the character's space.
pub(super) struct Limits {
    hip: Vec3,
    pub end: Vec3,
    pub length: f32,
    pub down: f32,
    reach: f32,
    step: f32,
    release: f32,
    most_drop: f32,
}

impl Limits {
    pub fn new(lock: &FootLock, [hip, knee, end]: [Vec3; 3], most_drop: f32, seconds: f32) -> Self {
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
    pub fn drop_for(&self, offset: Offset, lift: f32) -> f32 {
        let leg = self.end + Vec3::new(offset.x, lift, offset.y) - self.hip;
        -leg.y - (self.reach * self.reach - leg.xz().length_squared()).max(0.0).sqrt()
    }

    /// 1 where it is so many steps away, or at the end of its reach.
    pub fn strain(&self, offset: Offset, steps: f32) -> f32 {
        let away = (offset.xy().length() / self.step).max(offset.z.abs() / (0.9 * MOST_YAW)) / steps;
        away.max(self.drop_for(offset, 0.0) / (self.most_drop + 0.3 * self.down))
    }

    /// A way that is longer than a step takes longer, so that the foot is no more abrupt.
    pub fn time_for(&self, offset: Offset) -> f32 {
        self.release * (offset.xy().length() / self.step).clamp(1.0, 9.0).sqrt()
    }

    pub fn lift_for(&self, offset: Offset) -> f32 {
        (LIFT[0] * offset.xy().length()).min(LIFT[1] * self.length)
    }
}
