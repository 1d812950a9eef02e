//! Writing files whole or not at all, and naming one file from another.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::interrupt::Guard;

/// Writes beside `path`, then renames, so a failure or Ctrl+C leaves what was there before.
pub(crate) fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        // A link keeps pointing at the file.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let old = std::fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            let mut device = BufWriter::new(File::create(&target)?);
            return write(&mut device).and_then(|()| device.flush());
        }
        let guard = Guard::new();
        let file = draft_of(&target)?;
        let mut buffered = BufWriter::with_capacity(1 << 16, guard.watching(file.as_file()));
        write(&mut buffered)?;
        buffered.into_inner().map(drop).map_err(io::IntoInnerError::into_error)?;
        file.as_file().sync_all()?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| Error::io("write it", path, &error))
}

/// A new file beside `target`, which is deleted unless it is persisted.
fn draft_of(target: &Path) -> io::Result<tempfile::NamedTempFile> {
    if std::fs::metadata(target).is_ok_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    tempfile::Builder::new().prefix(".fadescope").make_in(folder_of(target), |path| File::create_new(path))
}

/// Fails now where [`write_whole`] would later, as far as that can be known. It changes nothing.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let attempt = match std::fs::metadata(&target) {
        Ok(old) if old.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => Ok(()),
        _ => draft_of(&target).map(drop),
    };
    attempt.map_err(|error| Error::io("write it", path, &error))
}

/// A file that grows by whole pieces: a write that fails is taken back, so that it can be tried again.
#[derive(Debug)]
pub(crate) struct Appender {
    file: File,
    length: u64,
}

impl Appender {
    /// Begins the file as [`write_whole`] does.
    pub fn create(path: &Path, begin: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self> {
        write_whole(path, begin)?;
        let file = File::options().write(true).open(path);
        file.and_then(Self::new).map_err(|error| Error::io("write it", path, &error))
    }

    pub fn new(mut file: File) -> io::Result<Self> {
        Ok(Self { length: file.seek(SeekFrom::End(0))?, file })
    }

    /// Unbuffered, so the bytes outlive a kill of the process.
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        if let Err(error) = self.file.write_all(bytes) {
            let _ = self.file.set_len(self.length);
            let _ = self.file.seek(SeekFrom::Start(self.length));
            return Err(error);
        }
        self.length += bytes.len() as u64;
        Ok(())
    }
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

/// Whether a file is one of some others, by whatever path.
pub(crate) fn is_among(file: &Path, others: &[PathBuf]) -> bool {
    file.canonicalize()
        .is_ok_and(|real| others.iter().any(|other| other.canonicalize().is_ok_and(|other| other == real)))
}

pub(crate) fn refuse_to_replace(sources: &[PathBuf], output: &Path) -> Result<()> {
    match is_among(output, sources) {
        true => Err(Error::new("this file is also read; give the output another name").in_file(output)),
        false => Ok(()),
    }
}
