//! Noticing that the open files have changed on disk.
//!
//! They are polled by path. The system's notifications follow a folder or a file itself, and so lose track of one that
//! is deleted and made again, or that a link leads to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, SystemTime};

use eframe::egui::Context;

use crate::session::Session;

/// An exporter writes in many steps, so a file is read only once it has stayed the same for this long.
const INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Watch {
    /// The session's revision and setup file when `files` was worked out.
    known: Option<(u64, Option<PathBuf>)>,
    files: Vec<PathBuf>,
    /// Dropping the sender ends the polling.
    poller: Option<(Sender<()>, Receiver<Vec<PathBuf>>)>,
}

impl Watch {
    pub fn update(&mut self, ctx: &Context, session: &mut Session) {
        let known = Some((session.revision, session.setup_path().map(ToOwned::to_owned)));
        if self.known != known {
            self.known = known;
            self.watch(ctx, session.watched_files());
        }
        if let Some((_, changes)) = self.poller.as_ref().filter(|_| session.loading.is_none()) {
            session.reload(changes.try_iter().flatten().collect::<BTreeSet<_>>().into_iter().collect());
        }
    }

    fn watch(&mut self, ctx: &Context, files: Vec<PathBuf>) {
        if files == self.files {
            return;
        }
        let ((keep_on, stop), (sender, changes), ctx) = (channel(), channel(), ctx.clone());
        let mut stamps = Stamps::new(&files);
        (self.files, self.poller) = (files, Some((keep_on, changes)));
        std::thread::spawn(move || {
            while stop.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let settled = stamps.poll();
                if !settled.is_empty() && sender.send(settled).is_ok() {
                    ctx.request_repaint();
                }
            }
        });
    }
}

/// Where a path leads, and that file's time and size. `None` while there is no such file.
type Stamp = Option<(PathBuf, SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let file = std::fs::metadata(path).ok()?;
    Some((path.canonicalize().ok()?, file.modified().ok()?, file.len()))
}

struct Stamps {
    last: Vec<(PathBuf, Stamp)>,
    changed: BTreeSet<PathBuf>,
}

impl Stamps {
    fn new(files: &[PathBuf]) -> Self {
        Self { last: files.iter().map(|file| (file.clone(), stamp(file))).collect(), changed: BTreeSet::new() }
    }

    /// The files that have changed and are there, once a whole interval has been quiet.
    fn poll(&mut self) -> Vec<PathBuf> {
        let mut is_quiet = true;
        for (file, last) in &mut self.last {
            if std::mem::replace(last, stamp(file)) != *last {
                is_quiet = false;
                self.changed.insert(file.clone());
            }
        }
        if is_quiet {
            std::mem::take(&mut self.changed).into_iter().filter(|file| file.exists()).collect()
        } else {
            Vec::new()
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::Stamps;

    #[test]
    fn a_file_is_followed_through_a_link_and_a_folder_made_again() {
        let folder = tempfile::tempdir().unwrap();
        let [export, file, link] = ["export", "export/hero.glb", "link.glb"].map(|name| folder.path().join(name));
        let write = |text| fs::create_dir_all(&export).and_then(|()| fs::write(&file, text)).unwrap();
        write("1");
        std::os::unix::fs::symlink(&file, &link).unwrap();
        let mut stamps = Stamps::new(&[file.clone(), link.clone()]);
        let mut two_polls = || [stamps.poll(), stamps.poll()];
        for text in ["22", "333"] {
            fs::remove_dir_all(&export).unwrap();
            assert!(two_polls().iter().all(Vec::is_empty));
            write(text);
            assert_eq!(two_polls(), [vec![], vec![file.clone(), link.clone()]]);
        }
    }
}
