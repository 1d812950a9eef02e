//! A connection's lines on disk, as they came, so that neither a crash nor a full memory loses them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{Error, Result};
use crate::files::{Appender, extension, file_name};
use crate::formats::capture::summary;
use crate::formats::journal::{Orphan, is_unlocked};

const PREFIX: &str = "game-";

/// Its file is locked for as long as it lives, so one that can be locked is an orphan.
#[derive(Debug)]
pub(crate) struct Spool {
    pub path: PathBuf,
    file: Appender,
}

impl Spool {
    pub(super) fn in_folder(folder: &Path) -> Result<Self> {
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let create = || {
            fs::create_dir_all(folder)?;
            let prefix = format!("{PREFIX}{}-", now.as_secs());
            let (file, path) =
                tempfile::Builder::new().prefix(&prefix).suffix(".capture").tempfile_in(folder)?.keep()?;
            file.try_lock()?;
            Ok(Self { path, file: Appender::new(file)? })
        };
        create().map_err(|error| Error::io("keep the game's frames there", folder, &error))
    }

    pub(super) fn at(path: &Path) -> Result<Self> {
        let file = File::create(path).and_then(Appender::new).map_err(|error| Error::io("write it", path, &error))?;
        Ok(Self { path: path.to_owned(), file })
    }

    pub(super) fn add(&mut self, line: &[u8]) -> Result<()> {
        self.file.append(&[line, b"\n"].concat()).map_err(|error| Error::io("write it", &self.path, &error))
    }
}

/// The runs that viewers which did not close left in a folder.
pub(crate) fn spool_orphans(folder: &Path) -> Vec<Orphan> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_orphan =
        |path: &PathBuf| extension(path) == "capture" && file_name(path).starts_with(PREFIX) && is_unlocked(path);
    let examine = |path: PathBuf| {
        let ((character, seconds), modified) = (summary(&path)?, fs::metadata(&path).ok()?.modified().ok()?);
        Some(Orphan { path, seconds, character, modified })
    };
    paths.filter(is_orphan).filter_map(examine).collect()
}
