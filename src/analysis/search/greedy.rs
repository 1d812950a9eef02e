//! A greedy search, stage by stage: each takes what helps most, for as long as that helps and does no harm.

use std::sync::Arc;

use rayon::prelude::*;

use super::candidates::{Cost, Stage, mends_a_cause};
use super::judge::{Attempt, Judge};
use crate::analysis::Cure;

/// A change must gain this share of what is wrong, and at least so much. A clean run's last fault counts over 1.
const WORTH: f64 = 0.02;
const LEAST_GAIN: f64 = 0.2;

pub(super) struct Greedy<'a> {
    judge: &'a Judge<'a>,
    /// Whether a change is taken even if it does harm.
    pub is_reckless: bool,
    /// What a change must also do, from one attempt to the next.
    is_wanted: &'a (dyn Fn(&Attempt, &Attempt) -> bool + Sync),
    /// With the changes that have been taken.
    pub now: Arc<Attempt>,
    /// The most helpful attempt that was refused for its harm.
    pub refused: Option<Arc<Attempt>>,
}

impl<'a> Greedy<'a> {
    pub fn new(judge: &'a Judge<'a>, is_wanted: &'a (dyn Fn(&Attempt, &Attempt) -> bool + Sync)) -> Self {
        Self { judge, is_reckless: false, is_wanted, now: judge.first.clone(), refused: None }
    }

    /// A change replaces any earlier one of the same setting.
    pub fn with(&self, change: &Cure) -> Option<Arc<Attempt>> {
        let stays = |old: &&Cure| old.edits.iter().all(|old| change.edits.iter().all(|new| new.key != old.key));
        self.judge.play(self.now.changes.iter().filter(stays).chain([change]).cloned().collect())
    }

    fn helps(&mut self, next: &Arc<Attempt>) -> bool {
        let helps =
            self.now.score - next.score > (WORTH * self.now.score).max(LEAST_GAIN) && (self.is_wanted)(&self.now, next);
        let is_refused = helps && next.harms.len() > self.now.harms.len() && !self.is_reckless;
        if is_refused && self.refused.as_ref().is_none_or(|known| next.score < known.score) {
            self.refused = Some(next.clone());
        }
        helps && !is_refused
    }

    /// Tries each candidate alone, and then takes those that helped for as long as they still do.
    pub fn improve(&mut self, candidates: &[Cure]) {
        let mut tried: Vec<_> = candidates.par_iter().filter_map(|cure| Some((cure, self.with(cure)?))).collect();
        tried.retain(|(_, attempt)| self.helps(attempt));
        tried.sort_by(|(a, with_a), (b, with_b)| {
            with_a.score.total_cmp(&with_b.score).then(Cost::of(a).cmp(&Cost::of(b)))
        });
        let mut taken: Vec<&Cure> = Vec::new();
        for (cure, _) in tried {
            let is_set = taken.iter().flat_map(|other| &other.edits).any(|edit| edit.key == cure.edits[0].key);
            if let Some(next) = (!is_set).then(|| self.with(cure)).flatten().filter(|next| self.helps(next)) {
                taken.push(cure);
                self.now = next;
            }
        }
    }

    /// Drops each change that the others can do without, the last stage's first. One that mends a cause goes only if it is in the way.
    pub fn prune(&mut self, is_kept: impl Fn(&Cure) -> bool) {
        let mut order = self.now.changes.clone();
        order.retain(|change| !is_kept(change));
        order.sort_by_key(|change| std::cmp::Reverse(Stage::of(change)));
        // Dropping one may make an earlier one needless.
        for change in order.iter().chain(&order) {
            let most = if mends_a_cause(change) { self.now.score - LEAST_GAIN } else { self.now.score * (1.0 + WORTH) };
            let does_as_well =
                |without: &Arc<Attempt>| without.score <= most && without.harms.len() <= self.now.harms.len();
            self.now = self.without(change).filter(does_as_well).unwrap_or(self.now.clone());
        }
    }

    pub fn without(&self, change: &Cure) -> Option<Arc<Attempt>> {
        self.judge
            .play(self.now.changes.iter().filter(|other| other.settings() != change.settings()).cloned().collect())
    }
}
