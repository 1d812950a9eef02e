//! Cure all: a search on another thread, whose answer is one step of undo.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::task::Curing;
use super::{Replay, Session, Task};
use crate::analysis::search::{self, Wishes};
use crate::analysis::tour;

use crate::files::{refuse_to_replace, write_whole};
use crate::formats::cures;
use crate::formats::gltf::with_repaired_clips;
use crate::origin::Origin;

const LABEL: &str = "Cure all";

/// What the user has asked of Cure all.
#[derive(Clone, Copy, Default)]
pub(crate) struct Aim {
    pub is_on_the_tour: bool,
    pub values_only: bool,
}

impl Session {
    /// Whether Cure all would play the tour, since nothing has been driven yet.
    pub fn would_cure_the_tour(&self) -> bool {
        self.origin().plan().is_some() && self.trace().transitions_in(0..self.trace().len()).next().is_none()
    }

    pub fn cure_all(&mut self) {
        let Aim { is_on_the_tour, values_only } = self.cure_aim;
        let wishes = Wishes { values_only, ..Wishes::default() };
        self.search_for_cures(self.origin().clone(), is_on_the_tour || self.would_cure_the_tour(), wishes, false);
    }

    /// Makes the changes that Cure all held back for their harm, in the same step of undo.
    pub fn cure_anyway(&mut self) {
        self.cure_again(Wishes { values_only: self.cure_aim.values_only, anyway: true, ..Wishes::default() });
    }

    /// Turns one of Cure all's changes on or off, in the same step of undo.
    pub fn choose_cure(&mut self, index: usize, is_on: bool) {
        let Some(mut changes) = self.cured.as_ref().map(|cured| cured.changes.clone()) else { return };
        changes.get_mut(index).into_iter().for_each(|change| change.is_on = is_on);
        self.cure_again(Wishes { chosen: Some(changes), values_only: self.cure_aim.values_only, ..Wishes::default() });
    }

    fn cure_again(&mut self, wishes: Wishes) {
        let Some(cured) = &self.cured else { return };
        let (uncured, is_again) =
            (cured.uncured.clone(), self.history.next_undo() == Some(LABEL) && !cured.changes.is_empty());
        self.search_for_cures(uncured, false, wishes, is_again);
    }

    fn search_for_cures(&mut self, origin: Origin, is_on_the_tour: bool, wishes: Wishes, is_again: bool) {
        self.pause();
        let cancelled = Arc::new(AtomicBool::new(false));
        let is_on_the_tour = is_on_the_tour && origin.plan().is_some();
        let (input, flag) = ((!is_on_the_tour).then(|| self.take.input.clone()), cancelled.clone());
        let task = Task::spawn(&self.waker, move || search::run(&origin, input.as_ref(), false, &wishes, &flag));
        self.curing = Some(Curing { task, cancelled, revision: self.revision, is_on_the_tour, is_again });
    }

    /// An edit in the meantime drops the search, whose answer would undo it.
    pub(super) fn finish_curing(&mut self) {
        self.curing.take_if(|curing| curing.revision != self.revision);
        let Some(result) = self.curing.as_ref().and_then(|curing| curing.task.poll()) else { return };
        let Some((curing, cured)) = self.curing.take().zip(self.notices.report(result.flatten())) else { return };
        match cured.origin.plan().filter(|_| curing.is_on_the_tour) {
            Some(plan) => {
                self.replace_take(LABEL, self.take.with(cured.origin.clone(), tour(plan)));
                self.baseline = Some(Replay::new(cured.uncured.clone(), &self.take.input));
                self.seek(0.0);
            }
            None if curing.is_again => drop(self.swap_origin(cured.origin.clone())),
            None => {
                if let Some(uncured) = self.apply_as(LABEL.to_owned(), &cured.edits()) {
                    self.baseline = Some(uncured);
                    // The worst fault's moment shows the most between the baseline and the cure.
                    self.seek_tick(cured.before.rows().first().map_or(self.tick(), |row| row.worst().tick));
                }
            }
        }
        self.cured = Some(cured);
    }

    pub fn save_cures(&mut self, path: &std::path::Path) {
        let Some(character) = self.origin().character() else { return };
        let saved = refuse_to_replace(&self.origin().model_paths(), path).and_then(|()| cures::write(character, path));
        self.announce(saved.map(|()| path.to_owned()));
    }

    pub fn save_repaired_clips(&mut self, path: &std::path::Path) {
        let Some(plan) = self.origin().clips_plan() else { return };

        let saved = refuse_to_replace(&self.origin().model_paths(), path)
            .and_then(|()| with_repaired_clips(plan))
            .and_then(|(file, _)| write_whole(path, |out| out.write_all(&file)));
        self.announce(saved.map(|()| path.to_owned()));
    }
}
