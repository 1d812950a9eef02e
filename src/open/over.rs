//! Opening files while a take is open. What they do not bring, the character or the input, is kept.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::log::{OpenLog, logged_input};
use super::{FileKind, Opened, Progress, Sources};
use crate::character::Models;
use crate::error::{Error, Result};
use crate::files::{absolute, extension, file_name};
use crate::formats::table::Table;
use crate::game::Game;
use crate::origin::Origin;
use crate::plan::Plan;

use crate::setup::{Role, Setup, unity};
use crate::sim::Input;

/// What some files turn out to be for the open take.
pub(crate) enum Loaded {
    Take(Sources, Box<Opened>),
    /// A log to hold the take against, with its input if that is to be played.
    Log {
        log: Box<OpenLog>,
        input: Option<Input>,
        warnings: Vec<String>,
    },
    /// A script's name, and its input.
    Input(String, Input),
    MoreClips {
        files: Vec<PathBuf>,
        added: usize,
        origin: Origin,
    },
    /// `setup` is there if it was the setup that changed.
    Reloaded {
        name: String,
        origin: Origin,
        setup: Option<Box<Setup>>,
    },
    /// Models or a setup for the game's run that is open.
    SameGame {
        files: Vec<PathBuf>,
        origin: Origin,
    },
    Unchanged,
}

pub(crate) fn open_over(open: &Origin, files: Vec<PathBuf>, progress: Progress) -> Result<Loaded> {
    let kinds: Vec<FileKind> = files.iter().map(|file| FileKind::of(file)).collect();
    let mut sources = Sources { files, ..Sources::default() };
    match (&kinds[..], &sources.files[..], open.plan()) {
        ([FileKind::Table], [path], _) => {
            let table = Table::read(path)?;
            let log = Box::new(OpenLog::new(path, &table)?);
            return Ok(Loaded::Log { log, input: None, warnings: table.warnings_in(path) });
        }
        ([FileKind::Script], [path], Some(plan)) => {
            return Ok(Loaded::Input(file_name(path), Input::read_script(path, plan)?));
        }
        ([FileKind::Capture], ..) => return open_run(open, sources.files, progress),
        _ if let Some(game) = open.game()
            && kinds.iter().all(|kind| matches!(kind, FileKind::Model | FileKind::Setup)) =>
        {
            let (models, setup) = sources.models_and_setup(progress)?;
            let setup = if kinds.contains(&FileKind::Setup) { setup } else { game.setup.clone() };
            let dressed = Game::new(game.feed.clone(), models.clone().or(game.models.clone()), setup)?;
            // A file of clips alone adds to the character, and another character ends a run that is over.
            match models.filter(|_| {
                dressed.plan.is_none() || dressed.character.as_ref().is_some_and(|character| !character.body.has_mesh())
            }) {
                Some(models)
                    if !models.body.has_mesh()
                        && let Ok(more) = more_clips(open, &sources.files, progress) =>
                {
                    return Ok(more);
                }
                Some(_) if dressed.plan.is_none() && !game.feed.is_open() => {}
                _ => return Ok(Loaded::SameGame { files: sources.files, origin: Origin::Captured(dressed) }),
            }
        }
        ([FileKind::Setup], [path], _) if !unity::is_asset(path) && Setup::read(path)?.model_paths().is_empty() => {
            sources.files.extend(open.model_paths())
        }
        _ => {}
    }
    let opened = sources.open(progress)?;
    // A file that is no character by itself, and fits the open one, is meant as more clips for it.
    let is_no_character = |plan: &Arc<Plan>| {
        !plan.character.body.has_mesh() && [Role::Idle, Role::Walk].iter().any(|role| plan.bound(*role).is_none())
    };
    // So is a mesh with no clips, for open clips that have no mesh.
    let is_their_mesh = |plan: &Arc<Plan>| {
        plan.clip_ids().next().is_none() && open.character().is_some_and(|character| !character.body.has_mesh())
    };
    let only_clips = opened.origin.plan().is_some_and(|plan| is_no_character(plan) || is_their_mesh(plan))
        && kinds.iter().all(|kind| *kind == FileKind::Model);
    let more = only_clips.then(|| more_clips(open, &sources.files, progress).ok()).flatten();
    Ok(more.unwrap_or_else(|| Loaded::Take(sources, Box::new(opened))))
}

/// Opens a game's run on the models that are open if it fits them, and otherwise on its own.
pub(crate) fn open_run(open: &Origin, files: Vec<PathBuf>, progress: Progress) -> Result<Loaded> {
    let mut sources = Sources { files, ..Sources::default() };
    let mut opened = sources.open(progress)?;
    let without_a_model =
        opened.origin.game().filter(|game| game.models.as_ref().is_none_or(|models| models.files.is_empty()));
    if let Some((run, models)) = without_a_model.zip(open.models().filter(|models| !models.files.is_empty()))
        && Game::new(run.feed.clone(), Some(models.clone()), Setup::default()).is_ok_and(|game| game.plan.is_some())
    {
        sources.files.extend(models.paths());
        opened = sources.open(progress)?;
    }
    Ok(Loaded::Take(sources, Box::new(opened)))
}

/// Reads a log again for its input. Its trace comes too, since the game may have written the file anew.
pub(crate) fn replay_log(path: &Path, plan: &Arc<Plan>) -> Result<Loaded> {
    let table = Table::read(path)?;
    let (input, warnings) = logged_input(&table, path, plan)?;
    Ok(Loaded::Log { log: Box::new(OpenLog::new(path, &table)?), input: Some(input), warnings })
}

pub(crate) fn more_clips(open: &Origin, files: &[PathBuf], progress: Progress) -> Result<Loaded> {
    let mut paths = open.model_paths();
    let Some((models, setup)) = open.models().zip(open.setup()).filter(|_| !paths.is_empty()) else {
        return Err(Error::new("this character takes no more clips; open your own character first"));
    };
    let known: Vec<PathBuf> = paths.iter().map(|path| absolute(path)).collect();
    let files: Vec<PathBuf> = files.iter().filter(|file| !known.contains(&absolute(file))).cloned().collect();
    paths.extend(files.iter().cloned());
    let more = Models::read(&paths, progress)?;
    let added = more.body.rig.clips.len().saturating_sub(models.body.rig.clips.len());
    Ok(Loaded::MoreClips { files, added, origin: open.with_models(more, setup.clone())? })
}

/// Reads again what has changed on disk. `saved` is the setup's text as it was last read or written.
pub(crate) fn reload(
    open: &Origin,
    sources: &Sources,
    saved: &str,
    changed: &[PathBuf],
    progress: Progress,
) -> Result<Loaded> {
    let setup_path = open.setup().and_then(|setup| sources.setup_path(setup));
    let models_changed = changed.iter().any(|path| Some(path) != setup_path.map(absolute).as_ref());
    // A translation depends on its clips' files too.
    let setup_path = setup_path.filter(|path| changed.contains(&absolute(path)) || extension(path) != "toml");
    let read = setup_path.map(|path| read_finished_setup(path, sources)).transpose()?;
    let read = read.filter(|new| new.text() != saved);
    let (Some(old), [first, ..], true) = (open.setup(), changed, read.is_some() || models_changed) else {
        return Ok(Loaded::Unchanged);
    };
    let setup = read.map(|setup| sources.assign(setup).map(Box::new)).transpose()?;
    let named = setup.as_ref().map(|setup| sources.model_paths(setup)).filter(|paths| !paths.is_empty());
    let (paths, in_force) = (named.unwrap_or_else(|| open.model_paths()), setup.as_deref().unwrap_or(old).clone());
    let is_same = paths.iter().map(|path| absolute(path)).eq(open.model_paths().iter().map(|path| absolute(path)));
    let origin = if is_same && !models_changed {
        open.with_setup(in_force)?
    } else {
        open.with_models(Models::read(&paths, progress)?, in_force)?
    };
    Ok(Loaded::Reloaded { name: file_name(first), origin, setup })
}

fn read_finished_setup(path: &Path, sources: &Sources) -> Result<Setup> {
    let setup = sources.read_setup_at(path)?;
    match setup.text().trim() {
        "" => Err(Error::new("the file is empty, so the last settings stay").in_file(path)),
        _ => Ok(setup),
    }
}
