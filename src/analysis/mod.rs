//! Findings, in three steps: measure, explain, cure. Also sweeps, and the comparison of two traces.

mod advice;
pub(crate) mod baseline;
mod comparison;
mod coverage;
mod credit;
mod cure;

pub(crate) mod diff;
mod engines;
mod explain;
mod explore;
mod finding;
mod groups;
mod judgement;
mod measure;
mod rows;
mod scope;
pub(crate) mod search;
mod subject;
pub(crate) mod sweep;
#[cfg(test)]
mod tests;
mod tour;

mod visibility;

use measure::Evidence;
use rayon::prelude::*;
use scope::Scope;
use std::ops::Range;

pub(crate) use comparison::{Comparison, SAME_FAULT_SECONDS, differs};
pub(crate) use coverage::{Checked, Coverage};
pub(crate) use credit::Unchanged;

pub(crate) use engines::Engine;
pub(crate) use explore::explore;
pub(crate) use finding::{Cause, Cure, Finding, Kind};
pub(crate) use groups::{Group, Groups};
pub(crate) use judgement::Judgement;
pub(crate) use measure::{FOOTPRINT_SECONDS, Footprint, jump_at, kind_of};
pub(crate) use rows::Row;
pub(crate) use scope::unknown_limits;
pub(crate) use search::{is_quick_to_vet, is_vetted, vet, vet_all};
pub(crate) use subject::{SETTLE_SECONDS, Subject};
pub(crate) use tour::tour;

use crate::analysis::measure::Candidate;
use crate::origin::Origin;
use crate::posing::Poser;
use crate::trace::Trace;

/// The ticks that are measured at a time: few enough that their smoothed poses are still kept for each detector.
const BLOCK: usize = 1024;

/// Both lists are in order of `ticks.start`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    pub findings: Vec<Finding>,
    pub footprints: Vec<Footprint>,
}

/// What begins within `ticks`. The reports of adjacent ranges, joined, are the report of the whole.
///
/// A slide's cure is a first guess, until it has been through [`vet`].
pub(crate) fn analyse(origin: &Origin, trace: &Trace, ticks: Range<usize>) -> Report {
    report(origin, trace, ticks, true)
}

/// A whole trace's findings, without the cost of looking for cures.
fn uncured(origin: &Origin, trace: &Trace) -> Vec<Finding> {
    by_blocks(origin, trace, |ticks| report(origin, trace, ticks, false).findings).into_iter().flatten().collect()
}

fn report(origin: &Origin, trace: &Trace, ticks: Range<usize>, with_cures: bool) -> Report {
    let ticks = ticks.start..ticks.end.min(trace.len());
    let Some(subject) = Subject::new(origin, trace).filter(|_| !ticks.is_empty()) else { return Report::default() };

    let finding = |candidate: Candidate| {
        let scope =
            Some(Scope::of(trace, &candidate)).filter(|_| subject.settings.is_checked(candidate.kind.name()))?;
        if scope.limit(origin, subject.settings, candidate.kind).is_some_and(|limit| candidate.value <= limit) {
            return None;
        }
        if candidate.kind.is_of_poses() && subject.shows_a_missing_clip(&candidate.ticks) {
            return None;
        }
        let (cause, message) = explain::explain(subject, &candidate)?;
        let cure = with_cures.then(|| cure::find(origin, trace, &candidate, cause)).flatten();
        let flaw = if let Evidence::Flaw(_, flaw) = candidate.evidence { Some(flaw) } else { None };
        let is_limit_given = scope.has_own_limit(origin, candidate.kind);
        let is_slight = !is_limit_given && visibility::is_slight(subject, &candidate);
        let (salience, habit) = (visibility::salience(subject, &candidate), advice::habit(subject, &candidate, cause));
        let is_a_games_slide = candidate.kind == Kind::FootSlide && trace.legend.has_snapshots;
        let advice =
            (cure.is_none() || flaw.is_some() || is_a_games_slide).then(|| advice::give(subject, &candidate, cause));
        let is_beyond_the_remix = credit::is_beyond_the_remix(subject, &candidate);
        let Candidate { kind, tick, ticks, value, joint, place, .. } = candidate;
        Some(Finding {
            kind,
            cause,
            tick,
            ticks,
            value,
            joint,
            message,
            subject: scope.to_string(),
            cure,
            advice,
            flaw,
            place,
            is_beyond_the_remix,
            salience,
            is_slight,
            habit,
        })
    };
    let mut report = Report::default();
    for start in ticks.clone().step_by(BLOCK) {
        let (candidates, footprints) = measure::all(subject, start..ticks.end.min(start + BLOCK));
        report.findings.extend(candidates.into_iter().filter_map(&finding));
        report.footprints.extend(footprints);
    }
    report.findings.sort_by_key(|finding| (finding.ticks.start, finding.kind));
    report
}

/// The same for a whole trace, on every core.
pub(crate) fn findings(origin: &Origin, trace: &Trace) -> Vec<Finding> {
    by_blocks(origin, trace, |ticks| analyse(origin, trace, ticks).findings).into_iter().flatten().collect()
}

/// Measures each block of a trace, on every core.
fn by_blocks<T: Send>(origin: &Origin, trace: &Trace, measure: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    let block = |start: usize| measure(start..(start + BLOCK).min(trace.len()));
    let Some(character) = origin.character().filter(|character| character.smoothing.is_on()) else {
        return (0..trace.len()).into_par_iter().step_by(BLOCK).map(block).collect();
    };
    // A smoother that is run up to a block is only very near to one that came all the way, and a report must be exact.
    // So one core takes it through the next block while another measures this one.
    let reach = |start: usize| trace.clock.after(start + BLOCK, SETTLE_SECONDS);
    let mut poser = Poser::new(character, trace);
    poser.smooth(0..reach(0));
    let with_the_next =
        |start: usize| rayon::join(|| block(start), || poser.smooth(reach(start)..reach(start + BLOCK))).0;
    (0..trace.len()).step_by(BLOCK).map(with_the_next).collect()
}
