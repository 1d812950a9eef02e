//! The file that a take or a repaired clip is added to.

use glam::{Mat4, Vec2, Vec3};
use serde_json::{Value, json};

use super::channels::add_accessor;
use crate::character::Models;
use crate::error::Result;
use crate::import::gltf::unpacked::{Unpacked, push};
use crate::rig::{Primitive, Rig};

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;

/// The model's own file or, for a character that a game sent, one made of its nodes and meshes, with no textures and no clips.
pub(super) fn file_of(models: &Models) -> Result<Unpacked> {
    if models.is_from_a_game() { Ok(of_rig(&models.body.rig)) } else { Unpacked::of(&models.main_files()) }
}

/// Each node keeps its `file_index`, and every mesh must be skinned.
fn of_rig(rig: &Rig) -> Unpacked {
    let (mut file, nodes) = (Unpacked::empty(), &rig.skeleton.nodes);
    let mut written = vec![Value::Null; nodes.len()];
    for node in nodes {
        let rest = node.rest;
        written[node.file_index] = json!({ "name": node.name, "translation": rest.translation.to_array(), "rotation": rest.rotation.to_array(), "scale": rest.scale.to_array() });
        node.parent
            .inspect(|parent| _ = push(&mut written[nodes[*parent].file_index]["children"], node.file_index.into()));
    }
    file.json["nodes"] = written.into();
    let mut top: Vec<usize> = nodes.iter().filter(|node| node.parent.is_none()).map(|node| node.file_index).collect();
    for material in &rig.materials {
        let surface = json!({ "baseColorFactor": material.base_color.to_array(), "metallicFactor": 0 });
        file.add("materials", json!({ "name": material.name, "pbrMetallicRoughness": surface, "doubleSided": true }));
    }
    for (mesh, skin) in rig.meshes.iter().filter_map(|mesh| Some((mesh, &rig.skins[mesh.skin?]))) {
        let binds: Vec<f32> = skin.joint_from_mesh.iter().flat_map(|bind| Mat4::from(*bind).to_cols_array()).collect();
        let binds = add_accessor(&mut file, &binds, 16);
        let joints: Vec<usize> = skin.joints.iter().map(|joint| nodes[*joint].file_index).collect();
        let skin = file.add("skins", json!({ "joints": joints, "inverseBindMatrices": binds }));
        let primitives: Vec<Value> = mesh.primitives.iter().map(|one| primitive(&mut file, one)).collect();
        let mesh = file.add("meshes", json!({ "primitives": primitives }));
        top.push(file.add("nodes", json!({ "mesh": mesh, "skin": skin })));
    }
    (file.json["scenes"], file.json["scene"]) = (json!([{ "nodes": top }]), 0.into());
    file
}

fn primitive(file: &mut Unpacked, primitive: &Primitive) -> Value {
    let Primitive { positions, normals, uvs, indices, material, .. } = primitive;
    let flat = |vectors: &[Vec3]| vectors.iter().flat_map(Vec3::to_array).collect::<Vec<_>>();
    let places = add_accessor(file, &flat(positions), 3);
    for (end, outermost) in [("min", Vec3::min as fn(_, _) -> _), ("max", Vec3::max)] {
        file.json["accessors"][places][end] =
            json!(positions.iter().copied().reduce(outermost).map(|at| at.to_array()));
    }
    let mut attributes = json!({ "POSITION": places });
    if !normals.is_empty() {
        attributes["NORMAL"] = add_accessor(file, &flat(normals), 3).into();
    }
    if !uvs.is_empty() {
        attributes["TEXCOORD_0"] =
            add_accessor(file, &uvs.iter().flat_map(Vec2::to_array).collect::<Vec<_>>(), 2).into();
    }
    for set in 0..primitive.influences_per_vertex.div_ceil(4) {
        let of_vertex =
            |vertex: usize| (4 * set..4 * set + 4).map(move |place| primitive.influences_of(vertex).get(place));
        let influences = || (0..positions.len()).flat_map(of_vertex);
        let weights: Vec<f32> = influences().map(|one| one.map_or(0.0, |one| one.weight)).collect();
        let joints: Vec<u8> =
            influences().flat_map(|one| one.map_or(0, |one| one.joint as u16).to_le_bytes()).collect();
        attributes[format!("WEIGHTS_{set}")] = add_accessor(file, &weights, 4).into();
        attributes[format!("JOINTS_{set}")] =
            add_whole_numbers(file, &joints, UNSIGNED_SHORT, positions.len(), "VEC4").into();
    }
    let bytes: Vec<u8> = indices.iter().flat_map(|index| index.to_le_bytes()).collect();
    let indices = add_whole_numbers(file, &bytes, UNSIGNED_INT, indices.len(), "SCALAR");
    json!({ "attributes": attributes, "indices": indices, "material": material })
}

fn add_whole_numbers(file: &mut Unpacked, bytes: &[u8], component: u32, count: usize, shape: &str) -> usize {
    let view = file.add_view(bytes);
    file.add("accessors", json!({ "bufferView": view, "componentType": component, "count": count, "type": shape }))
}
