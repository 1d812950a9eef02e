//! A model's file as it is written, to be changed in part and written again.

use serde_json::{Value, json};

use super::container;
use crate::error::{Error, Result};
use crate::import::ModelFiles;
use crate::import::resources::Resources;

const GENERATOR: &str = "fadescope export";

/// Buffers and images that were outside the file are in `binary` too.
pub(crate) struct Unpacked {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Unpacked {
    /// Whether the file is glTF.
    pub fn can_hold(files: &ModelFiles) -> bool {
        !crate::import::fbx::is_fbx(&files.main) && !crate::import::bvh::is_bvh(&files.main)
    }

    pub fn of(files: &ModelFiles) -> Result<Self> {
        let (json, chunk) = container::as_written(&files.main).map_err(|error| error.in_file(&files.path))?;
        let mut file = Self { json, binary: Vec::new() };
        let mut resources = Resources::carried_or_beside(files.resources.clone(), &files.path);
        // A buffer with no bytes stands for what a compressed view unpacks to.
        let (mut buffers, mut places) = (vec![json!({})], Vec::new());
        for (index, buffer) in file.take("buffers").into_iter().enumerate() {
            let fetched = buffer["uri"].as_str().map(|uri| resources.fetch(uri)).transpose();
            let fetched = fetched.map_err(|error| error.at(format_args!("buffer {index}")).in_file(&files.path))?;
            places.push(
                match fetched.as_ref().map(|found| &found.bytes[..]).or(chunk.as_deref().filter(|_| index == 0)) {
                    Some(bytes) => (0, file.append(bytes)),
                    None => {
                        buffers.push(buffer);
                        (buffers.len() - 1, 0)
                    }
                },
            );
        }
        file.json["buffers"] = buffers.into();
        for view in file.json.get_mut("bufferViews").and_then(Value::as_array_mut).into_iter().flatten() {
            for pointer in ["", "/extensions/EXT_meshopt_compression", "/extensions/KHR_meshopt_compression"] {
                let Some(part) = view.pointer_mut(pointer) else { continue };
                let Some(&(buffer, start)) = as_index(&part["buffer"]).and_then(|buffer| places.get(buffer)) else {
                    continue;
                };
                part["buffer"] = buffer.into();
                if start > 0 {
                    part["byteOffset"] = (start + as_index(&part["byteOffset"]).unwrap_or(0)).into();
                }
            }
        }
        for mut image in file.take("images") {
            let found = image["uri"].as_str().and_then(|uri| resources.fetch(uri).ok());
            if let Some((format, found)) =
                found.and_then(|found| Some((image::guess_format(&found.bytes).ok()?, found)))
            {
                image.as_object_mut().map(|image| image.shift_remove("uri"));
                (image["bufferView"], image["mimeType"]) =
                    (file.add_view(&found.bytes).into(), format.to_mime_type().into());
            }
            file.add("images", image);
        }
        Ok(file)
    }

    pub fn empty() -> Self {
        Self { json: json!({ "asset": { "version": "2.0" }, "buffers": [{}] }), binary: Vec::new() }
    }

    /// Removes one of the file's lists.
    pub fn take(&mut self, list: &str) -> Vec<Value> {
        let taken = self.json.as_object_mut().and_then(|root| root.shift_remove(list));
        if let Some(Value::Array(items)) = taken { items } else { Vec::new() }
    }

    /// Adds an item to one of the file's lists, and returns its index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        push(&mut self.json[list], item)
    }

    fn append(&mut self, bytes: &[u8]) -> usize {
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.binary.extend_from_slice(bytes);
        self.binary.len() - bytes.len()
    }

    pub fn add_view(&mut self, bytes: &[u8]) -> usize {
        let start = self.append(bytes);
        self.add("bufferViews", json!({ "buffer": 0, "byteOffset": start, "byteLength": bytes.len() }))
    }

    pub fn into_glb(mut self) -> Result<Vec<u8>> {
        self.json["asset"]["generator"] = GENERATOR.into();
        self.json["buffers"][0] = json!({ "byteLength": self.binary.len() });
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let glb = gltf::Glb { header, json: self.json.to_string().into_bytes().into(), bin: Some(self.binary.into()) };
        glb.to_vec().map_err(Error::new)
    }
}

/// Reads an index, which some exporters write as `3.0`.
pub(crate) fn as_index(value: &Value) -> Option<usize> {
    value.as_f64().map(|number| number as usize)
}

/// Adds to a list that may not be there yet. Returns the index.
pub(crate) fn push(list: &mut Value, item: Value) -> usize {
    let mut items = if let Value::Array(items) = list.take() { items } else { Vec::new() };
    items.push(item);
    let index = items.len() - 1;
    *list = items.into();
    index
}

/// Whether a `.glb` is a baked take or a repaired model. Any tool that saves it again puts its own name there.
pub(crate) fn is_written_by_us(path: &std::path::Path) -> bool {
    let generator = || {
        let bytes = std::fs::read(path).ok()?;
        // The `gltf` crate subtracts the header's size from the length that a file claims.
        bytes.get(8..12).filter(|length| **length == (bytes.len() as u32).to_le_bytes())?;
        let json: Value = serde_json::from_slice(&gltf::Glb::from_slice(&bytes).ok()?.json).ok()?;
        Some(json["asset"]["generator"] == GENERATOR)
    };
    generator().unwrap_or(false)
}
