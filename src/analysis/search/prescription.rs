//! What the search has to say of a run: its changes, what they gain, and what is left.

use std::sync::atomic::AtomicBool;

use super::judge::{Attempt, Judge, play_or_tour};
use super::whole::{Change, Wishes, search};
use crate::analysis::{Cause, Checked, Comparison, Coverage, Finding, Groups, Kind, Unchanged, uncured};
use crate::error::Result;
use crate::game::Follower;
use crate::origin::Origin;
use crate::setup::Edit;
use crate::sim::Input;
use crate::trace::Trace;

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
    pub remix_miss: Option<RemixMiss>,
    /// What it makes worse. The search makes nothing so unless it is asked to.
    pub harm: Option<String>,
    /// What it would make worse, if it were asked to clear more.
    pub refused_harm: Option<String>,
}

/// How far the remix is from the game's poses at worst, with nothing changed.
#[derive(Clone, Debug)]
pub(crate) struct RemixMiss {
    pub metres: Option<f64>,
    pub words: String,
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
        None => search(&judge, wishes),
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
    game_only.retain(|worst| worst.is_scripted() || best.groups.size_of(worst) == 0.0);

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
        remix_miss: RemixMiss::of(origin),
        harm: harm_of(&best),
        refused_harm: refused.and_then(|refused| harm_of(&refused)),
    })
}

impl RemixMiss {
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
