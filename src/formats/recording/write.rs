//! Writing a recording's lines, at once or as a run goes.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::value::to_raw_value;

use super::Header;
use super::block::Block;
use super::line::{Line, TICKS_A_LINE};
use crate::sim::{Entry, Input};
use crate::trace::{Marker, Trace};

/// Remembers how much of a take its file holds. Each method writes only what is new.
#[derive(Clone, Debug, Default)]
pub(crate) struct Writer {
    entries: usize,
    ticks: usize,
    end: f64,
    markers: Vec<Marker>,
}

impl Writer {
    pub fn begin(header: &Header, out: &mut dyn Write) -> io::Result<Self> {
        write_line(header, out).map(|()| Self::default())
    }

    pub fn ticks(&self) -> usize {
        self.ticks
    }

    /// Whether the file has this input's entries and end, and these markers.
    pub fn has(&self, input: &Input, markers: &[Marker]) -> bool {
        self.entries == input.entries.len() && self.end == input.end && self.markers == markers
    }

    pub fn entries(&mut self, entries: &[Entry], out: &mut dyn Write) -> io::Result<()> {
        for entry in entries.iter().skip(self.entries) {
            write_line(
                &Line { time: Some(entry.time), input: Some(entry.action.to_string()), ..Line::default() },
                out,
            )?;
            self.entries += 1;
        }
        Ok(())
    }

    pub fn markers(&mut self, markers: &[Marker], out: &mut dyn Write) -> io::Result<()> {
        if self.markers == markers {
            return Ok(());
        }
        self.markers = markers.to_vec();
        let markers = markers.iter().map(|marker| (marker.time, marker.name.clone())).collect();
        write_line(&Line { markers: Some(markers), ..Line::default() }, out)
    }

    /// The ticks before `until`. Each stretch follows its input, so that what is left after any cut replays.
    pub fn run(&mut self, input: &Input, trace: &Trace, until: usize, out: &mut dyn Write) -> io::Result<()> {
        while self.ticks < until {
            let (first, end) = (self.ticks, until.min(self.ticks + TICKS_A_LINE));
            let due = input.entries.partition_point(|entry| trace.clock.first_at(entry.time) < end);
            self.entries(&input.entries[..due], out)?;
            let block = to_raw_value(&Block::of(trace, first..end))?;
            write_line(&Line { ticks: Some([first, end]), trace: Some(block), ..Line::default() }, out)?;
            self.ticks = end;
        }
        Ok(())
    }

    pub fn end(&mut self, seconds: f64, out: &mut dyn Write) -> io::Result<()> {
        self.end = seconds;
        write_line(&Line { end: Some(seconds), ..Line::default() }, out)
    }

    pub fn close(&self, seconds: f64, out: &mut dyn Write) -> io::Result<()> {
        write_line(&Line { end: Some(seconds), closed: true, ..Line::default() }, out)
    }
}

fn write_line(line: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, line)?;
    out.write_all(b"\n")
}
