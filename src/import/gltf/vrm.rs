//! The humanoid bones that a VRM avatar or a VRM Animation declares.

use gltf::json::Root;
use serde_json::Value;

use super::nodes::Tree;
use super::schema::{VRM_ANIMATION, VRM_EXTENSIONS};
use crate::import::humanoid::Declared;
use crate::import::names::printable;
use crate::import::oddities::{Oddities, Oddity};

fn extension<'a>(document: &'a Root, name: &str) -> Option<&'a Value> {
    document.extensions.as_ref()?.others.get(name)
}

pub(super) fn is_animation(document: &Root) -> bool {
    extension(document, VRM_ANIMATION).is_some()
}

pub(super) fn bones(document: &Root, tree: &Tree, oddities: &mut Oddities) -> Declared {
    let found = VRM_EXTENSIONS.into_iter().find_map(|name| extension(document, name));
    // Version 0 has a list, and version 1 an object.
    let entries: Vec<(&str, &Value)> = match found.map(|vrm| &vrm["humanoid"]["humanBones"]) {
        Some(Value::Array(list)) => list.iter().filter_map(|entry| Some((entry["bone"].as_str()?, entry))).collect(),
        Some(Value::Object(by_bone)) => by_bone.iter().map(|(bone, entry)| (bone.as_str(), entry)).collect(),
        _ => Vec::new(),
    };
    let mut declared = Declared::default();
    for (bone, entry) in entries {
        // Old exporters write -1 for none.
        let Some(file_index) = entry["node"].as_f64().filter(|index| *index >= 0.0) else { continue };
        match tree.node(file_index as usize) {
            Ok(node) => declared.add(&printable(bone), node),
            Err(_) => oddities.note(Oddity::DeclaredBoneMissing, &printable(bone)),
        }
    }
    declared
}
