//! What every track paints from.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Align2, Color32, Galley, Painter, Pos2, Rect, Shape, vec2};

use crate::session::Session;
use crate::trace::{Series, Trace};
use crate::viewer::theme::{DIGITS, Palette};
use crate::viewer::view::TimeAxis;
pub(super) struct Tracks<'a> {
    pub session: &'a Session,
    pub trace: &'a Trace,
    /// The one whose states and weights are shown.
    pub layer: usize,
    pub palette: &'static Palette,
    pub axis: TimeAxis,
    /// Clipped to the tracks.
    pub painter: Painter,
    /// Text that is painted last, so that the playhead passes behind it.
    pub labels: RefCell<Vec<Shape>>,
    pub buckets: Buckets,
    /// The baseline's trace, if one is pinned.
    pub baseline: Option<(&'a Trace, Buckets)>,
}

/// The ticks in view, in stretches a point or two wide. So an hour costs what a minute does.
pub(super) struct Buckets {
    pub ticks: Range<usize>,
    /// In ticks.
    pub size: usize,
}

impl Buckets {
    pub fn new(trace: &Trace, axis: &TimeAxis) -> Self {
        // Powers of two are stored ready, and keep their edges while the view scrolls.
        let size = ((axis.seconds_per_point() / trace.clock.mean_step()).ceil().min(1e9) as usize).next_power_of_two();
        let ticks = axis.ticks(trace);
        let ticks = ticks.start / size * size..ticks.end;
        Self { ticks, size }
    }

    /// The lowest and the highest value of a series in each bucket.
    pub fn extremes(&self, trace: &Trace, series: Series) -> Vec<[f32; 2]> {
        trace.extremes(series, self.ticks.clone(), self.size)
    }

    /// For a series of indices, each stretch over which the highest stays the same: its first tick and its end.
    pub fn runs(&self, trace: &Trace, series: Series) -> Vec<([usize; 2], u32)> {
        let extremes = self.extremes(trace, series);
        let runs = extremes.chunk_by(|a, b| a[1].to_bits() == b[1].to_bits()).scan(0, |bucket, run| {
            let first = std::mem::replace(bucket, *bucket + run.len());
            Some(([self.tick(first), self.tick(*bucket)], run[0][1]))
        });
        runs.filter(|run| !run.1.is_nan()).map(|(ticks, index)| (ticks, index as u32)).collect()
    }

    /// The first tick of a bucket, or the end of the last one.
    pub fn tick(&self, bucket: usize) -> usize {
        (self.ticks.start + bucket * self.size).min(self.ticks.end)
    }
}

impl Tracks<'_> {
    /// Puts text to the right of a point, on a plate of the colour that is there. Returns where it ends.
    pub fn label(&self, at: Pos2, text: Arc<Galley>, background: Color32) -> f32 {
        let rect = Align2::LEFT_CENTER.anchor_size(at, text.size());
        let plate = Shape::rect_filled(rect.expand2(vec2(1.0, -1.0)), 0.0, background);
        self.labels.borrow_mut().extend([plate, Shape::galley(rect.min, text, self.palette.text)]);
        rect.right()
    }

    /// What the top of a track stands for.
    pub fn scale(&self, track: Rect, text: String) {
        let label = self.painter.layout_no_wrap(text, DIGITS, self.palette.weak);
        self.painter.rect_filled(Rect::from_min_size(track.min, label.size() + vec2(6.0, 0.0)), 0.0, self.palette.well);
        self.painter.galley(track.min + vec2(3.0, 0.0), label, self.palette.weak);
    }

    pub fn x(&self, tick: usize) -> f32 {
        self.axis.x(self.trace.time(tick))
    }
}
