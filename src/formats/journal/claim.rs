//! Telling the files that a live process is writing from those that a dead one has left.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use crate::files;

const LOCK: &str = "lock";

/// A locked file beside a take's own. That one cannot hold the lock: on Windows nobody could then read it, not even
/// this process.
#[derive(Debug)]
pub(crate) struct Claim {
    _lock: NamedTempFile,
}

impl Claim {
    /// Makes an empty file, and claims it until the claim is dropped.
    pub fn new_file(folder: &Path, prefix: &str, extension: &str) -> io::Result<(PathBuf, Self)> {
        fs::create_dir_all(folder)?;
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let (prefix, suffix) = (format!("{prefix}{}-", now.as_secs()), format!(".{LOCK}"));
        let lock = tempfile::Builder::new().prefix(&prefix).suffix(&suffix).tempfile_in(folder)?;
        lock.as_file().try_lock()?;
        let path = folder.join(files::file_name(lock.path())).with_extension(extension);
        File::create_new(&path)?;
        Ok((path, Self { _lock: lock }))
    }
}

/// The files of a kind that no live process claims. It deletes the locks that crashes have left beside them.
pub(crate) fn unclaimed(folder: &Path, prefix: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_of_the_kind = |path: &PathBuf| {
        files::extension(path) == extension && files::file_name(path).starts_with(prefix) && path.is_file()
    };
    paths.filter(is_of_the_kind).filter(|path| is_let_go(&path.with_extension(LOCK))).collect()
}

fn is_let_go(lock: &Path) -> bool {
    match File::open(lock).map_err(TryLockError::Error).and_then(|file| file.try_lock_shared()) {
        Ok(()) => {
            let _ = fs::remove_file(lock);
            true
        }
        Err(TryLockError::Error(error)) => error.kind() == io::ErrorKind::NotFound,
        Err(TryLockError::WouldBlock) => false,
    }
}
