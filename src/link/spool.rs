//! A connection's lines on disk, as they came, so that neither a crash nor a full memory loses them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::files::Appender;
use crate::formats::capture::summary;
use crate::formats::journal::{Claim, Orphan, unclaimed};

const PREFIX: &str = "game-";

#[derive(Debug)]
pub(crate) struct Spool {
    pub path: PathBuf,
    file: Appender,
    /// Keeps other viewers from taking the file for an orphan.
    _claim: Option<Claim>,
}

impl Spool {
    pub(super) fn in_folder(folder: &Path) -> Result<Self> {
        let create = || {
            let (path, claim) = Claim::new_file(folder, PREFIX, "capture")?;
            Ok(Self { file: Appender::open(&path)?, path, _claim: Some(claim) })
        };
        create().map_err(|error| Error::io("keep the game's frames there", folder, &error))
    }

    pub(super) fn at(path: &Path) -> Result<Self> {
        let file = File::create(path).and_then(Appender::new).map_err(|error| Error::io("write it", path, &error))?;
        Ok(Self { path: path.to_owned(), file, _claim: None })
    }

    pub(super) fn add(&mut self, line: &[u8]) -> Result<()> {
        self.file.append(&[line, b"\n"].concat()).map_err(|error| Error::io("write it", &self.path, &error))
    }
}

/// The runs that viewers which did not close left in a folder.
pub(crate) fn spool_orphans(folder: &Path) -> Vec<Orphan> {
    let examine = |path: PathBuf| {
        let ((character, seconds), modified) = (summary(&path)?, fs::metadata(&path).ok()?.modified().ok()?);
        Some(Orphan { path, seconds, character, modified })
    };
    unclaimed(folder, PREFIX, "capture").into_iter().filter_map(examine).collect()
}
