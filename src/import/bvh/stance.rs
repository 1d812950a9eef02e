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
/// A foot is flat on the floor when it turns by less than these degrees in this time, both before and after,
const STILL_DEGREES: f32 = 4.0;
const STILL_SECONDS: f64 = 0.08;
/// its ankle is within this share of the leg's length from the planted height,
const LOW_SHARE: f32 = 0.1;
/// and it is tilted from the rest pose by less than these degrees, so is not on tiptoe.
const MOST_TILT_DEGREES: f32 = 30.0;
const OTHER_TILT_DEGREES: f32 = 10.0;

pub(super) fn stand(rig: &mut Rig, human: &Humanoid, root: usize) {
    let turn = upright_offsets(rig, human);
    let mut pose = match turn {
        Some(turn) => from_offsets(rig, human, root, turn),
        None => from_motion(rig, human, root),
    };
    let lower_ankle = |outline: &Outline| outline.ankles[0].y.min(outline.ankles[1].y);
    let mut heights: Vec<f32> = survey::outlines(rig, human).iter().map(lower_ankle).collect();
    heights.sort_by(f32::total_cmp);
    let planted = heights[(heights.len() as f32 * PLANTED_SHARE) as usize];
    let flat = [0, 1].map(|side| flat_foot(rig, human, side, planted, &pose));
    // Offsets that stand are trusted, unless the clip shows both feet to be flat at another tilt, as in CMU's.
    if turn.is_none() || flat.iter().all(|foot| foot.as_ref().is_some_and(|foot| foot.tilt > OTHER_TILT_DEGREES)) {
        for (node, rotation) in flat.into_iter().flatten().flat_map(|foot| foot.rotations) {
            set_rotation(&rig.skeleton, &mut pose, node, rotation);
        }
    }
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

/// The clip's mean pose, with the trunk upright and the legs straight. An ankle's mean bend is about a right angle, even in
/// a run on the toes. A lasting stoop is partly lost.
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
        if let Some([foot, toes]) = foot_and_toes(skeleton, human, side) {
            let placed = Placed::of(skeleton, &pose);
            set_rotation(
                skeleton,
                &mut pose,
                foot,
                to_front(placed.at(toes) - placed.at(foot)) * placed.rotations[foot],
            );
        }
    }
    pose
}

fn foot_and_toes(skeleton: &Skeleton, human: &Humanoid, side: usize) -> Option<[usize; 2]> {
    let foot = human.part(side, Part::Foot)?;
    let child = || skeleton.nodes.iter().position(|node| node.parent == Some(foot));
    Some([foot, human.part(side, Part::Toes).or_else(child)?])
}

fn to_front(ahead: Vec3) -> Quat {
    Quat::from_rotation_y(-libm::atan2f(ahead.x, ahead.z))
}

struct FlatFoot {
    /// Of the foot and its toes, in the model's space, turned to point ahead.
    rotations: [(usize, Quat); 2],
    /// In degrees, from the rest pose that was guessed.
    tilt: f32,
}

/// The middle one of the frames in which the foot is flat on the floor, if there are any.
fn flat_foot(rig: &Rig, human: &Humanoid, side: usize, planted: f32, guess: &PlainPose) -> Option<FlatFoot> {
    let (skeleton, clip) = (&rig.skeleton, &rig.clips[0]);
    let ([foot, toes], guess) = (foot_and_toes(skeleton, human, side)?, Placed::of(skeleton, guess));
    let highest = planted + LOW_SHARE * Outline::of(human, &guess).leg_length;
    let at = |time: f64| Placed::of(skeleton, &PlainPose::sample(skeleton, clip, time));
    let degrees = |cosine: f32| libm::acosf(cosine.clamp(-1.0, 1.0)).to_degrees();
    let if_flat = |time: f64| {
        let now = Some(at(time)).filter(|now| now.at(foot).y < highest)?;
        let turned = |seconds: f64| 2.0 * degrees(at(time + seconds).rotations[foot].dot(now.rotations[foot]).abs());
        let tilt = degrees((now.rotations[foot] * guess.rotations[foot].inverse() * Vec3::Y).y);
        let rotations = [foot, toes].map(|node| (node, to_front(now.at(toes) - now.at(foot)) * now.rotations[node]));
        (tilt < MOST_TILT_DEGREES && turned(-STILL_SECONDS).max(turned(STILL_SECONDS)) < STILL_DEGREES)
            .then_some(FlatFoot { rotations, tilt })
    };
    let mut flat: Vec<FlatFoot> = survey::times(rig).filter_map(if_flat).collect();
    flat.sort_by(|a, b| a.tilt.total_cmp(&b.tilt));
    flat.drain(flat.len() / 2..).next()
}

/// `rotation` is in the model's space.
fn set_rotation(skeleton: &Skeleton, pose: &mut PlainPose, node: usize, rotation: Quat) {
    let above = skeleton.ancestry(node).skip(1).fold(Quat::IDENTITY, |below, node| pose.locals[node].rotation * below);
    pose.locals[node].rotation = (above.inverse() * rotation).normalize();
}
