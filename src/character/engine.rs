//! How a game's engine mixes the clips that it sent.

use glam::{Quat, Vec3};

use super::joint_transform;
use crate::rig::pose::reference::PlainPose;
use crate::rig::{Property, Rig, Skeleton, Transform};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MixRule {
    /// Whether each clip's difference from the rest pose is applied in turn, as against clips being blended pairwise.
    pub is_from_rest: bool,
    /// Whether the clips that key a joint share it in full, and a joint that none keys stays as it was.
    pub normalizes: bool,
}

/// Whether a clip keys a node's translation, its rotation and its scale.
pub(crate) type Tracks = [bool; 3];

/// For a rig whose nodes are the game's joints, each with the joint's index as its `file_index`.
#[derive(Debug)]
pub(crate) struct EngineRules {
    pub rule: MixRule,
    /// For each of the rig's clips, for each node.
    pub keyed: Vec<Vec<Tracks>>,
    /// The nodes above all that clips move. Scripts turn and shift those.
    pub carriers: Vec<usize>,
    /// Each node's scale in the character's space. `None` at or below a mirror, where engines disagree on the rotation.
    scales: Vec<Option<Vec3>>,
    /// For each node, whether a clip changes its scale or an ancestor's.
    is_stretched: Vec<bool>,
}

impl EngineRules {
    pub fn new(rig: &Rig, rule: MixRule) -> Self {
        let nodes = &rig.skeleton.nodes;
        let (mut keyed, mut is_moved) =
            (vec![vec![[false; 3]; nodes.len()]; rig.clips.len()], vec![false; nodes.len()]);
        let mut is_stretched = vec![false; nodes.len()];
        for (tracks, clip) in keyed.iter_mut().zip(&rig.clips) {
            for channel in &clip.channels {
                (tracks[channel.node][channel.property as usize], is_moved[channel.node]) = (true, true);
                let stretches = |key: &[f32]| !Vec3::from_slice(key).abs_diff_eq(nodes[channel.node].rest.scale, 1e-3);
                is_stretched[channel.node] |=
                    channel.property == Property::Scale && channel.values.chunks(3).any(stretches);
            }
        }
        let (rest, mut scales) = (PlainPose::rest(&rig.skeleton).model_from_nodes(&rig.skeleton), Vec::new());
        for (index, (node, matrix)) in nodes.iter().zip(rest).enumerate() {
            is_moved[index] |= node.parent.is_some_and(|parent| is_moved[parent]);
            is_stretched[index] |= node.parent.is_some_and(|parent| is_stretched[parent]);
            let is_plain =
                node.rest.scale.min_element() >= 0.0 && node.parent.is_none_or(|up| Option::is_some(&scales[up]));
            scales.push(is_plain.then(|| matrix.to_scale_rotation_translation().0));
        }
        Self { rule, keyed, carriers: (0..nodes.len()).filter(|node| !is_moved[*node]).collect(), scales, is_stretched }
    }

    /// Whether a captured pose says how a node is turned.
    pub fn is_plain(&self, node: usize) -> bool {
        self.scales[node].is_some()
    }

    /// A node's transform in its parent, as the game drew it. A captured pose has no scale, so that is the rest pose's.
    pub fn drawn_local(&self, skeleton: &Skeleton, captured: &[f32], index: usize) -> Transform {
        let node = &skeleton.nodes[index];
        let (at, turn) = joint_transform(captured, node.file_index);
        let (origin, axes) = node.parent.map_or((Vec3::ZERO, Quat::IDENTITY), |parent| {
            joint_transform(captured, skeleton.nodes[parent].file_index)
        });
        let scale = node.parent.and_then(|parent| self.scales[parent]).unwrap_or(Vec3::ONE);
        let (translation, rotation) = (axes.inverse() * (at - origin) / scale, (axes.inverse() * turn).normalize());
        // Under a scale that changes, the drawn place says nothing of the local one.
        let translation =
            if node.parent.is_some_and(|up| self.is_stretched[up]) { node.rest.translation } else { translation };
        let is_known = self.is_plain(index) && translation.is_finite();
        if is_known { Transform { translation, rotation, scale: node.rest.scale } } else { node.rest }
    }
}
