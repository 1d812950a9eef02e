//! Which clips a game's code plays, where no controller lists them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::project::{Project, by_nearness, guids_in, read_text};
use crate::files::{extension, file_name, folder_of};
use crate::import::folders::is_a_model;
use crate::setup::Role;

/// A larger `.asset` is a terrain or a font, and no list of clips.
const ASSET_BYTES: u64 = 2 << 20;
const MOST_ASSETS: usize = 2000;

/// The files of the clips, and the file or the folder that names them: the prefab, else the nearest asset that names a
/// walk or a run, else the nearest folder that has one.
pub(super) fn for_prefab(prefab: &Path, project: &Project) -> Option<(Vec<PathBuf>, PathBuf)> {
    let mut assets: Vec<PathBuf> = project.files().filter(|file| extension(file) == "asset").cloned().collect();
    by_nearness(&mut assets, prefab);
    let walks_by_itself = |asset: &PathBuf| has_a_gait(&named_by(asset, project));
    let lists = [prefab.to_owned()].into_iter().chain(assets.into_iter().take(MOST_ASSETS).filter(walks_by_itself));
    let listed = lists.map(|list| (reached_from(&list, project), list)).find(|(files, _)| has_a_gait(files));
    listed.or_else(|| {
        let mut folders = walking_folders(project);
        by_nearness(&mut folders, prefab);
        let folder = folders.into_iter().next()?;
        Some((crate::import::folders::clip_files(&folder).ok()?, folder))
    })
}

/// The folders that have a walk or a run among their own clips.
pub(super) fn walking_folders(project: &Project) -> Vec<PathBuf> {
    let mut folders: BTreeMap<&Path, Vec<PathBuf>> = BTreeMap::new();
    project.files().for_each(|file| folders.entry(folder_of(file)).or_default().push(file.clone()));
    folders.into_iter().filter(|(_, files)| has_a_gait(files)).map(|(folder, _)| folder.to_owned()).collect()
}

fn may_hold_clips(file: &Path) -> bool {
    extension(file) == "anim" || is_a_model(file)
}

fn has_a_gait(files: &[PathBuf]) -> bool {
    let stems: Vec<String> =
        files.iter().filter(|file| may_hold_clips(file)).map(|file| file_name(&file.with_extension(""))).collect();
    let stems: Vec<&str> = stems.iter().map(String::as_str).collect();
    [Role::Walk, Role::Run].iter().any(|role| role.guess(&stems).is_some())
}

fn named_by(file: &Path, project: &Project) -> Vec<PathBuf> {
    guids_in(&read_text(file, ASSET_BYTES)).filter_map(|guid| project.file(guid)).map(Path::to_owned).collect()
}

/// The files of clips that a file names, by itself or through assets.
fn reached_from(first: &Path, project: &Project) -> Vec<PathBuf> {
    let (mut files, mut seen, mut next) = (vec![first.to_owned()], HashSet::new(), 0);
    while let Some(file) = files.get(next).filter(|_| next < MOST_ASSETS).cloned() {
        if next == 0 || extension(&file) == "asset" {
            files.extend(named_by(&file, project).into_iter().filter(|file| seen.insert(file.clone())));
        }
        next += 1;
    }
    files.retain(|file| may_hold_clips(file));
    files
}
