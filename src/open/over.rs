//! Opening files while a take is open. What they do not bring, the character or the input, is kept.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FileKind, Opened, Progress, Sources};
use crate::character::Models;
use crate::error::{Error, Result};
use crate::files::{absolute, file_name};
use crate::formats::table::Table;
use crate::origin::Origin;
use crate::plan::Plan;
use crate::setup::{Role, Setup};
use crate::sim::Input;
/// What some files turn out to be for the open take.
pub(crate) enum Loaded {
    Take(Sources, Box<Opened>),
    /// A game's log, to lay over the plots.
    Log(PathBuf, Table),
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
    Unchanged,
}

pub(crate) fn open_over(open: &Origin, files: Vec<PathBuf>, progress: Progress) -> Result<Loaded> {
    let kinds: Vec<FileKind> = files.iter().map(|file| FileKind::of(file)).collect();
    let mut sources = Sources { files, ..Sources::default() };
    match (&kinds[..], &sources.files[..], open.plan()) {
        ([FileKind::Table], [path], _) => return Ok(Loaded::Log(path.clone(), Table::read(path)?)),
        ([FileKind::Script], [path], Some(plan)) => {
            return Ok(Loaded::Input(file_name(path), Input::read_script(path, plan)?));
        }
        ([FileKind::Setup], [path], _) if Setup::read(path)?.model_paths().is_empty() => {
            sources.files.extend(open.model_paths())
        }
        _ => {}
    }
    let opened = sources.open(progress)?;
    // A file that is no character by itself, and fits the open one, is meant as more clips for it.
    let is_no_character = |plan: &Arc<Plan>| {
        !plan.character.body.has_mesh() && [Role::Idle, Role::Walk].iter().any(|role| plan.bound(*role).is_none())
    };
    let only_clips =
        opened.origin.plan().is_some_and(is_no_character) && kinds.iter().all(|kind| *kind == FileKind::Model);
    let more = only_clips.then(|| more_clips(open, &sources.files, progress).ok()).flatten();
    Ok(more.unwrap_or_else(|| Loaded::Take(sources, Box::new(opened))))
}

pub(crate) fn more_clips(open: &Origin, files: &[PathBuf], progress: Progress) -> Result<Loaded> {
    let mut paths = open.model_paths();
    let Some(plan) = open.plan().filter(|_| !paths.is_empty()) else {
        return Err(Error::new("this character takes no more clips; open your own character first"));
    };
    let known: Vec<PathBuf> = paths.iter().map(|path| absolute(path)).collect();
    let files: Vec<PathBuf> = files.iter().filter(|file| !known.contains(&absolute(file))).cloned().collect();
    paths.extend(files.iter().cloned());
    let more = Plan::new(Models::read(&paths, progress)?, plan.setup.clone())?;
    Ok(Loaded::MoreClips {
        files,
        added: more.clips.len().saturating_sub(plan.clips.len()),
        origin: Origin::Simulated(more),
    })
}

/// Reads again what has changed on disk. `saved` is the setup's text as it was last read or written.
pub(crate) fn reload(
    open: &Origin,
    sources: &Sources,
    saved: &str,
    changed: &[PathBuf],
    progress: Progress,
) -> Result<Loaded> {
    let setup_path = sources.one(FileKind::Setup)?.map(absolute).filter(|path| changed.contains(path));
    let models_changed = changed.len() > usize::from(setup_path.is_some());
    let read = setup_path.map(|path| read_finished_setup(&path)).transpose()?.filter(|new| new.text() != saved);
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
fn read_finished_setup(path: &Path) -> Result<Setup> {
    let setup = Setup::read(path)?;
    match setup.text().trim() {
        "" => Err(Error::new("the file is empty, so the last settings stay").in_file(path)),
        _ => Ok(setup),
    }
}
