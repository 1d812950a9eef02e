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
        let before = all.len();
        collect(path, DEPTH, &mut all)?;
        let cause = match all.len() - before {
            0 => "this is a folder with no FBX, glTF or BVH file in it or two levels below; in a Unity project, open a .controller".to_owned(),
            1..=MOST_MODELS => continue,
            _ => format!("this folder holds over {MOST_MODELS} models; open one character's folder"),
        };
        return Err(Error::new(cause).in_file(path));
    }
    let mut seen = HashSet::new();
    all.retain(|path| seen.insert(absolute(path)));
    Ok(all)
}

fn collect(folder: &Path, depth: usize, models: &mut Vec<PathBuf>) -> Result<()> {
    let entries = std::fs::read_dir(folder).map_err(|error| Error::io("read it", folder, &error))?;
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| !file_name(path).starts_with('.'));
    paths.sort();
    let (folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
    models.extend(files.into_iter().filter(|path| EXTENSIONS.contains(&extension(path).as_str())));
    folders.iter().filter(|_| depth > 0).try_for_each(|folder| collect(folder, depth - 1, models))
}
