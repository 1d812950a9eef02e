//! Noticing that the open files have changed on disk.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use eframe::egui::Context;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::files::folder_of;
use crate::session::{Level, Session};

/// An exporter writes in many steps, so a file is read only after this much quiet.
const QUIET: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Watch {
    /// The session's revision and setup file when `files` was worked out.
    known: Option<(u64, Option<PathBuf>)>,
    files: Vec<PathBuf>,
    watcher: Option<(RecommendedWatcher, Receiver<PathBuf>)>,
    changed: BTreeSet<PathBuf>,
    last_change: Option<Instant>,
}

impl Watch {
    pub fn update(&mut self, ctx: &Context, session: &mut Session) {
        let known = Some((session.revision, session.setup_path().map(ToOwned::to_owned)));
        if self.known != known {
            self.known = known;
            self.watch(ctx, session);
        }
        for path in self.watcher.iter().flat_map(|(_, changes)| changes.try_iter()) {
            self.changed.insert(path);
            self.last_change = Some(Instant::now());
        }
        match self.last_change.map(|last| last.elapsed() >= QUIET && session.loading.is_none()) {
            Some(true) => {
                self.last_change = None;
                session.reload(std::mem::take(&mut self.changed).into_iter().collect());
            }
            Some(false) => ctx.request_repaint_after(QUIET),
            None => {}
        }
    }

    fn watch(&mut self, ctx: &Context, session: &mut Session) {
        // A recording may carry models that are not on this disk.
        let files: Vec<PathBuf> = session.watched_files().into_iter().filter(|file| folder_of(file).is_dir()).collect();
        if files == self.files {
            return;
        }
        *self = Self { known: self.known.take(), files: files.clone(), ..Self::default() };
        let ((sender, changes), ctx) = (channel(), ctx.clone());
        let on_event = move |event: notify::Result<Event>| {
            let written = event.into_iter().filter(|event| event.kind.is_create() || event.kind.is_modify());
            for path in written.flat_map(|event| event.paths).filter(|path| files.contains(path)) {
                let _ = sender.send(path);
                ctx.request_repaint();
            }
        };
        // Folders are watched, since many programs save by putting a new file in the old one's place.
        let folders: BTreeSet<_> = self.files.iter().map(|file| folder_of(file)).collect();
        let started = notify::recommended_watcher(on_event).and_then(|mut watcher| {
            folders.into_iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))?;
            Ok(watcher)
        });
        match started {
            Ok(watcher) => self.watcher = Some((watcher, changes)),
            Err(error) => session.notices.add(Level::Warning, format!("Changes on disk will not be noticed: {error}")),
        }
    }
}
