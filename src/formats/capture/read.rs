//! Reading a capture, up to its first bad line.

use std::io::{Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::mistakes::is_half_written;
use super::{Header, Line, Lines};
use crate::error::{Error, Result};
use crate::files::file_name;
use crate::game::{Builder, Feed, Report};
use crate::text::count;
use crate::trace::Trace;

/// So many bytes of lines are parsed side by side. Few enough to add little to the memory that the frames take.
const BATCH_BYTES: usize = 1 << 19;

#[derive(Debug)]
pub(crate) struct Capture {
    /// It has at least one frame.
    pub feed: Arc<Feed>,
    pub warnings: Vec<String>,
    /// The bad line that ended the reading.
    pub failure: Option<Error>,
    /// Whether its last line is half written.
    pub is_cut_short: bool,
}

/// Takes frames in the order of their lines.
pub(crate) struct Intake {
    builder: Builder,
    last_time: f64,
}

impl Intake {
    pub fn new(header: &Header) -> (Self, Trace) {
        let (builder, trace) = Builder::new(&header.about);
        (Self { builder, last_time: f64::NEG_INFINITY }, trace)
    }

    /// With no trace, the frame is only checked.
    pub fn take(&mut self, report: &Report, trace: Option<&mut Trace>) -> Result<()> {
        if report.time < self.last_time {
            let cause = format!(
                "it goes back, from {} s to {} s; a new run needs a file or a connection of its own",
                self.last_time, report.time
            );
            return Err(Error::new(cause).at("`time`"));
        }
        self.last_time = report.time;
        trace.map_or(Ok(()), |trace| self.builder.push(trace, report))
    }
}

impl Line {
    /// What to say of it if it is the last, and was cut off.
    pub fn half_written(&self) -> Option<String> {
        is_half_written(&self.text)
            .then(|| format!("line {}: the last line is half written, and is left out", self.number))
    }
}

impl Capture {
    pub fn read(path: &Path) -> Result<Self> {
        Self::of_lines(Lines::of_file(path)?, path)
    }

    pub fn of_lines(mut lines: Lines, path: &Path) -> Result<Self> {
        let in_file = |error: Error| error.in_file(path);
        let first = lines.next().map_err(in_file)?.ok_or_else(|| in_file(Error::new("the capture is empty")))?;
        let header = Header::parse(&first.text).map_err(|error| in_file(error.at_line(first.number)))?;
        let (mut intake, mut trace) = Intake::new(&header);
        let outcome = read_frames(&mut lines, &header, &mut intake, &mut trace).map_err(in_file);
        if trace.len() == 0 {
            return Err(outcome
                .err()
                .unwrap_or_else(|| in_file(Error::new("the capture has a header, but no whole frame"))));
        }
        let (warnings, failure) = match outcome {
            Ok(warning) => (Vec::from_iter(warning), None),
            Err(error) => {
                (Vec::new(), Some(error.and(format_args!("The {} before it were read", count(trace.len(), "frame")))))
            }
        };
        let is_cut_short = !warnings.is_empty();
        let warnings = warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect();
        Ok(Self { feed: Feed::closed(header.about, &file_name(path), trace), warnings, failure, is_cut_short })
    }
}

/// Returns a warning if the last line was cut off.
fn read_frames(lines: &mut Lines, header: &Header, intake: &mut Intake, trace: &mut Trace) -> Result<Option<String>> {
    let (mut batch, mut outcome) = next_batch(lines);
    while !batch.is_empty() {
        let parse = || batch.par_iter().map(|line| header.frame(&line.text)).collect::<Vec<_>>();
        let (reports, next) =
            rayon::join(parse, || if outcome.is_ok() { next_batch(lines) } else { (Vec::new(), outcome.clone()) });
        for (index, (line, report)) in batch.iter().zip(reports).enumerate() {
            if let Err(error) = report.and_then(|report| intake.take(&report, Some(trace))) {
                let is_last = index + 1 == batch.len() && next.0.is_empty() && next.1.is_ok();
                return line.half_written().filter(|_| is_last).map(Some).ok_or(error.at_line(line.number));
            }
        }
        (batch, outcome) = next;
    }
    outcome.map(|()| None)
}

fn next_batch(lines: &mut Lines) -> (Vec<Line>, Result<()>) {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < BATCH_BYTES {
        match lines.next() {
            Ok(Some(line)) => {
                bytes += line.text.len() + size_of::<Report>();
                batch.push(line);
            }
            end => return (batch, end.map(drop)),
        }
    }
    (batch, Ok(()))
}

/// A capture's character and its length in seconds, from its first lines and its last alone.
pub(crate) fn summary(path: &Path) -> Option<(String, f64)> {
    let mut lines = Lines::of_file(path).ok()?;
    let header = Header::parse(&lines.next().ok()??.text).ok()?;
    let first = lines.next().ok()??.text;
    let (start, mut file) = (header.frame(&first).ok()?.time, std::fs::File::open(path).ok()?);
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(8 * first.len() as u64))).ok()?;
    let mut tail = Lines::new(file);
    let times = std::iter::from_fn(|| tail.next().ok()?).filter_map(|line| Some(header.frame(&line.text).ok()?.time));
    let seconds = times.last().unwrap_or(start) - start;
    Some((header.about.character.unwrap_or("a game".to_owned()), seconds))
}
