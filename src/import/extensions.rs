//! Which extensions are read, which can be done without, and which stop a file from loading.

use super::names::printable;
use super::oddities::{Oddities, Oddity};
use super::schema::Document;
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

/// Vendors keep adding extensions for looks, so those are known by a word in their name.
const WORDS_FOR_LOOKS: [&str; 10] =
    ["material", "texture", "image", "light", "technique", "visibility", "instancing", "audio", "xmp", "vrm"];

pub(super) fn check(document: &Document, oddities: &mut Oddities) -> Result<()> {
    let is_unread = |name: &&String| !READ.contains(&name.as_str());
    for name in document.extensions_required.iter().filter(is_unread) {
        let lowercase = name.to_lowercase();
        if !WORDS_FOR_LOOKS.iter().any(|word| lowercase.contains(word)) {
            let cause = format!("the extension `{}` is not supported; export the model without it", printable(name));
            return Err(Error::new(cause).at("extensionsRequired"));
        }
    }
    for name in document.extensions_used.iter().chain(&document.extensions_required).filter(is_unread) {
        oddities.note(Oddity::IgnoredExtension, &printable(name));
    }
    Ok(())
}
