//! Morphing and skinning on the CPU, for measuring. The viewer's shader does the same for drawing.

use glam::{Affine3A, Vec3};

use crate::rig::{Mesh, Rig};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub fn include(bounds: &mut Option<Self>, point: Vec3) {
        let Self { min, max } = bounds.unwrap_or(Self { min: point, max: point });
        *bounds = Some(Self { min: min.min(point), max: max.max(point) });
    }
}

/// One matrix for each joint of the mesh's skin.
pub(crate) fn joint_matrices<'a>(
    rig: &'a Rig,
    mesh: &Mesh,
    model_from_node: &'a [Affine3A],
) -> impl Iterator<Item = Affine3A> + use<'a> {
    let skin = mesh.skin.map(|skin| &rig.skins[skin]);
    let joints = skin.into_iter().flat_map(|skin| skin.joints.iter().zip(&skin.joint_from_mesh));
    joints.map(|(&joint, joint_from_mesh)| model_from_node[joint] * *joint_from_mesh)
}

/// Calls `visit` with each vertex's position in the model, and the node that moves it most.
pub(crate) fn for_each_vertex(
    rig: &Rig,
    model_from_node: &[Affine3A],
    morphs: &[f32],
    mut visit: impl FnMut(Vec3, usize),
) {
    for mesh in &rig.meshes {
        let matrices: Vec<Affine3A> = joint_matrices(rig, mesh, model_from_node).collect();
        let weights = &morphs[rig.skeleton.nodes[mesh.node].morphs.clone()];
        for primitive in mesh.primitives.iter() {
            for (vertex, &position) in primitive.positions.iter().enumerate() {
                let offsets = primitive.morph_targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0);
                let position = offsets.fold(position, |sum, (target, weight)| {
                    target.positions.get(vertex).map_or(sum, |offset| sum + offset * weight)
                });
                let influences = primitive.influences_of(vertex);
                match (mesh.skin, influences.iter().max_by(|a, b| a.weight.total_cmp(&b.weight))) {
                    (Some(skin), Some(strongest)) => {
                        let parts = influences.iter();
                        let skinned = parts.map(|i| matrices[i.joint as usize].transform_point3(position) * i.weight);
                        visit(skinned.sum(), rig.skins[skin].joints[strongest.joint as usize]);
                    }
                    _ => visit(model_from_node[mesh.node].transform_point3(position), mesh.node),
                }
            }
        }
    }
}

/// The box around all the meshes, if there is one.
pub(crate) fn bounds(rig: &Rig, model_from_node: &[Affine3A], morphs: &[f32]) -> Option<Bounds> {
    let mut bounds = None;
    for_each_vertex(rig, model_from_node, morphs, |position, _| Bounds::include(&mut bounds, position));
    bounds
}
