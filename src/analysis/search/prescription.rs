//! The search on a whole run, and what it has to say.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::candidates::{self, Cost, Stage};
use super::greedy::Greedy;
use super::judge::{Attempt, Judge, play_or_tour};
use crate::analysis::cure::techniques;
use crate::analysis::{Cause, Checked, Comparison, Coverage, Cure, Finding, Groups, Kind, Unchanged, uncured};
use crate::error::Result;
use crate::game::Follower;
use crate::origin::Origin;
use crate::setup::Edit;
use crate::sim::Input;
use crate::trace::Trace;
use rayon::prelude::*;
use std::collections::HashSet;

/// How much work each stage of the first round may do.
const WORK: usize = 8_000_000;
/// A run of more ticks than this is searched on a sample of so many.
const SAMPLE_TICKS: usize = 1900;
/// However long the run, a stage makes so many tries.
const LEAST_TRIES: usize = 4;
/// A change may open the way for one of an earlier stage, or for tuning its own.
const ROUNDS: usize = 3;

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

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub cure: Cure,
    /// What it does beyond the other changes, such as "slide in Run, 33 cm → 8 cm".
    pub gain: String,
    pub is_on: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Prescription {
    /// In the order of the stages.
    pub changes: Vec<Change>,
    /// What was searched, and the same with the changes made.
    pub uncured: Origin,
    pub origin: Origin,
    pub before: Groups,
    pub after: Groups,
    /// Those of `after` that a game has and its remix never had.
    game_only: Groups,
    values_only: bool,
    pub coverage: Coverage,
    /// For a game's run.
    pub remix_gap: Option<RemixGap>,
    /// What it makes worse. The search makes nothing so unless it is asked to.
    pub harm: Option<String>,
    /// What it would make worse, if it were asked to clear more.
    pub refused_harm: Option<String>,
}

/// How far the remix is from the game's poses at worst, with nothing changed.
#[derive(Clone, Debug)]
pub(crate) struct RemixGap {
    pub metres: Option<f64>,
    pub words: String,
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
fn search_any(whole: &Judge, wishes: &Wishes) -> Found {
    // Each row's worst comes first, or one habit with many groups would fill the sample.
    let rows = whole.first.groups.rows();
    let findings = rows.iter().map(|row| row.worst()).filter(|one| one.is_fault()).chain(telling(&whole.first.groups));
    let Some(sample) = whole.of_a_sample(SAMPLE_TICKS, findings) else { return search(whole, wishes) };
    let (best, changes, refused) = search(&sample, wishes);
    match whole.play(best.changes.clone()).filter(|best| wishes.anyway || best.harms.is_empty()) {
        Some(best) => (best, changes, refused),
        None => {
            let mut greedy = Greedy::new(whole, &|_, _| true);
            greedy.improve(&best.changes);
            found(whole, greedy)
        }
    }
}

fn search(judge: &Judge, wishes: &Wishes) -> Found {
    let mut greedy = Greedy::new(judge, &|_, _| true);
    greedy.is_reckless = wishes.anyway;
    let tries = (WORK / judge.work().max(1)).max(LEAST_TRIES);
    for round in 0..ROUNDS {
        let score = greedy.now.score;
        for stage in Stage::ALL {
            // A game has pops that its remix lacks, and the smoother hides those too.
            if (round, stage, wishes.ships_the_smoother) == (0, Stage::Smoother, true) {
                greedy.now = greedy.with(&techniques::hide_pops()).unwrap_or(greedy.now.clone());
            }
            let now = greedy.now.clone();
            let faults = telling(&now.groups);
            if faults.is_empty() {
                continue;
            }
            let mut cures = candidates::of_stage(stage, &now.origin, &judge.trace_of(&now), &faults);
            cures.retain(|cure| !wishes.values_only || Cost::of(cure) != Cost::Code);
            cures.truncate((tries >> round).max(LEAST_TRIES));
            greedy.improve(&cures);
        }
        if let Some(refused) = greedy.refused.as_ref().and_then(|refused| refused.origin.clips_plan()) {
            let tunings = candidates::lock_tunings(refused);
            greedy.rescue(&tunings);
        }
        if greedy.now.score >= score || judge.tries() > 2 * tries {
            break;
        }
    }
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
    found(judge, greedy)
}

fn found(judge: &Judge, greedy: Greedy) -> Found {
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
        return (is < was).then(|| format!("the faults come {is} times, in place of {was}"));
    };
    Some(if others.is_empty() { most.to_string() } else { format!("{most}, and {} more", others.len()) })
}

/// With no input, the built-in player is judged on its tour. Once `cancelled` is set, it ends with what it has.
pub(crate) fn run(
    origin: &Origin,
    input: Option<&Input>,
    is_cut_short: bool,
    wishes: &Wishes,
    cancelled: &AtomicBool,
) -> Result<Prescription> {
    let trace = play_or_tour(origin, input);
    let groups = |origin: &Origin, trace: &Trace| uncured(origin, trace).iter().collect::<Groups>();
    let unchanged = origin.unchanged_remix();
    let (remix, of_the_game) = rayon::join(
        || unchanged.as_ref().map(|remix| groups(remix, &play_or_tour(remix, input))),
        || unchanged.as_ref().map(|_| groups(origin, &trace)).unwrap_or_default(),
    );
    let judge = Judge::new(origin, input, &of_the_game, cancelled)?;
    let (mut best, mut changes, refused) = match &wishes.chosen {
        Some(changes) => {
            let on = changes.iter().filter(|change| change.is_on).map(|change| change.cure.clone());
            (judge.play(on.collect()).unwrap_or(judge.first.clone()), changes.clone(), None)
        }
        None => search_any(&judge, wishes),
    };
    let before = if remix.is_some() { of_the_game.clone() } else { judge.first.groups.clone() };
    let credited = |attempt: &Attempt| match &remix {
        Some(remix) => Unchanged { game: &before, remix }.credit(&attempt.groups),
        None => attempt.groups.clone(),
    };
    // Changes that mend only what the remix has, and the game lacks, are no cure.
    let mends = Comparison::between(&before, &credited(&best)).better.iter().any(|shift| shift.kind.is_fault());
    if remix.is_some() && !mends && wishes.chosen.is_none() && !wishes.ships_the_smoother {
        (best, changes) = (judge.first.clone(), Vec::new());
    }
    let after = credited(&best);
    let mut game_only = after.clone();
    game_only.retain(|worst| best.groups.size_of(worst) == 0.0);

    let coverage = Checked { is_the_tour: input.is_none(), is_cut_short, ..Checked::whole(origin, &trace) }.coverage();
    let [before, after] = [before, after].map(|groups| groups.joined(coverage.faults.iter().collect()));
    let harm_of = |attempt: &Attempt| Some(attempt.harms.join("; ")).filter(|harm| !harm.is_empty());
    Ok(Prescription {
        changes,
        uncured: origin.clone(),
        origin: best.origin.clone(),
        before,
        after,
        game_only,
        values_only: wishes.values_only,
        coverage,
        remix_gap: RemixGap::of(origin),
        harm: harm_of(&best),
        refused_harm: refused.and_then(|refused| harm_of(&refused)),
    })
}

impl RemixGap {
    fn of(origin: &Origin) -> Option<Self> {
        let game = origin.game()?;
        let (_, follower) = Follower::new(game);
        let miss = game.miss(follower.reported());
        let unknown = || "The run has no poses, so how far the remix is from the game is not known.".to_owned();
        let words = miss.map_or_else(unknown, |miss| miss.in_words(follower.reported()));
        Some(Self { metres: miss.map(|miss| miss.metres), words })
    }
}

/// A game's weights and its root's jumps are played as they came.
fn has_no_setting(finding: &Finding) -> bool {
    matches!((finding.kind, finding.cause), (_, Cause::Weights | Cause::Missing) | (Kind::Pop, Cause::Root))
}

impl Prescription {
    pub fn edits(&self) -> Vec<Edit> {
        self.changes.iter().filter(|change| change.is_on).flat_map(|change| change.cure.edits.clone()).collect()
    }

    /// Each kind that was or is found, with its count and its worst, before and after.
    pub fn table(&self) -> impl Iterator<Item = (Kind, [(usize, f64); 2])> {
        let rows =
            Kind::ALL.into_iter().map(|kind| (kind, [&self.before, &self.after].map(|groups| groups.tally(kind))));
        rows.filter(|(_, sides)| sides.iter().any(|side| side.0 > 0))
    }

    /// The worst of each fault that is left, with why.
    pub fn left(&self) -> Vec<(&Finding, String)> {
        let unsolved = self.origin.clips_plan().and_then(|plan| plan.unsolved_legs());
        let why = |finding: &Finding| match (&unsolved, &finding.advice) {
            (_, Some(advice)) if finding.flaw.is_some() || has_no_setting(finding) => advice.clone(),
            (_, Some(advice)) if self.game_only.of(finding).is_some() => {
                format!("The remix does not show it, so no cure can be tried. {advice}")
            }
            _ if finding.is_beyond_the_remix => {
                let advice = finding.advice.as_deref().unwrap_or_default();
                format!(
                    "The remix is as far from the game there as the fault is large, so no cure can be tried. {advice}"
                )
                .trim_end()
                .to_owned()
            }
            _ if self.changes.iter().any(|change| !change.is_on) => {
                "A change that is turned off may clear it.".to_owned()
            }
            _ if self.values_only => "No value that was tried clears it. A change that needs code may.".to_owned(),
            _ if finding.cause == Cause::Unknown
                && self.origin.character().is_some_and(|own| own.smoothing.feet.enabled) =>
            {
                "The foot lock may be what makes it, as the price of the slides that it clears.".to_owned()
            }
            (Some(unsolved), _) if finding.kind == Kind::FootSlide => format!("No fade will do, and {unsolved}."),
            _ => "Nothing that was tried clears it without making something else worse.".to_owned(),
        };
        self.after
            .rows()
            .into_iter()
            .map(|row| row.worst())
            .filter(|worst| worst.is_fault())
            .map(|worst| (worst, why(worst)))
            .collect()
    }
}
