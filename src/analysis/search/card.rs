//! The search on one finding, whose answer is the cure on its card. What helps one step may harm the next.

use std::sync::atomic::AtomicBool;

use super::candidates::{self, Stage};
use super::greedy::Greedy;
use super::judge::{Attempt, Judge, cost_of_layers};
use crate::analysis::{Cure, Finding, Groups, Kind};
use crate::origin::Origin;
use crate::sim::Input;
use crate::trace::Trace;

/// How many ticks may be played again for one report. A game's count five times, as its clips are mixed its own way.
const TICKS: usize = 200_000;
/// One finding takes about so many.
const TRIES_A_FINDING: usize = 8;
/// A cure must leave at most this share of its finding.
const CURED_SHARE: f64 = 0.7;

fn tries_allowed(origin: &Origin, ticks: usize) -> usize {
    TICKS / (ticks * origin.plan().map_or(5, |plan| cost_of_layers(plan))).max(1)
}

/// Whether [`vet`] is soon done on a take of so many ticks.
pub(crate) fn is_quick_to_vet(origin: &Origin, ticks: usize) -> bool {
    tries_allowed(origin, ticks) >= TRIES_A_FINDING / 2
}

/// Whether a finding's cure is searched for. Any other's follows from its cause.
pub(crate) fn is_vetted(finding: &Finding) -> bool {
    // A facing is right only if it is so for every step: a strafe has the same slide.
    let is_of_a_clip = |cure: &Cure| Stage::of(cure) == Stage::Cause && cure.edits[0].key.parts()[0] == "clips";
    let mends_the_cause = finding.cure.as_ref().is_some_and(is_of_a_clip);
    matches!(finding.kind, Kind::FootSlide | Kind::TurnSlide) && !mends_the_cause && finding.flaw.is_none()
}

/// Gives a finding the changes of the first stage that shrinks it, or why there are none.
fn search(judge: &Judge, trace: &Trace, finding: &mut Finding) {
    let size = |attempt: &Attempt| {
        let is_the_same = |other: &&Finding| {
            let overlaps = other.ticks.start < finding.ticks.end && finding.ticks.start < other.ticks.end;
            overlaps && (other.kind, &other.joint) == (finding.kind, &finding.joint)
        };
        attempt.findings.iter().filter(is_the_same).map(|other| other.value).fold(0.0, f64::max)
    };
    let shrinks = |now: &Attempt, next: &Attempt| size(next) <= CURED_SHARE * size(now);
    let mut greedy = Greedy::new(judge, &shrinks);
    for stage in Stage::ALL {
        if greedy.now.changes.is_empty() && size(&greedy.now) > 0.0 {
            greedy.improve(&candidates::of_stage(stage, &judge.first.origin, trace, &[finding]));
        }
    }
    let Greedy { now, refused, .. } = greedy;
    let join = |first: Cure, next: Cure| Cure {
        label: format!("{}. {}", first.label, next.label),
        edits: [first.edits, next.edits].concat(),
    };
    finding.cure = now.changes.iter().cloned().reduce(join);
    if finding.cure.is_none() {
        let cost =
            refused.map(|refused| format!(" “{}” would cost more: {}.", refused.changes[0].label, refused.harms[0]));
        let own = finding.advice.take().map(|advice| advice + " ").unwrap_or_default();
        let cost = cost.unwrap_or_default();
        finding.advice =
            Some(format!("{own}No one setting will do.{cost} Cure all, or `fadescope cure`, tries several together."));
    }
}

/// The finding with a cure that does the take no harm.
pub(crate) fn vet(origin: &Origin, input: &Input, mut finding: Finding) -> Finding {
    vet_all(origin, input, 1, std::slice::from_mut(&mut finding));
    finding
}

/// The same for all findings of a take of so many ticks. In one too long for that, the lesser ones are offered no cure.
pub(crate) fn vet_all(origin: &Origin, input: &Input, ticks: usize, findings: &mut [Finding]) {
    let mut worst_first: Vec<&mut Finding> = findings.iter_mut().filter(|finding| is_vetted(finding)).collect();
    worst_first.sort_by(|a, b| Finding::worst_first(a, b));
    let (of_the_game, cancelled, most) = (Groups::default(), AtomicBool::new(false), tries_allowed(origin, ticks));
    let judge =
        (most > 0 && !worst_first.is_empty()).then(|| Judge::new(origin, Some(input), &of_the_game, &cancelled));
    let judge = judge.and_then(Result::ok).map(|judge| (judge.trace_of(&judge.first), judge));
    for finding in worst_first {
        match &judge {
            Some((trace, judge)) if judge.tries() < most => search(judge, trace, finding),
            _ => {
                finding.cure = None;
                finding.advice.get_or_insert_with(|| {
                    "The run is too long to try a cure here. Cure all, or `fadescope cure`, looks for one.".to_owned()
                });
            }
        }
    }
}
