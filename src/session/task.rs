//! Work on other threads.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use parking_lot::Mutex;

use crate::analysis::search::Prescription;
use crate::error::{Error, Result};
use crate::files::file_name;
use crate::open::{Loaded, Progress};

/// Tells the window that there is something new to show.
pub(crate) type Waker = Arc<dyn Fn() + Send + Sync>;

/// Work on another thread. Dropping it drops the result.
pub(crate) struct Task<T>(Receiver<T>);

impl<T: Send + 'static> Task<T> {
    pub fn spawn(waker: &Waker, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let ((sender, receiver), waker) = (channel(), waker.clone());
        std::thread::spawn(move || {
            if sender.send(work()).is_ok() {
                waker();
            }
        });
        Self(receiver)
    }

    /// The result, once.
    pub fn poll(&self) -> Option<Result<T>> {
        match self.0.try_recv() {
            Ok(result) => Some(Ok(result)),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(Error::new("the work stopped early; the terminal says why"))),
        }
    }
}

/// Files that are being read on another thread.
pub(crate) struct Loading {
    pub(super) task: Task<Result<Loaded>>,
    file: Arc<Mutex<String>>,
    /// The session's revision when the work began.
    pub(super) revision: u64,
}

impl Loading {
    pub(super) fn spawn(
        waker: &Waker,
        first: &Path,
        revision: u64,
        work: impl FnOnce(Progress) -> Result<Loaded> + Send + 'static,
    ) -> Self {
        let file = Arc::new(Mutex::new(file_name(first)));
        let shown = file.clone();
        let progress = move |path: &Path| *shown.lock() = file_name(path);
        Self { task: Task::spawn(waker, move || work(&progress)), file, revision }
    }

    /// The name of the file that is being read.
    pub fn file(&self) -> String {
        self.file.lock().clone()
    }
}

/// A search for cures. Dropping it stops it.
pub(crate) struct Curing {
    pub(super) task: Task<Result<Prescription>>,
    pub(super) cancelled: Arc<AtomicBool>,
    /// The session's revision when the work began.
    pub(super) revision: u64,
    pub(super) is_on_the_tour: bool,
    /// Whether its answer takes the place of the last one, in the same step of undo.
    pub(super) is_again: bool,
}

impl Drop for Curing {
    fn drop(&mut self) {
        self.cancelled.store(true, Relaxed);
    }
}
