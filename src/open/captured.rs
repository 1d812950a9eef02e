//! Opening a game's own run: a capture, a recording of one, or a CSV log that says which clips played.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::recorded::in_its_setup;
use super::{FileKind, Opened, Progress, Sources};
use crate::character::Models;
use crate::error::{Error, Result};
use crate::files::{file_name, folder_of};
use crate::formats::capture::Capture;
use crate::formats::log::Log;
use crate::formats::recording::{GameRecording, ModelEntry};
use crate::formats::table::Table;
use crate::game::{Feed, Game};
use crate::origin::Origin;
use crate::plan::Plan;
use crate::setup::{Edit, Key, Setup};
use crate::text::quoted;

impl Sources {
    /// `None` if the files hold no game's run. `given` is the setup file among them.
    pub(super) fn open_game(
        &self,
        given: Option<&Setup>,
        table: Option<&(PathBuf, Table)>,
        progress: Progress,
    ) -> Result<Option<Opened>> {
        let (capture, recording) = (self.one(FileKind::Capture)?, self.one(FileKind::Recording)?);
        let input = self.input.as_deref().or(self.one(FileKind::Script)?);
        let (path, opened) = match (capture, recording, table) {
            (Some(capture), Some(other), _) => {
                return Err(
                    Error::new(format!("only one run can be open, and {} is", capture.display())).in_file(other)
                );
            }
            (Some(path), ..) => (path, self.open_capture(path, given, progress)?),
            (_, Some(path), _) => match GameRecording::read(path)? {
                Some((recording, capture)) => {
                    (path, self.open_recorded_game(path, &recording, capture, given, progress)?)
                }
                None => return Ok(None),
            },
            (.., Some((path, table)))
                if input.is_none()
                    && let Some(log) = Some(Log::of(table)).filter(Log::has_clips) =>
            {
                (&**path, self.open_log(path, &log, given, progress)?)
            }
            _ => return Ok(None),
        };
        match input {
            Some(input) => {
                Err(Error::new(format!("{} is a game's own run, which takes no input", path.display())).in_file(input))
            }
            None => Ok(Some(opened)),
        }
    }

    /// What a game that is yet to connect will be shown with.
    pub fn models_and_setup(&self, progress: Progress) -> Result<(Option<Arc<Models>>, Setup)> {
        let setup = self.read_setup()?.unwrap_or_default();
        Ok((self.read_models(&setup, progress)?, self.assign(setup)?))
    }

    fn read_models(&self, setup: &Setup, progress: Progress) -> Result<Option<Arc<Models>>> {
        let paths = self.model_paths(setup);
        (!paths.is_empty()).then(|| Models::read(&paths, progress)).transpose()
    }

    /// A fade that `--set` changes asks for a remix. One in a setup file does not, since a gate must judge the game.
    fn game(
        &self,
        path: &Path,
        feed: Arc<Feed>,
        models: Option<Arc<Models>>,
        setup: Setup,
        remix: bool,
    ) -> Result<Opened> {
        let changes_a_fade =
            |assignment: &String| Key::of_assignment(assignment).is_some_and(|(key, _)| Game::needs_a_remix(&key));
        let remix = remix || self.remix || self.assignments.iter().any(changes_a_fade);
        let game = Game::new(feed, models, self.assign(setup)?)?.remixed(remix).map_err(|error| error.in_file(path))?;
        Ok(Opened::bare(Origin::Captured(game)))
    }

    fn open_capture(&self, path: &Path, given: Option<&Setup>, progress: Progress) -> Result<Opened> {
        let (Capture { feed, mut warnings, failure, is_cut_short }, setup) =
            (Capture::read(path)?, given.cloned().unwrap_or_default());
        let mut models = self.read_models(&setup, progress)?;
        if let Some(named) = feed.about.model.as_ref().filter(|named| models.is_none() && !named.is_empty()) {
            match named_model(path, named, progress) {
                Ok(found) => models = Some(found),
                Err(error) => warnings.push(format!("{}: its `model` is not shown: {error}", path.display())),
            }
        }
        Ok(Opened { warnings, failure, is_cut_short, ..self.game(path, feed, models, setup, false)? })
    }

    fn open_recorded_game(
        &self,
        path: &Path,
        recording: &GameRecording,
        capture: Capture,
        given: Option<&Setup>,
        progress: Progress,
    ) -> Result<Opened> {
        let Capture { feed, mut warnings, failure, is_cut_short } = capture;
        let setup = given
            .cloned()
            .map_or_else(|| Setup::parse(&recording.setup, None).map_err(|error| in_its_setup(error, path)), Ok)?;
        let (mut models, mut remix) = (self.read_models(&setup, progress)?, recording.remix);
        if models.is_none() && !recording.models.is_empty() {
            match ModelEntry::find_all(&recording.models, path, progress) {
                Ok(found) => {
                    warnings.extend(
                        found
                            .changed
                            .iter()
                            .map(|name| format!("{}: {name} changed since it was recorded", path.display())),
                    );
                    models = Some(found.models);
                }
                Err(cause) => {
                    remix = false;
                    warnings.push(format!(
                        "{}: its models cannot be used ({cause}), so this is the game's own run without them",
                        path.display()
                    ));
                }
            }
        }
        let end = Some(feed.trace()).map_or(0.0, |trace| trace.time(trace.len() - 1));
        let (range, markers) =
            (recording.from.filter(|from| *from <= end).map(|from| [from, end]), recording.markers.clone());
        Ok(Opened {
            warnings,
            failure,
            is_cut_short,
            range,
            markers,
            recording: Some(path.to_owned()),
            ..self.game(path, feed, models, setup, remix)?
        })
    }

    fn open_log(&self, path: &Path, log: &Log, given: Option<&Setup>, progress: Progress) -> Result<Opened> {
        let setup = given.cloned().unwrap_or_default();
        let (models, without_fades) = (
            self.read_models(&setup, progress)?,
            self.assign(setup.clone())?.edited(&[Edit::reset(Key::new(&["transitions"]))])?,
        );
        let plan = match &models {
            Some(models) => Some(Plan::new(models.clone(), without_fades)?),
            None => Plan::new(Models::bundled()?, without_fades).ok().filter(|plan| log.is_played_by(plan)),
        };
        let feed = log.feed(&file_name(path), plan.as_ref()).map_err(|error| error.in_file(path))?;

        self.game(path, feed, plan.map(|plan| plan.character.models.clone()), setup, false)
    }
}

/// The model that a capture's header names, from the capture's folder.
fn named_model(capture: &Path, named: &str, progress: Progress) -> Result<Arc<Models>> {
    let named = named.replace('\\', "/");
    // Windows would sign in to the host that a share names.
    if named.starts_with("//") {
        return Err(Error::new(format!("{} is on another machine; open it beside the recording", quoted(&named))));
    }
    Models::read(&[folder_of(capture).join(named)], progress)
}
