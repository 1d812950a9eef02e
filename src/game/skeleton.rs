//! A character made of a capture's own joints, for when there is no model.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::About;
use super::geometry::{best_rotation, best_yaw, centred, median, sample_ticks};
use crate::character::{Character, Fit, Models, Placement, joint_transform};
use crate::error::Result;
use crate::plan::Plan;
use crate::rig::{Node, Rig, Skeleton, Transform};
use crate::setup::{Edit, Key, Setup, list_value};
use crate::trace::{Joint, Trace};

/// A bind pose that leans by more than this many degrees was authored lying down.
const UPRIGHT: f32 = 30.0;
/// A floor within this share of the height from the root is at the root.
const FLOOR_AT_ROOT: f32 = 0.15;

/// `None` unless the trace has poses.
pub(super) fn character(about: &About, trace: &Trace, setup: &Setup) -> Result<Option<Character>> {
    let Some(first) = trace.poses.get(0).filter(|_| !about.joints.is_empty()) else { return Ok(None) };
    let (arrangement, floor) = (Arrangement::of(&about.joints), lowest(trace, 0..about.joints.len()));
    let stances = about.rest.as_ref().and_then(|rest| stood_up(rest, first, floor)).into_iter();
    let stances = stances.chain([first.chunks_exact(7).map(|joint| rigid(joint, 0)).collect()]);
    let mut candidates = stances.map(|stance: Vec<Affine3A>| {
        let skeleton = arrangement.skeleton(&about.joints, |joint| local(&about.joints, &stance, joint));
        Models::of_a_game(Rig { skeleton, ..Rig::default() })
    });
    let Some(mut models) = candidates.next() else { return Ok(None) };
    if models.guessed_feet.is_empty() {
        models = candidates.next().unwrap_or(models);
    }
    // The rest of a setup speaks of a model's clips and meshes.
    let edits = [
        Edit::set(Key::new(&["character", "scale"]), 1.0),
        Edit::set(Key::new(&["character", "feet"]), list_value(feet(&models, setup))),
    ];
    let plan = Plan::new(models, Setup::default().edited(&edits)?)?;
    let mut character = Arc::unwrap_or_clone(plan.character.clone());
    let floor = if floor.abs() <= FLOOR_AT_ROOT * character.body.height { 0.0 } else { floor };
    character.placement = Placement { character_from_model: Affine3A::IDENTITY, floor, ..character.placement };
    character.fit = Some(Fit { drivers: arrangement.order.iter().map(|joint| Some((*joint, None))).collect() });
    Ok(Some(character))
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

fn rigid(pose: &[f32], joint: usize) -> Affine3A {
    let (at, turn) = joint_transform(pose, joint);
    Affine3A::from_rotation_translation(turn, at)
}

/// The bind pose, moved to where the character stands in `pose`.
fn stood_up(rest: &[f32], pose: &[f32], floor: f32) -> Option<Vec<Affine3A>> {
    let joints = 0..rest.len() / 7;
    let pairs: Vec<_> =
        joints.clone().map(|joint| (joint_transform(rest, joint).0, joint_transform(pose, joint).0)).collect();
    let (about_centres, [from, to]) = centred(&pairs);
    if (best_rotation(about_centres.clone()) * Vec3::Y).angle_between(Vec3::Y).to_degrees() > UPRIGHT {
        return None;
    }
    let turn = Quat::from_rotation_y(best_yaw(about_centres).to_radians());
    let lift = floor - pairs.iter().map(|pair| pair.0.y).fold(f32::INFINITY, f32::min);
    let moved = Affine3A::from_rotation_translation(turn, (to - turn * from).with_y(lift));
    Some(joints.map(|joint| moved * rigid(rest, joint)).collect())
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
    pub fn of(joints: &[Joint]) -> Self {
        let (mut order, mut is_placed) = (Vec::new(), vec![false; joints.len()]);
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
