//! The Unity project around a file: which file each GUID names.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::files::{absolute, extension, file_name, folder_of};

/// What a controller can refer to. The `.meta` files of everything else are never opened.
const WANTED: [&str; 14] = [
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
/// With no `Assets` folder above it, a controller may lie at the top of anything.
const DEPTH_OUTSIDE_A_PROJECT: usize = 3;

#[derive(Debug, Default)]
pub(crate) struct Project {
    /// The file itself may be missing, where its `.meta` is not.
    by_guid: HashMap<String, PathBuf>,
    pub(super) prefabs: Vec<PathBuf>,
}

impl Project {
    pub fn around(file: &Path) -> Self {
        let file = absolute(file);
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
        files.retain(|path| extension(path) == "prefab");
        Self { by_guid: named.into_iter().collect(), prefabs: files }
    }

    pub fn file(&self, guid: &str) -> Option<&Path> {
        self.by_guid.get(guid).map(PathBuf::as_path)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.by_guid.values()
    }
}

/// A folder's entries, without what Unity ignores.
fn list(folder: &Path) -> impl Iterator<Item = (PathBuf, std::fs::FileType)> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let is_seen = |(path, _): &(PathBuf, _)| !file_name(path).starts_with('.') && !file_name(path).ends_with('~');
    entries.filter_map(|entry| Some((entry.path(), entry.file_type().ok()?))).filter(is_seen)
}

pub(super) fn guid_in(meta: &Path) -> Option<String> {
    let mut head = Vec::new();
    // Opening a pipe would wait for ever.
    std::fs::File::open(meta.is_file().then_some(meta)?).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    let text = String::from_utf8_lossy(&head);
    text.lines().find_map(|line| Some(line.strip_prefix("guid:")?.trim().to_ascii_lowercase()))
}

pub(super) fn meta_of(file: &Path) -> PathBuf {
    file.with_added_extension("meta")
}

/// Sorts the files with the nearest to `from` first.
pub(super) fn by_nearness(files: &mut [PathBuf], from: &Path) {
    let from = absolute(from);
    let shared = |path: &Path| path.components().zip(from.components()).take_while(|(a, b)| a == b).count();
    files.sort_by_cached_key(|path| (std::cmp::Reverse(shared(path)), path.components().count(), path.clone()));
}
