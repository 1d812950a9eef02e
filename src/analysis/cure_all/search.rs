//! A greedy search: the cheapest changes that help are taken first, and any that later ones make needless are dropped.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::attempt::Attempt;
use super::candidates::{self, Cost};
use crate::analysis::{Cure, Groups};
use crate::origin::Origin;
use crate::sim::Input;

/// How many ticks times nodes may be played, which bounds the time and gives the same answer on any machine.
const WORK: usize = 50_000_000;
/// However long the run, so many tries are made.
const LEAST_TRIES: usize = 24;
/// A change must gain this share of what is wrong, and a clean run's last fault counts 1.
const WORTH: f64 = 0.04;

const ROUNDS: usize = 3;

pub(super) struct Search<'a> {
    start: &'a Origin,
    input: Option<&'a Input>,
    first: &'a Attempt,
    /// A game's own findings.
    of_the_game: &'a Groups,
    cancelled: &'a AtomicBool,
    tries_left: usize,
    /// The best so far that harms nothing.
    best: Attempt,
}

impl<'a> Search<'a> {
    /// `start` is what the changes are made to, and `first` the run as it was.
    pub fn new(
        start: &'a Origin,
        input: Option<&'a Input>,
        first: &'a Attempt,
        of_the_game: &'a Groups,
        cancelled: &'a AtomicBool,
    ) -> Self {
        let nodes = start.character().map_or(0, |character| character.body.shapes.len()) + 20;
        let tries = (WORK / (first.ticks * nodes).max(1)).max(LEAST_TRIES);
        Self { start, input, first, of_the_game, cancelled, tries_left: tries, best: first.clone() }
    }

    /// Also gives what would clear more, but harms something.
    pub fn run(mut self) -> (Attempt, Option<Attempt>) {
        let mut now = self.first.clone();
        for _ in 0..ROUNDS {
            let before = self.score(&now);
            for cost in Cost::ALL {
                if self.score(&now) > 0.0 {
                    now = self.improve(now, cost);
                }
            }
            if self.score(&now) >= before {
                break;
            }
        }
        let harmful = (now.harms(self.first) > 0).then(|| self.prune(now));
        harmful.iter().for_each(|pruned| self.offer(pruned));
        let best = self.prune(self.best.clone());
        let refused = harmful.filter(|one| one.groups.faults() < best.groups.faults() && one.harms(self.first) > 0);
        (best, refused)
    }

    fn score(&self, attempt: &Attempt) -> f64 {
        attempt.score(self.first)
    }

    fn offer(&mut self, attempt: &Attempt) {
        if attempt.badness < self.best.badness && attempt.harms(self.first) == 0 {
            self.best = attempt.clone();
        }
    }

    fn play(&self, changes: Vec<Cure>) -> Option<Attempt> {
        let edits: Vec<_> = changes.iter().flat_map(|change| change.edits.clone()).collect();
        let setup = self.start.setup().filter(|_| !self.cancelled.load(Relaxed))?.edited(&edits).ok()?;
        Attempt::play(self.start.with_setup(setup).ok()?, changes, self.input, self.of_the_game)
    }

    /// A change replaces any earlier one of the same setting.
    fn with(&self, attempt: &Attempt, change: &Cure) -> Option<Attempt> {
        let stays = |old: &&Cure| old.edits.iter().all(|old| change.edits.iter().all(|new| new.key != old.key));
        self.play(attempt.changes.iter().filter(stays).chain([change]).cloned().collect())
    }

    /// Tries each candidate alone, and then takes those that helped for as long as they still do.
    fn improve(&mut self, mut now: Attempt, cost: Cost) -> Attempt {
        let mut cures = candidates::all(&now, self.input);
        cures.retain(|cure| Cost::of(cure) == cost);
        // The dearer kinds, and the next round, need their share of the tries.
        cures.truncate(self.tries_left / 3);
        self.tries_left -= cures.len();
        let first = self.first;
        let score = |attempt: &Attempt| attempt.score(first);
        let is_worth = |next: &Attempt, now: &Attempt| {
            let (gain, is_gentler) = (score(now) - score(next), next.harms(first) < now.harms(first));
            gain > if is_gentler { 0.0 } else { (WORTH * score(now)).max(0.2) }
        };
        let tried = cures
            .par_iter()
            .filter_map(|cure| self.with(&now, cure).map(|attempt| (self.score(&attempt), cure, attempt)));
        let mut helpful: Vec<_> = tried.collect();
        helpful.iter().for_each(|tried| self.offer(&tried.2));
        helpful.retain(|tried| is_worth(&tried.2, &now));
        helpful.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut taken: Vec<&Cure> = Vec::new();
        for (_, cure, alone) in helpful {
            if self.score(&now) == 0.0 || taken.iter().any(|other| other.edits[0].key == cure.edits[0].key) {
                continue;
            }
            let next = if taken.is_empty() { Some(alone) } else { self.with(&now, cure) };
            if let Some(next) = next.filter(|next| is_worth(next, &now)) {
                self.offer(&next);
                taken.push(cure);
                now = next;
            }
        }
        now
    }

    /// Drops each change that the others can do without, the dearest first.
    fn prune(&self, mut now: Attempt) -> Attempt {
        let mut order = now.changes.clone();
        order.sort_by_key(|change| std::cmp::Reverse(Cost::of(change)));
        for change in order {
            let others = now.changes.iter().filter(|other| other.settings() != change.settings()).cloned().collect();
            let does_as_well = |without: &Attempt| {
                self.score(without) <= self.score(&now) * (1.0 + WORTH / 2.0)
                    && without.harms(self.first) <= now.harms(self.first)
            };
            now = self.play(others).filter(does_as_well).unwrap_or(now);
        }
        now
    }
}
