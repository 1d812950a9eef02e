//! Writing files whole or not at all, and naming one file from another.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{Error, Result};
use crate::interrupt::Guard;

/// How long a rename waits for another program, such as a virus scanner, to let go of a file.
const WAITS: [Duration; 3] = [Duration::from_millis(10), Duration::from_millis(30), Duration::from_millis(60)];

/// Writes beside `path`, then renames, so a failure or Ctrl+C leaves what was there before.
pub(crate) fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        // A link keeps pointing at the file.
        let target = real_path(path).unwrap_or_else(|_| path.to_owned());
        let old = fs::metadata(&target).ok();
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
        put_in_place(&file.into_temp_path().keep()?, &target)
    };
    attempt().map_err(|error| Error::io("write it", path, &error))
}

/// Gives `target` the contents of `draft`, and deletes the draft unless it is the only whole copy.
///
/// Windows does not rename over a file that another program has open. That program may still let it be written.
pub(crate) fn put_in_place(draft: &Path, target: &Path) -> io::Result<()> {
    let mut waits = WAITS.into_iter();
    let opened = loop {
        let Err(error) = fs::rename(draft, target) else { return Ok(()) };
        match (may_be_held_open(&error), waits.next()) {
            (false, _) => break Err(error),
            (true, Some(wait)) => std::thread::sleep(wait),
            (true, None) => break File::options().write(true).create(true).truncate(false).open(target),
        }
    };
    let outcome = match opened {
        Ok(mut file) => {
            let copied = File::open(draft).and_then(|mut draft| io::copy(&mut draft, &mut file));
            let kept = |error| io::Error::other(format!("{error}. The new contents are in {}", draft.display()));
            Ok(copied.and_then(|length| file.set_len(length)).and_then(|()| file.sync_all()).map_err(kept)?)
        }
        Err(error) if is_held_open(&error) => {
            Err(io::Error::other("another program has it open; close it there, or choose another name"))
        }
        Err(error) => Err(error),
    };
    let _ = fs::remove_file(draft);
    outcome
}

fn is_held_open(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION)
}

fn may_be_held_open(error: &io::Error) -> bool {
    cfg!(windows) && (error.kind() == io::ErrorKind::PermissionDenied || is_held_open(error))
}

/// A new file beside `target`, which is deleted unless it is persisted.
fn draft_of(target: &Path) -> io::Result<tempfile::NamedTempFile> {
    if fs::metadata(target).is_ok_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    tempfile::Builder::new().prefix(".fadescope").make_in(folder_of(target), |path| File::create_new(path))
}

/// Fails now where [`write_whole`] would later, as far as that can be known. It changes nothing.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    let target = real_path(path).unwrap_or_else(|_| path.to_owned());
    let attempt = match fs::metadata(&target) {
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
        Self::open(path).map_err(|error| Error::io("write it", path, &error))
    }

    pub fn open(path: &Path) -> io::Result<Self> {
        File::options().write(true).open(path).and_then(Self::new)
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

/// The path in full, with every link followed, as a user would write it.
fn real_path(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    // Windows answers in a form that only a few names need, such as those that end in a dot.
    let plain = real.to_str().and_then(|real| match real.strip_prefix(r"\\?\UNC\") {
        Some(share) => Some(PathBuf::from(format!(r"\\{share}"))),
        None => real.strip_prefix(r"\\?\").map(PathBuf::from),
    });
    Ok(plain.filter(|plain| plain.canonicalize().is_ok_and(|same| same == real)).unwrap_or(real))
}

/// The path in full, with its folder's links followed. The file need not exist.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    match (real_path(folder_of(path)), path.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
    }
}

/// How the file at `from` names `target`, with `/` between folders on every system.
pub(crate) fn relative_path(target: &Path, from: &Path) -> String {
    let target = absolute(target);
    match pathdiff::diff_paths(&target, folder_of(&absolute(from))).filter(|path| path.is_relative()) {
        Some(path) => path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"),
        None => target.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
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

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::path::Path;

    use super::{absolute, relative_path, write_whole};

    fn save(path: &Path, text: &str) -> crate::error::Result<()> {
        write_whole(path, |out| out.write_all(text.as_bytes()))
    }

    fn saved_and_alone(path: &Path) -> String {
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
        fs::read_to_string(path).unwrap()
    }

    #[test]
    fn a_file_is_saved_while_it_is_open_elsewhere() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("hero.toml");
        save(&path, "the longer text").unwrap();
        let _reader = File::open(&path).unwrap();
        save(&path, "short").unwrap();
        assert_eq!(saved_and_alone(&path), "short");
    }

    #[cfg(windows)]
    #[test]
    fn a_program_that_lets_others_write_stops_no_save_and_one_that_does_not_loses_nothing() {
        use std::os::windows::fs::OpenOptionsExt;
        const SHARE_READ: u32 = 1;
        const SHARE_WRITE: u32 = 2;

        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("trace.csv");
        save(&path, "the longer text").unwrap();
        let _editor = File::options().read(true).share_mode(SHARE_READ | SHARE_WRITE).open(&path).unwrap();
        save(&path, "short").unwrap();
        let _spreadsheet = File::options().read(true).share_mode(SHARE_READ).open(&path).unwrap();
        assert!(save(&path, "refused").unwrap_err().to_string().contains("another program has it open"));
        assert_eq!(saved_and_alone(&path), "short");
    }

    #[test]
    fn paths_are_spelled_as_users_write_them() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("Art")).unwrap();
        let model = folder.path().canonicalize().unwrap().join("Art").join("hero.glb");
        assert!(!absolute(&model).to_str().unwrap().contains('?'));
        assert_eq!(relative_path(&model, &folder.path().join("hero.toml")), "Art/hero.glb");
        // On Windows the checkout may be on another drive, from which there is no relative path.
        let from = Path::new(env!("CARGO_MANIFEST_DIR"));
        let named = relative_path(&model, &from.join("hero.toml"));
        assert!(!named.contains(['?', '\\']) && absolute(&from.join(&named)) == absolute(&model), "{named}");
    }
}
