//! Opening files off the window's thread. A failure leaves the take as it is.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::open::{FileKind, Opened, Sources, input_of_table, what_a_replay_lacks};
use super::{Level, Mode, Overlay, Replay, Session, Take, Task};
use crate::error::{Error, Result};
use crate::files::{absolute, file_name, folder_of};
use crate::setup::{Role, Setup};
use crate::sim::{Character, Input, Plan};
use crate::trace::table::Table;

const MOST_RECENT: usize = 10;

/// What is left to do on the window's thread.
type Finish = Box<dyn FnOnce(&mut Session) + Send>;
type Progress<'a> = &'a dyn Fn(&Path);

pub(crate) struct Loading {
    task: Task<Result<Finish>>,
    file: Arc<Mutex<String>>,
}

impl Loading {
    /// The name of the file that is being read.
    pub fn file(&self) -> String {
        self.file.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

pub(super) fn finish(then: impl FnOnce(&mut Session) + Send + 'static) -> Result<Finish> {
    Ok(Box::new(then))
}

impl Session {
    pub(super) fn load(&mut self, first: &Path, work: impl FnOnce(Progress) -> Result<Finish> + Send + 'static) {
        let file = Arc::new(Mutex::new(file_name(first)));
        let shown = file.clone();
        let progress = move |path: &Path| *shown.lock().unwrap_or_else(PoisonError::into_inner) = file_name(path);
        self.loading = Some(Loading { task: Task::spawn(&self.waker, move || work(&progress)), file });
    }

    pub(super) fn finish_loading(&mut self) {
        let Some(result) = self.loading.as_ref().and_then(|loading| loading.task.poll()) else { return };
        self.loading = None;
        if let Some(finish) = self.notices.report(result.flatten()) {
            self.notices.0.retain(|notice| notice.level != Level::Error);
            finish(self);
        }
    }

    /// Opens any mix of files. What they do not bring, the character or the input, is kept.
    pub fn open(&mut self, files: Vec<PathBuf>) {
        let Some(first) = files.first().cloned() else { return };
        let (plan, kinds): (_, Vec<_>) = (self.take.plan().clone(), files.iter().map(|f| FileKind::of(f)).collect());
        self.load(&first.clone(), move |progress| match kinds[..] {
            [FileKind::Table] => {
                let overlay = Overlay::new(&first, Table::read(&first)?);
                finish(move |session| {
                    session.notices.warn(overlay.table.warnings_in(&first));
                    session.lay_over(overlay);
                })
            }
            [FileKind::Script] => {
                let input = Input::read_script(&first, &plan)?;
                finish(move |session| session.play_input(&file_name(&first), input))
            }
            _ => {
                let mut sources = Sources { files, ..Sources::default() };
                if kinds == [FileKind::Setup] && Setup::read(&first)?.model_paths().is_empty() {
                    sources.files.extend(plan.character.paths());
                }
                let opened = sources.open(progress)?;
                // A file that is no character by itself, and fits the open one, is meant as more clips for it.
                let can_be_driven = [Role::Idle, Role::Walk].iter().all(|role| opened.plan.bound(*role).is_some());
                let only_clips = !opened.plan.character.body.has_mesh()
                    && !can_be_driven
                    && kinds.iter().all(|k| *k == FileKind::Model);
                match only_clips.then(|| with_more_models(&plan, &sources.files, progress)) {
                    Some(Ok(more)) => Ok(more),
                    _ => finish(move |session| session.adopt(sources, opened)),
                }
            }
        });
    }

    /// Lends the character the clips of more files.
    pub fn add_clips(&mut self, files: Vec<PathBuf>) {
        let plan = self.take.plan().clone();
        if let Some(first) = files.first().cloned() {
            self.load(&first, move |progress| with_more_models(&plan, &files, progress));
        }
    }

    pub(super) fn adopt(&mut self, sources: Sources, opened: Opened) {
        let Opened { plan, input, markers, recording, setup_path, range, stored, table, warnings } = opened;
        let (was_live, brings_input) = (self.playhead.is_live(), input.is_some());
        let markers = if brings_input { markers } else { self.take.markers.clone() };
        let input = input.unwrap_or_else(|| self.take.input.clone());
        if self.notices.report(input.check_length(plan.rate())).is_none() {
            return;
        }
        let journal = recording.filter(|path| Some(folder_of(path)) == self.folders.journals.as_deref());
        if !sources.files.is_empty() && journal.is_none() {
            self.remember(sources.files.iter().map(|file| absolute(file)).collect());
        }
        let mut take = Take { markers, sources, ..Take::new(plan.clone(), input) };
        let mut baseline = None;
        match stored {
            Some(stored) if stored.models_missing => take.replay = Replay::stored(plan, stored.trace),
            Some(stored) => baseline = Some(Replay::stored(plan, stored.trace)),
            None => {}
        }
        self.replace_take("open", take);
        self.baseline = baseline;
        self.select(range);
        if brings_input {
            self.play_from(range.map_or(0.0, |range| range[0]));
        } else if was_live {
            self.go_live();
        }
        table.into_iter().for_each(|(path, table)| self.lay_over(Overlay::new(&path, table)));
        self.notices.warn(warnings.into_iter().chain(self.take.plan().surprises()));
        if let Some(path) = journal {
            self.recovered(&path, setup_path);
        }
    }

    pub(super) fn remember(&mut self, files: Vec<PathBuf>) {
        self.recent.retain(|known| *known != files);
        self.recent.insert(0, files);
        self.recent.truncate(MOST_RECENT);
    }

    fn play_from(&mut self, time: f64) {
        self.seek(time);
        self.playhead.mode = Mode::Replaying;
    }

    fn play_input(&mut self, name: &str, input: Input) {
        if self.can_replay() && self.notices.report(input.check_length(self.take.plan().rate())).is_some() {
            self.replace_take(&format!("play {name}"), self.take.with(self.take.plan().clone(), input));
            self.play_from(0.0);
        }
    }

    fn lay_over(&mut self, overlay: Overlay) {
        self.pause();
        self.overlay = Some(overlay);
    }

    /// Makes the overlay's `keys` column the take's input.
    pub fn replay_overlay(&mut self) {
        let Some(overlay) = &mut self.overlay else { return };
        if let Some(input) = self.notices.report(input_of_table(&overlay.table)) {
            overlay.offset = 0.0;
            let name = overlay.name.clone();
            if input.check_length(self.take.plan().rate()).is_ok() {
                let lacks = what_a_replay_lacks(&overlay.table, self.take.plan(), &input);
                self.notices.warn(lacks.iter().map(|lack| format!("{name}: {lack}")));
            }
            self.play_input(&name, input);
        }
    }
}

fn with_more_models(plan: &Plan, files: &[PathBuf], progress: Progress) -> Result<Finish> {
    let mut paths = plan.character.paths();
    if paths.is_empty() {
        return Err(Error::new("the bundled character takes no more clips; open your own character first"));
    }
    let known: Vec<PathBuf> = paths.iter().map(|path| absolute(path)).collect();
    let files: Vec<PathBuf> = files.iter().filter(|file| !known.contains(&absolute(file))).cloned().collect();
    paths.extend(files.iter().cloned());
    let more = Plan::new(Character::read(&paths, progress)?, plan.setup.clone())?;
    let added = crate::text::count(more.clips.len().saturating_sub(plan.clips.len()), "clip");
    finish(move |session| {
        let (take, was_live) = (&session.take, session.playhead.is_live());
        let mut take = Take { markers: take.markers.clone(), ..take.with(more, take.input.clone()) };
        take.sources.files.extend(files);
        session.replace_take("add clips", take);
        if was_live {
            session.go_live();
        }
        session.notices.add(Level::Info, format!("Added {added}"));
    })
}
