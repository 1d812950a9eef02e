//! Adding keys to one of a file's animations.

use serde_json::{Value, json};

use crate::import::gltf::unpacked::{Unpacked, as_index, push};
use crate::rig::{Channel, Interpolation, Property, Skeleton};

const FLOAT: u32 = 5126;

/// An animation whose new channels all have the same times.
pub(super) struct Keying<'a> {
    file: &'a mut Unpacked,
    pub animation: Value,
    times: usize,
}

pub(super) fn add_accessor(file: &mut Unpacked, numbers: &[f32], width: usize) -> usize {
    let view = file.add_view(&numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>());
    let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).unwrap_or(&"MAT4");
    file.add(
        "accessors",
        json!({ "bufferView": view, "componentType": FLOAT, "count": numbers.len() / width, "type": shape }),
    )
}

impl<'a> Keying<'a> {
    /// The times must rise.
    pub fn new(file: &'a mut Unpacked, animation: Value, times: &[f32]) -> Self {
        let index = add_accessor(file, times, 1);
        let accessor = &mut file.json["accessors"][index];
        (accessor["min"], accessor["max"]) = (json!([times.first()]), json!([times.last()]));
        Self { file, animation, times: index }
    }

    pub fn set_all(&mut self, skeleton: &Skeleton, channels: &[Channel]) {
        for channel in channels {
            let node = &skeleton.nodes[channel.node];
            let written = &mut self.file.json["nodes"][node.file_index];
            // A node with a matrix may not be animated.
            if written.as_object_mut().and_then(|written| written.shift_remove("matrix")).is_some() {
                written["translation"] = json!(node.rest.translation.to_array());
                written["rotation"] = json!(node.rest.rotation.to_array());
                written["scale"] = json!(node.rest.scale.to_array());
            }
            self.set(node.file_index, channel.property, channel.interpolation, &channel.values);
        }
    }

    /// Replaces any channel that the animation has for the same thing.
    pub fn set(&mut self, node: usize, property: Property, interpolation: Interpolation, values: &[f32]) {
        let interpolation = ["STEP", "LINEAR", "CUBICSPLINE"][interpolation as usize];
        let (path, width) = [("translation", 3), ("rotation", 4), ("scale", 3), ("weights", 1)][property as usize];
        let sampler = json!({ "input": self.times, "output": add_accessor(self.file, values, width), "interpolation": interpolation });
        let channels = self.animation["channels"].as_array().map_or(&[][..], |channels| channels);
        let old = channels.iter().position(|channel| {
            as_index(&channel["target"]["node"]) == Some(node) && channel["target"]["path"] == path
        });
        let is_unshared = |sampler: &usize| {
            channels.iter().filter(|channel| as_index(&channel["sampler"]) == Some(*sampler)).count() == 1
        };
        if let Some(unshared) = old.and_then(|old| as_index(&channels[old]["sampler"])).filter(is_unshared) {
            return self.animation["samplers"][unshared] = sampler;
        }
        let sampler = push(&mut self.animation["samplers"], sampler);
        match old {
            Some(old) => self.animation["channels"][old]["sampler"] = sampler.into(),
            None => {
                _ = push(
                    &mut self.animation["channels"],
                    json!({ "sampler": sampler, "target": { "node": node, "path": path } }),
                )
            }
        }
    }
}

/// A new animation, with its events as they are read from one.
pub(super) fn animation<'a>(name: &str, events: impl Iterator<Item = (f64, &'a str)>) -> Value {
    let mut animation = json!({ "name": name });
    events.for_each(|(time, name)| _ = push(&mut animation["extras"]["events"], json!({ "time": time, "name": name })));
    animation
}
