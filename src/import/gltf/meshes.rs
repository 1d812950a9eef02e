//! Puts the meshes of the default scene on their nodes.

use std::sync::Arc;

use glam::Affine3A;
use gltf::json::Root;

use super::data::Data;
use super::nodes::{self, Tree};
use super::primitive;
use super::schema::item;
use crate::error::{Error, Result};
use crate::import::oddities::{Oddities, Oddity};
use crate::import::{limits, names};
use crate::rig::{Mesh, Primitive, Skin};

/// A glTF mesh, read once however many nodes carry it.
struct SharedMesh {
    name: String,
    primitives: Arc<[Primitive]>,
    /// Its size in memory, which each further use takes from the budget.
    cost: usize,
    highest_joint: Option<u32>,
}

pub(super) fn read(
    document: &Root,
    tree: &Tree,
    skins: &[Skin],
    data: &mut Data<'_>,
    oddities: &mut Oddities,
) -> Result<Vec<Mesh>> {
    let shown = nodes_in_scene(document, tree)?;
    let mut shared: Vec<Option<SharedMesh>> = document.meshes.iter().map(|_| None).collect();
    let mut meshes = Vec::new();
    let mut vertices = 0;
    for (node, file_index) in tree.skeleton.nodes.iter().map(|node| node.file_index).enumerate() {
        let source = &document.nodes[file_index];
        let Some(index) = source.mesh.map(|mesh| mesh.value()).filter(|_| shown[node]) else { continue };
        let here = |error: Error| error.at(nodes::place(document, file_index));
        let mesh = match &mut shared[index] {
            Some(mesh) => data.budget.spend(1, mesh.cost).map(|()| mesh).map_err(here)?,
            unread => unread.insert(read_mesh(document, index, data, oddities)?),
        };
        vertices += mesh.primitives.iter().map(|primitive| primitive.positions.len()).sum::<usize>();
        limits::check(vertices, limits::VERTICES, "vertices").map_err(here)?;

        let skin = source.skin.map(|skin| skin.value());
        if let Some(skin) = skin {
            let joints = item(skins, skin, "skin").map_err(here)?.joints.len();
            data.budget.spend(joints, size_of::<Affine3A>()).map_err(here)?;
            if let Some(joint) = mesh.highest_joint.filter(|&joint| joint as usize >= joints) {
                let name = &mesh.name;
                return Err(here(Error::new(format!(
                    "mesh `{name}` uses joint {joint}, but skin {skin} has {joints}"
                ))));
            }
            if mesh.primitives.iter().any(|primitive| primitive.influences_per_vertex == 0) {
                oddities.note(Oddity::NoSkinWeights, &mesh.name);
            }
        }
        if !mesh.primitives.is_empty() {
            let skin = skin.filter(|_| mesh.highest_joint.is_some());
            meshes.push(Mesh { node, skin, primitives: mesh.primitives.clone() });
        }
    }
    Ok(meshes)
}

/// A file with no scene shows all its nodes.
fn nodes_in_scene(document: &Root, tree: &Tree) -> Result<Vec<bool>> {
    let mut shown = vec![document.scenes.is_empty(); document.nodes.len()];
    if !document.scenes.is_empty() {
        let scene = document.scene.map_or(0, |scene| scene.value());
        for &root in &item(&document.scenes, scene, "scene")?.nodes {
            shown[tree.node(root.value()).map_err(|error| error.at(format_args!("scene {scene}")))?] = true;
        }
    }
    for (index, node) in tree.skeleton.nodes.iter().enumerate() {
        shown[index] |= node.parent.is_some_and(|parent| shown[parent]);
    }
    Ok(shown)
}

fn read_mesh(document: &Root, index: usize, data: &mut Data<'_>, oddities: &mut Oddities) -> Result<SharedMesh> {
    let mesh = &document.meshes[index];
    let name = names::given(mesh.name.as_deref()).unwrap_or_else(|| format!("Mesh {index}"));
    let morph_count = nodes::morph_count(mesh);
    let mut primitives = Vec::new();
    for (number, source) in mesh.primitives.iter().enumerate() {
        let primitive = primitive::read(document, source, &name, morph_count, data, oddities).map_err(|error| {
            error.at(format_args!("{}, primitive {number}", names::place("mesh", index, mesh.name.as_deref())))
        })?;
        primitives.extend(primitive);
    }
    let joints = primitives.iter().flat_map(|primitive| &primitive.influences).map(|influence| influence.joint);
    let (highest_joint, cost) = (joints.max(), primitives.iter().map(size_in_memory).sum());
    Ok(SharedMesh { name, primitives: primitives.into(), cost, highest_joint })
}

fn size_in_memory(primitive: &Primitive) -> usize {
    let Primitive { positions, normals, uvs, colors, influences, morph_targets, indices, .. } = primitive;
    let targets = morph_targets.iter();
    let offsets =
        targets.map(|target| size_of_val(target) + size_of_val(&*target.positions) + size_of_val(&*target.normals));
    let shading = size_of_val(&**normals) + size_of_val(&**uvs) + size_of_val(&**colors);
    let shape = size_of_val(&**positions) + size_of_val(&**influences) + size_of_val(&**indices);
    size_of_val(primitive) + shape + shading + offsets.sum::<usize>()
}
