//! The plots as one picture, for a bug report. Its size is bounded by its pixels, however long the take.

mod bars;
mod canvas;
mod curves;
mod heading;
mod moments;

use std::ops::Range;

use super::Take;
use crate::trace::{Peak, Trace};
use canvas::{Anchor, Canvas};

const WIDTH: f64 = 1200.0;
/// Where the tracks begin and end.
const LEFT: f64 = 146.0;
const RIGHT: f64 = WIDTH - 24.0;
const GAP: f64 = 10.0;
/// The height of a line of bars or labels.
const LANE: f64 = 16.0;

const PORTS: [&str; 2] = ["#3d8fe0", "#f0962d"];
const INK: &str = "#22262c";
const FAINT_INK: &str = "#667080";
const PAPER: &str = "#ffffff";
const TRACK: &str = "#f4f5f7";
const GRID: &str = r##"stroke="#dde0e5""##;

/// Tracks, stacked from the top on one time axis.
struct Plot<'a> {
    canvas: Canvas,
    trace: &'a Trace,
    ticks: Range<usize>,
    /// The ticks in groups at least a pixel wide, each with its extremes.
    slots: Vec<(Range<usize>, Peak)>,
    /// The axis's marks: where, and their text.
    marks: Vec<(f64, String)>,
    tracks_top: f64,
    next_top: f64,
}

pub(super) fn draw(take: Take, ticks: Range<usize>) -> String {
    let mut plot = Plot::new(take.trace, ticks.clone());
    plot.heading(take);
    plot.keys();
    plot.states();
    plot.weights();
    plot.walk_to_run();
    plot.ground_speed();
    plot.events();
    plot.markers(&take.markers_in(&ticks));
    for (x, text) in &plot.marks {
        plot.canvas.text([*x, plot.next_top + 2.0], Anchor::Middle, FAINT_INK, text);
    }
    plot.canvas.finish([WIDTH, plot.next_top + 22.0], &take.title())
}

impl<'a> Plot<'a> {
    fn new(trace: &'a Trace, ticks: Range<usize>) -> Self {
        let count = ticks.len().min((RIGHT - LEFT) as usize);
        let edge = |slot: usize| ticks.start + (slot as u64 * ticks.len() as u64 / count as u64) as usize;
        let spans = (0..count).map(|slot| edge(slot)..edge(slot + 1));
        let slots = spans.filter_map(|span| Some((span.clone(), trace.peak(span)?))).collect();
        let mut plot =
            Self { canvas: Canvas::default(), trace, ticks, slots, marks: Vec::new(), tracks_top: 0.0, next_top: 0.0 };
        plot.marks = plot.axis_marks();
        plot
    }

    fn axis_marks(&self) -> Vec<(f64, String)> {
        let (start, end) =
            (self.trace.time(self.ticks.start), self.trace.time(self.ticks.end.max(self.ticks.start + 1)));
        let step = round_up((end - start) / 14.0);
        let decimals = (-step.log10()).ceil().max(0.0) as usize;
        let times = ((start / step - 1e-9).ceil() as u64..=(end / step + 1e-9) as u64).map(|mark| mark as f64 * step);
        times
            .map(|time| (LEFT + (time - start) / (end - start) * (RIGHT - LEFT), format!("{time:.decimals$} s")))
            .collect()
    }

    /// Adds an empty track below the others, and returns its top and bottom.
    fn track(&mut self, name: &str, height: f64) -> Range<f64> {
        let y = self.next_top..self.next_top + height;
        self.next_top = y.end + GAP;
        self.canvas.rect(LEFT..RIGHT, y.clone(), TRACK);
        for (x, _) in &self.marks {
            self.canvas.line([[*x, y.start], [*x, y.end]], GRID);
        }
        self.canvas.text([12.0, y.start + LANE / 2.0], Anchor::Start, INK, name);
        y
    }

    fn x(&self, tick: usize) -> f64 {
        LEFT + (tick - self.ticks.start) as f64 / self.ticks.len().max(1) as f64 * (RIGHT - LEFT)
    }

    fn xs(&self, ticks: &Range<usize>) -> Range<f64> {
        self.x(ticks.start)..self.x(ticks.end)
    }
}

/// The next 1, 2 or 5 times a power of ten.
fn round_up(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|round| *round >= value).unwrap_or(10.0 * power)
}
