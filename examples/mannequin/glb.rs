//! Packs the skeleton, the body and the clips into one binary glTF file.

use glam::{DMat4, DQuat, DVec3};
use serde_json::{Value, json};

use crate::body::{Body, MATERIALS};
use crate::clips::Clip;
use crate::mesh::{Binding, Mesh};
use crate::skeleton::{JOINTS, Joint};

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

pub fn encode(body: Option<&Body>, clips: &[Clip]) -> Vec<u8> {
    let mut buffer = Buffer::default();
    let primitives: Vec<_> =
        body.into_iter().flatten().enumerate().map(|(i, mesh)| primitive(&mut buffer, mesh, i)).collect();
    let inverse_binds = JOINTS.map(|(joint, _)| DMat4::from_translation(-joint.rest()).to_cols_array());
    let inverse_binds = buffer.floats("MAT4", &inverse_binds, None);
    let animations: Vec<_> = clips.iter().map(|clip| animation(&mut buffer, clip)).collect();
    let materials = MATERIALS.map(|material| {
        let [r, g, b] = material.color;
        json!({
            "name": material.name,
            "pbrMetallicRoughness":
                { "baseColorFactor": [r, g, b, 1.0], "metallicFactor": 0.0, "roughnessFactor": material.roughness },
        })
    });
    let mut nodes: Vec<_> = JOINTS.iter().map(|&(joint, name)| node(joint, name)).collect();
    nodes.push(json!({ "name": "Mannequin", "mesh": 0, "skin": 0 }));
    let root = Joint::Root.index();
    let mut document = json!({
        "asset": { "version": "2.0", "generator": "fadescope examples/mannequin" },
        "scene": 0,
        "scenes": [{ "nodes": [root, JOINTS.len()] }],
        "nodes": nodes,
        "skins": [{ "joints": Vec::from_iter(0..JOINTS.len()), "skeleton": root, "inverseBindMatrices": inverse_binds }],
        "meshes": [{ "name": "Mannequin", "primitives": primitives }],
        "materials": materials,
        "animations": animations,
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{ "byteLength": buffer.bytes.len() }],
    });
    if let (None, Some(parts)) = (body, document.as_object_mut()) {
        parts.retain(|name, _| !["skins", "meshes", "materials"].contains(&name.as_str()));
        parts["nodes"][JOINTS.len()] = json!({ "name": "Mannequin" });
    }
    container(document.to_string().into_bytes(), &buffer.bytes)
}

fn container(mut json: Vec<u8>, binary: &[u8]) -> Vec<u8> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |number: usize| u32::try_from(number).expect("the file is far below 4 GB").to_le_bytes();
    let chunks = [&word(json.len())[..], b"JSON", &json, &word(binary.len()), b"BIN\0", binary].concat();
    [&b"glTF"[..], &word(2), &word(12 + chunks.len()), &chunks].concat()
}

/// Rounds to a millionth, so that the JSON reads 0.09 and not 0.09000000000000008.
fn tidy(number: f64) -> f64 {
    (number * 1e6).round() / 1e6 + 0.0
}

fn node(joint: Joint, name: &str) -> Value {
    let mut node = json!({ "name": name, "translation": joint.offset().to_array().map(tidy) });
    let children: Vec<_> = (0..JOINTS.len()).filter(|&i| JOINTS[i].0.parent() == Some(joint)).collect();
    if !children.is_empty() {
        node["children"] = json!(children);
    }
    node
}

fn primitive(buffer: &mut Buffer, mesh: &Mesh, material: usize) -> Value {
    let arrays = |vectors: &[DVec3]| vectors.iter().map(DVec3::to_array).collect::<Vec<_>>();
    let position = buffer.bounded_floats("VEC3", &arrays(&mesh.positions), Some(ARRAY_BUFFER));
    let normal = buffer.floats("VEC3", &arrays(&mesh.normals()), Some(ARRAY_BUFFER));
    let (joints, weights): (Vec<_>, Vec<_>) = mesh.bindings.iter().map(influences).unzip();
    let joints = buffer.push(joints.as_flattened(), UNSIGNED_BYTE, "VEC4", joints.len(), Some(ARRAY_BUFFER));
    let weights = buffer.floats("VEC4", &weights, Some(ARRAY_BUFFER));
    let corners = mesh.triangles.as_flattened();
    let bytes: Vec<u8> =
        corners.iter().flat_map(|&i| u16::try_from(i).expect("under 65,536 vertices").to_le_bytes()).collect();
    let indices = buffer.push(&bytes, UNSIGNED_SHORT, "SCALAR", corners.len(), Some(ELEMENT_ARRAY_BUFFER));
    json!({
        "attributes": { "POSITION": position, "NORMAL": normal, "JOINTS_0": joints, "WEIGHTS_0": weights },
        "indices": indices,
        "material": material,
    })
}

/// A vertex's joints and weights. A slot with no weight names joint 0, as glTF asks.
fn influences(binding: &Binding) -> ([u8; 4], [f64; 4]) {
    let [first, second] = binding.joints.map(|joint| joint.index() as u8);
    // Multiples of 1/256 sum to exactly 1 as floats.
    match (binding.share * 256.0).round() / 256.0 {
        0.0 => ([first, 0, 0, 0], [1.0, 0.0, 0.0, 0.0]),
        1.0 => ([second, 0, 0, 0], [1.0, 0.0, 0.0, 0.0]),
        share => ([first, second, 0, 0], [1.0 - share, share, 0.0, 0.0]),
    }
}

fn animation(buffer: &mut Buffer, clip: &Clip) -> Value {
    let times: Vec<_> = (0..clip.poses.len()).map(|key| [key as f64 / clip.rate]).collect();
    let input = buffer.bounded_floats("SCALAR", &times, None);
    let (mut samplers, mut channels) = (Vec::new(), Vec::new());
    let mut add = |joint: Joint, path: &str, output: usize| {
        channels.push(json!({ "sampler": samplers.len(), "target": { "node": joint.index(), "path": path } }));
        samplers.push(json!({ "input": input, "output": output, "interpolation": "LINEAR" }));
    };
    let (root, hips): (Vec<_>, Vec<_>) =
        clip.poses.iter().map(|pose| (pose.root.to_array(), pose.hips.to_array())).unzip();
    add(Joint::Root, "translation", buffer.floats("VEC3", &root, None));
    add(Joint::Hips, "translation", buffer.floats("VEC3", &hips, None));
    for (joint, _) in JOINTS.into_iter().filter(|&(joint, _)| joint != Joint::Root) {
        // No joint turns half a circle from rest, so a positive w keeps neighbouring keys on the short arc.
        let short_arc = |q: DQuat| if q.w < 0.0 { -q } else { q };
        let keys: Vec<_> = clip.poses.iter().map(|pose| short_arc(pose.rotations[joint.index()]).to_array()).collect();
        add(joint, "rotation", buffer.floats("VEC4", &keys, None));
    }
    let mut animation = json!({ "name": clip.name, "channels": channels, "samplers": samplers });
    if !clip.events.is_empty() {
        let events: Vec<_> =
            clip.events.iter().map(|&(time, name)| json!({ "time": tidy(time), "name": name })).collect();
        animation["extras"] = json!({ "events": events });
    }
    animation
}

/// The binary chunk, with one view for each accessor. Every method returns the new accessor's index.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn push(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize, target: Option<u32>) -> usize {
        let index = self.accessors.len();
        let mut view = json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = json!(target);
        }
        self.views.push(view);
        self.accessors.push(json!({ "bufferView": index, "componentType": component, "count": count, "type": kind }));
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        index
    }

    fn floats<const N: usize>(&mut self, kind: &str, items: &[[f64; N]], target: Option<u32>) -> usize {
        let bytes: Vec<u8> = items.as_flattened().iter().flat_map(|&x| (x as f32).to_le_bytes()).collect();
        self.push(&bytes, FLOAT, kind, items.len(), target)
    }

    /// Floats with the `min` and `max` that glTF requires of positions and key times.
    fn bounded_floats<const N: usize>(&mut self, kind: &str, items: &[[f64; N]], target: Option<u32>) -> usize {
        let index = self.floats(kind, items, target);
        let bound = |pick: fn(f32, f32) -> f32| -> Vec<_> {
            (0..N).map(|axis| items.iter().map(|item| item[axis] as f32).reduce(pick)).collect()
        };
        self.accessors[index]["min"] = json!(bound(f32::min));
        self.accessors[index]["max"] = json!(bound(f32::max));
        index
    }
}
