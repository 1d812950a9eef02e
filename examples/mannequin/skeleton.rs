//! The joints and their rest pose: a relaxed A-pose in which every joint's axes are the world's.

use glam::{DQuat, DVec3, dvec3};

use crate::math::roll;

/// How far the arms hang from the vertical at rest.
pub const ARM_SPREAD: f64 = 28.0;
pub const UPPER_ARM_LENGTH: f64 = 0.29;
pub const FOREARM_LENGTH: f64 = 0.25;
/// The back edge of the sole, from the ankle.
pub const HEEL: DVec3 = dvec3(0.0, -0.08, -0.06);
/// The toe joint, from the ankle.
pub const BALL: DVec3 = dvec3(0.0, -0.062, 0.135);

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The sign of x on this side.
    pub fn sign(self) -> f64 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    /// Carries a point from the left side to this one.
    pub fn mirror(self, point: DVec3) -> DVec3 {
        point * dvec3(self.sign(), 1.0, 1.0)
    }

    /// Carries a rotation from the left side to this one.
    pub fn mirror_rotation(self, q: DQuat) -> DQuat {
        DQuat::from_xyzw(q.x, q.y * self.sign(), q.z * self.sign(), q.w)
    }

    /// How far this leg runs behind the left one, in gait cycles.
    pub fn lag(self) -> f64 {
        if self == Self::Left { 0.0 } else { 0.5 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    Root,
    Hips,
    Spine,
    Chest,
    Neck,
    Head,
    Shoulder(Side),
    UpperArm(Side),
    Forearm(Side),
    Hand(Side),
    Thigh(Side),
    Shin(Side),
    Foot(Side),
    Toe(Side),
}

use Joint::*;
use Side::{Left, Right};

/// Every joint with its name, parents first. This is the order of the file's nodes and of its skin.
pub const JOINTS: [(Joint, &str); 22] = [
    (Root, "root"),
    (Hips, "hips"),
    (Spine, "spine"),
    (Chest, "chest"),
    (Neck, "neck"),
    (Head, "head"),
    (Shoulder(Left), "shoulder.L"),
    (UpperArm(Left), "upper_arm.L"),
    (Forearm(Left), "forearm.L"),
    (Hand(Left), "hand.L"),
    (Shoulder(Right), "shoulder.R"),
    (UpperArm(Right), "upper_arm.R"),
    (Forearm(Right), "forearm.R"),
    (Hand(Right), "hand.R"),
    (Thigh(Left), "thigh.L"),
    (Shin(Left), "shin.L"),
    (Foot(Left), "foot.L"),
    (Toe(Left), "toe.L"),
    (Thigh(Right), "thigh.R"),
    (Shin(Right), "shin.R"),
    (Foot(Right), "foot.R"),
    (Toe(Right), "toe.R"),
];

impl Joint {
    pub fn index(self) -> usize {
        JOINTS.iter().position(|&(joint, _)| joint == self).expect("JOINTS lists every joint")
    }

    pub fn parent(self) -> Option<Self> {
        Some(match self {
            Root => return None,
            Hips => Root,
            Spine | Thigh(_) => Hips,
            Chest => Spine,
            Neck | Shoulder(_) => Chest,
            Head => Neck,
            UpperArm(side) => Shoulder(side),
            Forearm(side) => UpperArm(side),
            Hand(side) => Forearm(side),
            Shin(side) => Thigh(side),
            Foot(side) => Shin(side),
            Toe(side) => Foot(side),
        })
    }

    /// Where the joint is in the world, at rest.
    pub fn rest(self) -> DVec3 {
        let down_arm = |side: Side, length: f64| side.mirror(roll(ARM_SPREAD) * DVec3::NEG_Y * length);
        match self {
            Root => DVec3::ZERO,
            Hips => dvec3(0.0, 0.97, 0.0),
            Spine => dvec3(0.0, 1.06, 0.0),
            Chest => dvec3(0.0, 1.19, 0.0),
            Neck => dvec3(0.0, 1.47, -0.012),
            Head => dvec3(0.0, 1.57, 0.0),
            Shoulder(side) => side.mirror(dvec3(0.04, 1.42, -0.008)),
            UpperArm(side) => side.mirror(dvec3(0.18, 1.408, -0.008)),
            Forearm(side) => UpperArm(side).rest() + down_arm(side, UPPER_ARM_LENGTH),
            Hand(side) => Forearm(side).rest() + down_arm(side, FOREARM_LENGTH),
            Thigh(side) => side.mirror(dvec3(0.09, 0.929, 0.0)),
            Shin(side) => side.mirror(dvec3(0.09, 0.5045, 0.02)),
            Foot(side) => side.mirror(dvec3(0.09, -HEEL.y, 0.0)),
            Toe(side) => Foot(side).rest() + BALL,
        }
    }

    /// The rest translation from the parent.
    pub fn offset(self) -> DVec3 {
        self.rest() - self.parent().map_or(DVec3::ZERO, Self::rest)
    }
}

/// The local transforms of one frame. Only the root and the hips translate.
pub struct Pose {
    pub root: DVec3,
    pub hips: DVec3,
    pub rotations: [DQuat; JOINTS.len()],
}

impl Pose {
    pub fn set(&mut self, joint: Joint, rotation: DQuat) {
        self.rotations[joint.index()] = rotation.normalize();
    }

    /// Sets a chain of joints from their rotations in the world, given that of the first one's parent.
    pub fn set_chain(&mut self, mut parent: DQuat, chain: &[(Joint, DQuat)]) {
        for &(joint, rotation) in chain {
            self.set(joint, parent.inverse() * rotation);
            parent = rotation;
        }
    }
}
