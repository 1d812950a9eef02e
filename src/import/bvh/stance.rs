//! A rest pose that stands on the capture's floor. Retargeting measures each turn from it, and BVH has only offsets.

use glam::{Quat, Vec3, Vec4};

use super::survey::{self, Outline, ankle, upright, upright_offsets};
use crate::import::humanoid::{Humanoid, Part, Placed};
use crate::import::limits;
use crate::rig::pose::reference::PlainPose;
use crate::rig::{Rig, Skeleton, unit_rotation};

/// Legs that are spread by more than this many degrees, as CMU's are, tilt their feet with them.
const SPREAD_DEGREES: f32 = 10.0;
/// The lower ankle is planted in at least this share of the frames.
const PLANTED_SHARE: f32 = 0.1;

pub(super) fn stand(rig: &mut Rig, human: &Humanoid, root: usize) {
    let mut pose = match upright_offsets(rig, human) {
        Some(turn) => from_offsets(rig, human, root, turn),
        None => from_motion(rig, human, root),
    };
    let lower_ankle = |outline: &Outline| outline.ankles[0].y.min(outline.ankles[1].y);
    let mut heights: Vec<f32> = survey::outlines(rig, human).iter().map(lower_ankle).collect();
    heights.sort_by(f32::total_cmp);
    let planted = heights[(heights.len() as f32 * PLANTED_SHARE) as usize];
    let standing = Outline::of(human, &Placed::of(&rig.skeleton, &pose));
    pose.locals[root].translation -= standing.pelvis.with_y(lower_ankle(&standing) - planted);

    let is_usable = |at: Vec3| at.to_array().into_iter().all(limits::is_usable);
    if pose.locals.iter().all(|local| local.rotation.is_normalized() && is_usable(local.translation)) {
        rig.skeleton.nodes.iter_mut().zip(pose.locals).for_each(|(node, local)| node.rest = local);
    }
}

fn from_offsets(rig: &Rig, human: &Humanoid, root: usize, turn: Quat) -> PlainPose {
    let mut pose = PlainPose::rest(&rig.skeleton);
    pose.locals[root].rotation = turn;
    for side in 0..2 {
        let (placed, thigh) = (Placed::of(&rig.skeleton, &pose), human.limb(side, Part::UpperLeg));
        let leg = placed.at(ankle(human, side)) - placed.at(thigh);
        let spread = libm::atan2f(leg.x, -leg.y);
        if spread.abs() > SPREAD_DEGREES.to_radians() {
            set_rotation(&rig.skeleton, &mut pose, thigh, Quat::from_rotation_z(-spread) * placed.rotations[thigh]);
        }
    }
    pose
}

/// The clip's mean pose, with the trunk upright, the legs straight and each foot as it is when its ankle is lowest.
fn from_motion(rig: &Rig, human: &Humanoid, root: usize) -> PlainPose {
    let skeleton = &rig.skeleton;
    let (mut pose, mut sums) = (PlainPose::rest(skeleton), vec![Vec4::ZERO; skeleton.nodes.len()]);
    for frame in survey::poses(rig) {
        for (sum, local) in sums.iter_mut().zip(&frame.locals) {
            let rotation = Vec4::from(local.rotation);
            *sum += if sum.dot(rotation) < 0.0 { -rotation } else { rotation };
        }
    }
    for (local, sum) in pose.locals.iter_mut().zip(sums) {
        local.rotation = unit_rotation(sum.to_array()).unwrap_or(Quat::IDENTITY);
    }
    let outline = Outline::of(human, &Placed::of(skeleton, &pose));
    let turn = upright(outline.left, outline.up).unwrap_or(Quat::IDENTITY);
    pose.locals[root].rotation = (turn * pose.locals[root].rotation).normalize();
    for side in 0..2 {
        let [thigh, shin] = [Part::UpperLeg, Part::LowerLeg].map(|part| human.limb(side, part));
        for (node, end) in [(thigh, shin), (shin, ankle(human, side))] {
            let placed = Placed::of(skeleton, &pose);
            let Some(bone) = (placed.at(end) - placed.at(node)).try_normalize() else { continue };
            set_rotation(
                skeleton,
                &mut pose,
                node,
                Quat::from_rotation_arc(bone, Vec3::NEG_Y) * placed.rotations[node],
            );
        }
        flatten_foot(rig, human, side, &mut pose);
    }
    pose
}

fn flatten_foot(rig: &Rig, human: &Humanoid, side: usize, pose: &mut PlainPose) -> Option<()> {
    let (skeleton, foot) = (&rig.skeleton, human.part(side, Part::Foot)?);
    let child = || skeleton.nodes.iter().position(|node| node.parent == Some(foot));
    let toes = human.part(side, Part::Toes).or_else(child)?;
    let frames = survey::poses(rig).map(|frame| Placed::of(skeleton, &frame));
    let lowest = frames.min_by(|a, b| a.at(foot).y.total_cmp(&b.at(foot).y))?;
    let ahead = lowest.at(toes) - lowest.at(foot);
    let to_front = Quat::from_rotation_y(-libm::atan2f(ahead.x, ahead.z));
    [foot, toes].into_iter().for_each(|node| set_rotation(skeleton, pose, node, to_front * lowest.rotations[node]));
    Some(())
}

/// `rotation` is in the model's space.
fn set_rotation(skeleton: &Skeleton, pose: &mut PlainPose, node: usize, rotation: Quat) {
    let above = skeleton.ancestry(node).skip(1).fold(Quat::IDENTITY, |below, node| pose.locals[node].rotation * below);
    pose.locals[node].rotation = (above.inverse() * rotation).normalize();
}
