//! The one error type: which file, where in it, and why.

use std::fmt;
use std::path::Path;

/// A problem with something the user supplied. It prints as `file: place: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    file: Option<String>,
    place: Option<String>,
    cause: String,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self { file: None, place: None, cause: cause.to_string() }
    }

    pub(crate) fn io(action: &str, path: &Path, error: &std::io::Error) -> Self {
        let reason = match error.kind() {
            std::io::ErrorKind::NotFound => "no such file or folder".to_owned(),
            _ => error.to_string(),
        };
        Self::new(format!("cannot {action}: {reason}")).in_file(path)
    }

    /// Names the place. Called again on the way out, it puts the wider place first.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.place = Some(match self.place {
            Some(inner) => format!("{place}, {inner}"),
            None => place.to_string(),
        });
        self
    }

    pub(crate) fn at_line(self, line: usize) -> Self {
        self.at(format_args!("line {line}"))
    }

    #[cfg(feature = "viewer")]
    pub(crate) fn cause(&self) -> &str {
        &self.cause
    }

    /// Adds a sentence to the cause.
    pub(crate) fn and(mut self, sentence: impl fmt::Display) -> Self {
        self.cause = format!("{}. {sentence}", self.cause);
        self
    }

    /// Names the file, unless a more specific one is named already.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.file.get_or_insert_with(|| path.display().to_string());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in [&self.file, &self.place].into_iter().flatten() {
            write!(f, "{part}: ")?;
        }
        // A cause often quotes the file, whose escape codes must not reach a terminal.
        f.write_str(&self.cause.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}"))
    }
}

impl std::error::Error for Error {}
