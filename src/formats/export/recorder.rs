//! Saving a take while it goes on.

use std::io;
use std::path::{Path, PathBuf};

use super::{Format, save};
use crate::error::{Error, Result};
use crate::files::{self, Appender};
use crate::formats::recording::Writer;
use crate::formats::{Exportable, capture, csv};

/// A recording's lines pack poorly when they hold only a tick or two.
const SECONDS_A_LINE: f64 = 0.25;

#[derive(Debug)]
pub(crate) struct Recorder {
    path: PathBuf,
    first_tick: usize,
    sink: Sink,
}

#[derive(Debug)]
enum Sink {
    Csv {
        file: Appender,
        next_tick: usize,
    },
    Recording {
        file: Appender,
        writer: Writer,
    },
    Capture {
        file: Appender,
        next_tick: usize,
    },
    /// A format that cannot be appended to.
    AtFinish,
}

impl Recorder {
    /// Records from the take's next tick on. If it fails, a file that was at `path` is as it was.
    pub fn start(take: Exportable, path: &Path) -> Result<Self> {
        let first_tick = take.trace.len();
        let sink = match Format::of(path)? {
            // A game brings its names late, and with them a CSV's columns. Its link keeps the frames safe meanwhile.
            _ if take.origin.game().is_some() => files::check_writable(path).map(|()| Sink::AtFinish)?,
            Format::Csv => {
                let file = Appender::create(path, |out| csv::write(take.trace, 0..0, out))?;
                Sink::Csv { file, next_tick: first_tick }
            }
            Format::Recording => {
                let (header, mut writer) = (take.header(first_tick, path, false)?, Writer::default());
                let file = Appender::create(path, |out| {
                    writer = Writer::begin(&header, out)?;
                    writer.run(take.input, take.trace, first_tick, out)
                })?;
                Sink::Recording { file, writer }
            }
            Format::Capture => {
                let file = Appender::create(path, |out| capture::write(take, 0..0, out))?;
                Sink::Capture { file, next_tick: first_tick }
            }
            _ => files::check_writable(path).map(|()| Sink::AtFinish)?,
        };
        Ok(Self { path: path.to_owned(), first_tick, sink })
    }

    /// Call on every frame. After a failure the file still ends on a whole line, and the next call catches up.
    pub fn append(&mut self, take: Exportable) -> Result<()> {
        self.sink.write(take, false).map_err(|error| Error::io("write it", &self.path, &error))
    }

    pub fn finish(mut self, take: Exportable) -> Result<PathBuf> {
        match self.sink {
            Sink::AtFinish => save(take, self.first_tick..take.trace.len(), &self.path, false)?,
            _ => self.sink.write(take, true).map_err(|error| Error::io("write it", &self.path, &error))?,
        }
        Ok(self.path)
    }

    pub fn first_tick(&self) -> usize {
        self.first_tick
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Sink {
    fn write(&mut self, take: Exportable, is_last: bool) -> io::Result<()> {
        let (mut bytes, end) = (Vec::new(), take.trace.len());
        match self {
            Self::Csv { file, next_tick } if *next_tick < end => {
                csv::write_rows(take.trace, *next_tick..end, &mut bytes)?;
                file.append(&bytes)?;
                *next_tick = end;
            }
            Self::Capture { file, next_tick } if *next_tick < end => {
                capture::write_frames(take, *next_tick..end, &mut bytes)?;
                file.append(&bytes)?;
                *next_tick = end;
            }
            Self::Recording { file, writer }
                if is_last || take.trace.clock.between(writer.ticks().min(end), end) >= SECONDS_A_LINE =>
            {
                let mut ahead = writer.clone();
                ahead.markers(take.markers, &mut bytes)?;
                ahead.run(take.input, take.trace, end, &mut bytes)?;
                if is_last {
                    ahead.close(take.trace.time(ahead.ticks()), &mut bytes)?;
                }
                file.append(&bytes)?;
                *writer = ahead;
            }
            _ => {}
        }
        Ok(())
    }
}
