//! Nodes, and their local transforms.

use std::ops::Range;

use glam::{DMat3, DMat4, DQuat, DVec3, Quat, Vec4};

pub(crate) use crate::runtime::Transform;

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

impl Node {
    /// The name of a node that its file gives none.
    pub fn name_by_index(file_index: usize) -> String {
        format!("Node {file_index}")
    }

    pub fn is_nameless(&self) -> bool {
        self.name == Self::name_by_index(self.file_index)
    }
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

/// Normalizes a quaternion. `None` where its numbers are too near zero to have a direction.
pub(crate) fn unit_rotation(numbers: [f32; 4]) -> Option<Quat> {
    let vector = Vec4::from(numbers);
    let length = vector.length();
    (length > 1e-12).then(|| Quat::from_vec4(vector / length))
}

/// Splits a matrix. Unlike glam's, this copes with axes that are scaled to nothing, which is how exporters hide a node.
pub(crate) fn decompose(matrix: DMat4) -> Transform {
    let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|column| column.truncate());
    let mut scale = DVec3::from(columns.map(DVec3::length));
    let mut axes = columns.map(DVec3::try_normalize);
    for axis in 0..3 {
        if axes[axis].is_none() {
            axes[axis] = match (axes[(axis + 1) % 3], axes[(axis + 2) % 3]) {
                (Some(next), Some(last)) => next.cross(last).try_normalize(),
                (Some(other), None) | (None, Some(other)) => Some(other.any_orthonormal_vector()),
                (None, None) => Some(DVec3::AXES[axis]),
            };
        }
    }
    let [mut x, y, z] = axes.map(Option::unwrap_or_default);
    if x.cross(y).dot(z) < 0.0 {
        (x, scale.x) = (-x, -scale.x);
    }
    let rotation = DQuat::from_mat3(&DMat3::from_cols(x, y, z)).as_quat();
    Transform {
        translation: matrix.w_axis.truncate().as_vec3(),
        rotation: unit_rotation(rotation.to_array()).unwrap_or(Quat::IDENTITY),
        scale: scale.as_vec3(),
    }
}
