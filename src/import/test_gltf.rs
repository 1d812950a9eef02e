//! Builds small glTF files for tests. Whatever has no method can be set in [`TestGltf::json`].

use std::sync::Arc;

use base64::Engine;
use serde_json::{Value, json};

use super::{Model, ModelFiles, from_files};
use crate::error::Result;
use crate::rig::Rig;

pub(crate) const I8: u32 = 5120;
pub(crate) const U8: u32 = 5121;
pub(crate) const I16: u32 = 5122;
pub(crate) const U16: u32 = 5123;
pub(crate) const U32: u32 = 5125;
pub(crate) const F32: u32 = 5126;

pub(crate) const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// Each method that adds something returns its index in the file. With no scene, every node is shown.
#[derive(Clone)]
pub(crate) struct TestGltf {
    pub json: Value,
    /// Buffer 0.
    pub binary: Vec<u8>,
}

fn push(list: &mut Value, item: Value) -> usize {
    if list.is_null() {
        *list = json!([]);
    }
    let list = list.as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}

impl TestGltf {
    pub fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}, "buffers": [{"byteLength": 0}]}), binary: Vec::new() }
    }

    /// Appends to a top-level list, such as `"materials"`.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        push(&mut self.json[list], item)
    }

    pub fn node(&mut self, name: &str, parent: Option<usize>, translation: [f32; 3]) -> usize {
        let node = self.add("nodes", json!({"name": name, "translation": translation}));
        if let Some(parent) = parent {
            push(&mut self.json["nodes"][parent]["children"], node.into());
        }
        node
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        self.add("bufferViews", view)
    }

    /// An accessor of the given type, such as `"VEC3"`, with each number cast to the component type.
    pub fn accessor(&mut self, shape: &str, component: u32, numbers: &[f32]) -> usize {
        let encode = |&number: &f32| match component {
            I8 | U8 => vec![number as i32 as u8],
            I16 | U16 => (number as i32 as u16).to_le_bytes().to_vec(),
            U32 => (number as u32).to_le_bytes().to_vec(),
            _ => number.to_le_bytes().to_vec(),
        };
        let view = self.view(&numbers.iter().flat_map(encode).collect::<Vec<_>>());
        let width = match shape {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        let count = numbers.len() / width;
        self.add("accessors", json!({"bufferView": view, "componentType": component, "type": shape, "count": count}))
    }

    pub fn normalized(&mut self, shape: &str, component: u32, numbers: &[f32]) -> usize {
        let accessor = self.accessor(shape, component, numbers);
        self.json["accessors"][accessor]["normalized"] = true.into();
        accessor
    }

    pub fn floats(&mut self, shape: &str, numbers: &[f32]) -> usize {
        self.accessor(shape, F32, numbers)
    }

    /// Puts a mesh of one primitive on the node: a triangle for every three positions.
    pub fn mesh(&mut self, node: usize, positions: &[[f32; 3]]) -> usize {
        let positions = self.floats("VEC3", positions.as_flattened());
        let mesh = self.add("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}}]}));
        self.json["nodes"][node]["mesh"] = mesh.into();
        mesh
    }

    pub fn primitive(&mut self, mesh: usize) -> &mut Value {
        &mut self.json["meshes"][mesh]["primitives"][0]
    }

    pub fn attribute(&mut self, mesh: usize, name: &str, shape: &str, numbers: &[f32]) {
        self.primitive(mesh)["attributes"][name] = self.floats(shape, numbers).into();
    }

    pub fn morph_target(&mut self, mesh: usize, offsets: &[[f32; 3]]) -> usize {
        let offsets = self.floats("VEC3", offsets.as_flattened());
        push(&mut self.primitive(mesh)["targets"], json!({"POSITION": offsets}))
    }

    /// Gives the node a skin with no inverse bind matrices, so vertices are in their joints' spaces.
    pub fn skin(&mut self, node: usize, joints: &[usize]) -> usize {
        let skin = self.add("skins", json!({"joints": joints}));
        self.json["nodes"][node]["skin"] = skin.into();
        skin
    }

    pub fn inverse_binds(&mut self, skin: usize, matrices: &[glam::Mat4]) {
        let numbers: Vec<f32> = matrices.iter().flat_map(glam::Mat4::to_cols_array).collect();
        self.json["skins"][skin]["inverseBindMatrices"] = self.floats("MAT4", &numbers).into();
    }

    /// For each vertex, its pairs of joint (an index into the skin) and weight.
    pub fn weights(&mut self, mesh: usize, vertices: &[&[(u16, f32)]]) {
        for set in 0..vertices.iter().map(|pairs| pairs.len().div_ceil(4)).max().unwrap_or(0) {
            let slots = vertices.iter().flat_map(|pairs| (set * 4..set * 4 + 4).map(|slot| pairs.get(slot)));
            let (joints, weights): (Vec<f32>, Vec<f32>) =
                slots.map(|pair| pair.map_or((0.0, 0.0), |&(joint, weight)| (f32::from(joint), weight))).unzip();
            self.primitive(mesh)["attributes"][format!("JOINTS_{set}")] = self.accessor("VEC4", U16, &joints).into();
            self.attribute(mesh, &format!("WEIGHTS_{set}"), "VEC4", &weights);
        }
    }

    pub fn clip(&mut self, name: &str) -> usize {
        self.add("animations", json!({"name": name, "channels": [], "samplers": []}))
    }

    pub fn event(&mut self, clip: usize, time: f64, name: &str) {
        push(&mut self.json["animations"][clip]["extras"]["events"], json!({"time": time, "name": name}));
    }

    /// Adds a linear channel and returns its sampler, where `"interpolation"` can be set.
    pub fn keys(&mut self, clip: usize, node: usize, path: &str, times: &[f32], values: &[f32]) -> &mut Value {
        let shape = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let (input, output) = (self.floats("SCALAR", times), self.floats(shape, values));
        self.channel(clip, node, path, input, output)
    }

    /// As [`Self::keys`], from accessors.
    pub fn channel(&mut self, clip: usize, node: usize, path: &str, input: usize, output: usize) -> &mut Value {
        let animation = &mut self.json["animations"][clip];
        let sampler = push(&mut animation["samplers"], json!({"input": input, "output": output}));
        push(&mut animation["channels"], json!({"sampler": sampler, "target": {"node": node, "path": path}}));
        &mut animation["samplers"][sampler]
    }

    pub fn to_glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + json.len() + self.binary.len())];
        [header.as_flattened(), &word(json.len()), b"JSON", &json, &word(self.binary.len()), b"BIN\0", &self.binary]
            .concat()
    }

    /// JSON whose buffer is at `uri`, or embedded where there is none.
    pub fn to_gltf(&self, uri: Option<&str>) -> String {
        let base64 = base64::engine::general_purpose::STANDARD.encode(&self.binary);
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.unwrap_or(&format!("data:application/octet-stream;base64,{base64}")).into();
        json.to_string()
    }

    /// Imports it from memory, as if from a file of that name.
    pub fn load(&self, name: &str) -> Result<Model> {
        load_bytes(name, &self.to_glb())
    }

    pub fn rig(&self) -> Rig {
        self.load("test.glb").unwrap().rig
    }
}

pub(crate) fn load_bytes(name: &str, bytes: &[u8]) -> Result<Model> {
    from_files(ModelFiles { path: name.into(), main: Arc::from(bytes), resources: Default::default() })
}
