//! A character as Unity's Humanoid system sees it, and the pose that muscles give it.
//!
//! Against the FBX files that Unity made eight Mixamo motions from, every joint was within 1.3 cm. Bones pointed 0.1° off
//! in the median for the body and 2.2° for the fingers, and 29° at worst, in the toes. A bone's roll was up to 75° off,
//! since muscles cannot hold every roll. A limb's twist stays on one bone, where Unity shares it with the next.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_2;

use glam::{Mat3, Quat, Vec3};

use super::description::Description;
use super::muscles::{Aim, BONES, Bone, MASSES, Range, bone_name};
use crate::import::humanoid::{BoneNames, Declared, Humanoid, Placed, common_ancestor, is_below};
use crate::rig::Rig;
use crate::rig::Skeleton;
use crate::rig::pose::reference::PlainPose;

/// Where a body is: its centre of mass, and how its trunk is turned from the T-pose.
#[derive(Clone, Copy)]
pub(super) struct Body {
    pub centre: Vec3,
    pub turn: Quat,
}

/// A bone that the avatar has.
struct Joint {
    node: usize,
    /// Its rotation is `before`, then its muscles' turn, then `after`.
    before: Quat,
    after: Quat,
    /// What its twist, its sideways swing and its bend turn about.
    axes: [Vec3; 3],
    /// The muscles that turn it: each one's name, axis and range.
    muscles: Vec<(&'static str, usize, Range)>,
}

pub(in crate::import) struct Avatar<'a> {
    skeleton: &'a Skeleton,
    /// By the names of [`BONES`], and `hips`.
    nodes: BTreeMap<String, usize>,
    t_pose: PlainPose,
    joints: Vec<Joint>,
    /// Each joint's share of the body's mass.
    masses: Vec<(usize, f32)>,
    /// The node that carries every bone.
    pub(super) carrier: usize,
    /// From +Z to where the T-pose faces.
    facing: Quat,
    /// The frame of the T-pose's trunk.
    upright: Quat,
    /// The height of the T-pose's centre of mass, which is the unit of a clip's positions.
    pub(super) size: f32,
    /// The floor under each ankle, in its foot's space.
    soles: [Vec3; 2],
}

impl<'a> Avatar<'a> {
    /// `None` unless it is a humanoid with hands and feet that hang from its limbs, as Unity requires.
    pub fn of(rig: &'a Rig, declared: &Declared, description: Option<&Description>, told: &BoneNames) -> Option<Self> {
        let skeleton = &rig.skeleton;
        let nodes = Humanoid::find(rig, declared, told)?.as_in_unity(declared);
        let node = |name: &str| nodes.get(name).copied();
        for (end, limb) in [("hand", "lower_arm"), ("foot", "lower_leg")] {
            for side in ["left", "right"] {
                is_below(skeleton, node(&format!("{side}_{end}"))?, node(&format!("{side}_{limb}"))?).then_some(())?;
            }
        }
        let t_pose = declared.neutral_pose(rig);
        let placed = Placed::of(skeleton, &t_pose);
        let across = placed.at(node("left_upper_leg")?) - placed.at(node("right_upper_leg")?);
        let mut avatar = Self {
            skeleton,
            masses: masses(&nodes)?,
            carrier: common_ancestor(skeleton, &nodes.values().copied().collect::<Vec<_>>())?,
            facing: Quat::from_rotation_y((libm::atan2f(-across.z, across.x) / FRAC_PI_2).round() * FRAC_PI_2),
            nodes,
            t_pose,
            joints: Vec::new(),
            upright: Quat::IDENTITY,
            size: 0.0,
            soles: [Vec3::ZERO; 2],
        };
        if declared.t_pose.is_none() {
            avatar.straighten();
        }
        let placed = Placed::of(skeleton, &avatar.t_pose);
        let Body { centre, turn } = avatar.body(&placed);
        // A model whose origin is at its hips has its floor at its ankles.
        let floor = avatar.feet().iter().fold(0.0, |floor, foot| placed.at(*foot).y.min(floor));
        avatar.soles =
            avatar.feet().map(|foot| placed.matrices[foot].inverse().transform_point3(placed.at(foot).with_y(floor)));
        (avatar.upright, avatar.size) = (turn, centre.y - floor);
        avatar.joints = avatar.joints(&placed, description);
        (avatar.size.is_normal() && avatar.soles.iter().all(|sole| sole.is_finite())).then_some(avatar)
    }

    fn feet(&self) -> [usize; 2] {
        ["left_foot", "right_foot"].map(|foot| self.nodes[foot])
    }

    /// The direction of the left side's twin of a bone, in a body that faces +Z.
    fn aim(&self, index: usize, placed: &Placed) -> Option<Vec3> {
        let (bone, at) = (&BONES[index], |name: &String| self.nodes.get(name).map(|node| placed.at(*node)));
        let onward = || self.aim(index.checked_sub(1)?, placed);
        match &bone.aim {
            Aim::Along(direction) => Some(*direction),
            Aim::Onward => onward(),
            Aim::At(next) => {
                let to_next = || (next.iter().find_map(at)? - at(&bone.name)?).try_normalize();
                to_next().map(|direction| mirrored(bone, self.facing.inverse() * direction))
            }
        }
    }

    /// Makes a T-pose as Unity does: a bone that is too far off is turned until it is just near enough.
    fn straighten(&mut self) {
        for (index, bone) in BONES.iter().enumerate().filter(|(_, bone)| matches!(bone.aim, Aim::At(_))) {
            let (Some((goal, slack)), Some(&node)) = (bone.straight, self.nodes.get(&bone.name)) else { continue };
            let placed = Placed::of(self.skeleton, &self.t_pose);
            let Some(aim) = self.aim(index, &placed) else { continue };
            let off = libm::acosf(aim.dot(goal).clamp(-1.0, 1.0)).to_degrees();
            if off > slack {
                let [aim, goal] = [aim, goal].map(|direction| self.facing * mirrored(bone, direction));
                let turn = Quat::IDENTITY.slerp(Quat::from_rotation_arc(aim, goal), (1.05 - slack / off).min(1.0));
                self.t_pose.locals[node].rotation *= placed.rotations[node].inverse() * turn * placed.rotations[node];
            }
        }
    }

    fn joints(&self, t_pose: &Placed, description: Option<&Description>) -> Vec<Joint> {
        let mut joints = BTreeMap::new();
        for (index, bone) in BONES.iter().enumerate() {
            let Some(&node) = self.nodes.get(&bone.name) else { continue };
            let aim = self.aim(index, t_pose).or(bone.straight.map(|(goal, _)| goal)).unwrap_or(Vec3::Y);
            let hinge = bone.hinge.reject_from_normalized(aim).normalize_or(aim.any_orthonormal_vector());
            // In a mirror, a turn's axis is reflected and then reversed.
            let axis = |axis: Vec3| self.facing * mirrored(bone, axis) * if bone.is_right { -1.0 } else { 1.0 };
            let to_zero = Quat::from_vec4(axis(bone.to_zero.xyz()).extend(bone.to_zero.w));
            let parent = self.skeleton.nodes[node].parent.map_or(Quat::IDENTITY, |parent| t_pose.rotations[parent]);
            let axes = [-aim, aim.cross(hinge) * bone.sideways, hinge].map(axis);
            let (before, after) = (parent.inverse() * to_zero, t_pose.rotations[node]);
            joints.insert(&bone.name, Joint { node, before, after, axes, muscles: Vec::new() });
        }
        let ranges = description.iter().flat_map(|description| &description.ranges);
        let ranges: BTreeMap<String, _> = ranges.map(|(bone, ranges)| (bone_name(bone), ranges)).collect();
        for bone in BONES.iter() {
            let mut heirs = std::iter::successors(Some(bone), |bone| {
                BONES.iter().find(|heir| Some(&heir.name) == bone.heir.as_ref())
            });
            let taker = heirs.find(|bone| joints.contains_key(&bone.name));
            let Some(joint) = taker.and_then(|bone| joints.get_mut(&bone.name)) else { continue };
            for (axis, muscle) in bone.muscles.iter().enumerate() {
                let range = ranges.get(&bone.name).map(|ranges| ranges[axis]);
                joint
                    .muscles
                    .extend(muscle.as_ref().map(|muscle| (muscle.name.as_str(), axis, range.unwrap_or(muscle.range))));
            }
        }
        joints.into_values().collect()
    }

    /// Whether muscles move the node, so that a clip's curves for it do not.
    pub(super) fn drives(&self, node: usize) -> bool {
        self.nodes.values().any(|bone| self.skeleton.ancestry(*bone).any(|above| above == node))
    }

    /// The trunk's frame is spanned by the tops of the four limbs.
    pub(super) fn body(&self, placed: &Placed) -> Body {
        let [left_arm, right_arm, left_leg, right_leg] =
            ["left_upper_arm", "right_upper_arm", "left_upper_leg", "right_upper_leg"]
                .map(|bone| placed.at(self.nodes[bone]));
        let up = (left_arm + right_arm - left_leg - right_leg).normalize_or(Vec3::Y);
        let ahead = (left_arm + left_leg - right_arm - right_leg).cross(up).normalize_or(up.any_orthonormal_vector());
        let frame = Quat::from_mat3(&Mat3::from_cols(up.cross(ahead), up, ahead)).normalize();
        let centre = self.masses.iter().map(|(node, share)| placed.at(*node) * *share).sum();
        Body { centre, turn: frame * self.upright.inverse() }
    }

    /// The height of the lower sole.
    pub(super) fn lowest_sole(&self, placed: &Placed) -> f32 {
        let heights =
            self.feet().into_iter().zip(self.soles).map(|(foot, sole)| placed.matrices[foot].transform_point3(sole).y);
        heights.fold(f32::MAX, f32::min)
    }

    /// `body` is a clip's: for an avatar of size 1 that faces +Z.
    pub(super) fn pose(&self, muscle: impl Fn(&str) -> f32, body: Body) -> PlainPose {
        let mut pose = self.t_pose.clone();
        for joint in &self.joints {
            let mut degrees = [0.0; 3];
            for &(name, axis, [min, max]) in &joint.muscles {
                let value = muscle(name);
                degrees[axis] += value * if value < 0.0 { -min } else { max };
            }
            // The two swings add as the tangents of their half angles, and the twist comes first.
            let [twist, sideways, bend] =
                [0, 1, 2].map(|axis| joint.axes[axis] * libm::tanf(degrees[axis].to_radians() / 2.0));
            let turn = |tangents: Vec3| Quat::from_vec4(tangents.extend(1.0)).normalize();
            pose.locals[joint.node].rotation =
                (joint.before * turn(sideways + bend) * turn(twist) * joint.after).normalize();
        }
        let placed = Placed::of(self.skeleton, &pose);
        let found = self.body(&placed);
        let turn = self.facing * body.turn * self.facing.inverse() * found.turn.inverse();
        let shift = self.facing * body.centre * self.size - turn * found.centre;
        let (moved, carrier) =
            (placed.in_parent(self.skeleton, self.carrier, turn, shift), &mut pose.locals[self.carrier]);
        (carrier.rotation, carrier.translation) =
            (moved.rotation(carrier.rotation), moved.translation(carrier.translation));
        pose
    }
}

fn mirrored(bone: &Bone, direction: Vec3) -> Vec3 {
    if bone.is_right { direction.with_x(-direction.x) } else { direction }
}

/// `None` for an avatar with no spine or no head.
fn masses(nodes: &BTreeMap<String, usize>) -> Option<Vec<(usize, f32)>> {
    let find = |name: &str| {
        // For a joint that the avatar lacks, the nearest that it must have.
        let stand_ins = [
            ("upper_chest", "chest"),
            ("chest", "spine"),
            ("neck", "head"),
            ("shoulder", "upper_arm"),
            ("toes", "foot"),
        ];
        let stand_in = |name: String, (lacking, other)| {
            if nodes.contains_key(&name) { name } else { name.replace::<&str>(lacking, other) }
        };
        nodes.get(&stand_ins.into_iter().fold(name.to_owned(), stand_in)).copied()
    };
    let mut masses = Vec::new();
    for (index, &(mass, bone, amid)) in MASSES.iter().enumerate() {
        // The top bone of the back reaches the shoulders, whichever it is.
        let is_top = ["spine", "chest"].contains(&bone) && !nodes.contains_key(MASSES[index + 1].1);
        let amid = if is_top { MASSES[3].2 } else { amid };
        for side in ["left", "right"] {
            let mass = if bone.contains('%') { mass } else { mass / 2.0 };
            for joint in amid {
                masses.push((find(&joint.replace('%', side))?, mass / amid.len() as f32));
            }
        }
    }
    let total: f32 = masses.iter().map(|(_, mass)| mass).sum();
    Some(masses.into_iter().map(|(node, mass)| (node, mass / total)).collect())
}
