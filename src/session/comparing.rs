//! An earlier run, A, held against the take, B, by transition.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::others::{Aligned, Beside, Compared};
use super::{Level, Mode, Replay, Session, Task};
use crate::analysis::Checked;
use crate::analysis::diff::by_transition::{Run, Table};
use crate::character::Models;
use crate::files::file_name;
use crate::game::{Feed, Game};
use crate::open::{Opened, is_a_run, open_beside, take_earlier_runs};
use crate::origin::Origin;
use crate::sim::Input;
use crate::trace::{Chunks, Clock};

/// While B grows, the table is made again after so many frames.
const REMADE_EVERY: usize = 60;
/// The seconds that play before a switch, and after its fade and its fault.
const MARGIN: f64 = 0.5;
/// A slide that lasts longer is cut off, in seconds.
const LONGEST: f64 = 2.0;

impl Session {
    /// Opens files that were picked or dropped, in no order that means anything. Of several runs, the newest is the take.
    pub fn open_together(&mut self, mut files: Vec<PathBuf>) {
        if files.iter().filter(|file| is_a_run(file)).count() > 1 {
            files.sort_by_cached_key(|file| {
                std::fs::metadata(file).and_then(|file| file.modified()).ok().filter(|_| is_a_run(file))
            });
        }
        self.others.open(take_earlier_runs(&mut files), Beside::Either);
        self.open(files);
    }

    /// Opens the runs that were asked for, one at a time and once the take is there.
    pub(super) fn open_others(&mut self) {
        if let Some((path, purpose, task)) = self.others.loading.take() {
            match task.poll().map(|opened| self.notices.report(opened.flatten())) {
                None => self.others.loading = Some((path, purpose, task)),
                Some(opened) => opened.into_iter().for_each(|opened| self.adopt_other(&path, purpose, opened)),
            }
        }
        if self.loading.is_none()
            && self.others.loading.is_none()
            && let Some((path, purpose)) = self.others.waiting.pop_front()
        {
            let read = path.clone();
            self.others.loading = Some((path, purpose, Task::spawn(&self.waker, move || open_beside(&read))));
        }
    }

    fn adopt_other(&mut self, path: &Path, purpose: Beside, opened: Opened) {
        let Opened { origin, input, range, warnings, failure, .. } = opened;
        self.notices.list(warnings);
        failure.into_iter().for_each(|failure| self.notices.add(Level::Error, failure));
        let character = |origin: &Origin| origin.game()?.feed.about.character.clone();
        let is_another = character(&origin).zip(character(self.origin())).is_some_and(|(theirs, ours)| theirs != ours);
        let input = input.unwrap_or_default();
        if purpose == Beside::Character || (purpose == Beside::Either && is_another) {
            return self.add_character(Replay::new(origin, &input));
        }
        if let Some(replaced) = self.others.compared.as_ref().filter(|_| purpose == Beside::Either) {
            self.notices.add(Level::Info, format!("Two runs are compared at a time, so {} is closed.", replaced.name));
        }
        let origin = origin.game().and_then(|game| self.judged_alike(&game.feed, origin.models())).unwrap_or(origin);
        let replay = Replay::new(origin, &input);
        let start = range.map_or(0, |[from, _]| replay.trace.clock.first_at(from));
        self.others.compared = Some(Compared { start, is_kept: true, ..Compared::new(file_name(path), replay) });
        self.others.files_compared += 1;
    }

    /// A game's own run under the take's setup, so that both have the same feet and limits.
    fn judged_alike(&self, feed: &Arc<Feed>, own: Option<&Arc<Models>>) -> Option<Origin> {
        let take = self.origin().game()?;
        let models = own.or(take.models.as_ref()).cloned();
        Game::new(feed.clone(), models, take.setup.clone()).ok().map(Origin::Captured)
    }

    /// Makes A the run that the shown character had before its game was started again.
    pub(super) fn compare_with_the_last_run(&mut self) {
        if self.others.compared.as_ref().is_some_and(|compared| compared.is_kept) {
            return;
        }
        let last = self.shown_visit().and_then(|shown| self.link.run_before(shown));
        self.others.compared = last.and_then(|visit| {
            let origin = self.judged_alike(visit.feed.as_ref()?, None)?;
            Some(Compared::new(
                format!("{}. {}", visit.guest.number, visit.name),
                Replay::new(origin, &Input::default()),
            ))
        });
    }

    pub(super) fn keep_up_the_comparison(&mut self) {
        let is_growing = self.origin().is_being_sent() || (self.take.is_driven() && self.playhead.mode == Mode::Live);
        let (b, Some(compared)) = (&self.take.replay, &mut self.others.compared) else { return };
        let is_over = self.playhead.is_live() || self.playhead.range.is_none();
        compared.aligned.take_if(|aligned| is_over || aligned.take_number != self.take_number);
        compared.replay.analyse(0.0, false, &self.waker);
        if let Some(table) = compared.task.as_ref().and_then(Task::poll) {
            (compared.table, compared.task) = (self.notices.report(table), None);
        }
        if compared.made_of.take_if(|(take_number, ..)| *take_number != self.take_number).is_some() {
            (compared.table, compared.task) = (None, None);
        }
        let of =
            (self.take_number, self.revision, is_growing, b.trace.len() / if is_growing { REMADE_EVERY } else { 1 });
        let is_early = compared.replay.findings.is_busy() || (b.findings.is_busy() && !is_growing);
        if is_early || b.origin.setup().is_none() || compared.task.is_some() || compared.made_of.replace(of) == Some(of)
        {
            return;
        }
        let runs = [(&compared.replay, compared.start), (b, 0)].map(|(replay, start)| {
            (replay.origin.clone(), replay.trace.clone(), replay.findings.groups.clone(), start)
        });
        compared.task = Some(Task::spawn(&self.waker, move || {
            let hidden = runs.each_ref().map(|(origin, trace, ..)| Checked::whole(origin, trace).coverage().hidden);
            Table::between([0, 1].map(|side| {
                let (_, trace, groups, start) = &runs[side];
                Run { trace, start: *start, groups, hidden: &hidden[side] }
            }))
        }));
    }

    /// Loops a row's moment in B, with A's beside it.
    pub fn play_both(&mut self, name: &str) {
        let Some(compared) = &self.others.compared else { return };
        let row = compared.table.iter().flat_map(|table| &table.rows).find(|row| row.name == name);
        let Some([a, Some(b)]) = row.map(|row| &row.sides) else { return };
        let (earlier, switch) = (&compared.replay.trace, self.trace().time(b.tick));
        let lasts = a
            .iter()
            .map(|a| earlier.clock.between(a.tick, a.last_tick))
            .fold(self.trace().time(b.last_tick) - switch, f64::max);
        let shifted = a.as_ref().map(|a| {
            let (mut shifted, offset) = (earlier.clone(), switch - earlier.time(a.tick));
            shifted.clock = Clock::Stamped(Chunks::default());
            (0..earlier.len()).for_each(|tick| shifted.clock.stamp(earlier.time(tick) + offset));
            (shifted, [a.tick, b.tick])
        });
        let aligned = Aligned { name: name.to_owned(), shifted, take_number: self.take_number };
        self.playhead.looping = false;
        self.select(Some([switch - MARGIN, switch + lasts.min(LONGEST) + MARGIN]));
        self.toggle_loop();
        if let Some(compared) = &mut self.others.compared {
            compared.aligned = Some(aligned);
        }
    }
}
