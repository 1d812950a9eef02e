//! Trying a finding's cure on the whole take before it is offered, since what helps one step may harm the next.

use std::collections::HashMap;

use rayon::prelude::*;

use super::cure::techniques;
use super::{Comparison, Cure, Finding, Groups, Kind, analyse, uncured};
use crate::origin::Origin;
use crate::sim::Input;

/// How many ticks may be played again for one report. A game's count ten times, as each is posed.
const TICKS: usize = 400_000;
/// One finding takes up to so many: the take as it is, its remix, and each of its options.
const REPLAYS_A_FINDING: usize = 5;

fn replays_allowed(origin: &Origin, ticks: usize) -> usize {
    TICKS / (ticks * if origin.game().is_some() { 10 } else { 1 }).max(1)
}

/// Whether [`vet`] is soon done on a take of so many ticks.
pub(crate) fn is_quick_to_vet(origin: &Origin, ticks: usize) -> bool {
    replays_allowed(origin, ticks) >= REPLAYS_A_FINDING
}

fn played(origin: &Origin, input: &Input) -> Groups {
    uncured(origin, &origin.play(input).0).iter().collect()
}

/// What a cure is held against: the take's own findings, or for a game's run those of its remix.
fn reference(origin: &Origin, input: &Input, own: impl FnOnce() -> Groups) -> Groups {
    origin.unchanged_remix().map_or_else(own, |remix| played(&remix, input))
}

/// What comes of playing the take with a cure. `None` if the setup cannot hold it.
fn outcome(origin: &Origin, input: &Input, before: &Groups, cure: &Cure) -> Option<Comparison> {
    let cured = origin.with_setup(origin.setup()?.edited(&cure.edits).ok()?).ok()?;
    Some(Comparison::between(before, &played(&cured, input)))
}

/// A pop hides the slide that its cure then shows, so that cure is always offered.
fn has_a_cure_to_vet(finding: &Finding) -> bool {
    // A rate mends the cause. It also moves the phase at every later switch, which is no harm of its own.
    let is_a_rate = |cure: &Cure| cure.edits.iter().all(|edit| matches!(edit.key.parts()[..], ["clips", _, "speed"]));
    matches!(finding.kind, Kind::FootSlide | Kind::TurnSlide | Kind::Jolt)
        && finding.cure.as_ref().is_some_and(|cure| !is_a_rate(cure))
}

/// Whether a finding that was made at a glance must go through [`vet`] before its cure is shown.
pub(crate) fn is_vetted(finding: &Finding) -> bool {
    finding.kind == Kind::FootSlide || has_a_cure_to_vet(finding)
}

/// The finding's own cure, and then the foot lock with what it needs.
fn options(origin: &Origin, finding: &Finding) -> Vec<Cure> {
    let own = finding.cure.iter().cloned();
    let Some(plan) = origin.plan().filter(|_| finding.kind != Kind::Jolt) else { return own.collect() };
    let lock = techniques::foot_lock(plan);
    let with_root = lock.as_ref().map(|lock| {
        let parts =
            [Some(lock.clone()), techniques::root_motion(plan), techniques::jump_in_air(plan)].into_iter().flatten();
        Cure {
            label: "Lock planted feet, and keep the root with them".to_owned(),
            edits: parts.flat_map(|part| part.edits).collect(),
        }
    });
    own.chain(lock).chain(with_root).collect()
}

fn choose(finding: &mut Finding, options: Vec<Cure>, mut outcome: impl FnMut(&Cure) -> Option<Comparison>) {
    let mut harm = None;
    finding.cure = options.into_iter().find(|cure| {
        let Some(outcome) = outcome(cure) else { return false };
        let worst = outcome.harms().next();
        harm =
            harm.take().or(worst.as_ref().map(|worst| format!("“{}” would cost more elsewhere: {worst}.", cure.label)));
        worst.is_none()
    });
    if let Some(harm) = harm.filter(|_| finding.cure.is_none() && finding.advice.is_none()) {
        finding.advice =
            Some(format!("No one setting will do. {harm} Cure all, or `fadescope cure`, tries several together."));
    }
}

/// The finding with a cure that makes nothing in the take worse, or with why there is none.
pub(crate) fn vet(origin: &Origin, input: &Input, finding: Finding) -> Finding {
    let trace = origin.play(input).0;
    let rehearsed = analyse(origin, &trace, finding.ticks.start..finding.ticks.start + 1).findings;
    let mut finding = rehearsed.into_iter().find(|own| own.is(&finding) && own.flaw == finding.flaw).unwrap_or(finding);
    if has_a_cure_to_vet(&finding) {
        let before = reference(origin, input, || uncured(origin, &trace).iter().collect());
        let options = options(origin, &finding);
        choose(&mut finding, options, |cure| outcome(origin, input, &before, cure));
    }
    finding
}

/// The same for all of a take's findings. In a take too long for that, the lesser ones are offered no cure.
pub(crate) fn vet_all(origin: &Origin, input: &Input, ticks: usize, findings: &mut [Finding]) {
    let mut worst_first: Vec<&Finding> = findings.iter().filter(|finding| has_a_cure_to_vet(finding)).collect();
    worst_first.sort_by(|a, b| Finding::worst_first(a, b));
    let (mut cures, most) = (HashMap::new(), replays_allowed(origin, ticks));
    for cure in worst_first.into_iter().flat_map(|finding| options(origin, finding)) {
        if cures.len() < most {
            cures.insert(cure.settings(), cure);
        }
    }
    let before =
        if cures.is_empty() { Groups::default() } else { reference(origin, input, || findings.iter().collect()) };
    let outcomes: HashMap<_, _> =
        cures.into_par_iter().map(|(name, cure)| (name, outcome(origin, input, &before, &cure))).collect();
    for finding in findings.iter_mut().filter(|finding| has_a_cure_to_vet(finding)) {
        let (tried, untried): (Vec<Cure>, Vec<Cure>) =
            options(origin, finding).into_iter().partition(|cure| outcomes.contains_key(&cure.settings()));
        choose(finding, tried, |cure| outcomes[&cure.settings()].clone());
        if let Some(cure) = untried.first().filter(|_| finding.cure.is_none() && finding.advice.is_none()) {
            finding.advice = Some(format!(
                "“{}” might help, but the run is too long to try it here, and it may do harm. `fadescope cure` tries it.",
                cure.label
            ));
        }
    }
}
