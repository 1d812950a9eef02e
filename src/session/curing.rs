//! Cure all: a search on another thread, whose answer is one step of undo.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::task::Curing;
use super::{Replay, Session, Task};
use crate::analysis::cure_all::{self, Prescription};
use crate::analysis::tour;

use crate::files::{refuse_to_replace, write_whole};
use crate::formats::gltf::with_repaired_clips;

const LABEL: &str = "Cure all";

impl Session {
    /// Whether Cure all would play the tour, since nothing has been driven yet.
    pub fn would_cure_the_tour(&self) -> bool {
        self.origin().plan().is_some() && self.trace().transitions_in(0..self.trace().len()).next().is_none()
    }

    pub fn cure_all(&mut self) {
        self.search_for_cures(self.would_cure_the_tour());
    }

    pub fn cure_the_tour(&mut self) {
        self.search_for_cures(true);
    }

    /// Makes the changes that Cure all held back for their cost, in the same step of undo.
    pub fn cure_anyway(&mut self) {
        let Some(Prescription { changes, trade: Some(trade), .. }) = self.cured.take() else { return };
        let Some((past, old)) = self.swap_origin(trade.origin.clone()) else { return };
        if changes.is_empty() {
            self.history.push(LABEL, past);
            self.baseline = Some(old);
        }
        self.cured = Some(*trade);
    }

    fn search_for_cures(&mut self, is_on_the_tour: bool) {
        self.pause();
        let cancelled = Arc::new(AtomicBool::new(false));
        let (origin, input, flag) =
            (self.origin().clone(), (!is_on_the_tour).then(|| self.take.input.clone()), cancelled.clone());
        let task = Task::spawn(&self.waker, move || cure_all::run(&origin, input.as_ref(), false, &flag));
        self.curing = Some(Curing { task, cancelled, revision: self.revision, is_on_the_tour });
    }

    /// An edit in the meantime drops the search, whose answer would undo it.
    pub(super) fn finish_curing(&mut self) {
        self.curing.take_if(|curing| curing.revision != self.revision);
        let Some((result, is_on_the_tour)) =
            self.curing.as_ref().and_then(|curing| Some((curing.task.poll()?, curing.is_on_the_tour)))
        else {
            return;
        };
        self.curing = None;
        let Some(cured) = self.notices.report(result.flatten()) else { return };
        let before = self.origin().clone();
        match cured.origin.plan().filter(|_| is_on_the_tour) {
            Some(plan) => {
                self.replace_take(LABEL, self.take.with(cured.origin.clone(), tour(plan)));
                self.baseline = Some(Replay::new(before, &self.take.input));
                self.seek(0.0);
            }
            None => self.baseline = self.apply_as(LABEL.to_owned(), &cured.edits()).or(self.baseline.take()),
        }
        self.cured = Some(cured);
    }

    pub fn save_repaired_clips(&mut self, path: &std::path::Path) {
        let Some(plan) = self.origin().clips_plan() else { return };

        let saved = refuse_to_replace(&self.origin().model_paths(), path)
            .and_then(|()| with_repaired_clips(plan))
            .and_then(|(file, _)| write_whole(path, |out| out.write_all(&file)));
        self.announce(saved.map(|()| path.to_owned()));
    }
}
