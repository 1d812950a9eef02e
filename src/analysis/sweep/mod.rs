//! Trying a transition from every phase against a range of fades, and suggesting settings.

mod choice;
mod choose;
mod pair;
mod route;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

pub(crate) use choice::Cell;
use choice::{FadeChoice, Trial};
use choose::Present;
pub(crate) use pair::{End, Pair, match_table_seconds, match_table_text, pairs};
use rayon::prelude::*;
use route::Route;

use super::search::Judge;
use super::{Cure, Groups, explore, tour};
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
            let plan = plan.edited(&[]).ok()?;
            let route = Route::new(&plan, explore(&plan).as_ref(), &self.pair)?;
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
    /// Unmatched, then matched where there are feet. None if no input makes this transition, or none was asked for.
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

/// One outcome for each pair, worked out on all cores. `None` when cancelled. Grids take most of the time.
pub(crate) fn run(plan: &Arc<Plan>, pairs: &[Pair], with_grids: bool, progress: &Progress) -> Option<Vec<Outcome>> {
    progress.done.store(0, Relaxed);
    progress.total.store(pairs.len() * STEPS, Relaxed);
    let (origin, explored, of_no_game) = (Origin::Simulated(plan.clone()), explore(plan), Groups::default());
    let judge_on = |input| Judge::new(&origin, Some(input), &of_no_game, &progress.cancelled).ok();
    let the_tour = explored.is_none().then(|| tour(plan));
    let on_the_tour = the_tour.as_ref().and_then(judge_on);
    let outcome = |pair: &Pair| {
        progress.unless_cancelled()?;
        let swept = Route::new(plan, explored.as_ref(), pair).and_then(|route| {
            let nearby = LazyCell::new(|| {
                Judge::new(&origin, Some(route.surroundings.as_ref()?), &of_no_game, &progress.cancelled).ok()
            });
            let is_harmless = |choice: &FadeChoice| {
                let Some(judge) = on_the_tour.as_ref().or_else(|| nearby.as_ref()) else { return false };
                let tried = match route.surroundings_under(plan, choice.timing(&route)) {
                    Some(trace) => judge.weigh(origin.clone(), Vec::new(), &trace).map(Arc::new),
                    None => judge.play(vec![Cure { label: String::new(), edits: choice.edits(&route) }]),
                };
                tried.is_some_and(|tried| tried.harms.is_empty() && tried.score <= judge.first.score * (1.0 + 1e-3))
            };
            sweep(plan, pair, &route, with_grids, is_harmless, progress)
        });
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

fn sweep(
    plan: &Arc<Plan>,
    pair: &Pair,
    route: &Route,
    with_grids: bool,
    is_harmless: impl Fn(&FadeChoice) -> bool,
    progress: &Progress,
) -> Option<Outcome> {
    let (now, phases) = (FadeChoice::current(route), route.phases(PHASES));
    let starts: &[bool] = if plan.character.feet.feet.is_empty() { &[false] } else { &[false, true] };
    let rows = starts.iter().flat_map(|&matched| DURATIONS.map(|duration| FadeChoice { duration, matched, ..now }));
    let can_suggest = |choice: &FadeChoice| choose::SUGGESTED_SECONDS.contains(&choice.duration);
    let eased = rows.clone().filter(can_suggest).map(|choice| FadeChoice { curve: Curve::Smoothstep, ..choice });
    let choices = rows.clone().chain(eased.filter(|choice| choice.curve != now.curve));
    let mut trials: Vec<Trial> = choices.map(|choice| Trial::new(plan, route, choice)).collect::<Option<_>>()?;
    let rows = if with_grids { rows.count() } else { 0 };
    let share = STEPS / (rows + 4);
    let row = |trial: &mut Trial| {
        let cells = phases.iter().map(|phase| progress.unless_cancelled().map(|()| trial.cell(*phase))).collect();
        progress.done.fetch_add(share, Relaxed);
        cells
    };
    let cells: Vec<Vec<Cell>> = trials[..rows].par_iter_mut().map(row).collect::<Option<_>>()?;

    let present = Present::new(&mut Trial::new(plan, route, now)?, [phases.clone(), route.phases(CONFIRMING_PHASES)]);
    trials.retain(|Trial { choice, .. }| {
        *choice != now && can_suggest(choice) && (!choice.matched || now.matched || route.may_match)
    });
    let before = present.worst;
    let (chosen, after) = present.best(trials, &plan.settings().checks, is_harmless).unwrap_or((now, before));
    let caveats = choose::caveats(plan, pair, route.plays_once, &chosen, &after);
    progress.done.fetch_add(STEPS - share * rows, Relaxed);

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
