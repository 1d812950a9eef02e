//! A character made of a capture's own joints, for when there is no model.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::About;
use super::geometry::{median, sample_ticks};
use crate::character::{Character, Fit, Models, Placement, joint_transform};
use crate::error::Result;
use crate::plan::Plan;
use crate::rig::{Node, Rig, Skeleton, Transform};
use crate::setup::{Edit, Key, Setup, list_value};
use crate::trace::{Joint, Trace};

/// A floor within this share of the height from the root is at the root.
const FLOOR_AT_ROOT: f32 = 0.15;
/// A stance is taken from at most so many frames.
const STANCE_FRAMES: usize = 256;
/// A foot is on the ground for at least this share of a run, even of a sprint.
const DOWN: f32 = 0.12;
/// A joint that is usually within this share of the height from the lowest may be a foot.
const LOW: f32 = 0.45;

/// The cosine of half a turn of about a degree.
const STILL: f32 = 0.99996;

/// `None` unless the trace has poses.
pub(super) fn character(about: &About, trace: &Trace, setup: &Setup) -> Result<Option<Character>> {
    if !trace.has_poses() || about.joints.is_empty() {
        return Ok(None);
    }
    let (arrangement, stance) = (Arrangement::of(&about.joints, &hidden_twins(&about.joints, trace)), stance(trace));
    let skeleton = arrangement.skeleton(&about.joints, |joint| local(&about.joints, &stance, joint));
    let models = Models::of_a_game(Rig { skeleton, ..Rig::default() }, 1.0);
    // The rest of a setup speaks of a model's clips and meshes.
    let edits = [
        Edit::set(Key::new(&["character", "scale"]), 1.0),
        Edit::set(Key::new(&["character", "feet"]), list_value(feet(&models, setup))),
    ];
    let plan = Plan::new(models, Setup::default().edited(&edits)?)?;
    let mut character = Arc::unwrap_or_clone(plan.character.clone());
    let floor = Some(character.body.floor).filter(|floor| floor.abs() > FLOOR_AT_ROOT * character.body.height);
    character.placement =
        Placement { character_from_model: Affine3A::IDENTITY, floor: floor.unwrap_or(0.0), ..character.placement };
    character.fit = Some(Fit { drivers: arrangement.order.iter().map(|joint| Some((*joint, None))).collect() });
    Ok(Some(character))
}

/// For each joint, whether it never moves while another of its name does, as in a second skeleton that is not drawn.
pub(super) fn hidden_twins(joints: &[Joint], trace: &Trace) -> Vec<bool> {
    let (first, poses) = (trace.poses.get(0), sample_ticks(trace.poses.len()).map(|tick| &trace.poses[tick]));
    let turns = |joint: usize, parent: usize| {
        let local = |pose: &[f32]| joint_transform(pose, parent).1.inverse() * joint_transform(pose, joint).1;
        first.is_some_and(|first| poses.clone().any(|pose| local(pose).dot(local(first)).abs() < STILL))
    };
    let mut is_moving = vec![false; joints.len()];
    for joint in Arrangement::of(joints, &is_moving).order {
        is_moving[joint] = joints[joint].parent.is_some_and(|parent| is_moving[parent] || turns(joint, parent));
    }
    let names: HashSet<&str> = joints.iter().zip(&is_moving).filter(|pair| *pair.1).map(|pair| &*pair.0.name).collect();
    let mut is_hidden: Vec<bool> =
        joints.iter().zip(&is_moving).map(|(joint, is_moving)| !is_moving && names.contains(&*joint.name)).collect();
    for kept in (0..joints.len()).filter(|joint| !is_hidden[*joint]).collect::<Vec<_>>() {
        let mut above = joints[kept].parent;
        while let Some(joint) = above.filter(|joint| std::mem::take(&mut is_hidden[*joint])) {
            above = joints[joint].parent;
        }
    }
    is_hidden
}

/// Each joint where it usually is, but the low ones where they are when down. No one frame need have both feet down.
fn stance(trace: &Trace) -> Vec<Affine3A> {
    let frames = trace.poses.len();
    let poses: Vec<_> = (0..frames).step_by(frames.div_ceil(STANCE_FRAMES)).map(|tick| &trace.poses[tick]).collect();
    let usual_and_down = |joint: usize| {
        let mut places: Vec<_> = poses.iter().map(|pose| joint_transform(pose, joint)).collect();
        places.sort_by(|(a, _), (b, _)| a.y.total_cmp(&b.y));
        let middle = |axis: usize| median(places.iter().map(|(at, _)| at[axis])).unwrap_or(0.0);
        (Vec3::from_array([0, 1, 2].map(middle)), places[(DOWN * places.len() as f32) as usize])
    };
    let joints: Vec<_> = (0..poses[0].len() / 7).map(usual_and_down).collect();
    let heights = joints.iter().map(|(usual, _)| usual.y);
    let (lowest, highest) = (heights.clone().fold(f32::MAX, f32::min), heights.fold(f32::MIN, f32::max));
    let place = |&(usual, (down, turn)): &(Vec3, (Vec3, Quat))| {
        let is_low = usual.y <= lowest + LOW * (highest - lowest);
        Affine3A::from_rotation_translation(turn, if is_low { usual.with_y(down.y) } else { usual })
    };
    joints.iter().map(place).collect()
}

/// The names of those that the setup gives, if this character has them, or else of those that were guessed.
pub(super) fn feet(models: &Models, setup: &Setup) -> Vec<String> {
    let given = setup.settings().feet.clone().filter(|feet| feet.iter().all(|foot| models.find_node(foot).is_ok()));
    let whole = |foot: usize| if models.body.has_mesh() { foot } else { ankle(models, foot) };
    given.unwrap_or_else(|| models.guessed_feet.iter().map(|foot| models.name_of_node(whole(*foot))).collect())
}

/// With no mesh, a large foot's ankle is too high to be seen as part of it, but its name tells.
fn ankle(models: &Models, foot: usize) -> usize {
    let nodes = &models.body.rig.skeleton.nodes;
    let is_ankle = |node: &usize| ["foot", "ankle"].iter().any(|word| nodes[*node].name.to_lowercase().contains(word));
    nodes[foot].parent.filter(|parent| is_ankle(parent) && !is_ankle(&foot)).unwrap_or(foot)
}

/// The usual height of the lowest of some joints, in the character's space.
pub(super) fn lowest(trace: &Trace, joints: impl Iterator<Item = usize> + Clone) -> f32 {
    let lowest =
        |tick: usize| joints.clone().map(|joint| trace.poses[tick][7 * joint + 1]).fold(f32::INFINITY, f32::min);
    median(sample_ticks(trace.poses.len()).map(lowest)).unwrap_or(0.0)
}

fn local(joints: &[Joint], stance: &[Affine3A], joint: usize) -> Transform {
    let local = joints[joint].parent.map_or(stance[joint], |parent| stance[parent].inverse() * stance[joint]);
    let (_, rotation, translation) = local.to_scale_rotation_translation();
    Transform { translation, rotation: rotation.normalize(), scale: Vec3::ONE }
}

/// A capture's joints as a skeleton's nodes, which come after their parents.
pub(super) struct Arrangement {
    /// The joint of each node.
    order: Vec<usize>,
    /// The node of each joint.
    pub places: Vec<usize>,
}

impl Arrangement {
    /// What hangs from a joint that is left out must be left out too.
    pub fn of(joints: &[Joint], is_left_out: &[bool]) -> Self {
        let (mut order, mut is_placed) = (Vec::new(), is_left_out.to_vec());
        for joint in 0..joints.len() {
            let first = order.len();
            let line = std::iter::successors(Some(joint), |joint| joints[*joint].parent);
            order.extend(line.take_while(|joint| !std::mem::replace(&mut is_placed[*joint], true)));
            order[first..].reverse();
        }
        let mut places = vec![0; joints.len()];
        order.iter().enumerate().for_each(|(place, joint)| places[*joint] = place);
        Self { order, places }
    }

    /// `rest` gives a joint's transform in its parent.
    pub fn skeleton(&self, joints: &[Joint], rest: impl Fn(usize) -> Transform) -> Skeleton {
        let node = |&index: &usize| Node {
            name: joints[index].name.clone(),
            file_index: index,
            parent: joints[index].parent.map(|parent| self.places[parent]),
            rest: rest(index),
            morphs: 0..0,
        };
        Skeleton { nodes: self.order.iter().map(node).collect(), rest_morphs: Vec::new() }
    }
}
