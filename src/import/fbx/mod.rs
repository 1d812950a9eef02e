//! FBX to [`Rig`], through ufbx.

mod clips;
mod materials;
mod meshes;
mod nodes;
mod scene;
mod splits;

use std::path::Path;

pub(super) use scene::is_fbx;

use super::limits::{self, Budget};
use super::oddities::Oddities;
use super::resources::Resources;
use super::unity::Meta;
use crate::error::Result;
use crate::files::file_name;
use crate::rig::Rig;

pub(super) struct Fbx {
    pub rig: Rig,
    /// For each clip, the name of its take or its split, as the files have it.
    pub written_names: Vec<String>,
    pub meta: Option<Meta>,
    pub metres_per_unit: f32,
}

pub(super) fn read(path: &Path, bytes: &[u8], resources: &mut Resources, oddities: &mut Oddities) -> Result<Fbx> {
    let mut budget = Budget::new(bytes.len());
    let scene = scene::load(bytes, &budget)?;
    let meta = read_meta(path, resources)?;
    let tree = nodes::read(&scene, oddities)?;
    let takes = clips::read(&scene, &tree, &mut budget)?;
    let frame_rate = scene.settings.frames_per_second;
    let mut clips = match meta.as_ref().filter(|meta| !meta.splits.is_empty()) {
        Some(meta) => splits::cut(&takes, meta, frame_rate, &mut budget, oddities)?,
        None => takes,
    };
    limits::check_clip_count(clips.len(), tree.skeleton.nodes.len())?;
    let written_names = clips.iter().map(|clip| clip.name.clone()).collect();
    splits::name(&mut clips, path, oddities);
    let (meshes, skins) = meshes::read(&scene, &tree, &mut budget, oddities)?;
    let (materials, textures) = materials::read(&scene, path, resources, &mut budget, oddities)?;
    let metres_per_unit = tree.model_from_file.scale.abs() as f32;
    let rig = Rig { skeleton: tree.skeleton, clips, meshes, skins, materials, textures };
    Ok(Fbx { rig, written_names, meta, metres_per_unit })
}

fn read_meta(path: &Path, resources: &mut Resources) -> Result<Option<Meta>> {
    let name = format!("{}.meta", file_name(path));
    let Some(found) = resources.beside(&name)? else { return Ok(None) };
    resources.keep(&found);
    Meta::parse(&found.bytes).map(Some).map_err(|error| error.in_file(&path.with_file_name(name)))
}
