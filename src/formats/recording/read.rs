//! Reading a recording, up to its last whole line.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::value::RawValue;

use super::block::{self, Block};
use super::line::{Line, damage, ends_early};
use super::{Header, columns};
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::sim::{Input, Row, Run};
use crate::text;
use crate::trace::{Marker, Trace};

const SIZE_LIMIT: u64 = 2 << 30;

#[derive(Debug)]
pub(crate) struct Recording {
    pub path: PathBuf,
    pub header: Header,
    pub input: Input,
    pub markers: Vec<Marker>,
    pub warnings: Vec<String>,
    stretches: Vec<Stretch>,
    is_closed: bool,
}

/// A line of the trace, not yet parsed.
#[derive(Debug)]
struct Stretch {
    line: usize,
    ticks: Range<usize>,
    block: Box<RawValue>,
}

impl Recording {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&text::read_bytes(path, SIZE_LIMIT)?, path).map_err(|error| error.in_file(path))
    }

    pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let text = decode(bytes)?;
        let lines = (1..).zip(text.lines().map(str::trim));
        let mut lines = lines.filter(|(_, line)| !line.is_empty()).peekable();
        let (number, first) = lines.next().ok_or_else(|| Error::new("the recording is empty"))?;
        let header = Header::parse(first, lines.peek().map(|next| next.1)).map_err(|error| error.at_line(number))?;
        header.legend.to_trace().map_err(|cause| damaged(cause, number))?;
        let (path, input, markers, warnings, stretches) =
            (path.to_owned(), Input::default(), Vec::new(), Vec::new(), Vec::new());
        let mut recording = Self { path, header, input, markers, warnings, stretches, is_closed: false };
        let mut last_whole = number;
        while let Some((number, line)) = lines.next() {
            match serde_json::from_str(line) {
                _ if recording.is_closed => {
                    return Err(Error::new("this line comes after the recording's last one").at_line(number));
                }
                Ok(line) => recording.take_in(line, number).map_err(|cause| damaged(cause, number))?,
                Err(error) if lines.peek().is_none() && ends_early(&error, line) => break,
                Err(error) => return Err(Error::new(damage(&error)).at_line(number)),
            }
            last_whole = number;
        }
        if recording.is_cut_short() {
            recording.warnings.push(format!(
                "{}: the recording is cut short after line {last_whole}; its first {:.3} s were read",
                recording.path.display(),
                recording.input.end
            ));
        }
        Ok(recording)
    }

    fn take_in(&mut self, line: Line, number: usize) -> Result<(), String> {
        let rate = self.header.rate();
        match line {
            Line { time: Some(time), input: Some(action), .. } => {
                let last = self.input.entries.last().map_or(0.0, |entry| entry.time);
                if time < last {
                    return Err(format!("time goes backward, from {last} s to {time} s"));
                }
                self.input.push(time, action.parse()?);
                self.input.end = self.input.end.max(time);
            }
            Line { markers: Some(markers), .. } => {
                self.markers = markers.into_iter().map(|(time, name)| Marker { time, name }).collect();
            }
            Line { ticks: Some([first, end]), trace: Some(block), .. } => {
                if first != self.stored_ticks() || !(first + 1..=first + block::MAX_TICKS).contains(&end) {
                    return Err(format!("it has ticks {first} to {end}, where tick {} is next", self.stored_ticks()));
                }
                self.stretches.push(Stretch { line: number, ticks: first..end, block });
                self.input.end = self.input.end.max(end as f64 / rate);
            }
            Line { end: Some(end), closed, .. } if end >= 0.0 => (self.input.end, self.is_closed) = (end, closed),
            _ => return Err("it holds no input, markers, trace or end".to_owned()),
        }
        self.input.check_length(rate)
    }

    /// A journal never gets a closing line.
    pub fn is_cut_short(&self) -> bool {
        !self.is_closed && !self.header.journal
    }

    /// How many ticks of trace it holds. A journal has none.
    pub fn stored_ticks(&self) -> usize {
        self.stretches.last().map_or(0, |stretch| stretch.ticks.end)
    }

    /// A journal has none, nor has a machine's recording.
    pub fn has_trace(&self) -> bool {
        self.stored_ticks() > 0 && !self.header.is_of_a_machine()
    }

    /// The seconds that a recording of a range covers, unless it is cut short before them.
    pub fn range(&self) -> Option<[f64; 2]> {
        self.header.from.filter(|from| (0.0..=self.input.end).contains(from)).map(|from| [from, self.input.end])
    }

    pub fn stored_trace(&self) -> Result<Trace> {
        let (mut writer, mut trace) =
            self.header.legend.to_trace().map_err(|cause| damaged(cause, 1).in_file(&self.path))?;
        for stretch in &self.stretches {
            self.with_block(stretch, |block| block.append_to(&mut writer, &mut trace, stretch.ticks.len()))?;
        }
        Ok(trace)
    }

    /// Whether its input, under `plan`, ends on the stored run's last row. Position adds up, so little can hide.
    pub fn is_replayed_by(&self, plan: &Arc<Plan>) -> Result<bool> {
        let Some(last) = self.stretches.last() else { return Ok(true) };
        if self.header.is_of_a_machine() {
            let trace = crate::sim::simulate(plan, &self.input);
            return Ok(
                serde_json::from_str(last.block.get()).ok() == Some(block::summary(trace.frame(last.ticks.end - 1)))
            );
        }
        let rows = self.with_block(last, |block| block.rows(last.ticks.len()))?;
        let run = Run::after(plan.clone(), &self.input, last.ticks.end);
        Ok(rows.last() == Some(&columns::of_row(&Row::of(&run.player, &run.controls))))
    }

    fn with_block<T>(&self, stretch: &Stretch, read: impl FnOnce(Block) -> Result<T, String>) -> Result<T> {
        let block = serde_json::from_str(stretch.block.get());
        let block = block.map_err(|error| Error::new(damage(&error)).at_line(stretch.line));
        let result = block.and_then(|block| read(block).map_err(|cause| damaged(cause, stretch.line)));
        result.map_err(|error| error.in_file(&self.path))
    }
}

fn damaged(cause: String, line: usize) -> Error {
    Error::new(format!("this line is damaged: {cause}")).at_line(line)
}

/// A file as it was written is UTF-8, even if a cut splits its last letter or a power cut pads it with zeros.
fn decode(bytes: &[u8]) -> Result<String> {
    if !bytes.starts_with(b"{\"") {
        return text::decode(bytes);
    }
    let bytes = &bytes[..bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)];
    let Err(error) = std::str::from_utf8(bytes) else { return text::decode(bytes) };
    let valid = &bytes[..error.valid_up_to()];
    match error.error_len() {
        None => text::decode(valid),
        Some(_) => Err(damaged("it is not UTF-8".to_owned(), valid.split(|byte| *byte == b'\n').count())),
    }
}
