//! Which of a model's nodes a capture's joints are, and how the engine turned each one's axes.

use std::collections::{HashMap, VecDeque};

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::geometry::{best_rotation, centred, median, sample_ticks};
use crate::character::motion::Body;
use crate::character::{Fit, joint_transform};
use crate::import::loosely;
use crate::rig::pose::orientation;
use crate::rig::{Interpolation, Property};
use crate::trace::{Joint, Trace};

/// A fit is as good as the best if its bones end within this share of their length from where the best one's do.
const AS_GOOD: f32 = 0.02;
/// With bones that end further off than this share of their length, the model is another character.
const MISFIT: f32 = 0.25;

/// A capture's joints among a model's nodes.
pub(super) struct Matched {
    /// Each node with its joint, parents first.
    pub pairs: Vec<(usize, usize)>,
    /// Each is a parent and a child among `pairs`.
    bones: Vec<[(usize, usize); 2]>,
    /// Each node's matrix in the rest pose.
    pub rest: Vec<Affine3A>,
}

impl Matched {
    /// By their names, exactly and then without what exporters change. Namesakes pair off in order.
    pub fn new(body: &Body, joints: &[Joint], is_hidden: Vec<bool>) -> Result<Self, String> {
        let nodes = &body.rig.skeleton.nodes;
        let (mut joint_of, mut is_taken) = (vec![None; nodes.len()], is_hidden);
        let mut in_file_order: Vec<usize> = (0..nodes.len()).collect();
        // A mesh may share its name with the joint that carries it.
        let is_mesh = |node: usize| body.rig.meshes.iter().any(|mesh| mesh.node == node && mesh.skin.is_some());
        in_file_order.sort_by_cached_key(|&node| (is_mesh(node), nodes[node].file_index));
        for spelling in [str::to_owned, loosely] {
            let mut free: HashMap<String, VecDeque<usize>> = HashMap::new();
            for (index, joint) in joints.iter().enumerate().filter(|(index, _)| !is_taken[*index]) {
                free.entry(spelling(&joint.name)).or_default().push_back(index);
            }
            for &node in &in_file_order {
                joint_of[node] = joint_of[node].or_else(|| free.get_mut(&spelling(&nodes[node].name))?.pop_front());
                joint_of[node].inspect(|joint| is_taken[*joint] = true);
            }
        }
        let pairs: Vec<_> = joint_of.iter().enumerate().filter_map(|(node, joint)| Some((node, (*joint)?))).collect();
        if 2 * pairs.len() < joints.len().min(body.shapes.iter().filter(|shapes| **shapes).count()).max(1) {
            return Err(format!("it has only {} of the game's {} joints, by name", pairs.len(), joints.len()));
        }
        let mut is_shifted = vec![false; nodes.len()];
        for channel in body.rig.clips.iter().flat_map(|clip| &clip.channels) {
            let rest = nodes[channel.node].rest.translation;
            let is_off = |key: &[f32]| Vec3::from_slice(key).distance(rest) > MISFIT * rest.length();
            let has_plain_keys = channel.interpolation != Interpolation::CubicSpline;
            is_shifted[channel.node] |=
                channel.property == Property::Translation && has_plain_keys && channel.values.chunks(3).any(is_off);
        }
        let bone = |&(node, joint): &(usize, usize)| {
            let parent = nodes[node].parent?;
            // Clips move the whole body and the handles of IK, so their distances from their parents say nothing.
            (!body.carries_body(node) && body.shapes[node] && !is_shifted[node])
                .then_some([(parent, joint_of[parent]?), (node, joint)])
        };
        let mut rest = body.matrices();
        body.hierarchy.place(&body.rest_pose, Affine3A::IDENTITY, &mut rest);
        Ok(Self { bones: pairs.iter().filter_map(bone).collect(), pairs, rest })
    }

    /// Metres in one of the model's units, by the lengths of its bones in a pose.
    pub fn scale(&self, pose: &[f32]) -> Option<f32> {
        let ratio = |[parent, child]: &[(usize, usize); 2]| {
            let own = self.rest[child.0].translation.distance(self.rest[parent.0].translation);
            joint_transform(pose, child.1).0.distance(joint_transform(pose, parent.1).0) / own
        };
        median(self.bones.iter().map(ratio).filter(|ratio| *ratio > 0.0))
    }

    /// Each node's matrix in the pose that the meshes were bound in.
    pub fn bind_pose(&self, body: &Body) -> Vec<Affine3A> {
        let mut bind = self.rest.clone();
        for skin in &body.rig.skins {
            skin.joints.iter().zip(&skin.joint_from_mesh).for_each(|(node, inverse)| bind[*node] = inverse.inverse());
        }
        bind
    }

    /// Each pair's turn from the node's axes to the joint's, given one pose both as nodes and as joints.
    pub fn turns_by_pose(&self, model_from_node: &[Affine3A], pose: &[f32]) -> Vec<Quat> {
        let point = |&(node, joint): &(usize, usize)| {
            (model_from_node[node].translation.into(), joint_transform(pose, joint).0)
        };
        let points: Vec<(Vec3, Vec3)> = self.pairs.iter().map(point).collect();
        let world_from_model = best_rotation(centred(&points).0);
        let turn = |&(node, joint): &(usize, usize)| {
            joint_transform(pose, joint).1.inverse() * world_from_model * orientation(&model_from_node[node])
        };
        self.pairs.iter().map(turn).collect()
    }

    /// The same, for an engine that turned every joint's axes alike, or not at all.
    pub fn turns_by_bones(&self, pose: &[f32]) -> [Vec<Quat>; 2] {
        let common = best_rotation(self.bones.iter().map(|bone| self.bone_in_parent(bone, pose)));
        [Quat::IDENTITY, common].map(|turn| vec![turn; self.pairs.len()])
    }

    /// A bone along its parent's axes: the node's, and the joint's.
    fn bone_in_parent(&self, [parent, child]: &[(usize, usize); 2], pose: &[f32]) -> (Vec3, Vec3) {
        let own = Vec3::from(self.rest[child.0].translation - self.rest[parent.0].translation);
        let (at, turn) = joint_transform(pose, parent.1);
        (orientation(&self.rest[parent.0]).inverse() * own, turn.inverse() * (joint_transform(pose, child.1).0 - at))
    }

    /// How far the model's bones would end from the joints that the game drew, as a share of their length.
    fn miss(&self, turns: &[Quat], scale: f32, trace: &Trace) -> f32 {
        let on_tick = |tick: usize| {
            let (miss, length) = self.bones.iter().fold((0.0, f32::MIN_POSITIVE), |(miss, length), bone| {
                let (own, drawn) = self.bone_in_parent(bone, &trace.poses[tick]);
                let turn = turns[self.pairs.partition_point(|pair| pair.0 < bone[0].0)];
                (miss + (turn * own * scale).distance(drawn), length + drawn.length())
            });
            miss / length
        };
        median(sample_ticks(trace.poses.len()).map(on_tick)).unwrap_or(f32::INFINITY)
    }

    /// By the first of `candidates` that is about as good as any. Bones cannot show a twist, so the order matters.
    pub fn fit(&self, candidates: &[Vec<Quat>], scale: f32, trace: &Trace) -> Result<Fit, String> {
        let misses: Vec<f32> = candidates.iter().map(|turns| self.miss(turns, scale, trace)).collect();
        let least = misses.iter().copied().fold(f32::INFINITY, f32::min);
        let chosen = misses.iter().position(|miss| least <= MISFIT && *miss <= least + AS_GOOD);
        let turns = &candidates
            [chosen.ok_or("its bones do not lie as the game's do; check `handed` and `up`, and send `rest`")?];
        let mut drivers = vec![None; self.rest.len()];
        for (&(node, joint), turn) in self.pairs.iter().zip(turns) {
            let stretch = Mat3A::from_quat(orientation(&self.rest[node]).inverse()) * self.rest[node].matrix3;
            drivers[node] = Some((joint, Some(Mat3A::from_quat(turn.normalize()) * stretch * scale)));
        }
        Ok(Fit { drivers })
    }
}
