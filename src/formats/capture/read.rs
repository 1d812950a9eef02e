//! Reading a capture, up to its first bad line.

use std::io::{Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::assets::Gatherer;
use super::mistakes::{self, is_half_written};
use super::{Entry, Header, Line, Lines};
use crate::error::{Error, Result};
use crate::files::file_name;
use crate::game::{Builder, Feed, Report};
use crate::text::count;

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

/// Takes a capture's lines into a feed, in their order.
pub(crate) struct Intake {
    pub feed: Arc<Feed>,
    builder: Builder,
    gatherer: Gatherer,
    last_time: f64,
}

impl Intake {
    pub fn new(header: &Header, fallback_name: &str) -> Self {
        let (builder, trace) = Builder::new(&header.about);
        let feed = Feed::open(header.about.clone(), fallback_name, trace);
        Self { feed, builder, gatherer: Gatherer::default(), last_time: f64::NEG_INFINITY }
    }

    /// Unless it `is_kept`, the entry is only checked.
    pub fn take(&mut self, header: &Header, entry: Entry, is_kept: bool) -> Result<()> {
        let report = match entry {
            Entry::Frame(report) => report,
            Entry::Asset(line) => {
                let keep = |asset| is_kept.then_some(asset).into_iter().for_each(|asset| self.feed.add(asset));
                return self.gatherer.take(header, *line, keep);
            }
        };
        if report.time < self.last_time {
            let cause = format!(
                "it goes back, from {} s to {} s; a new run needs a file or a connection of its own",
                self.last_time, report.time
            );
            return Err(Error::new(cause).at("`time`"));
        }
        self.last_time = report.time;
        if is_kept { self.builder.push(&mut self.feed.trace(), &report) } else { Ok(()) }
    }

    /// About what its clips and meshes take.
    pub fn asset_bytes(&self) -> usize {
        self.gatherer.bytes()
    }
}

impl Header {
    /// Gives a feed the clips, meshes and tree of some lines that were stored with this header.
    pub fn add_assets<'a>(&self, lines: impl Iterator<Item = &'a str>, feed: &Feed) -> Result<()> {
        let mut gatherer = Gatherer::default();
        lines
            .into_iter()
            .try_for_each(|line| gatherer.take(self, mistakes::parse(line.as_bytes())?, |one| feed.add(one)))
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
        let first = lines.next().map_err(in_file)?.ok_or_else(|| in_file(Error::new("the recording is empty")))?;
        let header = Header::parse(&first.text).map_err(|error| in_file(error.at_line(first.number)))?;
        let mut intake = Intake::new(&header, &file_name(path));
        let outcome = read_frames(&mut lines, &header, &mut intake).map_err(in_file);
        let (frames, feed) = (intake.feed.trace().len(), intake.feed.clone());
        feed.close();
        if frames == 0 {
            return Err(outcome
                .err()
                .unwrap_or_else(|| in_file(Error::new("the recording has a header, but no whole frame"))));
        }
        let (warnings, failure) = match outcome {
            Ok(warning) => (Vec::from_iter(warning), None),
            Err(error) => {
                (Vec::new(), Some(error.and(format_args!("The {} before it were read", count(frames, "frame")))))
            }
        };
        let is_cut_short = !warnings.is_empty();
        let warnings = warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect();
        Ok(Self { feed, warnings, failure, is_cut_short })
    }
}

/// Returns a warning if the last line was cut off.
fn read_frames(lines: &mut Lines, header: &Header, intake: &mut Intake) -> Result<Option<String>> {
    let (mut batch, mut outcome) = next_batch(lines);
    while !batch.is_empty() {
        let parse = || batch.par_iter().map(|line| header.entry(&line.text)).collect::<Vec<_>>();
        let (reports, next) =
            rayon::join(parse, || if outcome.is_ok() { next_batch(lines) } else { (Vec::new(), outcome.clone()) });
        for (index, (line, report)) in batch.iter().zip(reports).enumerate() {
            if let Err(error) = report.and_then(|report| intake.take(header, report, true)) {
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
    let time_of = |line: &Line| match header.entry(&line.text) {
        Ok(Entry::Frame(report)) => Some(report.time),
        _ => None,
    };
    let mut heads = std::iter::from_fn(|| lines.next().ok()?);
    let (start, length) = heads.find_map(|line| Some((time_of(&line)?, line.text.len())))?;
    let mut file = std::fs::File::open(path).ok()?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(8 * length as u64))).ok()?;
    let mut tail = Lines::new(file);
    let times = std::iter::from_fn(|| tail.next().ok()?).filter_map(|line| time_of(&line));
    let seconds = times.last().unwrap_or(start) - start;
    Some((header.about.character.unwrap_or("a game".to_owned()), seconds))
}
