//! Trying a transition from every phase against a range of fades, and suggesting settings.

mod choice;
mod choose;
mod pair;
mod route;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

pub(crate) use choice::Cell;
use choice::FadeChoice;
pub(crate) use pair::{End, Pair, match_table_seconds, match_table_text, pairs};
use rayon::prelude::*;
use route::Route;

use super::search::Judge;
use super::{Cure, Groups, tour};
use crate::controller::Curve;
use crate::origin::Origin;
use crate::plan::Plan;
use crate::setup::Edit;
use crate::sim::Input;

const PHASES: usize = 16;
const DURATIONS: [f64; 8] = [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5];
/// A suggestion is confirmed on this many phases, since the worst may lie between those of the grid.
const CONFIRMING_PHASES: usize = 4 * PHASES;
/// The steps of progress in one pair.
const STEPS: usize = 1000;

/// One cell as a take.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub input: Input,
    /// The edits to the setup that was swept.
    pub edits: Vec<Edit>,
    pub switch_time: f64,
}

/// One heat map, with the curve that the setup has.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    pub pair: Pair,
    /// Whether the new node starts where its feet match.
    pub matched: bool,
    /// The phases of the outgoing node. There is just 1 for a clip that must play to its end.
    pub phases: Vec<f64>,
    /// In seconds.
    pub durations: Vec<f64>,
    /// By duration, then by phase.
    pub cells: Vec<Vec<Cell>>,
}

impl Grid {
    /// The take that a cell was measured on. It is empty if the plan has no such transition any more.
    pub fn case(&self, plan: &Plan, duration: usize, phase: usize) -> Case {
        let case = || {
            let route = Route::new(&plan.edited(&[]).ok()?, &self.pair)?;
            let duration = *self.durations.get(duration)?;
            let choice = FadeChoice { duration, matched: self.matched, ..FadeChoice::current(&route) };
            let tick = route.tick(*self.phases.get(phase)?);
            Some(Case { input: route.input(tick), edits: choice.edits(&route), switch_time: tick as f64 / plan.rate() })
        };
        case().unwrap_or(Case { input: Input::default(), edits: Vec::new(), switch_time: 0.0 })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub pair: Pair,
    /// Unmatched, then matched where there are feet. None if no input makes this transition.
    pub grids: Vec<Grid>,
    /// The worst faults over all phases, as the setup is.
    pub before: Cell,
    /// The worst faults after `edits`.
    pub after: Cell,
    /// The suggestion. It is empty where nothing is clearly better.
    pub edits: Vec<Edit>,
    /// Whether the start is matched after `edits`.
    pub matched: bool,
    /// The suggestion and what it gains, in one sentence.
    pub summary: String,
    /// What it costs, and what it cannot do.
    pub caveats: Vec<String>,
}

/// Shared between a sweep and whoever waits for it.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

impl Progress {
    /// From 0 to 1.
    pub fn fraction(&self) -> f32 {
        (self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32).min(1.0)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    fn unless_cancelled(&self) -> Option<()> {
        (!self.cancelled.load(Relaxed)).then_some(())
    }
}

/// One outcome for each pair, worked out on all cores. `None` when cancelled.
pub(crate) fn run(plan: &Arc<Plan>, pairs: &[Pair], progress: &Progress) -> Option<Vec<Outcome>> {
    progress.done.store(0, Relaxed);
    progress.total.store(pairs.len() * STEPS, Relaxed);
    let (origin, input, of_no_game) = (Origin::Simulated(plan.clone()), tour(plan), Groups::default());
    let judge = Judge::new(&origin, Some(&input), &of_no_game, &progress.cancelled).ok()?;
    let outcome = |pair: &Pair| {
        let swept = Route::new(plan, pair).and_then(|route| sweep(plan, pair, &route, &judge, progress));
        progress.unless_cancelled()?;
        Some(swept.unwrap_or_else(|| {
            progress.done.fetch_add(STEPS, Relaxed);
            let summary = "No input makes this transition under this setup.".to_owned();
            let (before, after) = Default::default();
            Outcome {
                pair: pair.clone(),
                grids: Vec::new(),
                before,
                after,
                edits: Vec::new(),
                matched: false,
                summary,
                caveats: Vec::new(),
            }
        }))
    };
    pairs.par_iter().map(outcome).collect()
}

fn sweep(plan: &Arc<Plan>, pair: &Pair, route: &Route, on_the_tour: &Judge, progress: &Progress) -> Option<Outcome> {
    let (now, phases) = (FadeChoice::current(route), route.phases(PHASES));
    let starts: &[bool] = if plan.character.feet.feet.is_empty() { &[false] } else { &[false, true] };
    let rows = starts.iter().flat_map(|&matched| DURATIONS.map(|duration| FadeChoice { duration, matched, ..now }));
    let can_suggest = |choice: &FadeChoice| choose::SUGGESTED_SECONDS.contains(&choice.duration);
    let eased = rows.clone().filter(can_suggest).map(|choice| FadeChoice { curve: Curve::Smoothstep, ..choice });
    let choices: Vec<FadeChoice> = rows.chain(eased.filter(|choice| choice.curve != now.curve)).collect();
    let share = STEPS / (choices.len() + 2);
    let measure = |choice: &FadeChoice| {
        progress.unless_cancelled()?;
        choice.run(plan, route, &phases).inspect(|_| _ = progress.done.fetch_add(share, Relaxed))
    };
    let cells: Vec<Vec<Cell>> = choices.par_iter().map(measure).collect::<Option<_>>()?;

    let fine_phases = route.phases(CONFIRMING_PHASES);
    let confirm =
        |choice: &FadeChoice| progress.unless_cancelled().and_then(|()| choice.run(plan, route, &fine_phases));
    let cells_before = confirm(&now)?;
    let before = Cell::worst(&cells_before);
    let is_better = |choice: &FadeChoice, worst: &Cell| {
        choose::is_no_worse(worst, &before) && choose::cost(choice, worst, &now) < choose::cost(&now, &before, &now)
    };
    let worsts = choices.iter().zip(&cells).map(|(choice, cells)| (*choice, Cell::worst(cells)));
    let mut candidates: Vec<_> = worsts
        .filter(|(choice, worst)| {
            can_suggest(choice) && is_better(choice, worst) && (!choice.matched || now.matched || route.may_match)
        })
        .collect();
    candidates.sort_by(|(a, worst_of_a), (b, worst_of_b)| {
        choose::cost(a, worst_of_a, &now).total_cmp(&choose::cost(b, worst_of_b, &now))
    });
    let limits = &plan.settings().checks;
    let harms_no_other = |choice: &FadeChoice| {
        let change = Cure { label: String::new(), edits: choice.edits(route) };
        on_the_tour
            .play(vec![change])
            .is_some_and(|tried| tried.harms.is_empty() && tried.score <= on_the_tour.first.score * (1.0 + 1e-3))
    };
    let confirmed = |(choice, _): &(FadeChoice, Cell)| {
        let cells = confirm(choice).filter(|cells| choose::harms_no_phase(cells, &cells_before, limits))?;
        Some((*choice, Cell::worst(&cells)))
            .filter(|(choice, worst)| is_better(choice, worst) && harms_no_other(choice))
    };
    let (chosen, after) = candidates.iter().find_map(confirmed).unwrap_or((now, before));
    let caveats = choose::caveats(plan, pair, route.plays_once, &chosen, &after);
    progress.done.fetch_add(STEPS - share * choices.len(), Relaxed);

    let grids = starts.iter().zip(cells.chunks(DURATIONS.len())).map(|(&matched, cells)| Grid {
        pair: pair.clone(),
        matched,
        phases: phases.clone(),
        durations: DURATIONS.to_vec(),
        cells: cells.to_vec(),
    });
    let (edits, summary) = (chosen.edits(route), choose::summary(&chosen, &now, &before, &after));
    Some(Outcome {
        pair: pair.clone(),
        grids: grids.collect(),
        before,
        after,
        edits,
        matched: chosen.matched,
        summary,
        caveats,
    })
}
