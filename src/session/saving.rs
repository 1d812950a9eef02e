//! Everything that a session writes. A failure is a notice, and the take stays in memory.

use std::path::{Path, PathBuf};

use super::{Level, Session, Task};
use crate::analysis::{Checked, Judgement};
use crate::error::Result;
use crate::files::{absolute, check_writable, file_name, folder_of, refuse_to_replace};
use crate::formats::Exportable;
use crate::formats::export::{self, Recorder};
use crate::open::FileKind;
use crate::setup::Setup;
use crate::share::page::{self, Page};

impl Session {
    pub fn setup_path(&self) -> Option<&Path> {
        self.take.setup_path()
    }

    pub fn save_setup(&mut self, path: &Path) {
        let save = |setup: &Setup| {
            let models = self.origin().models().map_or(Ok(Vec::new()), |models| models.put_on_disk(folder_of(path)))?;
            setup.save(path, &models)
        };
        let saved = self.origin().setup().map(save);
        let Some(setup) = saved.and_then(|saved| self.notices.report(saved)) else { return };
        self.take.saved_setup = setup;
        // The file now names the models and holds what `--set` changed.
        self.take.sources.files.retain(|file| FileKind::of(file) == FileKind::Table);
        self.take.sources.files.insert(0, path.to_owned());
        self.take.sources.assignments.clear();
        self.disk.remember(vec![absolute(path)]);
        self.announce(Ok(path.to_owned()));
    }

    /// Writes the selection, or else the whole take, in the format of the path's extension.
    pub fn export(&mut self, path: &Path, embed: bool) {
        let ticks = self.selected_ticks().unwrap_or(0..self.trace().len());
        let saved = refuse_to_replace(&self.origin().model_paths(), path)
            .and_then(|()| export::save(self.take.for_export(), ticks, path, embed));
        if saved.is_ok() && self.origin().is_remixed() {
            let hint = "For the game's own run, untick Settings > Show the remix";
            return self.notices.add(Level::Info, format!("Saved the remix as {}. {hint}.", absolute(path).display()));
        }
        self.announce(saved.map(|()| path.to_owned()));
    }

    /// Writes the findings of the selection, or else of the whole take, as a web page.
    pub fn share_page(&mut self, path: PathBuf, holds_mesh: bool) {
        if self.origin().setup().is_none() && !self.require_plan() {
            return;
        }
        let (origin, input, trace) = (self.origin().clone(), self.take.input.clone(), self.trace().clone());
        let ticks = self.selected_ticks().unwrap_or(0..trace.len());
        let remixed = if origin.is_remixed() { ", remixed" } else { "" };
        let name = format!(
            "{}{remixed}, from {:.1} s to {:.1} s",
            origin.name(),
            trace.time(ticks.start),
            trace.time(ticks.end)
        );
        self.save_meanwhile(path, move |path| {
            page::check_output(path)?;
            let judgement = &Judgement::with_cures(&Checked { ticks, ..Checked::whole(&origin, &trace) }, &input);
            let run =
                page::Run { name, origin: &origin, input: &input, trace: &trace, judgement, standings: Vec::new() };
            Page { runs: vec![run], errors: Vec::new(), holds_mesh }.save(path)
        });
    }

    /// Makes a file on another thread, and says when it is there.
    pub fn save_meanwhile(&mut self, path: PathBuf, save: impl FnOnce(&Path) -> Result<()> + Send + 'static) {
        if self.notices.report(check_writable(&path)).is_some() {
            self.notices.add(Level::Info, format!("Making {}…", file_name(&path)));
            self.saving.push(Task::spawn(&self.waker, move || save(&path).map(|()| path)));
        }
    }

    pub(super) fn finish_saving(&mut self) {
        for task in std::mem::take(&mut self.saving) {
            match task.poll() {
                Some(saved) => self.announce(saved.flatten()),
                None => self.saving.push(task),
            }
        }
    }

    /// Says where a file went, or why it did not.
    pub fn announce(&mut self, saved: Result<PathBuf>) {
        if let Some(path) = self.notices.report(saved) {
            self.notices.add(Level::Info, format!("Saved {}", absolute(&path).display()));
        }
    }

    /// Records from tick 0, with all that the take holds already.
    pub fn record_from_launch(&mut self, path: &Path) -> Result<()> {
        if self.link.listener.is_some() && self.link.visits.is_empty() {
            return check_writable(path).map(|()| self.link.record_first = Some(path.to_owned()));
        }
        let trace = &self.trace().emptied();
        self.disk.recorder = Some(Recorder::start(Exportable { trace, ..self.take.for_export() }, path)?);
        Ok(())
    }

    pub fn toggle_recording(&mut self) {
        if self.disk.recorder.is_some() {
            let first = self.disk.recorder.as_ref().map_or(0.0, |recorder| self.trace().time(recorder.first_tick()));
            self.stop_recording();
            return self.select(Some([first, self.end_time()]));
        }
        let is_sent = self.origin().is_being_sent();
        if is_sent || self.require_plan() {
            self.go_live();
            let path = self.disk.next_recording(if is_sent { "capture" } else { "csv" });
            self.disk.recorder = self.notices.report(Recorder::start(self.take.for_export(), &path));
        }
    }

    pub(super) fn stop_recording(&mut self) {
        if let Some(recorder) = self.disk.recorder.take() {
            self.flush_keys();
            self.announce(recorder.finish(self.take.for_export()));
        }
    }

    /// Gives a journal's take back its own models and setup file. The journal stays among the recent takes.
    pub(super) fn recovered(&mut self, setup_path: Option<PathBuf>) {
        self.seek(self.end_time());
        self.take.sources.files = self.origin().model_paths();
        self.take.saved_setup = setup_path.as_deref().and_then(|path| Setup::read(path).ok()).unwrap_or_default();
        // Models that the setup names must follow it when it is reloaded.
        let named: Vec<PathBuf> = self.take.saved_setup.model_paths().iter().map(|model| absolute(model)).collect();
        self.take.sources.files.retain(|model| !named.contains(&absolute(model)));
        self.take.sources.files.splice(0..0, setup_path);
    }

    /// Finishes a recording, and leaves the takes among the recent ones. With settings unsaved, the next launch offers
    /// them back.
    pub fn close(&mut self) -> Result<()> {
        self.flush_keys();
        let finished = self.disk.recorder.take().map(|recorder| recorder.finish(self.take.for_export())).transpose();
        if self.origin().game().is_some() && self.take.has_unsaved_settings() {
            // A journal holds only a take of our own player.
            self.new_take();
        }
        let offer_back = self.take.has_unsaved_settings() || finished.is_err();
        self.disk.close_journal(&self.take, self.revision, offer_back)?;
        self.link.close();
        finished.map(drop)
    }
}
