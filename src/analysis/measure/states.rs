//! What the state machine does to the player's feel: keys that wait, and states that flicker.

use std::ops::Range;

use super::{Candidate, Evidence};
use crate::analysis::{Kind, SETTLE_SECONDS};
use crate::sim::keys_of;
use crate::trace::{Footing, Frame, SLACK, Trace};

/// A state that lasts this many ticks or fewer flickers.
const FLICKER_TICKS: usize = 2;

pub(super) fn find(trace: &Trace, longest_wait: f64, ticks: Range<usize>) -> Vec<Candidate> {
    let flickers = trace.changes_in(ticks.clone()).filter_map(|index| flicker(trace, index));
    ticks.filter_map(|tick| ignored_input(trace, longest_wait, tick)).chain(flickers).collect()
}

/// A direction is held to no effect. A running jump carries on as it was told, so that is no wait.
fn is_waiting(frame: Frame) -> bool {
    keys_of(frame).moving()
        && match frame.base().footing() {
            Footing::Steered | Footing::Unknown => false,
            Footing::Coasting => frame.ground_speed == 0.0,
            Footing::Still | Footing::Carried => true,
        }
}

fn ignored_input(trace: &Trace, limit: f64, tick: usize) -> Option<Candidate> {
    if !is_waiting(trace.frame(tick)) || is_waiting(trace.frame_before(tick)) {
        return None;
    }
    let last = trace.clock.after(tick, SETTLE_SECONDS);
    let end = tick + trace.frames(tick..last).take_while(|frame| is_waiting(*frame)).count();
    let (seconds, evidence) = (trace.clock.between(tick, end), Evidence::Wait { goes_on: end == last });
    (seconds > limit + SLACK)
        .then(|| Candidate { ticks: tick..end, ..Candidate::new(Kind::IgnoredInput, tick, seconds, evidence) })
}

fn flicker(trace: &Trace, index: usize) -> Option<Candidate> {
    let &(tick, entered) =
        trace.changes.get(index).filter(|(_, change)| change.from != change.to && change.from.is_some())?;
    let mut soon = trace.changes.range(trace.changes_in(tick + 1..tick + FLICKER_TICKS + 1));
    let &(end, left) = soon.find(|(_, change)| change.layer == entered.layer && change.from != change.to)?;
    let seconds = trace.clock.between(tick, end);
    Some(Candidate {
        ticks: tick..end,
        ..Candidate::new(Kind::Flicker, tick, seconds, Evidence::Flicker([entered, left]))
    })
}
