//! The controls for everything above the legs, and how they become joint rotations.

use glam::{DQuat, DVec3, dvec3};

use crate::math::{lerp, pitch, roll, turn, yaw};
use crate::skeleton::{ARM_SPREAD, JOINTS, Joint, Pose, Side};

/// An arm's angles from hanging straight down, palm to the thigh. They mean the same on both sides.
#[derive(Clone, Copy)]
pub struct Arm {
    /// Raises the shoulder.
    pub shrug: f64,
    /// Forward.
    pub swing: f64,
    /// Away from the body.
    pub spread: f64,
    /// Outward, about the upper arm.
    pub twist: f64,
    pub elbow: f64,
    /// Toward the thumb.
    pub wrist: f64,
    /// About the forearm: positive turns the palm down when the elbow is bent.
    pub palm: f64,
}

impl Arm {
    pub const RELAXED: Self =
        Self { shrug: 0.0, swing: -3.0, spread: 9.0, twist: -12.0, elbow: 16.0, wrist: 0.0, palm: 10.0 };

    fn mix(self, other: Self, share: f64) -> Self {
        Self {
            shrug: lerp(self.shrug, other.shrug, share),
            swing: lerp(self.swing, other.swing, share),
            spread: lerp(self.spread, other.spread, share),
            twist: lerp(self.twist, other.twist, share),
            elbow: lerp(self.elbow, other.elbow, share),
            wrist: lerp(self.wrist, other.wrist, share),
            palm: lerp(self.palm, other.palm, share),
        }
    }

    fn apply(self, side: Side, pose: &mut Pose) {
        let hang = roll(-ARM_SPREAD);
        let hanging = |rotation: DQuat| side.mirror_rotation(hang.inverse() * rotation * hang);
        // The shoulder follows the arm a little, as a shoulder blade does.
        let shoulder = yaw(-0.12 * self.swing) * roll(self.shrug);
        let upper_arm = pitch(-self.swing) * roll(self.spread) * yaw(self.twist) * hang;
        pose.set(Joint::Shoulder(side), side.mirror_rotation(shoulder));
        pose.set(Joint::UpperArm(side), side.mirror_rotation(shoulder.inverse() * upper_arm));
        pose.set(Joint::Forearm(side), hanging(pitch(-self.elbow) * yaw(-self.palm)));
        pose.set(Joint::Hand(side), hanging(pitch(-self.wrist)));
    }
}

/// The trunk's angles are (pitch, yaw, roll) in the world, so the head stays steady whatever the hips do.
#[derive(Clone, Copy)]
pub struct Posture {
    /// How far the root has gone along +Z.
    pub travel: f64,
    /// The hips' offset from their rest position.
    pub shift: DVec3,
    pub hips: DVec3,
    pub chest: DVec3,
    pub head: DVec3,
    /// Left, right.
    pub arms: [Arm; 2],
}

impl Posture {
    /// Idle's first pose, where the one-shot clips end. The knees are soft, which keeps the IK away from full reach.
    pub const STANDING: Self = Self {
        travel: 0.0,
        shift: dvec3(0.0, -0.003, 0.0),
        hips: DVec3::ZERO,
        chest: DVec3::ZERO,
        head: DVec3::ZERO,
        arms: [Arm::RELAXED; 2],
    };

    pub fn mix(self, other: Self, share: f64) -> Self {
        Self {
            travel: lerp(self.travel, other.travel, share),
            shift: self.shift.lerp(other.shift, share),
            hips: self.hips.lerp(other.hips, share),
            chest: self.chest.lerp(other.chest, share),
            head: self.head.lerp(other.head, share),
            arms: [0, 1].map(|i| self.arms[i].mix(other.arms[i], share)),
        }
    }

    /// Where a leg hangs from, in the world.
    pub fn hip_socket(&self, side: Side) -> DVec3 {
        DVec3::Z * self.travel + Joint::Hips.rest() + self.shift + turn(self.hips) * Joint::Thigh(side).offset()
    }

    /// The pose, with the legs still at rest.
    pub fn pose(&self) -> Pose {
        let mut pose = Pose {
            root: DVec3::Z * self.travel,
            hips: Joint::Hips.offset() + self.shift,
            rotations: [DQuat::IDENTITY; JOINTS.len()],
        };
        let trunk = [
            (Joint::Hips, self.hips),
            (Joint::Spine, self.hips.midpoint(self.chest)),
            (Joint::Chest, self.chest),
            (Joint::Neck, self.chest.midpoint(self.head)),
            (Joint::Head, self.head),
        ];
        pose.set_chain(DQuat::IDENTITY, &trunk.map(|(joint, angles)| (joint, turn(angles))));
        for (side, arm) in Side::BOTH.into_iter().zip(self.arms) {
            arm.apply(side, &mut pose);
        }
        pose
    }
}
