//! The file that a take or a repaired clip is added to.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};
use image::ImageFormat;
use serde_json::{Value, json};

use super::channels::{Keying, add_accessor, animation};
use crate::character::Models;
use crate::character::motion::{Body, clip_of};
use crate::error::Result;

use crate::import::gltf::unpacked::{Unpacked, push};
use crate::rig::pose::key_times;
use crate::rig::{AlphaMode, Channel, Interpolation, Primitive, Property, Rig, Texture};

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
/// glTF's numbers for repeating, mirroring and clamping a texture.
const WRAPS: [u32; 3] = [10497, 33648, 33071];

/// The model's own file if that is glTF, or else one made of its rig. Only the second heeds `with_clips`.
pub(super) fn file_of(models: &Models, with_clips: bool) -> Result<Unpacked> {
    if is_from_gltf(models) {
        return Unpacked::of(&models.main_files());
    }
    let mut file = of_rig(&models.body.rig, models.is_from_a_game(), 1.0);
    if with_clips {
        (0..models.body.rig.clips.len()).for_each(|clip| add_clip(&mut file, &models.body, clip));
    }
    Ok(file)
}

pub(super) fn is_from_gltf(models: &Models) -> bool {
    !models.is_from_a_game() && Unpacked::can_hold(&models.main_files())
}

/// Each node keeps its `file_index`. A game's meshes have no nodes of their own, so each gets a new one. The joints'
/// lengths are multiplied by `units`, and skinned meshes follow.
pub(super) fn of_rig(rig: &Rig, needs_mesh_nodes: bool, units: f32) -> Unpacked {
    let (mut file, nodes) = (Unpacked::empty(), &rig.skeleton.nodes);
    let mut written = vec![Value::Null; nodes.len()];
    for node in nodes {
        let rest = node.rest;
        written[node.file_index] = json!({ "name": node.name, "translation": (rest.translation * units).to_array(), "rotation": rest.rotation.to_array(), "scale": rest.scale.to_array() });
        node.parent
            .inspect(|parent| _ = push(&mut written[nodes[*parent].file_index]["children"], node.file_index.into()));
    }
    file.json["nodes"] = written.into();
    let mut top: Vec<usize> = nodes.iter().filter(|node| node.parent.is_none()).map(|node| node.file_index).collect();
    add_materials(&mut file, rig);
    for mesh in &rig.meshes {
        let primitives: Vec<Value> = mesh.primitives.iter().map(|one| primitive(&mut file, one)).collect();
        let (mut written, morphs) = (json!({ "primitives": primitives }), nodes[mesh.node].morphs.clone());
        if !morphs.is_empty() {
            written["weights"] = json!(rig.skeleton.rest_morphs[morphs]);
        }
        let mut node = nodes[mesh.node].file_index;
        if needs_mesh_nodes {
            node = file.add("nodes", json!({}));
            top.push(node);
        }
        file.json["nodes"][node]["mesh"] = file.add("meshes", written).into();
        if let Some(skin) = mesh.skin.map(|skin| &rig.skins[skin]) {
            let bind = |bind: &Affine3A| (Mat4::from_scale(Vec3::splat(units)) * *bind).to_cols_array();
            let binds: Vec<f32> = skin.joint_from_mesh.iter().flat_map(bind).collect();
            let binds = add_accessor(&mut file, &binds, 16);
            let joints: Vec<usize> = skin.joints.iter().map(|joint| nodes[*joint].file_index).collect();
            file.json["nodes"][node]["skin"] =
                file.add("skins", json!({ "joints": joints, "inverseBindMatrices": binds })).into();
        }
    }
    (file.json["scenes"], file.json["scene"]) = (json!([{ "nodes": top }]), 0.into());
    file
}

/// Plain glTF has PNG and JPEG images alone, so other textures are left out.
fn add_materials(file: &mut Unpacked, rig: &Rig) {
    let mut add_texture = |texture: &Texture| {
        let format = image::guess_format(&texture.encoded).ok();
        let format = format.filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg))?;
        let view = file.add_view(&texture.encoded);
        let image =
            file.add("images", json!({ "name": texture.name, "bufferView": view, "mimeType": format.to_mime_type() }));
        let [s, t] = texture.wrap.map(|wrap| WRAPS[wrap as usize]);
        let sampler = file.add("samplers", json!({ "wrapS": s, "wrapT": t }));
        Some(file.add("textures", json!({ "source": image, "sampler": sampler })))
    };
    let textures: Vec<Option<usize>> = rig.textures.iter().map(&mut add_texture).collect();
    let primitives = || rig.meshes.iter().flat_map(|mesh| mesh.primitives.iter());
    for (index, material) in rig.materials.iter().enumerate() {
        let color = material.base_color.clamp(Vec4::ZERO, Vec4::ONE);
        let mut surface = json!({ "baseColorFactor": color.to_array(), "metallicFactor": 0 });
        let has_uvs = primitives().all(|one| one.material != Some(index) || !one.uvs.is_empty());
        if let Some(texture) = material.texture.and_then(|texture| textures[texture]).filter(|_| has_uvs) {
            surface["baseColorTexture"] = json!({ "index": texture });
        }
        let mut written =
            json!({ "name": material.name, "pbrMetallicRoughness": surface, "doubleSided": material.double_sided });
        match material.alpha {
            AlphaMode::Opaque => {}
            AlphaMode::Mask { cutoff } => {
                (written["alphaMode"], written["alphaCutoff"]) = ("MASK".into(), cutoff.into())
            }
            AlphaMode::Blend => written["alphaMode"] = "BLEND".into(),
        }
        file.add("materials", written);
    }
}

/// It starts at 0 s. In glTF a clip is as long as its keys, so one that is not, or is a single pose, is sampled.
fn add_clip(file: &mut Unpacked, body: &Body, index: usize) {
    let (clip, skeleton) = (&body.rig.clips[index], &body.rig.skeleton);
    let (mut channels, mut times) = (clip.channels.clone(), key_times(&clip.channels));
    if times.first() != Some(&clip.start) || times.last() != Some(&clip.end) {
        times.retain(|time| (clip.start..clip.end).contains(time) && *time != clip.start);
        times.insert(0, clip.start);
        times.extend(Some(clip.end).filter(|end| *end > clip.start));
        let pose = |time: &f64| {
            let mut pose = body.rest_pose();
            body.sample(index, *time, &mut pose);
            pose
        };
        channels = clip_of(body, &times, &times.iter().map(pose).collect::<Vec<_>>(), None).channels;
    }
    if channels.is_empty() {
        let (times, values) =
            ([clip.start, clip.end].map(|time| time as f32), [skeleton.nodes[0].rest.scale.to_array(); 2]);
        let (times, values) = (times.into(), values.as_flattened().into());
        channels.push(Channel {
            node: 0,
            property: Property::Scale,
            interpolation: Interpolation::Linear,
            times,
            values,
        });
    }
    let mut written =
        animation(&clip.name, clip.events.iter().map(|event| (event.time - clip.start, event.name.as_str())));
    for alike in channels.chunk_by(|a, b| a.times == b.times) {
        let mut last = -1.0_f32;
        let rising = |time: &f32| {
            last = (time - clip.start as f32).max(last.next_up()).max(0.0);
            last
        };
        let mut keying = Keying::new(file, written, &alike[0].times.iter().map(rising).collect::<Vec<_>>());
        keying.set_all(skeleton, alike);
        written = keying.animation;
    }
    file.add("animations", written);
}

fn add_places(file: &mut Unpacked, places: &[Vec3]) -> usize {
    let accessor = add_vectors(file, places);
    for (end, outermost) in [("min", Vec3::min as fn(_, _) -> _), ("max", Vec3::max)] {
        file.json["accessors"][accessor][end] = json!(places.iter().copied().reduce(outermost).map(|at| at.to_array()));
    }
    accessor
}

fn add_vectors(file: &mut Unpacked, vectors: &[Vec3]) -> usize {
    add_accessor(file, &vectors.iter().flat_map(Vec3::to_array).collect::<Vec<_>>(), 3)
}

fn primitive(file: &mut Unpacked, primitive: &Primitive) -> Value {
    let Primitive { positions, normals, uvs, colors, morph_targets, indices, material, .. } = primitive;
    let mut attributes = json!({ "POSITION": add_places(file, positions) });
    if !normals.is_empty() {
        let units: Vec<Vec3> = normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
        attributes["NORMAL"] = add_vectors(file, &units).into();
    }
    if !colors.is_empty() {
        let numbers = colors.iter().flat_map(|color| color.clamp(Vec4::ZERO, Vec4::ONE).to_array());
        attributes["COLOR_0"] = add_accessor(file, &numbers.collect::<Vec<_>>(), 4).into();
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
    let mut written = json!({ "attributes": attributes, "indices": indices });
    material.inspect(|material| written["material"] = json!(material));
    for target in morph_targets {
        let mut offsets = target.positions.clone();
        offsets.resize(positions.len(), Vec3::ZERO);
        let mut moved = json!({ "POSITION": add_places(file, &offsets) });
        if !target.normals.is_empty() && !normals.is_empty() {
            moved["NORMAL"] = add_vectors(file, &target.normals).into();
        }
        push(&mut written["targets"], moved);
    }
    written
}

fn add_whole_numbers(file: &mut Unpacked, bytes: &[u8], component: u32, count: usize, shape: &str) -> usize {
    let view = file.add_view(bytes);
    file.add("accessors", json!({ "bufferView": view, "componentType": component, "count": count, "type": shape }))
}
