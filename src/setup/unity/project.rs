//! The Unity project around a file: which file each GUID names.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::files::{absolute, extension, file_name, folder_of};
use std::cmp::Reverse;

/// What a controller or a prefab can refer to. The `.meta` files of everything else are never opened.
const WANTED: [&str; 15] = [
    "prefab",
    "fbx",
    "anim",
    "mask",
    "controller",
    "overridecontroller",
    "asset",
    "cs",
    "blend",
    "dae",
    "ma",
    "mb",
    "max",
    "glb",
    "gltf",
];
/// The GUID is on the second line.
const HEAD_BYTES: u64 = 512;
pub(super) const META_BYTES: u64 = 64 << 20;
/// With no `Assets` folder above it, a controller may lie at the top of anything.
const DEPTH_OUTSIDE_A_PROJECT: usize = 3;
/// A part of a project may have been copied without its folders' own `.meta` files.
const DEPTH_OF_A_FIRST_META: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Project {
    /// The file itself may be missing, where its `.meta` is not.
    by_guid: HashMap<String, PathBuf>,
    /// The prefabs are first.
    pub(super) prefabs_and_scenes: Vec<PathBuf>,
}

impl Project {
    /// The path may also be the project's own folder, or one within it.
    pub fn around(path: &Path) -> Self {
        let folder = assets_folder(path).or_else(|| path.is_dir().then(|| path.to_owned()));
        let file = absolute(&folder.map_or_else(|| path.to_owned(), |folder| folder.join("file")));
        let is_root = |folder: &&Path| ["Assets", "Packages"].iter().any(|top| file.starts_with(folder.join(top)));
        let roots: Vec<&Path> = file.ancestors().skip(1).filter(is_root).collect();
        let root = roots.iter().find(|root| root.join("ProjectSettings").is_dir());
        let (mut folders, depth) = match root.or(roots.iter().find(|root| root.join("Assets").is_dir())) {
            Some(root) => (["Assets", "Packages", "Library/PackageCache"].map(|top| root.join(top)).into(), usize::MAX),
            None => (vec![folder_of(&file).to_owned()], DEPTH_OUTSIDE_A_PROJECT),
        };
        let (mut files, mut followed) = (Vec::new(), HashSet::new());
        for _ in 0..=depth {
            let listed: Vec<_> = folders.par_drain(..).flat_map_iter(|folder| list(&folder)).collect();
            for (path, kind) in listed {
                // Shared folders are often linked in, and a link may lead in a circle.
                let is_new = |path: &Path| path.is_dir() && path.canonicalize().is_ok_and(|real| followed.insert(real));
                if kind.is_dir() || (kind.is_symlink() && { is_new }(&path)) {
                    folders.push(path)
                } else {
                    files.push(path)
                }
            }
            if folders.is_empty() {
                break;
            }
        }
        let is_wanted = |meta: &&PathBuf| {
            extension(meta) == "meta" && WANTED.contains(&extension(&meta.with_extension("")).as_str())
        };
        let mut named: Vec<(String, PathBuf)> = files
            .par_iter()
            .filter(is_wanted)
            .filter_map(|meta| Some((guid_in(meta)?, meta.with_extension(""))))
            .collect();
        // Of two with one GUID, the same one is taken each time.
        named.sort_by(|(_, a), (_, b)| b.cmp(a));
        files.retain(|path| ["prefab", "unity"].contains(&extension(path).as_str()));
        files.sort_by_cached_key(|path| (extension(path), path.clone()));
        Self { by_guid: named.into_iter().collect(), prefabs_and_scenes: files }
    }

    pub fn file(&self, guid: &str) -> Option<&Path> {
        self.by_guid.get(guid).map(PathBuf::as_path)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.by_guid.values()
    }
}

/// A project's `Assets`, from that folder, the project's, or the one that holds the project.
pub(super) fn assets_folder(folder: &Path) -> Option<PathBuf> {
    let folder = folder.canonicalize().ok().filter(|folder| folder.is_dir())?;
    let is_assets = |assets: &PathBuf| assets.ends_with("Assets") && has_a_meta(assets, DEPTH_OF_A_FIRST_META);
    let one_down = || {
        let projects = list(&folder).map(|(path, _)| path).filter(|path| path.join("ProjectSettings").is_dir());
        projects.map(|project| project.join("Assets")).filter(is_assets).min()
    };
    [folder.join("Assets"), folder.clone()].into_iter().find(is_assets).or_else(one_down)
}

fn has_a_meta(folder: &Path, depth: usize) -> bool {
    list(folder)
        .any(|(path, kind)| extension(&path) == "meta" || (kind.is_dir() && depth > 0 && has_a_meta(&path, depth - 1)))
}

/// A folder's entries, without what Unity ignores.
fn list(folder: &Path) -> impl Iterator<Item = (PathBuf, std::fs::FileType)> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let is_seen = |(path, _): &(PathBuf, _)| !file_name(path).starts_with('.') && !file_name(path).ends_with('~');
    entries.filter_map(|entry| Some((entry.path(), entry.file_type().ok()?))).filter(is_seen)
}

fn guid_in(meta: &Path) -> Option<String> {
    let mut head = Vec::new();
    // Opening a pipe would wait for ever.
    std::fs::File::open(meta.is_file().then_some(meta)?).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    let text = String::from_utf8_lossy(&head);
    text.lines().find_map(|line| Some(line.strip_prefix("guid:")?.trim().to_ascii_lowercase()))
}

pub(super) fn meta_of(file: &Path) -> PathBuf {
    file.with_added_extension("meta")
}

/// Empty for a file that cannot be read, or is over the limit.
pub(super) fn read_text(file: &Path, most_bytes: u64) -> String {
    let bytes = file.is_file().then(|| crate::text::read_bytes(file, most_bytes).ok()).flatten();
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}

pub(super) fn guids_in(text: &str) -> impl Iterator<Item = &str> {
    text.split("guid:").skip(1).filter_map(|rest| rest.trim_start().get(..32))
}

fn is_imported_with(model: &Path, settings: &[&str]) -> bool {
    read_text(&meta_of(model), META_BYTES).lines().any(|line| settings.contains(&line.trim()))
}

pub(super) fn is_humanoid(model: &Path) -> bool {
    is_imported_with(model, &["animationType: 3"])
}

pub(super) fn has_its_own_avatar(model: &Path) -> bool {
    is_imported_with(model, &["avatarSetup: 1", "copyAvatar: 0"])
}

/// Less for a file that is nearer to `from`. Both paths are in full.
pub(super) fn nearness(file: &Path, from: &Path) -> (Reverse<usize>, usize) {
    (Reverse(file.components().zip(from.components()).take_while(|(a, b)| a == b).count()), file.components().count())
}

/// Sorts the files with the nearest to `from` first.
pub(super) fn by_nearness(files: &mut [PathBuf], from: &Path) {
    let from = absolute(from);
    files.sort_by_cached_key(|path| (nearness(path, &from), path.clone()));
}
