//! `--listen`, for the viewer and for `record`.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;

use super::common::warn;
use crate::error::{Error, Result};
use crate::files::{file_name, folder_of};
use crate::interrupt::Guard;
use crate::link::{Keeping, Listener, News, Options, parse_address};

/// How long after Ctrl+C a connection gets to finish its last line.
const LAST_WORDS: Duration = Duration::from_secs(1);

#[derive(Args)]
pub(super) struct Listen {
    /// Take frames from your game, by TCP or WebSocket; ADDRESS:PORT opens it to other machines [default port: 7420]
    #[arg(long, value_name = "PORT", num_args = 0..=1, default_missing_value = "7420", value_parser = parse_address)]
    listen: Option<SocketAddr>,
    /// Let a page that is not on localhost connect, such as https://example.com; may be repeated
    #[arg(long, value_name = "ORIGIN", requires = "listen")]
    allow_origin: Vec<String>,
}

impl Listen {
    pub fn options(&self) -> Option<Options> {
        self.listen.map(|address| Options { address, origins: self.allow_origin.clone() })
    }
}

/// Scripts read the port from this line, so nothing may come before it.
pub(super) fn announce(listener: &Listener) {
    let _ = writeln!(io::stderr(), "Listening on {}", listener.address);
    warn(listener.warning().as_slice());
}

/// A new capture's path, for frames that are to become `output`. It is in plain sight, in case they never do.
pub(super) fn spool_beside(output: &Path) -> Result<PathBuf> {
    let is_piped = output.as_os_str() == "-";
    let (folder, name) = if is_piped {
        (std::env::temp_dir(), "game".to_owned())
    } else {
        (folder_of(output).to_owned(), file_name(output))
    };
    let file = tempfile::Builder::new().prefix(&format!("{name}.")).suffix(".capture").tempfile_in(&folder);
    file.and_then(|file| Ok(file.keep()?.1)).map_err(|error| Error::io("write there", &folder, &error))
}

/// Writes the first connection's lines to a file, until it ends or Ctrl+C. Returns the bad line that ended it, if one did.
pub(super) fn record_first(options: Options, path: &Path) -> Result<Option<Error>> {
    let guard = Guard::new();
    let listener = Listener::start(options, Keeping::First(path.to_owned()))?;
    announce(&listener);
    let (mut has_begun, mut stopped) = (false, None::<Instant>);
    while stopped.is_none_or(|at| at.elapsed() < LAST_WORDS) {
        if guard.take_signal() {
            listener.stop();
            stopped.get_or_insert_with(Instant::now);
        }
        match listener.news.recv_timeout(Duration::from_millis(50)) {
            Ok(News::Joined(guest, _)) if guest.number == 1 => has_begun = true,
            Ok(News::Joined(_, feed)) => {
                warn(&[format!("{} is not recorded, since another character came first", feed.name)])
            }
            Ok(News::Left(Some(guest), failure)) if guest.number == 1 => {
                return Ok(failure.map(|error| error.and("The frames before it are saved")));
            }
            Ok(News::Left(None, failure)) if !has_begun && stopped.is_none() => {
                return Err(
                    failure.unwrap_or_else(|| Error::new("the game closed its connection before its first frame"))
                );
            }
            Ok(News::Left(_, failure)) => warn(failure.map(|error| error.to_string()).as_slice()),
            Ok(News::Warning(warning)) => warn(&[warning]),
            Err(_) => {}
        }
    }
    has_begun.then_some(None).ok_or_else(|| Error::new("no game sent a frame, so nothing is saved"))
}
