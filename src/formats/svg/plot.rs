//! Tracks, stacked from the top on one time axis.

use std::ops::Range;

use super::canvas::{Anchor, Canvas};
use crate::plotting::{SLOTS_ON_LIGHT, time_marks};
use crate::trace::Trace;

pub(super) const WIDTH: f64 = 1200.0;
/// Where the tracks begin and end.
pub(super) const LEFT: f64 = 146.0;
pub(super) const RIGHT: f64 = WIDTH - 24.0;
pub(super) const GAP: f64 = 10.0;
/// The height of a line of bars or labels.
pub(super) const LANE: f64 = 16.0;

pub(super) const INK: &str = "#22262c";
pub(super) const FAINT_INK: &str = "#667080";
pub(super) const PAPER: &str = "#ffffff";
pub(super) const TRACK: &str = "#f4f5f7";
pub(super) const GRID: &str = r##"stroke="#dde0e5""##;

pub(super) struct Plot<'a> {
    pub canvas: Canvas,
    pub trace: &'a Trace,
    pub ticks: Range<usize>,
    seconds: [f64; 2],
    /// How many ticks it takes to fill a pixel.
    pub group: usize,
    /// The axis's marks: where, and their text.
    pub marks: Vec<(f64, String)>,
    pub tracks_top: f64,
    pub next_top: f64,
}

impl<'a> Plot<'a> {
    pub fn new(trace: &'a Trace, ticks: Range<usize>) -> Self {
        let group = ticks.len().div_ceil((RIGHT - LEFT) as usize).max(1);
        let start = trace.time(ticks.start);
        let seconds = [start, trace.time(ticks.end).max(start + trace.clock.mean_step())];
        let marks = time_marks(seconds, (seconds[1] - start) / 14.0)
            .map(|(time, label)| (x_at(seconds, time), label))
            .collect();
        Self { canvas: Canvas::default(), trace, ticks, seconds, group, marks, tracks_top: 0.0, next_top: 0.0 }
    }

    /// Adds an empty track below the others, and returns its top and bottom.
    pub fn track(&mut self, name: &str, height: f64) -> Range<f64> {
        let y = self.next_top..self.next_top + height;
        self.next_top = y.end + GAP;
        self.canvas.rect(LEFT..RIGHT, y.clone(), TRACK);
        for (x, _) in &self.marks {
            self.canvas.line([[*x, y.start], [*x, y.end]], GRID);
        }
        self.canvas.text([12.0, y.start + LANE / 2.0], Anchor::Start, INK, name);
        y
    }

    pub fn x(&self, tick: usize) -> f64 {
        x_at(self.seconds, self.trace.time(tick))
    }

    pub fn xs(&self, ticks: &Range<usize>) -> Range<f64> {
        self.x(ticks.start)..self.x(ticks.end)
    }
}

/// A slot's colour, mixed with the paper until this share of it is left.
pub(super) fn slot_colour(slot: usize, strength: f32) -> String {
    let [_, rgb @ ..] = SLOTS_ON_LIGHT[slot % SLOTS_ON_LIGHT.len()].to_be_bytes();
    let [r, g, b] = rgb.map(|channel| 255 - (f32::from(255 - channel) * strength) as u8);
    format!("#{r:02x}{g:02x}{b:02x}")
}

fn x_at([start, end]: [f64; 2], time: f64) -> f64 {
    LEFT + (time - start) / (end - start) * (RIGHT - LEFT)
}
