//! Findings and sweeps: pure functions of a plan and a trace.

mod contact;
mod cure;
mod events;
mod finding;
mod footprints;
mod rehearsal;
mod seams;
mod skeleton;
mod slides;
mod states;
pub(crate) mod sweep;
mod switches;
#[cfg(test)]
mod tests;
mod tour;

use std::ops::Range;

use crate::sim::Plan;
use crate::trace::Trace;
pub(crate) use cure::Cure;
pub(crate) use finding::{Finding, Kind};
pub(crate) use footprints::Footprint;
pub(crate) use tour::tour;

/// How much trace must follow a range for its report to be final.
pub(crate) const SETTLE_SECONDS: f64 = 4.0;

/// Both lists are in order of `ticks.start`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    pub findings: Vec<Finding>,
    pub footprints: Vec<Footprint>,
}

/// What begins within `ticks`, in a trace that was run with this plan.
/// The reports of adjacent ranges, joined, are the report of the whole.
pub(crate) fn analyse(plan: &Plan, trace: &Trace, ticks: Range<usize>) -> Report {
    let ticks = ticks.start..ticks.end.min(trace.len());
    if ticks.is_empty() {
        return Report::default();
    }
    let contacts = footprints::beginning_in(plan, trace, ticks.clone());
    let mut findings = switches::findings(plan, trace, ticks.clone());
    findings.extend(contacts.iter().filter_map(|contact| slides::finding(plan, trace, contact)));
    findings.extend(seams::findings(plan, trace, ticks.clone()));
    findings.extend(events::findings(plan, trace, ticks.clone()));
    findings.extend(states::findings(plan, trace, ticks));
    findings.sort_by_key(|finding| (finding.ticks.start, finding.kind));
    Report { findings, footprints: contacts.into_iter().map(|contact| contact.print).collect() }
}

/// The whole ticks within so many seconds.
fn ticks_in(seconds: f64, rate: f64) -> usize {
    (seconds * rate + crate::controller::SLACK) as usize
}
