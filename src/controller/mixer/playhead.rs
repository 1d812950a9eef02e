//! One clip's time, with the events and the travel that it passes.

use glam::DVec2;

use crate::controller::Clip;
use crate::trace::{ClipId, SLACK};

/// A clip a millisecond long at speed 100 must not flood the trace.
const MAX_EVENTS_A_TICK: usize = 1024;

/// An event that a clip's time went past.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassedEvent {
    /// The clip that holds it.
    pub(crate) clip: ClipId,
    /// The port that played the clip.
    pub(crate) port: u8,
    /// False if the weight filter dropped it.
    pub fired: bool,
    /// The port's weight times the clip's share.
    pub(crate) weight: f32,
    /// Its place among the clip's events.
    pub(crate) index: u32,
}

impl PassedEvent {
    /// The event's name, given the controller's clips.
    pub fn name<'a>(&self, clips: &'a [Clip]) -> &'a str {
        &clips[self.clip.index()].events[self.index as usize].name
    }
}

/// What every playhead of one port is given for a tick.
pub(super) struct Step<'a> {
    pub clips: &'a [Clip],
    pub dt: f64,
    pub port: usize,
    pub min_event_weight: f64,
    pub events: &'a mut Vec<PassedEvent>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Playhead {
    pub clip: ClipId,
    pub time: f64,
    /// The travel at `time`, unless the last step had no use for it.
    offset: Option<DVec2>,
    next_event: usize,
    lap: f64,
    next_event_time: f64,
}

impl Playhead {
    pub fn new(id: ClipId, clip: &Clip, time: f64) -> Self {
        let mut playhead =
            Self { clip: id, time, offset: None, next_event: 0, lap: 0.0, next_event_time: f64::INFINITY };
        playhead.skip_events_before(clip, time - SLACK);
        playhead
    }

    fn skip_events_before(&mut self, clip: &Clip, time: f64) {
        self.lap = if clip.looping { time.floor().max(0.0) } else { 0.0 };
        self.aim_at_event(clip, clip.events.partition_point(|event| self.lap + event.phase < time));
    }

    fn aim_at_event(&mut self, clip: &Clip, index: usize) {
        self.next_event = index;
        if index == clip.events.len() && clip.looping {
            self.next_event = 0;
            self.lap += 1.0;
        }
        self.next_event_time = clip.events.get(self.next_event).map_or(f64::INFINITY, |event| self.lap + event.phase);
    }

    /// Moves on to `time`. Returns the travel, times `weight`.
    #[inline]
    pub fn advance_to(&mut self, time: f64, weight: f64, step: &mut Step) -> DVec2 {
        let clip = &step.clips[self.clip.index()];
        if time < self.time {
            self.pass_events_backward(clip, time, weight, step);
        } else if self.next_event_time <= time + SLACK {
            self.pass_events(clip, time, weight, step);
        }
        let (before, known) = (std::mem::replace(&mut self.time, time), self.offset.take());
        if weight == 0.0 || clip.travel.is_still() {
            return DVec2::ZERO;
        }
        let from = known.unwrap_or_else(|| clip.travel.at(before, clip.looping));
        (*self.offset.insert(clip.travel.at(time, clip.looping)) - from) * weight
    }

    #[cold]
    fn pass_events(&mut self, clip: &Clip, time: f64, weight: f64, step: &mut Step) {
        for _ in 0..MAX_EVENTS_A_TICK {
            if self.next_event_time > time + SLACK {
                return;
            }
            self.report_next_event(weight, step);
            self.aim_at_event(clip, self.next_event + 1);
        }
        self.skip_events_before(clip, time + SLACK);
    }

    #[cold]
    fn pass_events_backward(&mut self, clip: &Clip, time: f64, weight: f64, step: &mut Step) {
        for _ in 0..MAX_EVENTS_A_TICK {
            let (lap, index) = match self.next_event.checked_sub(1) {
                Some(index) => (self.lap, index),
                None if clip.looping && !clip.events.is_empty() => (self.lap - 1.0, clip.events.len() - 1),
                None => return,
            };
            if lap + clip.events[index].phase <= time + SLACK {
                return;
            }
            self.lap = lap;
            self.aim_at_event(clip, index);
            self.report_next_event(weight, step);
        }
    }

    fn report_next_event(&self, weight: f64, step: &mut Step) {
        if weight > SLACK {
            step.events.push(PassedEvent {
                clip: self.clip,
                port: step.port as u8,
                fired: weight > step.min_event_weight + SLACK,
                weight: weight as f32,
                index: self.next_event as u32,
            });
        }
    }
}
