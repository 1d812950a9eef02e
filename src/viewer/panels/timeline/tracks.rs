//! What every track paints from.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Align2, Color32, Galley, Painter, Pos2, Shape, vec2};

use crate::session::Session;
use crate::trace::{Series, Trace};
use crate::viewer::theme::Palette;
use crate::viewer::view::TimeAxis;

/// In points. The widest is twice this.
const NARROWEST_BUCKET: f64 = 0.85;
/// In seconds. Logs round their times, so a row just after a tick is that tick's.
const LOGGED_ROUNDING: f64 = 1e-4;

pub(super) struct Tracks<'a> {
    pub session: &'a Session,
    pub trace: &'a Trace,
    /// The layer whose states and weights are shown.
    pub layer: usize,
    pub palette: &'static Palette,
    pub axis: TimeAxis,
    /// Clipped to the tracks.
    pub painter: Painter,
    /// Text that is painted last, so that the playhead passes behind it.
    pub labels: RefCell<Vec<Shape>>,
    pub buckets: Buckets,
    /// The trace of the pinned settings, or of a log.
    pub baseline: Option<(&'a Trace, Buckets)>,
}

/// The ticks in view, in stretches a point or two wide. So an hour costs what a minute does.
pub(super) struct Buckets {
    pub ticks: Range<usize>,
    /// In ticks.
    pub size: usize,
    pub seconds_per_point: f64,
}

impl Buckets {
    pub fn new(trace: &Trace, axis: &TimeAxis) -> Self {
        // Powers of two are stored ready, and keep their edges while the view scrolls.
        let (ticks, seconds_per_point) = (axis.ticks(trace), axis.seconds_per_point());
        // A game's frames may be much denser here than they are on the whole.
        let per_point = (seconds_per_point / trace.clock.mean_step())
            .max(ticks.len() as f64 / f64::from(axis.pixels.span().max(1.0)));
        let size = ((NARROWEST_BUCKET * per_point).ceil().min(1e9) as usize).next_power_of_two();
        Self { ticks: ticks.start / size * size..ticks.end, size, seconds_per_point }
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
        runs.filter(|(_, index)| !index.is_nan()).map(|(ticks, index)| (ticks, index as u32)).collect()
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

    /// The baseline's tick that holds at a time, if the baseline covers that time.
    pub fn baseline_tick(&self, time: f64) -> Option<usize> {
        let (baseline, _) = self.baseline.as_ref()?;
        let tick = baseline.clock.first_at(time + LOGGED_ROUNDING).min(baseline.len()).checked_sub(1)?;
        (time <= baseline.time(baseline.len() - 1) + LOGGED_ROUNDING).then_some(tick)
    }

    pub fn x(&self, tick: usize) -> f32 {
        self.axis.x(self.trace.time(tick))
    }
}
