//! Live driving: held keys, the camera and previews become the take's input.

use super::{Level, Mode, Playhead, Session};
use crate::player::Keys;
use crate::sim::{Action, MAX_TICKS, Request, Simulation, keys_of};

/// Live time waits after this long in Idle with no input.
const IDLE_SECONDS: f64 = 60.0;

impl Session {
    pub fn set_keys(&mut self, keys: Keys) {
        let before = std::mem::replace(&mut self.live.held, keys);
        if self.playhead.mode == Mode::Waiting && keys.without(before) != Keys::NONE {
            self.go_live();
        }
        if self.playhead.mode != Mode::Live || keys == before || self.origin().game().is_some() {
            return;
        }
        self.live.queue_keys(keys, keys_of(self.take.replay.trace.frame(MAX_TICKS)));
    }

    /// Plays a clip by hand, at the live end.
    pub fn preview(&mut self, request: Request) {
        self.request(Action::Play(Box::new(request)));
    }

    /// Adds to the input on the next live tick.
    pub fn request(&mut self, action: Action) {
        self.go_live();
        if self.playhead.mode == Mode::Live {
            self.live.queue_request(action);
        }
    }

    pub fn go_live(&mut self) {
        if let Some(game) = self.origin().game() {
            let mode = match (game.feed.is_open(), self.link.listener.is_some() && self.shown_visit().is_some()) {
                (true, _) => Mode::Live,
                (false, true) => Mode::Waiting,
                (false, false) => Mode::Paused,
            };
            self.playhead =
                Playhead { time: self.end_time(), repeat: self.trace().len(), mode, looping: false, ..self.playhead };
            return;
        }
        if self.playhead.mode == Mode::Live || !self.require_plan() {
            return;
        }
        self.playhead.time = self.end_time();
        (self.playhead.mode, self.playhead.looping) = (Mode::Live, false);
        self.live.quiet_seconds = 0.0;
    }

    /// Gives the keys that are still waiting their ticks, before live time stops.
    pub(super) fn flush_keys(&mut self) {
        while !self.live.pending.is_empty() && self.run_live_tick() {}
        self.live.pending.clear();
    }

    /// Runs the ticks up to the playhead.
    pub(super) fn catch_up(&mut self) {
        while self.end_time() < self.playhead.time - crate::trace::SLACK {
            if !self.run_live_tick() {
                return self.seek(self.end_time());
            }
        }
        if self.live.quiet_seconds >= IDLE_SECONDS && self.disk.recorder.is_none() {
            (self.playhead.mode, self.playhead.time) = (Mode::Waiting, self.end_time());
        }
    }

    /// Returns false if the take can grow no more.
    pub(super) fn run_live_tick(&mut self) -> bool {
        let input = &mut self.take.input;
        let Some(run) = self.take.replay.simulation.as_ref().map(Simulation::in_force) else { return false };
        if run.ticks >= MAX_TICKS {
            self.notices.add(Level::Warning, "The take is at its longest. Save it, then choose File > New take.");
            return false;
        }
        self.live.write_tick(&run, input);
        self.take.replay.catch_up(input);
        self.baseline.iter_mut().for_each(|baseline| baseline.catch_up(input));
        true
    }
}
