//! glTF to [`Rig`]. Every invariant of a rig is checked here, so nothing that reads one can fail.

mod clips;
mod container;
mod data;
mod events;
mod extensions;
mod limits;
mod materials;
mod meshes;
mod names;
mod nodes;
mod oddities;
mod primitive;
mod retarget;
mod schema;
mod skins;
mod tidy;
pub(crate) mod unpacked;

#[cfg(test)]
pub(crate) mod test_gltf;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use data::{Data, Resources};
use oddities::Oddities;
pub(crate) use retarget::{character_among, combine, loosely};

use crate::error::Result;
use crate::rig::Rig;

/// A model's bytes, so that it can be hashed, watched and carried inside a recording.
#[derive(Clone, Debug)]
pub(crate) struct ModelFiles {
    pub path: PathBuf,
    pub main: Arc<[u8]>,
    /// The outside buffers and images that the rig uses, by their path from the model's folder.
    pub resources: BTreeMap<String, Arc<[u8]>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub rig: Rig,
    pub files: ModelFiles,
    /// False if it came from memory, as inside a recording.
    pub is_from_disk: bool,
    oddities: Oddities,
}

#[cfg(test)]
impl Model {
    fn warnings(&self) -> Vec<String> {
        self.oddities.warnings()
    }

    fn into_parts(self) -> (Rig, Vec<String>) {
        (self.rig, self.oddities.warnings())
    }
}

/// Reads a `.glb`, `.gltf` or `.vrm` file, told apart by content, and the files that it refers to.
pub(crate) fn read(path: &Path) -> Result<Model> {
    let main = data::read_regular_file(path, limits::FILE_BYTES)?;
    let model = load(path, main, Resources::in_folder(path.parent().unwrap_or(Path::new(""))))?;
    Ok(Model { is_from_disk: true, ..model })
}

/// As [`read`], but never touches the disk.
pub(crate) fn from_files(files: ModelFiles) -> Result<Model> {
    load(&files.path, files.main, Resources::carried(files.resources))
}

fn load(path: &Path, main: Arc<[u8]>, mut resources: Resources) -> Result<Model> {
    let mut oddities = Oddities::of(path);
    let rig = build_rig(path, &main, &mut resources, &mut oddities).map_err(|error| error.in_file(path))?;
    let files = ModelFiles { path: path.to_owned(), main, resources: resources.into_used() };
    Ok(Model { rig, files, is_from_disk: false, oddities })
}

fn build_rig(path: &Path, main: &Arc<[u8]>, resources: &mut Resources, oddities: &mut Oddities) -> Result<Rig> {
    let (document, binary_chunk) = container::open(main)?;
    extensions::check(&document, oddities)?;
    let mut data = Data::new(&document, binary_chunk, resources, main.len());

    let tree = nodes::read(&document, oddities)?;
    let skins = skins::read(&document, &tree, &mut data)?;
    let clips = clips::read(&document, &tree, &names::file_stem(path), &mut data, oddities)?;
    let meshes = meshes::read(&document, &tree, &skins, &mut data, oddities)?;
    let (materials, textures) = materials::read(&document, &mut data, oddities)?;
    Ok(Rig { skeleton: tree.skeleton, clips, meshes, skins, materials, textures })
}
