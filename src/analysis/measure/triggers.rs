//! Triggers that were raised and never used, or used much later.

use std::ops::Range;

use super::candidate::{Candidate, Evidence, Fate};
use crate::analysis::finding::Kind;
use crate::analysis::subject::{SETTLE_SECONDS, Subject};
use crate::trace::SLACK;

pub(super) fn find(Subject { trace, settings, .. }: Subject, ticks: Range<usize>) -> Vec<Candidate> {
    let mut found = Vec::new();
    for (param, users) in
        trace.legend.params.iter().enumerate().filter_map(|(index, param)| Some((index, param.used_by.as_ref()?)))
    {
        let (is_raised, keep) = (
            |tick: usize| trace.frame(tick).param(param) != 0.0,
            settings.machine.params.get(param).and_then(|own| own.1.keep),
        );
        for tick in ticks.clone().filter(|tick| is_raised(*tick) && trace.frame_before(*tick).param(param) == 0.0) {
            let last = trace.clock.after(tick, SETTLE_SECONDS).min(trace.len());
            let end = (tick..last).find(|tick| !is_raised(*tick)).unwrap_or(last);
            let fate =
                match trace.changes_in(end..end + 1).find(|index| users.contains(&trace.changes[*index].1.reason)) {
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
