//! Opening a recording: with its models and setup, or with others in their place.

use std::path::Path;
use std::sync::Arc;

use super::{FileKind, Opened, Progress, Sources};
use crate::character::{Models, SpeedSource};
use crate::error::{Error, Result};
use crate::formats::recording::{Found, ModelEntry, Recording};
use crate::origin::Origin;
use crate::plan::Plan;
use crate::setup::{Edit, Key, Setup};

impl Sources {
    /// `given` is the setup file among the sources.
    pub(super) fn open_recording(&self, path: &Path, given: Option<Setup>, progress: Progress) -> Result<Opened> {
        let recording = Recording::read(path)?;
        let [resolved, written] = recording.header.setups().map_err(|error| in_its_setup(error, path))?;
        let (paths, is_overridden) = (self.model_paths(given.as_ref().unwrap_or(&written)), given.is_some());
        let Found { models, changed } = match paths.is_empty() {
            true => match ModelEntry::find_all(&recording.header.models, path, progress) {
                Ok(found) => found,
                Err(cause) => return self.without_models(recording, &cause),
            },
            false => Found { models: Models::read(&paths, progress)?, changed: Vec::new() },
        };
        let is_same =
            if paths.is_empty() { changed.is_empty() } else { ModelEntry::describe(&recording.header.models, &models) };
        let mut is_assigned = true;
        let plan = match given {
            Some(setup) => Plan::new(models, self.assign(setup)?)?,
            None if is_same => {
                is_assigned = self.assignments.is_empty();
                as_recorded(models, &recording, resolved, written).map_err(|error| in_its_setup(error, path))?
            }
            // What was guessed of the old models is guessed again.
            None => match Plan::new(models, self.assign(written)?).and_then(|plan| recording.as_it_played(plan)) {
                Ok(plan) => plan,
                Err(error) if changed.is_empty() => return Err(in_its_setup(error, path)),
                Err(cause) => {
                    let cause = format!("{} changed, and the setup no longer fits: {cause}", changed.join(", "));
                    return self.without_models(recording, &Error::new(cause));
                }
            },
        };
        let doubt = if !changed.is_empty() {
            Some(format!("{} changed since it was recorded, so the replay may differ", changed.join(", ")))
        } else if paths.is_empty() && !is_overridden && !recording.is_replayed_by(&plan)? {
            Some("the replay differs from the stored run; it was edited, or made by another fadescope".to_owned())
        } else {
            None
        };
        let trace = (doubt.is_some() && recording.has_trace()).then(|| recording.stored_trace()).transpose()?;
        let plan = if is_assigned {
            plan
        } else {
            Plan::new(plan.character.models.clone(), self.assign(plan.setup.clone())?)?
        };
        let mut opened = Opened { stored: trace, ..opened(recording, Origin::Simulated(plan)) };
        opened.warnings.extend(doubt.map(|doubt| format!("{}: {doubt}", path.display())));
        Ok(opened)
    }

    fn without_models(&self, recording: Recording, cause: &Error) -> Result<Opened> {
        let problem = format!("its models cannot be used ({cause})");
        let fix = "to replay it, open it together with its models";
        let needs_replay = !self.assignments.is_empty()
            || self.input.is_some()
            || self.files.iter().any(|path| matches!(FileKind::of(path), FileKind::Setup | FileKind::Script));
        if needs_replay || !recording.has_trace() {
            return Err(Error::new(format!("{problem}; {fix}")).in_file(&recording.path));
        }
        let warning = format!("{}: {problem}, so this is the stored run; {fix}", recording.path.display());
        let origin = Origin::Stored(Arc::new(recording.stored_trace()?));
        let mut opened = opened(recording, origin);
        opened.warnings.push(warning);
        Ok(opened)
    }
}

/// Guesses stay guesses, and so follow later edits, as long as this version makes the same ones.
fn as_recorded(models: Arc<Models>, recording: &Recording, resolved: Setup, written: Setup) -> Result<Arc<Plan>> {
    let recorded = without_new_guesses(recording.as_it_played(Plan::new(models.clone(), resolved)?)?, recording)?;
    let guessed_again = Plan::new(models, written).and_then(|plan| recording.as_it_played(plan));
    Ok(guessed_again.ok().filter(|plan| plan.plays_like(&recorded)).unwrap_or(recorded))
}

/// A recording's setup has the guesses of its day written in. Whatever is still guessed was not guessed then.
fn without_new_guesses(plan: Arc<Plan>, recording: &Recording) -> Result<Arc<Plan>> {
    let looped = |name: &str| recording.legend().clips.iter().any(|clip| clip.looping && clip.name == name);
    let mut edits = Vec::new();
    for id in plan.clip_ids() {
        let (clip, facts) = (plan.clip(id), &plan.character.clips[id.index()]);
        let key = |name| Key::new(&["clips", clip.name(), name]);
        if facts.is_guessed_to_play_once && looped(clip.name()) {
            edits.push(Edit::set(key("loop"), true));
        }
        if facts.speed_source == SpeedSource::PlantedFeet {
            edits.push(Edit::set(key("ground_speed"), 0.0));
        }
    }
    if edits.is_empty() { Ok(plan) } else { plan.edited(&edits) }
}

pub(super) fn in_its_setup(error: Error, recording: &Path) -> Error {
    error.at("its setup").in_file(recording)
}

fn opened(recording: Recording, origin: Origin) -> Opened {
    Opened {
        range: recording.range(),
        is_cut_short: recording.is_cut_short(),
        setup_path: recording.header.user_setup.and_then(|setup| setup.path).map(Into::into),
        input: Some(recording.input),
        markers: recording.markers,
        recording: Some(recording.path),
        warnings: recording.warnings,
        ..Opened::bare(origin)
    }
}
