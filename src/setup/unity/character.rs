//! Which model a controller animates. The controller itself does not say.

use std::path::{Path, PathBuf};

use super::project::{Project, by_nearness, guid_in, meta_of};
use crate::files::extension;
use crate::import::{self, Model};
use crate::text;

const PREFABS_TRIED: usize = 2000;
const PREFAB_BYTES: u64 = 8 << 20;
const NEIGHBOURS_TRIED: usize = 12;

/// Returns the model, and why it was chosen. `sources` are the files that its clips come from.
pub(super) fn find(controller: &Path, project: &Project, sources: &[Model]) -> Option<(Model, &'static str)> {
    let fits = |model: &Model| {
        !model.rig.meshes.is_empty()
            && sources
                .iter()
                .any(|source| source.files.path == model.files.path || import::check_fit(source, model).is_ok())
    };
    let read = |path: &Path| {
        sources.iter().find(|source| source.files.path == path).cloned().or_else(|| import::read(path).ok())
    };
    let first_of = |paths: Vec<PathBuf>| paths.iter().filter_map(|path| read(path)).find(fits);
    let avatars = || {
        let guids = sources.iter().filter_map(|source| Some(&source.meta.as_ref()?.avatar_source));
        guids.filter_map(|guid| project.file(guid)).map(Path::to_owned).take(NEIGHBOURS_TRIED).collect()
    };
    let neighbours = || {
        let is_other = |path: &&PathBuf| sources.iter().all(|source| source.files.path != **path);
        let is_model = |path: &&PathBuf| extension(path) == "fbx" && path.is_file();
        let mut models: Vec<PathBuf> = project.files().filter(is_model).filter(is_other).cloned().collect();
        by_nearness(&mut models, controller);
        models.truncate(NEIGHBOURS_TRIED);
        models
    };
    let with_reason = |model: Option<Model>, reason| model.map(|model| (model, reason));
    sources.first()?;
    with_reason(first_of(in_prefabs(controller, project)), "a prefab gives it this controller")
        .or_else(|| with_reason(first_of(avatars()), "the clips use its avatar"))
        .or_else(|| {
            with_reason(sources.iter().find(|source| fits(source)).cloned(), "it has a mesh, and some of the clips")
        })
        .or_else(|| with_reason(first_of(neighbours()), "it is the nearest model that the clips fit"))
        .or_else(|| {
            with_reason(
                sources.iter().find(|source| source.anim.is_none()).cloned(),
                "no model with a mesh fits the clips",
            )
        })
}

/// The models that are named beside the controller: by an Animator's avatar, or as the source of a prefab's instance.
fn in_prefabs(controller: &Path, project: &Project) -> Vec<PathBuf> {
    let Some(guid) = guid_in(&meta_of(controller)).filter(|guid| !guid.is_empty()) else { return Vec::new() };
    let mut prefabs = project.prefabs.clone();
    by_nearness(&mut prefabs, controller);
    let models_in = |prefab: &PathBuf| {
        let bytes = text::read_bytes(prefab.is_file().then_some(prefab)?, PREFAB_BYTES).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let objects = text.contains(&guid).then(|| text.split("\n--- ").filter(|object| object.contains(&guid)))?;
        let named =
            objects.flat_map(|object| object.split("guid: ").skip(1)).filter_map(|rest| project.file(rest.get(..32)?));
        let mut models: Vec<PathBuf> = named.filter(|path| extension(path) == "fbx").map(Path::to_owned).collect();
        models.dedup();
        (!models.is_empty()).then_some(models)
    };
    prefabs.iter().take(PREFABS_TRIED).find_map(models_in).unwrap_or_default()
}
