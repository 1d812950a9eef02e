//! Ways into the `gltf` crate's JSON types, and the extensions: which are read, ignored or refused.

use std::collections::BTreeMap;

use gltf::json::Root;
pub(super) use gltf::json::accessor::Type as Shape;
use gltf::json::validation::USize64;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::import::names::printable;
use crate::import::oddities::{Oddities, Oddity};

/// Follows an index from the file.
pub(super) fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| Error::new(format!("{kind} {index} does not exist; the file has {}", list.len())))
}

/// A count or an offset, which is 0 where it is left out.
pub(super) fn size(number: impl Into<Option<USize64>>) -> usize {
    number.into().map_or(0, |number| usize::try_from(number.0).unwrap_or(usize::MAX))
}

/// The first of these extensions that an object has.
pub(super) fn extension<T: DeserializeOwned>(others: Option<&Map<String, Value>>, names: &[&str]) -> Result<Option<T>> {
    let found = names.iter().find_map(|name| others?.get_key_value(*name));
    found.map(|(name, value)| T::deserialize(value).map_err(|error| Error::new(error).at(name))).transpose()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Draco {
    pub buffer_view: usize,
    pub attributes: BTreeMap<String, u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Meshopt {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: usize,
    pub count: usize,
    pub mode: String,
    pub filter: Option<String>,
}

pub(super) const VRM_ANIMATION: &str = "VRMC_vrm_animation";
/// The newer avatar first, since a converted file may keep both.
pub(super) const VRM_EXTENSIONS: [&str; 3] = ["VRMC_vrm", "VRM", VRM_ANIMATION];

const READ_EXTENSIONS: [&str; 7] = [
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];

/// Vendors keep adding extensions that change no pose, so those are known by a word in their name.
#[rustfmt::skip]
const WORDS_FOR_NO_POSE: [&str; 36] = [
    // Looks and sound.
    "material", "texture", "image", "light", "technique", "shader", "visibility", "instancing", "_lod", "outline",
    "roughness", "splatting", "environment", "camera", "audio", "video", "media", "vrm",
    // What a game does with the model.
    "physics", "collider", "collision", "shape", "interactiv", "behavior", "selectab", "hoverab", "component", "omi_",
    "single_root", "articulation",
    // Facts about it.
    "xmp", "metadata", "features", "manifold", "bim_data", "thumbnail",
];

pub(super) fn check_extensions(document: &Root, oddities: &mut Oddities) -> Result<()> {
    let is_unread = |name: &&String| !READ_EXTENSIONS.iter().chain(&VRM_EXTENSIONS).any(|read| *read == name.as_str());
    for name in document.extensions_required.iter().filter(is_unread) {
        let lowercase = name.to_lowercase();
        if !WORDS_FOR_NO_POSE.iter().any(|word| lowercase.contains(word)) {
            let cause = format!("the extension `{}` is not supported; export the model without it", printable(name));
            return Err(Error::new(cause).at("extensionsRequired"));
        }
    }
    for name in document.extensions_used.iter().chain(&document.extensions_required).filter(is_unread) {
        oddities.note(Oddity::IgnoredExtension, &printable(name));
    }
    Ok(())
}
