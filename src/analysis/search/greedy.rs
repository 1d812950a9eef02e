//! A greedy search, stage by stage: each takes what helps most, for as long as that helps and does no harm.

use std::cmp::Ordering;
use std::sync::Arc;

use rayon::prelude::*;

use super::candidates::{Cost, Stage, mends_a_cause};
use super::judge::{Attempt, Judge};
use crate::analysis::Cure;

/// A change must gain this share of what is wrong, and at least so much. A clean run's last fault counts over 1.
const WORTH: f64 = 0.02;
const LEAST_GAIN: f64 = 0.2;

/// A change that mends a cause must leave at most this share of the faults that asked for it.
const LEFT_OF_A_CAUSE: f64 = 0.3;

/// A right rate is worth having even where the run's score is no better for it: it moves the phase of every later switch.
fn ends_its_faults(change: &Cure, before: &Attempt, after: &Attempt) -> bool {
    let [was, is] = [before, after].map(|attempt| attempt.asking_for(change));
    mends_a_cause(change) && was > 0.0 && is <= LEFT_OF_A_CAUSE * was
}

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
    /// Changes that mend a cause, but did harm before the later stages had hidden its symptoms.
    pub postponed: Vec<Cure>,
}

impl<'a> Greedy<'a> {
    pub fn new(judge: &'a Judge<'a>, is_wanted: &'a (dyn Fn(&Attempt, &Attempt) -> bool + Sync)) -> Self {
        Self { judge, is_reckless: false, is_wanted, now: judge.first.clone(), refused: None, postponed: Vec::new() }
    }

    pub fn with(&self, change: &Cure) -> Option<Arc<Attempt>> {
        self.judge.play(with(&self.now.changes, change))
    }

    fn helps(&mut self, change: &Cure, next: &Arc<Attempt>) -> bool {
        let mends = ends_its_faults(change, &self.now, next);
        let helps = (self.gains(next) || mends) && (self.is_wanted)(&self.now, next);
        let is_refused = helps && next.harms.len() > self.now.harms.len() && !self.is_reckless;
        if is_refused && self.refused.as_ref().is_none_or(|known| next.score < known.score) {
            self.refused = Some(next.clone());
        }
        self.postponed.extend((is_refused && mends).then(|| change.clone()));
        helps && !is_refused
    }

    /// Looks near the refused attempt for a better one than this that does no harm: with one change less, or one of
    /// `tunings` more. So one change's harm blocks no other's gain.
    pub fn rescue(&mut self, tunings: &[Cure]) {
        let Some(refused) = self.refused.clone().filter(|refused| refused.score < self.now.score) else { return };
        let less = refused.changes.iter().map(|change| without(&refused.changes, change));
        let near: Vec<_> = tunings.iter().map(|tuning| with(&refused.changes, tuning)).chain(less).collect();
        let mut tried: Vec<_> = near.into_par_iter().filter_map(|changes| self.judge.play(changes)).collect();
        tried.retain(|next| next.harms.len() <= self.now.harms.len() && self.gains(next));
        self.now = tried.into_iter().min_by(|a, b| a.score.total_cmp(&b.score)).unwrap_or(self.now.clone());
    }

    fn gains(&self, next: &Attempt) -> bool {
        self.now.score - next.score > (WORTH * self.now.score).max(LEAST_GAIN)
    }

    /// Tries each candidate alone, and then takes those that helped for as long as they still do.
    pub fn improve(&mut self, candidates: &[Cure]) {
        let mut tried: Vec<_> = candidates.par_iter().filter_map(|cure| Some((cure, self.with(cure)?))).collect();
        // Of several rates for one clip, the right one is that which leaves least to mend.
        let rank = |(cure, attempt): &(&Cure, Arc<Attempt>)| match ends_its_faults(cure, &self.now, attempt) {
            true => (false, attempt.asking_for(cure), attempt.score, Cost::of(cure)),
            false => (true, 0.0, attempt.score, Cost::of(cure)),
        };
        tried.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal));
        tried.retain(|(cure, attempt)| self.helps(cure, attempt));
        let mut taken: Vec<&Cure> = Vec::new();
        for (cure, _) in tried {
            let is_set = taken.iter().any(|other| other.shares_a_key(cure));
            if let Some(next) = (!is_set).then(|| self.with(cure)).flatten().filter(|next| self.helps(cure, next)) {
                taken.push(cure);
                self.now = next;
            }
        }
    }

    /// Drops each change that the others can do without, the last stage's first. One that mends a cause goes only if it is in the way.
    pub fn prune(&mut self, is_kept: impl Fn(&Cure) -> bool) {
        let mut order = self.now.changes.clone();
        order.retain(|change| !is_kept(change) && !ends_its_faults(change, &self.judge.first, &self.now));
        order.sort_by_key(|change| std::cmp::Reverse(Stage::of(change)));
        // The judge remembers these, so all cores share the first of the work.
        order.par_iter().for_each(|change| _ = self.without(change));
        // Dropping one may make an earlier one needless.
        for change in order.iter().chain(&order) {
            let most = if mends_a_cause(change) { self.now.score - LEAST_GAIN } else { self.now.score * (1.0 + WORTH) };
            let does_as_well =
                |without: &Arc<Attempt>| without.score <= most && without.harms.len() <= self.now.harms.len();
            self.now = self.without(change).filter(does_as_well).unwrap_or(self.now.clone());
        }
    }

    pub fn without(&self, change: &Cure) -> Option<Arc<Attempt>> {
        self.judge.play(without(&self.now.changes, change))
    }
}

/// A change replaces any earlier one of the same setting.
fn with(changes: &[Cure], change: &Cure) -> Vec<Cure> {
    changes.iter().filter(|old| !old.shares_a_key(change)).chain([change]).cloned().collect()
}

fn without(changes: &[Cure], change: &Cure) -> Vec<Cure> {
    changes.iter().filter(|other| other.settings() != change.settings()).cloned().collect()
}
