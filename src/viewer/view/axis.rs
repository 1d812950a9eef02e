//! The one mapping between time and the screen.

use std::ops::Range;

use eframe::egui::{Rangef, remap};

use crate::session::{Mode, Session};
use crate::trace::Trace;

/// A live playhead stays at this share of the width.
const LIVE_AT: f64 = 0.96;
/// The share of the width that may lie before the start of the take.
const MARGIN: f64 = 0.03;
const FEWEST_TICKS: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeAxis {
    /// In seconds.
    pub start: f64,
    pub span: f64,
    pub pixels: Rangef,
    /// Where the playhead was when the axis last followed it.
    followed: f64,
    was_live: bool,
}

impl Default for TimeAxis {
    fn default() -> Self {
        Self { start: 0.0, span: 8.0, pixels: Rangef::new(0.0, 1.0), followed: 0.0, was_live: true }
    }
}

impl TimeAxis {
    pub fn end(&self) -> f64 {
        self.start + self.span
    }

    /// Far outside the view it is clamped, since f32 shapes that large are drawn wrongly.
    pub fn x(&self, time: f64) -> f32 {
        self.pixels.min + (((time - self.start) / self.span).clamp(-50.0, 50.0) as f32) * self.pixels.span()
    }

    pub fn time(&self, x: f32) -> f64 {
        self.start + f64::from(remap(x, self.pixels, 0.0..=1.0)) * self.span
    }

    pub fn seconds_per_point(&self) -> f64 {
        self.span / f64::from(self.pixels.span().max(1.0))
    }

    /// The ticks in view, and one more on each side.
    pub fn ticks(&self, trace: &Trace) -> Range<usize> {
        let end = trace.clock.first_at(self.end()).saturating_add(1).min(trace.len());
        trace.clock.first_at(self.start).saturating_sub(1).min(end)..end
    }

    pub fn fit(&mut self, [from, to]: [f64; 2]) {
        (self.start, self.span) = (from, (to - from).max(0.01));
    }

    pub fn fit_with_margin(&mut self, [from, to]: [f64; 2]) {
        let margin = (to - from) * MARGIN;
        self.fit([from - margin, to.max(from + 0.2) + margin]);
    }

    /// Brings a moment into the middle, near enough to see single ticks.
    pub fn focus(&mut self, time: f64) {
        self.span = self.span.min(4.0);
        self.start = time - self.span / 2.0;
    }

    pub fn zoom(&mut self, factor: f64, around: f64, session: &Session) {
        let ([from, to], narrowest) = (session.extent(), FEWEST_TICKS * session.trace().clock.mean_step());
        let span = (self.span / factor).min(((to - from) * 1.25).max(30.0)).max(narrowest);
        (self.start, self.span) = (around - (around - self.start) * span / self.span, span);
    }

    /// Keeps a moving playhead in view. One that stands still can be panned away from.
    pub fn follow(&mut self, session: &Session) {
        let (time, [from, to]) = (session.playhead.time, session.extent());
        let moved = std::mem::replace(&mut self.followed, time) != time;
        // Zoomed in on one fade, a live view would rush past.
        if !std::mem::replace(&mut self.was_live, session.playhead.is_live()) && self.was_live {
            self.span = self.span.max(Self::default().span * session.playhead.speed.min(1.0));
        }
        match session.playhead.mode {
            Mode::Live => self.start = (time - self.span * LIVE_AT).max(session.start_time() - 0.01 * self.span),
            _ if !moved || (self.start..=self.end()).contains(&time) => {}
            Mode::Replaying => self.start = time - self.span * 0.1,
            _ => self.start = (time - self.span / 2.0).min(to - self.span * LIVE_AT).max(from - 0.01 * self.span),
        }
        self.start = self.start.min(to - self.span * 0.1).max(from - self.span * MARGIN);
    }
}
