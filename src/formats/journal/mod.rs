//! The live take's setup and input, kept on disk so that a crash loses at most a moment of it.
//!
//! A journal is a recording with no trace. Its process holds a claim on it, and one with no claim is an orphan.

mod claim;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant, SystemTime};

pub(crate) use claim::{Claim, unclaimed};

use super::Exportable;
use super::recording::{Header, ModelEntry, Recording, UserSetup, Writer};
use crate::character::Models;
use crate::error::{Error, Result};
use crate::files::{Appender, absolute, put_in_place};
use crate::sim::Action;

/// The least time between two writes. A dragged slider asks for a rewrite on every frame.
const INTERVAL: Duration = Duration::from_millis(250);
/// The extension of a journal's next version, until it is whole.
const DRAFT: &str = "new";
const PREFIX: &str = "take-";

#[derive(Debug)]
pub(crate) struct Journal {
    path: PathBuf,
    written: Option<Written>,
    /// The models that `model_entries` were made from. Hashing a large one takes longer than a frame.
    hashed_models: Weak<Models>,
    model_entries: Vec<ModelEntry>,
    last_attempt: Option<Instant>,
    is_behind: bool,
    /// Whether the setup has unsaved edits, which make even a take with no input worth offering back.
    unsaved: bool,
    setup_path: Option<PathBuf>,
    _claim: Claim,
}

/// The revision of the take that a journal's file holds, and how much of it.
#[derive(Debug)]
struct Written {
    revision: u64,
    writer: Writer,
    file: Appender,
}

/// The journal of a process that has died.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Orphan {
    /// The file opens as any recording does.
    pub path: PathBuf,
    pub seconds: f64,
    pub character: String,
    pub modified: SystemTime,
}

impl Orphan {
    /// Such as "5 min ago".
    pub fn age(&self) -> String {
        match self.modified.elapsed().map_or(0, |age| age.as_secs() / 60) {
            0 => "a moment ago".to_owned(),
            minutes @ 1..120 => format!("{minutes} min ago"),
            minutes @ 120..2880 => format!("{} h ago", minutes / 60),
            minutes => format!("{} days ago", minutes / 1440),
        }
    }
}

impl Journal {
    pub fn create(folder: &Path) -> Result<Self> {
        let (path, claim) = Claim::new_file(folder, PREFIX, "fade")
            .map_err(|error| Error::io("keep a journal there", folder, &error))?;
        Ok(Self {
            path,
            written: None,
            hashed_models: Weak::new(),
            model_entries: Vec::new(),
            last_attempt: None,
            is_behind: false,
            unsaved: false,
            setup_path: None,
            _claim: claim,
        })
    }

    /// Notes the setup's file, and whether it lacks some edits.
    pub fn describe_setup(&mut self, path: Option<&Path>, unsaved: bool) {
        if (path, unsaved) != (self.setup_path.as_deref(), self.unsaved) {
            (self.setup_path, self.unsaved, self.written) = (path.map(Path::to_owned), unsaved, None);
        }
    }

    /// Call on every frame. `revision` must change whenever the setup, the models or past input do.
    pub fn sync(&mut self, take: Exportable, revision: u64) -> Result<()> {
        let writer = self.written.as_ref().filter(|written| written.revision == revision);
        self.is_behind = !writer.is_some_and(|written| written.writer.has(take.input, take.markers));
        if self.due_in().is_none_or(|wait| !wait.is_zero()) {
            return Ok(());
        }
        self.last_attempt = Some(Instant::now());
        self.write(take, revision)?;
        self.is_behind = false;
        Ok(())
    }

    /// As [`Self::sync`], holding nothing back.
    pub fn flush(&mut self, take: Exportable, revision: u64) -> Result<()> {
        self.last_attempt = None;
        self.sync(take, revision)
    }

    /// If the last `sync` held something back, how soon to call it again. A paused window draws no frame by itself.
    pub fn due_in(&self) -> Option<Duration> {
        self.is_behind.then(|| self.last_attempt.map_or(Duration::ZERO, |last| INTERVAL.saturating_sub(last.elapsed())))
    }

    fn write(&mut self, take: Exportable, revision: u64) -> Result<()> {
        let mut bytes = Vec::new();
        // An outdated file is closed here, since not every system renames over one that is open.
        let written = match self.written.take().filter(|written| written.revision == revision) {
            Some(Written { writer, mut file, .. }) => catch_up(writer, take, &mut bytes)
                .and_then(|writer| file.append(&bytes).map(|()| Written { revision, writer, file })),
            None => Writer::begin(&self.header(take)?, &mut bytes).and_then(|writer| {
                let writer = catch_up(writer, take, &mut bytes)?;
                Ok(Written { revision, writer, file: replace(&self.path, &bytes)? })
            }),
        };
        self.written = Some(written.map_err(|error| Error::io("write the journal", &self.path, &error))?);
        Ok(())
    }

    fn header(&mut self, take: Exportable) -> Result<Header> {
        let plan = take.origin.plan().ok_or_else(|| Error::new("only a take that can be replayed has a journal"))?;
        let character = &plan.character.models;
        if self.hashed_models.as_ptr() != Arc::as_ptr(character) {
            self.hashed_models = Arc::downgrade(character);
            self.model_entries = ModelEntry::list(character, &self.path, false);
        }
        let mut header = Header::new(plan, take.trace, self.model_entries.clone(), 0)?;
        (header.journal, header.unsaved) = (true, self.unsaved);
        let path = self.setup_path.as_deref().map(|path| absolute(path).to_string_lossy().into_owned());
        header.user_setup = Some(UserSetup { text: plan.setup.text(), crlf: plan.setup.crlf, path });
        header.character = Some(character.name());
        Ok(header)
    }

    /// Lets go of its file, and says where that is.
    pub fn close(self) -> PathBuf {
        self.path
    }

    /// Deletes it, at a clean exit. Merely dropping it, as a panic does, leaves an orphan.
    pub fn discard(self) {
        let _ = fs::remove_file(self.close());
    }
}

fn catch_up(mut writer: Writer, take: Exportable, out: &mut dyn Write) -> io::Result<Writer> {
    writer.markers(take.markers, out)?;
    writer.entries(&take.input.entries, out)?;
    writer.end(take.input.end, out).map(|()| writer)
}

/// The file at `path` stays whole. Nothing waits for the disk, since a frame is being drawn.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<Appender> {
    let draft = path.with_extension(DRAFT);
    fs::write(&draft, bytes).inspect_err(|_| drop(fs::remove_file(&draft)))?;
    put_in_place(&draft, path)?;
    Appender::open(path)
}

/// The journals of dead processes, newest first. Those in which nothing was played or marked are deleted.
pub(crate) fn orphans(folder: &Path) -> Vec<Orphan> {
    let mut orphans: Vec<Orphan> = unclaimed(folder, PREFIX, "fade").into_iter().filter_map(examine).collect();
    orphans.sort_by_key(|orphan| std::cmp::Reverse(orphan.modified));
    orphans
}

/// A journal that cannot be read, say from a newer version, is left where it is.
fn examine(path: PathBuf) -> Option<Orphan> {
    let _ = fs::remove_file(path.with_extension(DRAFT));
    let metadata = fs::metadata(&path).ok()?;
    let recording = if metadata.len() == 0 { None } else { Some(Recording::read(&path).ok()?) };
    let is_worth_keeping = |recording: &Recording| {
        let mut actions = recording.input.entries.iter().map(|entry| &entry.action);
        recording.header.unsaved
            || !recording.markers.is_empty()
            || actions.any(|action| !matches!(action, Action::Yaw(_)))
    };
    let Some(recording) = recording.filter(is_worth_keeping) else {
        let _ = fs::remove_file(&path);
        return None;
    };
    let character =
        recording.header.character.or(recording.header.models.first().map(ModelEntry::name)).unwrap_or_default();
    Some(Orphan { path, seconds: recording.input.end, character, modified: metadata.modified().ok()? })
}
