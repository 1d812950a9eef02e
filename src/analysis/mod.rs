//! Findings, in three steps: measure, explain, cure. Also sweeps, and the comparison of two traces.

mod cure;
pub(crate) mod diff;
mod explain;
mod finding;
mod measure;
mod subject;
pub(crate) mod sweep;
#[cfg(test)]
mod tests;
mod tour;

use std::ops::Range;

pub(crate) use finding::{Cause, Cure, Finding, Kind};
pub(crate) use measure::{Footprint, jump_at};
pub(crate) use subject::{SETTLE_SECONDS, Subject};
pub(crate) use tour::tour;

use crate::analysis::measure::Candidate;
use crate::origin::Origin;
use crate::trace::Trace;

/// Both lists are in order of `ticks.start`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    pub findings: Vec<Finding>,
    pub footprints: Vec<Footprint>,
}

/// What begins within `ticks`. The reports of adjacent ranges, joined, are the report of the whole.
pub(crate) fn analyse(origin: &Origin, trace: &Trace, ticks: Range<usize>) -> Report {
    let ticks = ticks.start..ticks.end.min(trace.len());
    let Some(subject) = Subject::new(origin, trace).filter(|_| !ticks.is_empty()) else { return Report::default() };
    let (candidates, footprints) = measure::all(subject, ticks);
    let finding = |candidate: Candidate| {
        let (cause, message) = explain::explain(subject, &candidate)?;
        let cure = cure::find(origin, trace, &candidate, cause);
        let Candidate { kind, tick, ticks, value, joint, place, .. } = candidate;
        Some(Finding { kind, cause, tick, ticks, value, joint, message, cure, place })
    };
    let mut findings: Vec<Finding> = candidates.into_iter().filter_map(finding).collect();
    findings.sort_by_key(|finding| (finding.ticks.start, finding.kind));
    Report { findings, footprints }
}
