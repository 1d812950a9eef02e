//! Moving the playhead, and selecting a range.

use std::ops::Range;

use super::{Mode, Session};
use crate::trace::{Frame, SLACK, Transition};

/// The most wall time that one frame makes up for.
const CATCH_UP_SECONDS: f64 = 0.5;

impl Session {
    pub fn tick(&self) -> usize {
        self.playhead.tick_in(self.trace())
    }

    pub fn tick_remaining(&self) -> f32 {
        self.playhead.remaining_in(self.trace())
    }

    pub fn frame(&self) -> Frame<'_> {
        self.trace().frame(self.tick())
    }

    /// The first tick's time. A game's clock need not begin at 0.
    pub fn start_time(&self) -> f64 {
        self.trace().time(0)
    }

    /// The last tick's time.
    pub fn end_time(&self) -> f64 {
        self.trace().time(self.trace().len().saturating_sub(1))
    }

    /// The first and the last moment that there is anything to show for.
    pub fn extent(&self) -> [f64; 2] {
        let [from, to] = self.shown_log().map_or([self.start_time(); 2], |log| log.span());
        [from.min(self.start_time()), to.max(self.end_time())]
    }

    /// The time of the log's tick that holds at a moment outside the take, moved on by some ticks.
    fn logged_time(&self, seconds: f64, ticks: isize) -> Option<f64> {
        let is_outside = |time: &f64| !(self.start_time()..=self.end_time()).contains(time);
        let log = &self.shown_log().filter(|_| is_outside(&seconds))?.trace;
        let tick = log.clock.first_at(seconds + 2.0 * SLACK).saturating_sub(1).saturating_add_signed(ticks);
        Some(log.time(tick.min(log.len() - 1))).filter(is_outside)
    }

    pub fn is_at_end(&self) -> bool {
        self.tick() + 1 >= self.trace().len()
    }

    pub fn selected_ticks(&self) -> Option<Range<usize>> {
        self.playhead.range.map(|[from, to]| self.trace().tick_at(from)..self.trace().tick_at(to) + 1)
    }

    pub(super) fn move_playhead(&mut self, seconds: f64) {
        if !self.playhead.is_moving() {
            return;
        }
        if self.playhead.mode == Mode::Live && self.origin().game().is_some() {
            return self.go_live();
        }
        self.playhead.time += seconds.min(CATCH_UP_SECONDS) * self.playhead.speed;
        let time = self.playhead.time;
        match self.playhead.range.filter(|_| self.playhead.looping) {
            _ if self.playhead.mode == Mode::Live => self.catch_up(),
            Some([from, to]) if time > to => self.playhead.time = from + (time - to) % (to - from).max(SLACK),
            Some([from, _]) => self.playhead.time = time.max(from),
            None if time >= self.extent()[1] => self.seek(time),
            None => {}
        }
    }

    /// Pauses on the tick nearest to a time or, outside the take, on a tick of the log.
    pub fn seek(&mut self, seconds: f64) {
        self.flush_keys();
        (self.playhead.mode, self.playhead.repeat) = (Mode::Paused, 0);
        self.playhead.time =
            self.logged_time(seconds, 0).unwrap_or_else(|| self.trace().time(self.trace().tick_at(seconds)));
    }

    pub fn seek_tick(&mut self, tick: usize) {
        self.seek(self.trace().time(tick));
        self.playhead.repeat = tick.saturating_sub(self.tick());
    }

    pub fn pause(&mut self) {
        self.flush_keys();
        match self.logged_time(self.playhead.time, 0) {
            _ if self.playhead.is_live() => {
                self.seek(self.end_time());
                self.playhead.repeat = self.trace().len();
            }
            Some(time) => self.seek(time),
            None => self.seek_tick(self.tick()),
        }
    }

    pub fn toggle_pause(&mut self) {
        match self.playhead.mode {
            Mode::Paused if self.playhead.time >= self.extent()[1] - SLACK && !self.playhead.looping => self.go_live(),
            Mode::Paused => self.playhead.mode = Mode::Replaying,
            _ => self.pause(),
        }
    }

    /// At the live end, this runs a new tick with the keys that are held.
    pub fn step_forward(&mut self) {
        self.pause();
        if let Some(next) = self.logged_time(self.playhead.time + SLACK, 1) {
            return self.seek(next);
        }
        if self.is_at_end() {
            self.run_live_tick();
        }
        self.seek_tick((self.tick() + 1).min(self.trace().len() - 1));
    }

    pub fn step_back(&mut self) {
        match self.logged_time(self.playhead.time, -1) {
            Some(earlier) => self.seek(earlier),
            None => self.seek_tick(self.tick().saturating_sub(1)),
        }
    }

    /// Goes to the next or the previous transition, if there is one.
    pub fn jump(&mut self, forward: bool) -> Option<Transition> {
        let (trace, tick) = (self.trace(), self.tick());
        let transition = match forward {
            true => trace.transitions_in(tick + 1..trace.len()).next(),
            false => trace.transitions_in(0..tick).next_back(),
        }?;
        self.seek_tick(transition.tick);
        Some(transition)
    }

    pub fn select(&mut self, range: Option<[f64; 2]>) {
        self.playhead.select(&self.take.replay.trace, range);
    }

    /// Loops the selection or, with none, the fade at the playhead.
    pub fn toggle_loop(&mut self) {
        if std::mem::take(&mut self.playhead.looping) {
            return self.pause();
        }
        self.pause();
        if self.playhead.range.is_none() {
            let fade = self.trace().transition_at(self.tick());
            let ticks = fade.map_or([0, self.trace().len()], |fade| [fade.tick, fade.tick + fade.ticks]);
            self.select(Some([self.trace().time(ticks[0]) - 0.3, self.trace().time(ticks[1]) + 0.5]));
        }
        if let Some([from, _]) = self.playhead.range {
            (self.playhead.time, self.playhead.mode, self.playhead.looping) = (from, Mode::Replaying, true);
        }
    }

    /// Puts the playhead and the selection back within a take that has been run again.
    pub(super) fn clamp_playhead(&mut self) {
        self.select(self.playhead.range);
        match self.playhead.mode {
            Mode::Live | Mode::Waiting => self.playhead.time = self.end_time(),
            Mode::Paused if self.origin().game().is_some() => self.pause(),
            Mode::Paused => self.seek(self.playhead.time),
            Mode::Replaying => {}
        }
    }
}
