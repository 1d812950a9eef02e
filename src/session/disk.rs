//! What a session keeps on disk: the journal, a recording under way, and the files and takes of earlier launches.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Level, Notices, Take};
use crate::error::Result;
use crate::files::{extension, file_name, folder_of};
use crate::formats::export::Recorder;
use crate::formats::journal::{self, Journal, Orphan};
use crate::link::spool_orphans;

/// The bytes that the recent takes may use in all. An hour of sixty joints at 60 Hz is 1 GB.
pub(crate) const DISK_BUDGET: u64 = 5 << 30;
/// In the name of a take that is only listed. Any other is offered back, once.
const KEPT: &str = ".kept.";
const MOST_RECENT_FILES: usize = 10;

/// Where a session writes without being asked for a path.
#[derive(Clone, Debug, Default)]
pub(crate) struct Folders {
    /// With none, the take is not journalled.
    pub journals: Option<PathBuf>,
    /// For what Record saves.
    pub recordings: PathBuf,
}

pub(crate) struct Disk {
    pub recorder: Option<Recorder>,
    pub recent_takes: RecentTakes,
    /// The files of each successful open, the latest first.
    pub recent_files: Vec<Vec<PathBuf>>,
    pub(super) folders: Folders,
    journal: Option<Journal>,
}

impl Disk {
    pub(super) fn new(folders: Folders) -> Self {
        Self { recorder: None, recent_takes: RecentTakes::default(), recent_files: Vec::new(), folders, journal: None }
    }

    pub(super) fn remember(&mut self, files: Vec<PathBuf>) {
        self.recent_files.retain(|known| *known != files);
        self.recent_files.insert(0, files);
        self.recent_files.truncate(MOST_RECENT_FILES);
    }

    /// The first of `take-001`, `take-002` and so on that does not exist yet.
    pub(super) fn next_recording(&self, extension: &str) -> PathBuf {
        let mut paths = (1..).map(|number| self.folders.recordings.join(format!("take-{number:03}.{extension}")));
        paths.find(|path| !path.exists()).unwrap_or_default()
    }

    pub(super) fn is_a_journal(&self, recording: &Path) -> bool {
        Some(folder_of(recording)) == self.folders.journals.as_deref()
    }

    pub(super) fn start_journal(&mut self, notices: &mut Notices) {
        let Some(folder) = &self.folders.journals else { return };
        self.recent_takes = RecentTakes::find(folder, DISK_BUDGET);
        match Journal::create(folder) {
            Ok(journal) => self.journal = Some(journal),
            Err(error) => notices.add(Level::Warning, format!("{error}. This take will not survive a crash.")),
        }
    }

    /// Adds what is new in the take to the recording and to the journal.
    pub(super) fn keep_up_with(&mut self, take: &Take, revision: u64, notices: &mut Notices) {
        if let Some(Err(error)) = self.recorder.as_mut().map(|recorder| recorder.append(take.for_export())) {
            self.recorder = None;
            notices.add(Level::Error, format!("{error}. Recording has stopped; the take is still here to export."));
        }
        let Some(journal) = self.journal.as_mut().filter(|_| take.is_driven()) else { return };
        journal.describe_setup(take.setup_path(), take.has_unsaved_settings());
        if let Err(error) = journal.sync(take.for_export(), revision) {
            self.journal = None;
            notices.add(Level::Warning, format!("{error}. This take will not survive a crash."));
        }
    }

    /// How long until the session has to advance again for the journal to hold the last edit.
    pub fn journal_due_in(&self, take: &Take) -> Option<Duration> {
        self.journal.as_ref()?.due_in().filter(|_| take.is_driven())
    }

    /// Leaves the take among the recent ones if it is new work. With `offer_back`, the next launch offers it.
    pub(super) fn close_journal(&mut self, take: &Take, revision: u64, offer_back: bool) -> Result<()> {
        match self.journal.take() {
            Some(journal) if !take.is_driven() => journal.discard(),
            Some(mut journal) if offer_back => {
                journal.describe_setup(take.setup_path(), true);
                journal.flush(take.for_export(), revision)?;
            }
            Some(journal) if !take.is_new_work() => journal.discard(),
            Some(mut journal) => {
                journal.flush(take.for_export(), revision)?;
                keep(&journal.close());
            }
            None => {}
        }
        Ok(())
    }
}

/// The takes that earlier launches left on disk, by quitting or by a crash.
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
