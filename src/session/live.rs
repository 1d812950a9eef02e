//! What the user is doing that no tick has read yet.

use std::collections::VecDeque;

use crate::player::Keys;
use crate::sim::{Action, InForce, Input};

/// In slow motion keys can change faster than ticks pass. Beyond this many, the oldest changes go.
const MOST_PENDING: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct Live {
    /// The keys that are down now.
    pub held: Keys,
    /// In degrees.
    pub camera_yaw: f64,
    pub stick: [f64; 2],
    /// Sets of keys that no tick has read yet. Each gets a tick, so a tap within one frame is not lost.
    pub(super) pending: VecDeque<Keys>,
    /// Previews, and what a machine's sliders and buttons ask for.
    requests: Vec<Action>,
    pub(super) quiet_seconds: f64,
}

impl Live {
    /// Queues a change of the held keys. `read` are the keys that the last tick read.
    pub(super) fn queue_keys(&mut self, keys: Keys, read: Keys) {
        let pending = &mut self.pending;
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

    /// Of several requests for one param, the last stands.
    pub(super) fn queue_request(&mut self, action: Action) {
        self.requests
            .retain(|other| !matches!((other, &action), (Action::Set(a), Action::Set(b)) if a.param == b.param));
        self.requests.push(action);
    }

    /// Makes the input one tick longer, with whatever differs from what is in force.
    pub(super) fn write_tick(&mut self, run: &InForce, input: &mut Input) {
        let rate = run.rate;
        let time = input.entries.last().map_or(0.0, |entry| entry.time).max(run.ticks as f64 / rate);
        let keys = self.pending.pop_front().unwrap_or(self.held);
        if keys != run.held {
            input.push(time, Action::Keys(keys));
        }
        // The camera matters only while moving, or to a machine, so merely looking around adds nothing to the take.
        let yaw = (self.camera_yaw * 10.0).round() / 10.0;
        if (keys.moving() || run.reads_stick_and_camera) && yaw != run.camera_yaw {
            input.push(time, Action::Yaw(yaw));
        }
        if run.reads_stick_and_camera && self.stick != run.stick {
            input.push(time, Action::Stick(Box::new(self.stick)));
        }
        self.requests.drain(..).for_each(|action| input.push(time, action));
        let is_quiet = keys == Keys::NONE && self.stick == [0.0; 2] && run.is_at_rest;
        self.quiet_seconds = if is_quiet { self.quiet_seconds + 1.0 / rate } else { 0.0 };
        input.end = (run.ticks + 1) as f64 / rate;
    }
}
