//! A folder, as the models in it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::files::{absolute, extension, file_name};

pub(crate) const EXTENSIONS: [&str; 6] = ["bvh", "fbx", "glb", "gltf", "vrm", "vrma"];
/// Enough for `Hero/Animations/Combat`, and too little to search a disk by mistake.
const DEPTH: usize = 2;
const MOST_MODELS: usize = 2000;

/// Each folder gives way to its models by name, those in its subfolders last. No file comes twice.
pub(crate) fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for path in paths {
        if !path.is_dir() {
            all.push(path.clone());
            continue;
        }
        let (models, anims): (Vec<_>, Vec<_>) = clip_files(path)?.into_iter().partition(|file| is_a_model(file));
        // A `.anim` beside models may be for anything, and one that does not fit would refuse them all.
        all.extend(if models.is_empty() { anims } else { models });
    }
    let mut seen = HashSet::new();
    all.retain(|path| seen.insert(absolute(path)));
    Ok(all)
}

/// A folder's models and `.anim` files.
pub(crate) fn clip_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    collect(folder, DEPTH, &mut files)?;
    let cause = match files.len() {
        0 => "this is a folder with no FBX, glTF, BVH or .anim file in it or two levels below, and no Unity project"
            .to_owned(),
        1..=MOST_MODELS => return Ok(files),
        _ => format!("this folder holds over {MOST_MODELS} models; open one character's folder"),
    };
    Err(Error::new(cause).in_file(folder))
}

pub(crate) fn is_a_model(path: &Path) -> bool {
    EXTENSIONS.contains(&extension(path).as_str())
}

fn collect(folder: &Path, depth: usize, models: &mut Vec<PathBuf>) -> Result<()> {
    let entries = std::fs::read_dir(folder).map_err(|error| Error::io("read it", folder, &error))?;
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| !file_name(path).starts_with('.'));
    paths.sort();
    let (folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
    models.extend(files.into_iter().filter(|path| is_a_model(path) || extension(path) == "anim"));
    folders.iter().filter(|_| depth > 0).try_for_each(|folder| collect(folder, depth - 1, models))
}
