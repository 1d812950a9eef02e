//! Finding the fewest and cheapest changes that clear a run's faults. Each is judged by playing the run with it.

mod attempt;
mod candidates;
mod search;
#[cfg(test)]
mod tests;

use std::sync::atomic::AtomicBool;

use attempt::{Attempt, play_or_tour};
pub(crate) use candidates::Cost;

use super::{Cause, Checked, Comparison, Coverage, Cure, Finding, Groups, Kind, Unchanged, uncured};
use crate::error::{Error, Result};
use crate::game::Follower;
use crate::origin::Origin;
use crate::setup::Edit;
use crate::sim::Input;

#[derive(Clone, Debug)]
pub(crate) struct Prescription {
    /// The cheapest first.
    pub changes: Vec<Cure>,
    /// With the changes made.
    pub origin: Origin,
    pub before: Groups,
    pub after: Groups,
    /// Those of `after` that a game has and its remix never had.
    game_only: Groups,
    pub coverage: Coverage,
    /// For a game's run.
    pub remix_gap: Option<RemixGap>,
    /// What it makes worse. Only a `trade` makes anything so.
    pub harm: Option<String>,
    /// Other changes that would clear more, at a cost.
    pub trade: Option<Box<Self>>,
}

/// How far the remix is from the game's poses at worst, with nothing changed.
#[derive(Clone, Debug)]
pub(crate) struct RemixGap {
    pub metres: Option<f64>,
    pub words: String,
}

/// With no input, the built-in player is judged on its tour. Once `cancelled` is set, it ends with what it has.
pub(crate) fn run(
    origin: &Origin,
    input: Option<&Input>,
    is_cut_short: bool,
    cancelled: &AtomicBool,
) -> Result<Prescription> {
    let start = match origin.game() {
        Some(game) => Origin::Captured(game.remixed(true)?),
        None => origin.clone(),
    };
    let found = |origin: &Origin| uncured(origin, &play_or_tour(origin, input)).iter().collect::<Groups>();
    let remix = origin.unchanged_remix().as_ref().map(found);
    let of_the_game = if remix.is_some() { found(origin) } else { Groups::default() };
    let first = Attempt::play(start.clone(), Vec::new(), input, &of_the_game)
        .ok_or_else(|| Error::new("a cure needs the run's models; open them with it"))?;
    let (best, harmful) = search::Search::new(&start, input, &first, &of_the_game, cancelled).run();
    let before = if remix.is_some() { of_the_game.clone() } else { first.groups.clone() };
    let trace = play_or_tour(origin, input);
    let coverage = Checked { is_the_tour: input.is_none(), is_cut_short, ..Checked::whole(origin, &trace) }.coverage();
    let with_unmeasured = |groups: Groups| groups.joined(coverage.faults.iter().collect());
    let remix_gap = origin.game().map(|game| {
        let (_, follower) = Follower::new(game);
        let miss = game.miss(follower.reported());
        let unknown = || "The run has no poses, so how far the remix is from the game is not known.".to_owned();
        RemixGap {
            metres: miss.map(|miss| miss.metres),
            words: miss.map_or_else(unknown, |miss| miss.in_words(follower.reported())),
        }
    });
    let prescribe = |Attempt { mut changes, origin, groups, .. }, harm, trade| {
        changes.sort_by_key(Cost::of);
        let after = remix.as_ref().map(|remix| Unchanged { game: &before, remix }.credit(&groups));
        let mut game_only = after.clone().unwrap_or_default();
        game_only.retain(|worst| groups.size_of(worst) == 0.0);
        let [before, after] = [before.clone(), after.unwrap_or(groups)].map(with_unmeasured);
        let (coverage, remix_gap) = (coverage.clone(), remix_gap.clone());
        Prescription { changes, origin, before, after, game_only, coverage, remix_gap, harm, trade }
    };
    let trade = harmful.map(|one| {
        let harm = one.damage(&first).join("; ");
        Box::new(prescribe(one, Some(harm), None))
    });
    let cured = prescribe(best, None, trade.clone());
    // Changes that mend only what the remix has, and the game lacks, are no cure.
    let is_credited = remix.is_none()
        || Comparison::between(&cured.before, &cured.after).better.iter().any(|shift| shift.kind.is_fault());
    Ok(if is_credited || cured.changes.is_empty() { cured } else { prescribe(first.clone(), None, trade) })
}

/// A game's weights and its root's jumps are played as they came.
fn has_no_setting(finding: &Finding) -> bool {
    matches!((finding.kind, finding.cause), (_, Cause::Weights | Cause::Missing) | (Kind::Pop, Cause::Root))
}

impl Prescription {
    pub fn edits(&self) -> Vec<Edit> {
        self.changes.iter().flat_map(|change| change.edits.clone()).collect()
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
