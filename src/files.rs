//! Writing files whole or not at all, and naming one file from another.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Writes beside `path`, then renames, so a failure leaves what was there before.
pub(crate) fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        // A link keeps pointing at the file.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let old = std::fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            let mut device = BufWriter::new(std::fs::File::create(&target)?);
            return write(&mut device).and_then(|()| device.flush());
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let create = |path: &Path| std::fs::File::create_new(path);
        let file = tempfile::Builder::new().prefix(".fadescope").make_in(folder_of(&target), create)?;
        let mut buffered = BufWriter::with_capacity(1 << 16, file.as_file());
        write(&mut buffered)?;
        buffered.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| Error::io("write it", path, &error))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path in full, with its folder's links followed. The file need not exist.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    match (folder_of(path).canonicalize(), path.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
    }
}

/// How the file at `from` names `target`, with `/` between folders on every system.
pub(crate) fn relative_path(target: &Path, from: &Path) -> String {
    let target = absolute(target);
    match pathdiff::diff_paths(&target, folder_of(&absolute(from))).filter(|path| path.is_relative()) {
        Some(path) => path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"),
        None => target.to_string_lossy().into_owned(),
    }
}

/// In lower case; empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
