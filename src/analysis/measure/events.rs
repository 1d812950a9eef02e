//! Events that fire twice, or never.

use std::ops::Range;

use super::{Candidate, Evidence};
use crate::analysis::{Kind, SETTLE_SECONDS};
use crate::trace::{Event, Legend, SLACK, Trace, Transition};

/// Events of one name within this many seconds stand for the same thing.
const SAME_MOMENT: f64 = 0.2;

pub(super) fn find(trace: &Trace, ticks: Range<usize>) -> Vec<Candidate> {
    let first = trace.events_in(0..ticks.start).len();
    let passed = trace.events_in(ticks.clone()).enumerate().filter_map(|(index, &(tick, event))| match event.fired {
        true => doubled(trace, first + index),
        false => filtered(trace, tick, event),
    });
    passed.chain(trace.transitions_in(ticks).filter_map(|transition| cut_off(trace, transition))).collect()
}

fn is_twin(legend: &Legend, event: &Event, other: &Event) -> bool {
    let same_playhead = (event.clip, event.port) == (other.clip, other.port);
    other.fired && !same_playhead && legend.event_name(event) == legend.event_name(other)
}

fn doubled(trace: &Trace, index: usize) -> Option<Candidate> {
    let (tick, event) = trace.events[index];
    let (last_tick, later) = (trace.clock.after(tick, SAME_MOMENT), trace.events.range(index + 1..trace.events.len()));
    let &(again, twin) =
        later.take_while(|(tick, _)| *tick <= last_tick).find(|(_, other)| is_twin(&trace.legend, &event, other))?;
    let gap = trace.clock.between(tick, again);
    Some(Candidate {
        ticks: tick..again + 1,
        ..Candidate::new(Kind::DoubleEvent, tick, gap, Evidence::Doubled([event, twin]))
    })
}

/// An event that the weight filter dropped, with no other clip firing in its place.
fn filtered(trace: &Trace, tick: usize, event: Event) -> Option<Candidate> {
    let mut near = trace.events_in(trace.clock.before(tick, SAME_MOMENT)..trace.clock.after(tick, SAME_MOMENT) + 1);
    let is_lost = !near.any(|(_, other)| is_twin(&trace.legend, &event, other));
    is_lost.then(|| Candidate::new(Kind::MissedEvent, tick, event.weight.into(), Evidence::Filtered(event)))
}

/// The events that a clip which plays once had still to come, and does not reach before it has faded out.
fn cut_off(trace: &Trace, transition: Transition) -> Option<Candidate> {
    let (tick, outgoing) = (transition.tick, trace.frame_before(transition.tick).base().current());
    let leaf = outgoing.leaves().next().filter(|_| outgoing.leaves().len() == 1)?;
    let fade = tick..tick + transition.ticks;
    if leaf.entry.looping || transition.switch.fade.duration >= SETTLE_SECONDS - 1.0 || fade.end >= trace.len() {
        return None;
    }
    let passed = |index: usize| {
        let mut outgoing =
            trace.events_in(fade.clone()).filter(|(_, event)| usize::from(event.port) != transition.port);
        outgoing.any(|(_, event)| event.index as usize == index && event.clip == Some(leaf.clip))
    };
    let events = leaf.entry.events.iter().enumerate();
    let names: Vec<u32> = events
        .filter(|(index, (laps, _))| *laps > leaf.laps() + SLACK && !passed(*index))
        .map(|(_, (_, name))| *name)
        .collect();
    (!names.is_empty())
        .then(|| Candidate::new(Kind::MissedEvent, tick, 0.0, Evidence::CutOff(transition, leaf.clip, names)))
}
