use std::ops::Range;

use glam::{Affine3A, Quat, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub translation: Vec3,
    /// Of unit length.
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Transform {
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// Never empty, but it may repeat.
    pub name: String,
    /// The node's index in its file.
    pub file_index: usize,
    /// Always less than the node's own index.
    pub parent: Option<usize>,
    pub rest: Transform,
    /// This node's stretch of a pose's morph weights.
    pub morphs: Range<usize>,
}

/// Every node of the file, joint or not, parents before children.
#[derive(Clone, Debug, Default)]
pub(crate) struct Skeleton {
    pub nodes: Vec<Node>,
    pub rest_morphs: Vec<f32>,
}

impl Skeleton {
    /// `node`, then its parent, and so on to the top.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&child| self.nodes[child].parent)
    }
}
