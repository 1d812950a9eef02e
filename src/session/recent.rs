//! The takes that earlier runs of the viewer left on disk, by quitting or by a crash.

use std::fs;
use std::path::{Path, PathBuf};

use crate::files::{extension, file_name};
use crate::formats::journal::{self, Orphan};
use crate::link::spool_orphans;

/// The bytes that they may take in all. An hour of sixty joints at 60 Hz is 1 GB.
pub(crate) const DISK_BUDGET: u64 = 5 << 30;
/// In the name of a take that is only listed. Any other is offered back, once.
const KEPT: &str = ".kept.";

#[derive(Debug, Default)]
pub(crate) struct RecentTakes {
    /// The newest first.
    pub takes: Vec<Orphan>,
    /// The newest that a crash, or a quit with unsaved settings, has left since the last launch.
    pub offered: Option<Orphan>,
}

/// Marks a take's file as one that need not be offered back. Returns where it is now.
pub(super) fn keep(path: &Path) -> PathBuf {
    let kept = path.with_extension(format!("{}{}", &KEPT[1..], extension(path)));
    if !file_name(path).contains(KEPT) && fs::rename(path, &kept).is_ok() { kept } else { path.to_owned() }
}

impl RecentTakes {
    /// Deletes the oldest, as far as they are over the budget. The newest stays, however large it is.
    pub(super) fn find(folder: &Path, budget: u64) -> Self {
        let mut found = [journal::orphans(folder), spool_orphans(folder)].concat();
        found.sort_by_key(|take| std::cmp::Reverse(take.modified));
        let (mut recent, mut bytes) = (Self::default(), 0);
        for take in found {
            let size = fs::metadata(&take.path).map_or(0, |file| file.len());
            // One run that is too large by itself does not push out all those before it.
            bytes += if recent.takes.is_empty() { size.min(budget / 2) } else { size };
            if bytes > budget && fs::remove_file(&take.path).is_ok() {
                continue;
            }
            let is_new = !file_name(&take.path).contains(KEPT);
            let take = Orphan { path: keep(&take.path), ..take };
            recent.offered = recent.offered.or(is_new.then(|| take.clone()));
            recent.takes.push(take);
        }
        recent
    }

    pub fn delete(&mut self, path: &Path) {
        self.takes.retain(|take| take.path != path);
        self.offered.take_if(|take| take.path == path);
        let _ = fs::remove_file(path);
    }
}
