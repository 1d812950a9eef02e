//! The search on a whole run.

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::candidates::{self, Cost, Stage};
use super::greedy::Greedy;
use super::judge::{Attempt, Judge};
use crate::analysis::cure::techniques;
use crate::analysis::{Comparison, Cure, Finding, Groups};

/// How much work each stage of the first round may do.
const WORK: usize = 9_000_000;
/// A run of more than twice so many ticks is searched on a sample of so many.
const SAMPLE_TICKS: usize = 1900;
/// However long the run, a stage makes so many tries.
const LEAST_TRIES: usize = 4;
/// A change may open the way for one of an earlier stage, or for tuning its own.
const ROUNDS: usize = 3;
/// Fine tuning to a sample would gain little on the whole.
const SAMPLE_ROUNDS: usize = 1;

/// A foot lock that ships, and a mended cause, may make the run this share worse, since they also cure play that the run lacks.
const FOR_OTHER_PLAY: f64 = 0.1;

#[derive(Clone, Debug, Default)]
pub(crate) struct Wishes {
    /// Leave out all that needs code.
    pub values_only: bool,
    /// The game will ship the smoother, so it hides pops, and locks feet unless that does harm.
    pub ships_the_smoother: bool,
    /// Make changes even where they do harm.
    pub anyway: bool,
    /// Search no further, and make those of these changes that are on.
    pub chosen: Option<Vec<Change>>,
}

impl Wishes {
    fn allowed(&self, mut cures: Vec<Cure>) -> Vec<Cure> {
        cures.retain(|cure| !self.values_only || Cost::of(cure) != Cost::Code);
        cures
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub cure: Cure,
    /// What it does beyond the other changes, such as "slide in Run, 33 cm → 8 cm".
    pub gain: String,
    pub is_on: bool,
}

/// A group's worst may be a freak, so its middle one is asked too. The worsts come first.
fn telling(groups: &Groups) -> Vec<&Finding> {
    let groups = groups.worst_first();
    let middles = groups.iter().map(|group| &*group.findings[group.findings.len() / 2]);
    let all = Vec::from_iter(groups.iter().map(|group| group.worst()).chain(middles));
    let at_fault: HashSet<&str> = all.iter().filter(|one| one.is_fault()).map(|one| &*one.subject).collect();
    // A flaw is only a note, but may be the cause of a fault in its clip.
    all.iter()
        .copied()
        .filter(|one| one.is_fault() || (one.flaw.is_some() && at_fault.contains(&*one.subject)))
        .collect()
}

/// The best attempt, its changes, and a better one that was refused for its harm.
type Found = (Arc<Attempt>, Vec<Change>, Option<Arc<Attempt>>);

/// A long run is searched around its worst faults, and what is found there is then played on the whole.
pub(super) fn search(whole: &Judge, wishes: &Wishes) -> Found {
    // Each row's worst comes first, or one habit with many groups would fill the sample.
    let rows = whole.first.groups.rows();
    let findings = rows.iter().map(|row| row.worst()).filter(|one| one.is_fault()).chain(telling(&whole.first.groups));
    let Some(sample) = (whole.ticks > 2 * SAMPLE_TICKS).then(|| whole.of_a_sample(SAMPLE_TICKS, findings)).flatten()
    else {
        return search_on(whole, wishes, ROUNDS);
    };
    let (best, changes, refused) = search_on(&sample, wishes, SAMPLE_ROUNDS);
    match whole.play(best.changes.clone()).filter(|best| wishes.anyway || best.harms.is_empty()) {
        Some(best) => (best, changes, refused),
        None => {
            let mut greedy = Greedy::new(whole, &|_, _| true);
            greedy.improve(&best.changes);
            finish(whole, greedy, wishes)
        }
    }
}

fn search_on(judge: &Judge, wishes: &Wishes, rounds: usize) -> Found {
    let mut greedy = Greedy::new(judge, &|_, _| true);
    greedy.is_reckless = wishes.anyway;
    let tries = (WORK / judge.work().max(1)).max(LEAST_TRIES);
    for round in 0..rounds {
        let score = greedy.now.score;
        // One cause may hide another, as a wrong rate hides a wrong facing, and later stages would hide the second.
        for stage in [Stage::Cause].into_iter().filter(|_| round == 0).chain(Stage::ALL) {
            if stage == Stage::Smoother {
                ship_the_smoother(&mut greedy, wishes);
            }
            let now = greedy.now.clone();
            let faults = telling(&now.groups);
            if faults.is_empty() {
                continue;
            }
            let mut cures = wishes.allowed(candidates::of_stage(stage, &now.origin, &judge.trace_of(&now), &faults));
            cures.truncate((tries >> round).max(LEAST_TRIES));
            greedy.improve(&cures);
        }
        if let Some(refused) = greedy.refused.clone() {
            let tunings = refused.origin.clips_plan().into_iter().flat_map(|plan| candidates::lock_tunings(plan));
            greedy.rescue(&wishes.allowed(tunings.chain(candidates::milder_rates(&refused.changes)).collect()));
        }
        if greedy.now.score >= score {
            break;
        }
    }
    finish(judge, greedy, wishes)
}

/// A game has pops that its remix lacks, so a smoother that ships hides pops whether or not this run gains by it.
fn ship_the_smoother(greedy: &mut Greedy, wishes: &Wishes) {
    let is_off = greedy.now.origin.setup().is_some_and(|setup| !setup.settings().smoother.enabled);
    if wishes.ships_the_smoother && is_off {
        greedy.now = greedy.with(&techniques::hide_pops()).unwrap_or(greedy.now.clone());
    }
}

/// Adds what is wanted for other play than this run, drops what is needless, and says what each change gains.
fn finish(judge: &Judge, mut greedy: Greedy, wishes: &Wishes) -> Found {
    ship_the_smoother(&mut greedy, wishes);
    let plan = greedy.now.origin.clips_plan().filter(|_| wishes.ships_the_smoother).cloned();
    let for_other_play = plan.and_then(|plan| techniques::foot_lock(&plan)).into_iter();
    for cure in for_other_play.chain(std::mem::take(&mut greedy.postponed)) {
        if greedy.now.changes.iter().any(|made| made.shares_a_key(&cure)) {
            continue;
        }
        let is_no_worse = |next: &Arc<Attempt>| {
            next.harms.len() <= greedy.now.harms.len() && next.score <= greedy.now.score * (1.0 + FOR_OTHER_PLAY) + 1.0
        };
        greedy.now = greedy.with(&cure).filter(is_no_worse).unwrap_or(greedy.now.clone());
    }
    greedy.prune(|cure| wishes.ships_the_smoother && cure.edits[0].key.parts().last() == Some(&"enabled"));

    let change = |cure: &Cure| {
        let beyond_the_rest = greedy.without(cure).and_then(|without| gain(&without, &greedy.now));
        let alone = || gain(&judge.first, &*judge.play(vec![cure.clone()])?);
        let gain = beyond_the_rest.or_else(alone).unwrap_or_else(|| "nothing that this run shows".to_owned());
        Change { cure: cure.clone(), gain, is_on: true }
    };
    let mut changes: Vec<Change> = greedy.now.changes.par_iter().map(change).collect();
    changes.sort_by_key(|change| Stage::of(&change.cure));
    let refused = greedy.refused.filter(|refused| refused.score < greedy.now.score);
    (greedy.now, changes, refused)
}

fn gain(without: &Attempt, with: &Attempt) -> Option<String> {
    let mut better = Comparison::between(&without.groups, &with.groups).better;
    better.retain(|shift| shift.kind.is_fault());
    let Some((most, others)) = better.split_first() else {
        let [was, is] = [without, with].map(|attempt| attempt.findings.iter().filter(|one| one.is_fault()).count());
        let percent = (100.0 * (1.0 - with.score / without.score)).round();
        let fewer = (is < was).then(|| format!("the faults come {is} times, in place of {was}"));
        let spared = without.harms.get(with.harms.len()).map(|harm| format!("without it, the others cost {harm}"));
        return fewer.or(spared).or_else(|| {
            (with.score < without.score && percent > 0.0)
                .then(|| format!("the faults that are left count {percent}% less"))
        });
    };
    Some(if others.is_empty() { most.to_string() } else { format!("{most}, and {} more", others.len()) })
}
