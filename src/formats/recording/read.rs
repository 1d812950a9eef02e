//! Reading a recording, up to its last whole line.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::value::RawValue;

use super::Header;
use super::block::Block;
use super::columns::millionths;
use super::header::VERSION;
use super::legend::StoredLegend;
use super::line::{Line, cut_short, damage, damaged, ends_early, markers_of, next_ticks, parse, parse_legend};
use crate::error::{Error, Result};
use crate::formats::old::{self, PlayerRows};
use crate::plan::Plan;
use crate::sim::{Input, stream};
use crate::text;
use crate::trace::{Clock, Frame, Legend, Marker, Trace};

const SIZE_LIMIT: u64 = 2 << 30;
/// Speeds may differ by so many millionths, since version 1 has those up to 100 in single precision.
const SPEED_SLACK: f64 = 8.0;

#[derive(Debug)]
pub(crate) struct Recording {
    pub path: PathBuf,
    pub header: Header,
    pub input: Input,
    pub markers: Vec<Marker>,
    pub warnings: Vec<String>,
    /// The legend and the clock, with no frames.
    blank: Trace,
    rate: f64,
    encoding: Encoding,
    stretches: Vec<Stretch>,
    is_closed: bool,
}

/// What the lines of the trace hold.
#[derive(Debug)]
enum Encoding {
    Blocks,
    /// Version 1.
    Rows(PlayerRows),
    /// Version 3: only enough to tell whether a replay is the same.
    Summaries,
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
        let header =
            Header::parse(first, lines.peek().map(|(_, next)| *next)).map_err(|error| error.at_line(number))?;
        let mut recording = Self::of_header(header, path).map_err(|error| error.at_line(number))?;
        let mut last_whole = number;
        while let Some((number, line)) = lines.next() {
            match serde_json::from_str(line) {
                _ if recording.is_closed => {
                    return Err(Error::new(Line::AFTER_THE_LAST).at_line(number));
                }
                Ok(line) => recording.take_in(line, number).map_err(|cause| damaged(cause).at_line(number))?,
                Err(error) if lines.peek().is_none() && ends_early(&error, line.as_bytes()) => break,
                Err(error) => return Err(damage(&error).at_line(number)),
            }
            last_whole = number;
        }
        if recording.is_cut_short() {
            recording.warnings.push(cut_short(path, last_whole, recording.input.end));
        }
        Ok(recording)
    }

    fn of_header(header: Header, path: &Path) -> Result<Self> {
        let (encoding, blank) = if header.version == VERSION {
            (Encoding::Blocks, parse_legend::<StoredLegend>(&header.legend)?.into_trace().map_err(damaged)?)
        } else {
            let (rows, blank) = PlayerRows::new(&header.legend)?;
            (if header.version == 1 { Encoding::Rows(rows) } else { Encoding::Summaries }, blank)
        };
        let Clock::Fixed(rate) = blank.clock else { return Err(damaged("its legend has no `rate`")) };
        let (path, (input, markers, warnings, stretches)) = (path.to_owned(), Default::default());
        Ok(Self { path, header, input, markers, warnings, blank, rate, encoding, stretches, is_closed: false })
    }

    fn take_in(&mut self, line: Line, number: usize) -> Result<(), String> {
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
                self.markers = markers_of(markers);
            }
            Line { ticks: Some(ticks), trace: Some(block), .. } => {
                let ticks = next_ticks(ticks, self.stored_ticks())?;
                self.input.end = self.input.end.max(ticks.end as f64 / self.rate);
                self.stretches.push(Stretch { line: number, ticks, block });
            }
            Line { end: Some(end), closed, .. } if end >= 0.0 => (self.input.end, self.is_closed) = (end, closed),
            _ => return Err("it holds no input, markers, trace or end".to_owned()),
        }
        self.input.check_length(self.rate)
    }

    /// A journal never gets a closing line.
    pub fn is_cut_short(&self) -> bool {
        !self.is_closed && !self.header.journal
    }

    /// How many ticks of trace it holds. A journal has none.
    pub fn stored_ticks(&self) -> usize {
        self.stretches.last().map_or(0, |stretch| stretch.ticks.end)
    }

    /// A journal has none, nor has a recording of version 3.
    pub fn has_trace(&self) -> bool {
        self.stored_ticks() > 0 && !matches!(self.encoding, Encoding::Summaries)
    }

    /// The seconds that a recording of a range covers, unless it is cut short before them.
    pub fn range(&self) -> Option<[f64; 2]> {
        self.header.from.filter(|from| (0.0..=self.input.end).contains(from)).map(|from| [from, self.input.end])
    }

    /// The names that its run had.
    pub fn legend(&self) -> &Legend {
        &self.blank.legend
    }

    /// A plan of its setup, with whatever is needed to play as its version did.
    pub fn as_it_played(&self, plan: Arc<Plan>) -> Result<Arc<Plan>> {
        if matches!(self.encoding, Encoding::Rows(_)) { old::with_turns_baked(plan) } else { Ok(plan) }
    }

    pub fn stored_trace(&self) -> Result<Trace> {
        self.trace_of(&self.stretches)
    }

    /// Whether its input, under `plan`, ends on the stored run's last frame. Position adds up, so little can hide.
    pub fn is_replayed_by(&self, plan: &Arc<Plan>) -> Result<bool> {
        let Some(last) = self.stretches.last() else { return Ok(true) };
        let stored = self.trace_of(std::slice::from_ref(last))?;
        let is_stored = |frame: Frame| match self.encoding {
            Encoding::Summaries => old::is_summary_of(last.block.get(), frame),
            _ => is_same_frame(frame, stored.frame(last.ticks.len() - 1)),
        };
        let last_tick = last.ticks.end - 1..last.ticks.end;
        Ok(stream(plan, &self.input, last_tick, |_, frame, _, _| is_stored(frame).then_some(()).ok_or(())).is_ok())
    }

    /// A trace whose tick 0 is the first of these stretches'.
    fn trace_of(&self, stretches: &[Stretch]) -> Result<Trace> {
        let mut trace = self.blank.emptied();
        for Stretch { line, ticks, block } in stretches {
            let appended = match &self.encoding {
                Encoding::Blocks => parse::<Block>(block.get().as_bytes())
                    .and_then(|block| block.append_to(&mut trace, ticks.len()).map_err(damaged)),
                Encoding::Rows(rows) => rows.append(block.get(), ticks.clone(), &mut trace),
                Encoding::Summaries => Ok(()),
            };
            appended.map_err(|error| error.at_line(*line).in_file(&self.path))?;
        }
        Ok(trace)
    }
}

/// Whether two frames, of any legends, differ by no more than the rounding of a stored one.
fn is_same_frame(a: Frame, b: Frame) -> bool {
    fn facts(frame: Frame<'_>) -> (Vec<&str>, Vec<usize>, Vec<f64>) {
        let (mut names, mut counts) = (Vec::from_iter(frame.held_keys()), vec![frame.pooled_nodes.into()]);
        let mut numbers = vec![frame.x, frame.y.into(), frame.z, frame.heading, frame.ground_speed.into()];
        numbers.extend((0..frame.legend.params.len()).map(|param| frame.param(param)));
        for layer in frame.layers() {
            names.push(layer.state_name());
            counts.push(layer.current().index);
            numbers.push(layer.weight());
            for slot in layer.slots() {
                names.extend(slot.leaves().map(|leaf| leaf.entry.name.as_str()).chain([slot.name()]));
                numbers.extend([slot.weight, slot.time, slot.speed / SPEED_SLACK]);
                numbers.extend(slot.leaves().flat_map(|leaf| [leaf.share.into(), leaf.time]));
            }
        }
        counts.push(numbers.len());
        (names, counts, numbers)
    }
    let ((names, counts, numbers), (other_names, other_counts, others)) = (facts(a), facts(b));
    let is_near = |(a, b): (f64, f64)| millionths(a).abs_diff(millionths(b)) <= 1;
    (names, counts) == (other_names, other_counts) && numbers.into_iter().zip(others).all(is_near)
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
        Some(_) => Err(damaged("it is not UTF-8").at_line(valid.split(|byte| *byte == b'\n').count())),
    }
}
