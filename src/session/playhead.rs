//! Which moment of the take is shown, and which are selected.

use crate::trace::Trace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// At the end of the take, which grows.
    Live,
    /// Live, but nothing has happened for so long that time waits for a key, or the game has gone.
    Waiting,
    Paused,
    /// Moving through ticks that have run already.
    Replaying,
}

#[derive(Clone, Debug)]
pub(crate) struct Playhead {
    /// In seconds. While paused it is a tick's time.
    pub time: f64,
    /// Which of the frames at that time is meant, since a game that is paused sends many.
    pub repeat: usize,
    pub mode: Mode,
    /// Take time for each second of wall time.
    pub speed: f64,
    /// The selection's first and last moment.
    pub range: Option<[f64; 2]>,
    pub looping: bool,
}

impl Default for Playhead {
    fn default() -> Self {
        Self { time: 0.0, repeat: 0, mode: Mode::Live, speed: 1.0, range: None, looping: false }
    }
}

impl Playhead {
    /// The tick that is shown: the first at or after the playhead.
    pub(super) fn tick_in(&self, trace: &Trace) -> usize {
        let (clock, last) = (&trace.clock, trace.len().saturating_sub(1));
        let first = clock.first_at(self.time).min(last);
        (first + self.repeat).min(clock.after(first, 0.0)).min(last)
    }

    /// How much of the shown tick is still to come, from 0 to 1.
    pub(super) fn remaining_in(&self, trace: &Trace) -> f32 {
        let tick = self.tick_in(trace);
        let ticks = (trace.time(tick) - self.time) * trace.clock.per_second(tick);
        if self.is_moving() { ticks.clamp(0.0, 1.0) as f32 } else { 0.0 }
    }

    /// Selects the ticks between two times, in either order. One tick alone is no selection.
    pub(super) fn select(&mut self, trace: &Trace, range: Option<[f64; 2]>) {
        let snapped = |seconds: f64| trace.time(trace.tick_at(seconds));
        self.range = range.map(|[a, b]| [snapped(a.min(b)), snapped(a.max(b))]).filter(|[from, to]| from < to);
        self.looping &= self.range.is_some();
    }

    pub fn is_moving(&self) -> bool {
        matches!(self.mode, Mode::Live | Mode::Replaying)
    }

    pub fn is_live(&self) -> bool {
        matches!(self.mode, Mode::Live | Mode::Waiting)
    }
}
