//! Which extensions are read, which can be done without, and which stop a file from loading.

use gltf::json::Root;

use super::names::printable;
use super::oddities::{Oddities, Oddity};
use crate::error::{Error, Result};

const READ: [&str; 7] = [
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

pub(super) fn check(document: &Root, oddities: &mut Oddities) -> Result<()> {
    let is_unread = |name: &&String| !READ.contains(&name.as_str());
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
