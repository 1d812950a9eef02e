//! Where a skeleton's nodes are: in its tree, and in the model's space.

use std::collections::HashMap;

use glam::{Affine3A, Mat4, Quat, Vec3};

use crate::rig::pose::reference::PlainPose;
use crate::rig::{Rig, Skeleton, decompose};

pub(crate) fn is_below(skeleton: &Skeleton, node: usize, top: usize) -> bool {
    skeleton.ancestry(node).skip(1).take_while(|above| *above >= top).any(|above| above == top)
}

/// The lowest node that is, or is above, each of `nodes`.
pub(crate) fn common_ancestor(skeleton: &Skeleton, nodes: &[usize]) -> Option<usize> {
    let (first, rest) = nodes.split_first()?;
    rest.iter().try_fold(*first, |mut a, &other| {
        let mut b = other;
        // Parents come first, so the later of the two is never the other's ancestor.
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = skeleton.nodes[*later].parent?;
        }
        Some(a)
    })
}

/// The rest pose, with the joints turned as the skin was bound. Many exporters save any frame as the rest pose.
pub(crate) fn neutral_pose(rig: &Rig) -> PlainPose {
    let mut pose = PlainPose::rest(&rig.skeleton);
    for skin in &rig.skins {
        let bound: HashMap<usize, Affine3A> =
            skin.joints.iter().copied().zip(skin.joint_from_mesh.iter().copied()).collect();
        for (joint, joint_from_mesh) in &bound {
            let node = &rig.skeleton.nodes[*joint];
            let Some(parent_from_mesh) = node.parent.and_then(|parent| bound.get(&parent)) else { continue };
            let local = Some(*parent_from_mesh * joint_from_mesh.inverse()).filter(|local| local.is_finite());
            let Some(local) = local.map(|local| decompose(Mat4::from(local).as_dmat4())) else { continue };
            // A skin with no bind matrices has every joint in one place.
            if local.translation.length() > 1e-3 * node.rest.translation.length() && local.scale.x > 0.0 {
                pose.locals[*joint].rotation = local.rotation;
            }
        }
    }
    pose
}

/// A pose in the model's space.
pub(crate) struct Placed {
    pub matrices: Vec<Affine3A>,
    pub rotations: Vec<Quat>,
}

impl Placed {
    pub fn of(skeleton: &Skeleton, pose: &PlainPose) -> Self {
        let mut rotations: Vec<Quat> = Vec::with_capacity(pose.locals.len());
        for (node, local) in skeleton.nodes.iter().zip(&pose.locals) {
            rotations.push(node.parent.map_or(Quat::IDENTITY, |parent| rotations[parent]) * local.rotation);
        }
        Self { matrices: pose.model_from_nodes(skeleton), rotations }
    }

    pub fn at(&self, node: usize) -> Vec3 {
        self.matrices[node].translation.into()
    }

    /// What turning a node about the model's origin, and then shifting it, does to its own transform.
    pub fn in_parent(&self, skeleton: &Skeleton, node: usize, turn: Quat, shift: Vec3) -> Move {
        let parent = skeleton.nodes[node].parent.map(|parent| (self.matrices[parent], self.rotations[parent]));
        let (matrix, rotation) = parent.unwrap_or_default();
        let points = matrix.inverse() * Affine3A::from_rotation_translation(turn, shift) * matrix;
        Move { points, turn: rotation.inverse() * turn * rotation }
    }
}

/// A rigid motion, in the space of a node's parent.
pub(crate) struct Move {
    points: Affine3A,
    turn: Quat,
}

impl Move {
    pub fn translation(&self, translation: Vec3) -> Vec3 {
        self.points.transform_point3(translation)
    }

    pub fn rotation(&self, rotation: Quat) -> Quat {
        (self.turn * rotation).normalize()
    }
}
