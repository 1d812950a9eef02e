//! A take's input. It is kept in seconds, so that the rate can change.

use std::mem::replace;

use super::frames::keys_of;
use crate::player::Keys;
use crate::text::six_decimals;
use crate::trace::{Clock, Trace};

/// The longest take, in ticks: a little over 23 hours at 60 Hz, and about 650 MB of trace.
pub(crate) const MAX_TICKS: usize = 5_000_000;

/// A preview, with its clip by name.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Request {
    pub clip: String,
    pub speed: Option<f64>,
    pub fade: Option<f64>,
    pub refresh: bool,
}

/// A new value for one of a machine's params.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Set {
    pub param: String,
    pub value: f64,
}

/// A switch to one of a machine's states, whatever its transitions say.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Goto {
    pub state: String,
    /// In seconds, in place of the setup's.
    pub fade: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    /// The keys that are held from now on.
    Keys(Keys),
    /// The camera's yaw from now on, in degrees.
    Yaw(f64),
    Play(Box<Request>),
    /// A gamepad's stick from now on. This and the rest are for a machine, and the built-in player passes them over.
    Stick(Box<[f64; 2]>),
    Set(Box<Set>),
    Goto(Box<Goto>),
    Restart,
}

impl Action {
    pub fn set(param: impl Into<String>, value: f64) -> Self {
        Self::Set(Box::new(Set { param: param.into(), value }))
    }

    pub fn goto(state: impl Into<String>, fade: Option<f64>) -> Self {
        Self::Goto(Box::new(Goto { state: state.into(), fade }))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub time: f64,
    pub action: Action,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Input {
    /// In order of time.
    pub entries: Vec<Entry>,
    /// The run has the ticks before this time.
    pub end: f64,
}

/// The first tick whose time has reached `seconds`.
pub(crate) fn first_tick_at(seconds: f64, rate: f64) -> usize {
    Clock::Fixed(rate).first_at(seconds)
}

impl Input {
    /// The built-in player's keys and the camera in a trace's frames before `end`, with time counted from the first.
    pub fn of_trace(trace: &Trace, end: usize) -> Self {
        let (mut input, mut keys, mut yaw) = (Self::default(), Keys::NONE, 0.0);
        for (tick, frame) in trace.frames(0..end).enumerate() {
            let time = six_decimals(trace.clock.between(0, tick));
            if replace(&mut yaw, frame.camera_yaw) != yaw {
                input.push(time, Action::Yaw(six_decimals(yaw.into())));
            }
            if replace(&mut keys, keys_of(frame).within(Keys::BUILT_IN)) != keys {
                input.push(time, Action::Keys(keys));
            }
        }
        Self { end: six_decimals(trace.clock.between(0, end)), ..input }
    }

    pub fn push(&mut self, time: f64, action: Action) {
        self.entries.push(Entry { time, action });
    }

    pub fn ticks(&self, rate: f64) -> usize {
        first_tick_at(self.end, rate)
    }

    /// Keeps only what takes effect within the first `ticks`.
    pub fn cut(&mut self, ticks: usize, rate: f64) {
        self.entries.truncate(self.entries.partition_point(|entry| first_tick_at(entry.time, rate) < ticks));
        self.end = ticks as f64 / rate;
    }

    /// Why it cannot be run at this rate, if so.
    pub fn check_length(&self, rate: f64) -> Result<(), String> {
        if self.ticks(rate) <= MAX_TICKS {
            return Ok(());
        }
        let limit = MAX_TICKS as f64 / rate;
        Err(format!("the take lasts {:.0} s, and at {rate} Hz the limit is {limit:.0} s ({MAX_TICKS} ticks)", self.end))
    }
}
