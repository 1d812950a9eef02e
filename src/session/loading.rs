//! Opening files, and reading them again when they change, off the window's thread. A failure leaves the take as it is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::task::Loading;
use super::{Level, Mode, Replay, Session, Take};
use crate::error::Result;
use crate::files::{absolute, folder_of};
use crate::open::{
    FileKind, Loaded, OpenLog, Opened, Progress, Sources, more_clips, open_over, open_run, reload, replay_log,
};
use crate::origin::Origin;
use crate::setup::Setup;
use crate::sim::Input;
use crate::text::count;

impl Session {
    /// Reads some files, if there are any, against the open take.
    fn load(
        &mut self,
        files: Vec<PathBuf>,
        work: impl FnOnce(&Origin, Vec<PathBuf>, Progress) -> Result<Loaded> + Send + 'static,
    ) {
        if let Some(first) = files.first().cloned() {
            let origin = self.origin().clone();
            self.loading = Some(Loading::spawn(&self.waker, &first, self.revision, move |progress| {
                work(&origin, files, progress)
            }));
        }
    }

    pub fn open(&mut self, mut files: Vec<PathBuf>) {
        let all_are = |files: &[PathBuf], kind: FileKind| {
            !files.is_empty() && files.iter().all(|file| FileKind::of(file) == kind)
        };
        // A log's times are in laps, so it is read again for the new model's clips.
        if all_are(&files, FileKind::Model) && self.origin().game().is_some_and(|game| !game.feed.trace().has_poses()) {
            files.extend(self.take.sources.one(FileKind::Table).ok().flatten().map(Path::to_owned));
        }
        // With nothing driven yet, there is nothing to hold against a log.
        let is_blank = self.take.input.entries.is_empty() && self.take.is_driven();
        self.load(files, move |origin, files, progress| match open_over(origin, files, progress)? {
            Loaded::Log { log, .. } if is_blank && log.trace.has_clips() => open_run(origin, vec![log.path], progress),
            loaded => Ok(loaded),
        });
    }

    /// Opens the log as a game's own run.
    pub fn judge_log(&mut self) {
        self.load(Vec::from_iter(self.log.as_ref().map(|log| log.path.clone())), open_run);
    }

    /// Makes the log's `keys` column the take's input.
    pub fn replay_log(&mut self) {
        let Some(path) = self.log.as_ref().map(|log| log.path.clone()) else { return };
        match self.origin().plan().cloned() {
            Some(plan) => self.load(vec![path.clone()], move |_, _, _| replay_log(&path, &plan)),
            None => _ = self.require_plan(),
        }
    }

    pub fn add_clips(&mut self, files: Vec<PathBuf>) {
        self.load(files, |origin, files, progress| more_clips(origin, &files, progress));
    }

    pub(super) fn finish_loading(&mut self) {
        let Some(result) = self.loading.as_ref().and_then(|loading| loading.task.poll()) else { return };
        let is_edited = self.loading.take().is_some_and(|loading| loading.revision != self.revision);
        let loaded = result.flatten().and_then(|mut loaded| {
            // New models were read under the settings of the time, and an edit since then must not be lost.
            if let Loaded::MoreClips { origin, .. } | Loaded::Reloaded { origin, setup: None, .. } = &mut loaded
                && let Some(setup) = self.origin().setup().filter(|_| is_edited)
            {
                *origin = origin.with_setup(setup.clone())?;
            }
            Ok(loaded)
        });
        let Some(loaded) = self.notices.report(loaded) else { return };
        self.notices.dismiss(|notice| notice.level == Level::Error);
        match loaded {
            Loaded::Take(sources, opened) => self.adopt(sources, *opened),
            Loaded::Log { log, input, warnings } => {
                let name = log.name();
                self.notices.list(warnings);
                self.show_log(*log);
                input.into_iter().for_each(|input| self.play_input(&name, input));
            }
            Loaded::Input(name, input) => self.play_input(&name, input),
            Loaded::MoreClips { files, added, origin } => {
                let (take, was_live) = (&self.take, self.playhead.is_live());
                let mut take = Take { markers: take.markers.clone(), ..take.with(origin, take.input.clone()) };
                take.sources.files.extend(files);
                self.replace_take("add clips", take);
                if was_live {
                    self.go_live();
                }
                self.notices.add(Level::Info, format!("Added {}", count(added, "clip")));
            }
            Loaded::Reloaded { name, origin, setup } => self.reloaded(&name, origin, setup.map(|setup| *setup)),
            Loaded::SameGame { files, origin } => self.keep_game_with(files, origin),
            Loaded::Unchanged => {}
        }
    }

    pub(super) fn adopt(&mut self, sources: Sources, opened: Opened) {
        let Opened { origin, input, markers, recording, setup_path, range, stored, log, warnings, failure, .. } =
            opened;
        let input = input.or(origin.game().map(|_| Input::default()));
        let (was_live, brings_input) = (self.playhead.is_live(), input.is_some());
        if origin.game().is_some() {
            self.log = None;
        }
        self.disk.recent_takes.offered.take_if(|take| sources.files.contains(&take.path));
        let markers = if brings_input { markers } else { self.take.markers.clone() };
        let input = input.unwrap_or_else(|| self.take.input.clone());
        if self.notices.report(origin.check_length(&input)).is_none() {
            return;
        }
        let journal = recording.filter(|path| self.disk.is_a_journal(path));
        if !sources.files.is_empty() && journal.is_none() {
            self.disk.remember(sources.files.iter().map(|file| absolute(file)).collect());
        }
        let as_opened = if brings_input { (input.clone(), markers.clone()) } else { Default::default() };
        self.notices.dismiss(|notice| notice.is_listed);
        self.replace_take("open", Take { markers, sources, as_opened, ..Take::new(origin, input) });
        self.baseline = stored.map(|trace| Replay::new(Origin::Stored(Arc::new(trace)), &self.take.input));
        self.pin_the_game();
        self.select(range);
        if brings_input {
            self.play_from(range.map_or(self.start_time(), |range| range[0]));
        } else if was_live {
            self.go_live();
        }
        log.into_iter().for_each(|log| self.show_log(log));
        self.notices.list(warnings.into_iter().chain(self.origin().surprises()));
        self.tell_why_it_cannot_walk();
        failure.into_iter().for_each(|failure| self.notices.add(Level::Error, failure));
        if journal.is_some() {
            self.recovered(setup_path);
        }
    }

    /// Among the listed warnings it would be missed.
    fn tell_why_it_cannot_walk(&mut self) {
        let made = self.origin().setup().and_then(|setup| setup.translation.clone());
        made.iter().flat_map(|made| &made.obstacle).for_each(|obstacle| self.notices.add(Level::Error, obstacle));
    }

    /// Keeps a game's run, under other models or another setup file.
    fn keep_game_with(&mut self, files: Vec<PathBuf>, origin: Origin) {
        let (time, was_live) = (self.playhead.time, self.playhead.is_live());
        let mut take = Take { markers: self.take.markers.clone(), ..self.take.with(origin, Input::default()) };
        if files.iter().any(|file| FileKind::of(file) == FileKind::Setup) {
            take.saved_setup = take.replay.origin.setup().cloned().unwrap_or_default();
        }
        take.sources.files.retain(|old| files.iter().all(|new| FileKind::of(new) != FileKind::of(old)));
        take.sources.files.extend(files);
        self.replace_take("open", take);
        self.pin_the_game();
        if was_live {
            self.go_live()
        } else {
            self.seek(time)
        }
        self.notices.list(self.origin().surprises());
    }

    fn play_from(&mut self, time: f64) {
        self.seek(time);
        self.playhead.mode = Mode::Replaying;
    }

    fn play_input(&mut self, name: &str, input: Input) {
        if self.require_plan() && self.notices.report(self.origin().check_length(&input)).is_some() {
            self.replace_take(&format!("play {name}"), self.take.with(self.origin().clone(), input));
            self.play_from(0.0);
        }
    }

    fn show_log(&mut self, log: OpenLog) {
        self.pause();
        self.unpin_baseline();
        (self.log, self.log_number) = (Some(log), self.log_number + 1);
    }

    /// The files whose changes on disk are taken in.
    pub fn watched_files(&self) -> Vec<PathBuf> {
        let models = self.origin().models().into_iter().flat_map(|models| &models.files).flat_map(|model| {
            let resources = model.resources.keys().map(|name| folder_of(&model.path).join(name));
            resources.chain([model.path.clone()])
        });
        let assets = self.take.saved_setup.translation.iter().flat_map(|made| made.assets.iter().cloned());
        models.chain(assets).chain(self.setup_path().map(Path::to_owned)).map(|path| absolute(&path)).collect()
    }

    /// Takes in watched files that have changed, and keeps the take.
    pub fn reload(&mut self, changed: Vec<PathBuf>) {
        if changed.is_empty() {
            return;
        }
        let (sources, saved) = (self.take.sources.clone(), self.take.saved_setup.clone());
        self.load(changed, move |origin, changed, progress| {
            reload(origin, &sources, &saved.text(), &changed, progress)
        });
    }

    fn reloaded(&mut self, name: &str, origin: Origin, new_setup: Option<Setup>) {
        let models = origin.models().cloned();
        let Some((past, _)) = self.swap_origin(origin) else { return };
        if let Some(setup) = new_setup {
            self.notices.list(setup.translation.iter().flat_map(|made| made.warnings.iter().cloned()));
            self.take.saved_setup = setup;
            self.tell_why_it_cannot_walk();
            self.history.push(format!("reload {name}"), past);
        }
        // The ghost is drawn with the take's meshes, so the baseline moves to the new models too.
        let old = self.baseline.as_ref().and_then(|old| Some((&old.origin, old.origin.models()?, old.origin.setup()?)));
        if let Some(((old, old_models, setup), models)) = old.zip(models)
            && !Arc::ptr_eq(old_models, &models)
        {
            self.baseline =
                old.with_models(models, setup.clone()).ok().map(|origin| Replay::new(origin, &self.take.input));
        }
        self.notices.list(self.origin().surprises());
        self.notices.add(Level::Info, format!("Reloaded {name}"));
    }
}
