//! Weighing smoothness against response time.

use std::ops::RangeInclusive;

use super::choice::{Cell, FadeChoice, Trial};
use super::{Pair, match_table_seconds};
use crate::analysis::Kind;
use crate::analysis::comparison::is_harm;
use crate::analysis::search::badness;
use crate::plan::Plan;
use crate::setup::Checks;

/// A shorter fade looks like a cut, and a longer one feels late.
pub(super) const SUGGESTED_SECONDS: RangeInclusive<f64> = 0.1..=0.3;
/// A fade of so many seconds counts 1, as it feels late.
const FADE_UNIT: f64 = 0.5;
/// What each changed key counts, so that a setting stays unless changing it shows.
const CHANGE_COST: f64 = 0.16;

fn cost(choice: &FadeChoice, worst: &Cell, now: &FadeChoice) -> f64 {
    let changes = [choice.duration != now.duration, choice.matched != now.matched, choice.curve != now.curve];
    worst.sizes().into_iter().map(|(kind, size)| badness(kind, size)).sum::<f64>()
        + choice.duration / FADE_UNIT
        + CHANGE_COST * changes.into_iter().filter(|changed| *changed).count() as f64
}

fn is_no_worse(after: &Cell, before: &Cell) -> bool {
    let mut sizes = before.sizes().into_iter().zip(after.sizes());
    !sizes.any(|((kind, was), (_, now))| is_harm(kind, [was, now], before.pop - after.pop))
}

pub(super) fn summary(chosen: &FadeChoice, now: &FadeChoice, before: &Cell, after: &Cell) -> String {
    let sizes =
        Vec::from_iter(before.sizes().into_iter().zip(after.sizes()).map(|((kind, was), (_, now))| (kind, was, now)));
    let sizes = sizes.iter().filter(|(kind, before, after)| kind.format(before.max(*after)) != kind.format(0.0)).map(
        |&(kind, before, after)| {
            let (label, before, after) = (kind.label().to_lowercase(), kind.format(before), kind.format(after));
            if before == after { format!("{label} {before}") } else { format!("{label} {before} → {after}") }
        },
    );
    let sizes = sizes.collect::<Vec<_>>().join(", ");
    let sizes = if sizes.is_empty() { "no slide, jolt or pop".to_owned() } else { format!("worst {sizes}") };
    let start = if chosen.matched { ", starting where the feet match" } else { "" };
    let verb = if chosen == now { "Keep the" } else { "Use a" };
    format!("{verb} {} s {} fade{start}: {sizes}.", chosen.duration, chosen.curve.name())
}

/// A slide may grow by this many metres from one phase, and be the same to the eye.
const UNSEEN: f64 = 0.02;

/// The worst phase may gain much while a plain one loses, and a player meets them all.
fn harms_a_phase(after: &Cell, before: &Cell, limits: &Checks) -> bool {
    let allowed = limits.foot_slide.max(before.foot_slide + UNSEEN);
    is_harm(Kind::FootSlide, [allowed, after.foot_slide], before.pop - after.pop)
}

/// The setup's own fade from some phases, which a suggestion must beat.
pub(super) struct Present {
    choice: FadeChoice,
    pub worst: Cell,
    /// Each with its cell. The worst come first, since a choice is likeliest to fail there.
    phases: [Vec<(f64, Cell)>; 2],
}

impl Present {
    /// Choices are ranked on the first list of phases, and confirmed on the second.
    pub fn new(trial: &mut Trial, phases: [Vec<f64>; 2]) -> Self {
        let choice = trial.choice;
        let phases = phases.map(|phases| {
            let mut cells: Vec<_> = phases.into_iter().map(|phase| (phase, trial.cell(phase))).collect();
            cells.sort_by(|(_, a), (_, b)| cost(&choice, b, &choice).total_cmp(&cost(&choice, a, &choice)));
            cells
        });
        Self { choice, worst: Cell::worst(&Vec::from_iter(phases[1].iter().map(|(_, cell)| *cell))), phases }
    }

    fn is_beaten_by(&self, choice: &FadeChoice, worst: &Cell) -> bool {
        let now = &self.choice;
        is_no_worse(worst, &self.worst) && cost(choice, worst, now) < cost(now, &self.worst, now)
    }

    /// The worst of all phases, unless one of them shows that the choice is no better.
    fn confirm(&self, trial: &mut Trial, limits: &Checks) -> Option<Cell> {
        self.phases[1].iter().try_fold(Cell::default(), |worst, (phase, before)| {
            let cell = trial.cell(*phase);
            let worst = Cell::worst(&[worst, cell]);
            (self.is_beaten_by(&trial.choice, &worst) && !harms_a_phase(&cell, before, limits)).then_some(worst)
        })
    }

    /// The choice that costs least, of those that are better and harmless, with its worst faults.
    ///
    /// A further phase can only add to a choice's cost, so the cheapest so far is the only one that is tried further.
    pub fn best(
        &self,
        trials: Vec<Trial>,
        limits: &Checks,
        is_harmless: impl Fn(&FadeChoice) -> bool,
    ) -> Option<(FadeChoice, Cell)> {
        let mut open: Vec<_> =
            trials.into_iter().map(|trial| (trial, Cell::default(), self.phases[0].iter())).collect();
        loop {
            open.retain(|(trial, worst, _)| self.is_beaten_by(&trial.choice, worst));
            let costs = open.iter().map(|(trial, worst, _)| cost(&trial.choice, worst, &self.choice));
            let (cheapest, _) = costs.enumerate().min_by(|(_, a), (_, b)| a.total_cmp(b))?;
            let (trial, worst, untried) = &mut open[cheapest];
            if let Some((phase, _)) = untried.next() {
                *worst = Cell::worst(&[*worst, trial.cell(*phase)]);
            } else if let Some(worst) = self.confirm(trial, limits).filter(|_| is_harmless(&trial.choice)) {
                return Some((trial.choice, worst));
            } else {
                drop(open.remove(cheapest));
            }
        }
    }
}

/// What the summary's figures do not say.
pub(super) fn caveats(plan: &Plan, pair: &Pair, plays_once: bool, chosen: &FadeChoice, after: &Cell) -> Vec<String> {
    let starts = match_table_seconds(plan, pair)
        .filter(|_| chosen.matched && plays_once)
        .into_iter()
        .flatten()
        .flat_map(|(_, starts)| starts);
    let skips = starts
        .reduce(f64::max)
        .filter(|latest| *latest > 0.05)
        .map(|latest| format!("That skips up to the first {latest:.2} s of {}.", pair.to));
    let slides = (after.foot_slide > plan.settings().checks.foot_slide)
        .then(|| "No fade will do for the slide; `fadescope cure` tries a foot lock and more.".to_owned());
    skips.into_iter().chain(slides).collect()
}
