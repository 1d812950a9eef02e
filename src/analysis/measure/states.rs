//! What the state machine does to the player's feel: keys that wait, states that flicker, and unused triggers.

use std::ops::Range;

use super::{Candidate, Evidence, Fate};
use crate::analysis::{Kind, SETTLE_SECONDS, Subject};
use crate::sim::keys_of;
use crate::trace::{Footing, Frame, SLACK, Trace};

/// A state that lasts this many ticks or fewer flickers.
const FLICKER_TICKS: usize = 2;
/// So does a game's state that lasts this many seconds, at any frame rate.
const FLICKER_SECONDS: f64 = 0.035;
/// A game's flickers within this many seconds of each other are one fault.
const SAME_FLICKER: f64 = 0.25;

/// A state flaps if it lasts no longer than this many seconds, so many times within so many seconds.
const FLAP_SECONDS: f64 = 0.25;
const FLAPS: usize = 4;
const FLAPPING_SECONDS: f64 = 3.0;

pub(super) fn find(trace: &Trace, longest_wait: f64, ticks: Range<usize>) -> Vec<Candidate> {
    // A game that dithers between two states is one fault, for as long as it goes on.
    let goes_on = |one: &Candidate| {
        let mut earlier = trace.changes_in(trace.clock.before(one.tick, SAME_FLICKER)..one.tick);
        trace.legend.has_snapshots && earlier.any(|index| flicker(trace, index).is_some())
    };
    let flickers =
        trace.changes_in(ticks.clone()).filter_map(|index| flicker(trace, index)).filter(|one| !goes_on(one));
    let flapping = trace.changes_in(ticks.clone()).filter_map(|index| flapping(trace, index));
    ticks.filter_map(|tick| ignored_input(trace, longest_wait, tick)).chain(flickers).chain(flapping).collect()
}

/// Whether a change enters a state that is soon left again for the one before, with no key to ask for either.
fn is_a_flap(trace: &Trace, index: usize) -> bool {
    let (tick, entered) = trace.changes[index];
    let mut soon = trace.changes.range(trace.changes_in(tick + 1..trace.clock.after(tick, FLAP_SECONDS) + 1));
    let left = soon.find(|(_, next)| next.layer == entered.layer && next.from != next.to);
    let has_the_same_keys =
        |end: usize| trace.frames(tick..end + 1).all(|frame| frame.keys == trace.frame_before(tick).keys);
    entered.from != entered.to
        && left.is_some_and(|&(end, next)| {
            next.to == entered.from && end > brief_until(trace, tick) && has_the_same_keys(end)
        })
}

/// A state that flaps again and again, at the first time.
fn flapping(trace: &Trace, index: usize) -> Option<Candidate> {
    let (tick, entered) = Some(trace.changes[index]).filter(|_| is_a_flap(trace, index))?;
    let flaps = |ticks: Range<usize>| {
        let is_among = |other: &usize| [entered.from, entered.to].contains(&trace.changes[*other].1.to);
        trace.changes_in(ticks).filter(is_among).filter(|other| is_a_flap(trace, *other))
    };
    let is_first = flaps(trace.clock.before(tick, FLAPPING_SECONDS)..tick).next().is_none();
    let all = flaps(tick..trace.clock.after(tick, FLAPPING_SECONDS)).filter(|_| is_first);
    let all: Vec<usize> =
        all.map(|index| trace.changes[index]).filter(|(_, one)| one.to == entered.to).map(|(tick, _)| tick).collect();
    let end = *all.last().filter(|_| all.len() >= FLAPS)?;
    let evidence = Evidence::Flapping(entered, all.len());
    Some(Candidate {
        ticks: tick..end,
        ..Candidate::new(Kind::Flicker, tick, trace.clock.between(tick, end), evidence)
    })
}

/// A direction is held to no effect. A running jump carries on as it was told, so that is no wait.
fn is_waiting(frame: Frame) -> bool {
    let is_deaf = match frame.base().footing() {
        Footing::Steered | Footing::Unknown => false,
        Footing::Coasting => frame.ground_speed == 0.0,
        Footing::Still | Footing::Carried => true,
    };
    is_deaf && keys_of(frame).moving()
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

/// The last tick on which a state that began on `tick` can end, and have flickered.
fn brief_until(trace: &Trace, tick: usize) -> usize {
    let by_time = if trace.legend.has_snapshots { trace.clock.after(tick, FLICKER_SECONDS) } else { tick };
    by_time.max(tick + FLICKER_TICKS)
}

fn flicker(trace: &Trace, index: usize) -> Option<Candidate> {
    let &(tick, entered) =
        trace.changes.get(index).filter(|(_, change)| change.from != change.to && change.from.is_some())?;
    let mut soon = trace.changes.range(trace.changes_in(tick + 1..brief_until(trace, tick) + 1));
    let &(end, left) = soon
        .find(|(_, change)| change.layer == entered.layer && change.from != change.to)
        .filter(|(_, next)| next.from == entered.to)?;
    let seconds = trace.clock.between(tick, end);
    Some(Candidate {
        ticks: tick..end,
        ..Candidate::new(Kind::Flicker, tick, seconds, Evidence::Flicker([entered, left]))
    })
}

/// Triggers that were raised and never used, or used much later.
pub(super) fn unused_triggers(Subject { trace, settings, .. }: Subject, ticks: Range<usize>) -> Vec<Candidate> {
    let mut found = Vec::new();
    let params = trace.legend.params.iter().enumerate();
    let triggers: Vec<_> = params.filter_map(|(index, param)| Some((index, param.used_by.as_ref()?))).collect();
    for tick in
        ticks.filter(|tick| !triggers.is_empty() && trace.frame(*tick).params() != trace.frame_before(*tick).params())
    {
        for &(param, users) in &triggers {
            let is_raised = |tick: usize| trace.frame(tick).param(param) != 0.0;
            if !is_raised(tick) || trace.frame_before(tick).param(param) != 0.0 {
                continue;
            }
            let keep = settings.machine.params.get(param).and_then(|(_, param)| param.keep);
            let last = trace.clock.after(tick, SETTLE_SECONDS).min(trace.len());
            let end = (tick..last).find(|tick| !is_raised(*tick)).unwrap_or(last);
            let uses_it = |index: &usize| {
                let (_, change) = &trace.changes[*index];
                users.contains(&change.reason)
            };
            let fate = match trace.changes_in(end..end + 1).find(uses_it) {
                _ if end == last || trace.frame(end).teleport => Fate::StillRaised,
                user => user.map_or(Fate::Dropped, Fate::Used),
            };
            // A trigger with `keep` is meant to wait that long.
            let seconds = trace.clock.between(tick, end);
            if matches!(fate, Fate::Dropped) || seconds > settings.checks.trigger.max(keep.unwrap_or(0.0)) + SLACK {
                found.push(Candidate {
                    ticks: tick..end,
                    ..Candidate::new(Kind::Trigger, tick, seconds, Evidence::Trigger(param, fate))
                });
            }
        }
    }
    found
}
