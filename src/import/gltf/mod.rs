//! glTF to [`Rig`]. The `gltf` crate parses the JSON, but its accessor readers unwrap and misread quantized data.

mod clips;
mod container;
mod data;
mod lists;
mod materials;
mod meshes;
mod nodes;
mod primitive;
mod schema;
mod skins;
mod tidy;
pub(crate) mod unpacked;
mod vrm;

use std::path::Path;
use std::sync::Arc;

pub(super) use container::may_be_gltf;
use data::Data;

use super::humanoid::Declared;
use super::names;
use super::oddities::Oddities;
use super::resources::Resources;
use crate::error::Result;
use crate::rig::Rig;

pub(super) fn read(
    path: &Path,
    bytes: &Arc<[u8]>,
    resources: &mut Resources,
    oddities: &mut Oddities,
) -> Result<(Rig, Declared)> {
    let (document, binary_chunk) = container::open(bytes)?;
    schema::check_extensions(&document, oddities)?;
    let mut data = Data::new(&document, binary_chunk, resources, bytes.len());

    let tree = nodes::read(&document, oddities)?;
    let skins = skins::read(&document, &tree, &mut data)?;
    let clips = clips::read(&document, &tree, &names::file_stem(path), &mut data, oddities)?;
    let meshes = meshes::read(&document, &tree, &skins, &mut data, oddities)?;
    let (materials, textures) = materials::read(&document, &mut data, oddities)?;
    let declared = vrm::bones(&document, &tree, oddities);
    Ok((Rig { skeleton: tree.skeleton, clips, meshes, skins, materials, textures }, declared))
}
