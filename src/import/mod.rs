//! glTF, FBX and BVH to [`Rig`]. Every invariant of a rig is checked here, so nothing that reads one can fail.

mod baking;
mod bvh;
mod fbx;
pub(crate) mod folders;
mod foreign;
pub(crate) mod gltf;
pub(crate) mod humanoid;
mod limits;
mod names;
mod oddities;
mod resources;
mod retarget;
pub(crate) mod unity;

#[cfg(test)]
pub(crate) mod test_fbx;
#[cfg(test)]
pub(crate) mod test_gltf;
#[cfg(test)]
pub(crate) mod test_human;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use humanoid::Declared;
pub(crate) use names::{for_only_clip, printable};
use oddities::Oddities;
use resources::{Resources, read_regular_file, refuse_lfs_pointer};
pub(crate) use retarget::{BoneMap, Combined, character_among, check_fit, combine, combined_names, loosely};
use unity::{Anim, Asset, Meta};

use crate::error::Result;
use crate::files::extension;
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
    /// False if the model came from memory, as inside a recording.
    pub is_from_disk: bool,
    /// The `.meta` that lies beside an FBX file.
    pub meta: Option<Meta>,
    pub declared: Declared,
    /// Where a VRM says that it faces, in degrees from +Z.
    pub facing: Option<f64>,
    /// For each of an FBX file's clips, the name of its take or its split.
    pub written_names: Vec<String>,
    /// A `.anim` file's curves. Its rig is empty.
    pub anim: Option<Anim>,
    /// What the rig's top nodes have been scaled by.
    metres_per_unit: f32,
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

/// Reads a glTF, FBX or BVH file, told apart by content, or a `.anim`, and the files that it refers to.
pub(crate) fn read(path: &Path) -> Result<Model> {
    let main = read_regular_file(path, limits::FILE_BYTES)?;
    let model = load(path, main, Resources::in_folder(path.parent().unwrap_or(Path::new(""))))?;
    Ok(Model { is_from_disk: true, ..model })
}

/// As [`read`], but never touches the disk.
pub(crate) fn from_files(files: ModelFiles) -> Result<Model> {
    load(&files.path, files.main, Resources::carried(files.resources))
}

fn load(path: &Path, main: Arc<[u8]>, mut resources: Resources) -> Result<Model> {
    let files = ModelFiles { path: path.to_owned(), main, resources: BTreeMap::new() };
    let (rig, meta, declared, facing, written_names, anim) = Default::default();
    let oddities = Oddities::of(path);
    let mut model = Model {
        rig,
        files,
        is_from_disk: false,
        meta,
        declared,
        facing,
        written_names,
        anim,
        metres_per_unit: 1.0,
        oddities,
    };
    model.fill(&mut resources).map_err(|error| error.in_file(path))?;
    model.files.resources = resources.into_used();
    Ok(model)
}

impl Model {
    fn fill(&mut self, resources: &mut Resources) -> Result<()> {
        let ModelFiles { path, main, .. } = &self.files;
        if fbx::is_fbx(main) {
            fbx::Fbx {
                rig: self.rig,
                written_names: self.written_names,
                meta: self.meta,
                metres_per_unit: self.metres_per_unit,
            } = fbx::read(path, main, resources, &mut self.oddities)?;
            if let Some(meta) = &self.meta {
                self.declared = meta.avatar.declare(&self.rig, self.metres_per_unit);
                self.rig.clips = unity::placed_clips(meta, &self.rig, &self.declared, &self.written_names)?;
            }
        } else if bvh::is_bvh(main) || (extension(path) == "bvh" && !main.starts_with(b"glTF")) {
            self.rig = bvh::read(path, main, &mut self.oddities)?;
        } else if extension(path) == "anim" {
            self.anim = Some(Anim::in_asset(&Asset::parse(path, main)?)?);
        } else if gltf::may_be_gltf(main) {
            (self.rig, self.declared) = gltf::read(path, main, resources, &mut self.oddities)?;
            self.facing = self.declared.facing(&self.rig);
        } else {
            refuse_lfs_pointer(main)?;
            return Err(foreign::refusal(main));
        }
        Ok(())
    }
}
