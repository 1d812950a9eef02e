//! Opening a run that is to be shown beside the take.

use std::path::{Path, PathBuf};

use super::{FileKind, Opened, Sources};
use crate::error::{Error, Result};
use crate::origin::Origin;

pub(crate) fn is_a_run(file: &Path) -> bool {
    matches!(FileKind::of(file), FileKind::Capture | FileKind::Recording)
}

/// Takes every capture and recording but the last out of some files, and returns those.
pub(crate) fn take_earlier_runs(files: &mut Vec<PathBuf>) -> Vec<PathBuf> {
    let last = files.iter().rposition(|file| is_a_run(file)).unwrap_or(0);
    files.extract_if(..last, |file| is_a_run(file)).collect()
}

pub(crate) fn open_beside(path: &Path) -> Result<Opened> {
    let refused = |cause: &str| Err(Error::new(cause).in_file(path));
    let not_a_run = "this is not a run; give a .capture, a .fade, or a game's .csv with its clips";
    if matches!(FileKind::of(path), FileKind::Model | FileKind::Setup | FileKind::Script) {
        return refused(not_a_run);
    }
    let opened = Sources { files: vec![path.to_owned()], ..Sources::default() }.open(&|_| {})?;
    match opened.origin {
        Origin::Stored(_) => refused("its models are gone or have changed, so its faults cannot be found"),
        _ if opened.log.is_some() => refused(not_a_run),
        _ => Ok(opened),
    }
}
