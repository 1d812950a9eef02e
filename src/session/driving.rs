//! Live driving: held keys, the camera and previews become the take's input.

use super::Playhead;
use super::{Level, Mode, Session};
use crate::player::Keys;
use crate::sim::{Action, MAX_TICKS, Request, Simulation, keys_of};

/// Live time waits after this long in Idle with no input.
const IDLE_SECONDS: f64 = 60.0;
/// In slow motion keys can change faster than ticks pass. Beyond this many, the oldest changes go.
const MOST_PENDING: usize = 16;

impl Session {
    pub fn set_keys(&mut self, keys: Keys) {
        let before = std::mem::replace(&mut self.live.held, keys);
        if self.playhead.mode == Mode::Waiting && keys.without(before) != Keys::NONE {
            self.go_live();
        }
        if self.playhead.mode != Mode::Live || keys == before || self.origin().game().is_some() {
            return;
        }
        let pending = &mut self.live.pending;
        let read = keys_of(self.take.replay.trace.frame(MAX_TICKS));
        let earlier = pending.iter().rev().nth(1).copied().unwrap_or(read);
        // Changes to different keys share a tick, so that rolling from W to D is no stop.
        let shares_tick = |last: Keys| earlier.changed(last).without(last.changed(keys)) == earlier.changed(last);
        if pending.back().copied().is_some_and(shares_tick) {
            pending.pop_back();
        }
        if pending.len() == MOST_PENDING {
            pending.pop_front();
        }
        pending.push_back(keys);
    }

    /// Plays a clip by hand, at the live end.
    pub fn preview(&mut self, request: Request) {
        self.request(Action::Play(Box::new(request)));
    }

    /// Adds to the input on the next live tick. Of several for one param, the last stands.
    pub fn request(&mut self, action: Action) {
        self.go_live();
        self.live
            .requests
            .retain(|other| !matches!((other, &action), (Action::Set(a), Action::Set(b)) if a.param == b.param));
        self.live.requests.extend((self.playhead.mode == Mode::Live).then_some(action));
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
        if self.live.quiet_seconds >= IDLE_SECONDS && self.recorder.is_none() {
            (self.playhead.mode, self.playhead.time) = (Mode::Waiting, self.end_time());
        }
    }

    /// Returns false if the take can grow no more.
    pub(super) fn run_live_tick(&mut self) -> bool {
        let (live, input) = (&mut self.live, &mut self.take.input);
        let Some(run) = self.take.replay.simulation.as_ref().map(Simulation::in_force) else { return false };
        if run.ticks >= MAX_TICKS {
            self.notices.add(Level::Warning, "The take is at its longest. Save it, then choose File > New take.");
            return false;
        }
        let rate = run.rate;
        let time = input.entries.last().map_or(0.0, |entry| entry.time).max(run.ticks as f64 / rate);
        let keys = live.pending.pop_front().unwrap_or(live.held);
        if keys != run.held {
            input.push(time, Action::Keys(keys));
        }
        // The camera matters only while moving, or to a machine, so merely looking around adds nothing to the take.
        let yaw = (live.camera_yaw * 10.0).round() / 10.0;
        if (keys.moving() || run.reads_stick_and_camera) && yaw != run.camera_yaw {
            input.push(time, Action::Yaw(yaw));
        }
        if run.reads_stick_and_camera && live.stick != run.stick {
            input.push(time, Action::Stick(Box::new(live.stick)));
        }
        live.requests.drain(..).for_each(|action| input.push(time, action));
        let is_quiet = keys == Keys::NONE && live.stick == [0.0; 2] && run.is_at_rest;
        live.quiet_seconds = if is_quiet { live.quiet_seconds + 1.0 / rate } else { 0.0 };
        input.end = (run.ticks + 1) as f64 / rate;
        self.take.replay.catch_up(input);
        self.baseline.iter_mut().for_each(|baseline| baseline.catch_up(input));
        true
    }
}
