//! Which file is what, and the take that they make together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::log::{OpenLog, logged_input};
use crate::character::Models;
use crate::error::{Error, Result};
use crate::files::{absolute, extension};
use crate::formats::capture::Capture;
use crate::formats::recording::Recording;
use crate::formats::table::Table;
use crate::origin::Origin;
use crate::plan::Plan;
use crate::setup::{Setup, unity};
use crate::sim::Input;
use crate::trace::{Marker, Trace};

/// What the user asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    pub files: Vec<PathBuf>,
    /// Each `KEY=VALUE`.
    pub assignments: Vec<String>,
    /// A `.keys` script, a CSV trace with a `keys` column, or a recording.
    pub input: Option<PathBuf>,
    /// Whether a game's run is to be remixed, even with no fade changed.
    pub remix: bool,
}

/// Hears of each model before it is read.
pub(crate) type Progress<'a> = &'a dyn Fn(&Path);

#[derive(Debug)]
pub(crate) struct Opened {
    pub origin: Origin,
    pub input: Option<Input>,
    pub markers: Vec<Marker>,
    /// The recording's path, if one was opened.
    pub recording: Option<PathBuf>,
    /// The setup file that a journal's take had open.
    pub setup_path: Option<PathBuf>,
    /// The seconds that a recording of a range covers.
    pub range: Option<[f64; 2]>,
    /// The trace that a recording holds, where the replay may differ from it.
    pub stored: Option<Trace>,
    /// A CSV log among the files, unless it is the run itself.
    pub log: Option<OpenLog>,
    /// About anything but the models, whose warnings the character has.
    pub warnings: Vec<String>,
    /// The bad line that a capture was read up to.
    pub failure: Option<Error>,
    /// Whether the run's file ends in the middle of a line.
    pub is_cut_short: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Model,
    Setup,
    Recording,
    Script,
    Table,
    Capture,
}

impl FileKind {
    /// Anything unknown counts as a model, since the importer tells files apart by their content.
    pub fn of(path: &Path) -> Self {
        match extension(path).as_str() {
            "toml" => Self::Setup,
            _ if unity::is_asset(path) => Self::Setup,
            "fade" => Self::Recording,
            "keys" => Self::Script,
            "capture" | "jsonl" | "ndjson" => Self::Capture,
            "csv" | "tsv" | "txt" | "log" => Self::Table,
            _ => Self::Model,
        }
    }
}

impl Sources {
    pub fn one(&self, kind: FileKind) -> Result<Option<&Path>> {
        let mut paths = self.files.iter().filter(|path| FileKind::of(path) == kind);
        match (paths.next(), paths.next()) {
            (Some(first), Some(second)) => {
                Err(Error::new(format!("only one such file can be open, and {} is", first.display())).in_file(second))
            }
            (first, _) => Ok(first.map(PathBuf::as_path)),
        }
    }

    /// The file or the folder that the setup came from. `read` is that setup.
    pub fn setup_path<'a>(&'a self, read: &Setup) -> Option<&'a Path> {
        let folder = || self.files.iter().find(|file| read.path.as_ref() == Some(*file)).map(PathBuf::as_path);
        self.one(FileKind::Setup).ok().flatten().or_else(folder)
    }

    /// In the order given, with the setup's where the setup stands.
    pub fn model_paths(&self, setup: &Setup) -> Vec<PathBuf> {
        let named = self.files.iter().flat_map(|path| match FileKind::of(path) {
            _ if setup.path.as_ref() == Some(path) => setup.model_paths(),
            FileKind::Model => vec![path.clone()],
            FileKind::Setup => setup.model_paths(),
            _ => Vec::new(),
        });
        let mut seen = std::collections::HashSet::new();
        named.filter(|path| seen.insert(absolute(path))).collect()
    }

    /// A Unity project or a folder of `.anim` files is the setup, unless another file brings one.
    pub(super) fn read_setup(&self) -> Result<Option<Setup>> {
        let has_a_run =
            self.files.iter().any(|file| matches!(FileKind::of(file), FileKind::Recording | FileKind::Capture));
        let folder = || self.files.iter().find(|file| !has_a_run && unity::is_folder(file)).map(PathBuf::as_path);
        self.one(FileKind::Setup)?.or_else(folder).map(|path| self.read_setup_at(path)).transpose()
    }

    pub(super) fn read_setup_at(&self, path: &Path) -> Result<Setup> {
        let mut models = self.model_paths(&Setup::default());
        models.retain(|model| model != path);
        Setup::read_beside(path, &models)
    }

    pub fn open(&self, progress: Progress) -> Result<Opened> {
        let setup = self.read_setup()?;
        let translation = setup.as_ref().and_then(|setup| setup.translation.clone());
        let table = self
            .one(FileKind::Table)?
            .map(|path| Table::read(path).map(|table| (path.to_owned(), table)))
            .transpose()?;
        let mut opened = match self.open_game(setup.as_ref(), table.as_ref(), progress)? {
            Some(opened) => opened,
            None => self.open_simulated(setup, progress)?,
        };
        opened.warnings.extend(translation.iter().flat_map(|made| made.remarks()).cloned());
        if let Some((path, table)) = table {
            opened.warnings.extend(table.warnings_in(&path));
            opened.is_cut_short |= table.is_cut_short;
            let has_another_run =
                self.files.iter().any(|file| matches!(FileKind::of(file), FileKind::Capture | FileKind::Recording));
            let is_beside_the_run = has_another_run || opened.origin.game().is_none();
            opened.log = is_beside_the_run.then(|| OpenLog::new(&path, &table)).transpose()?;
        }
        Ok(opened)
    }

    fn open_simulated(&self, setup: Option<Setup>, progress: Progress) -> Result<Opened> {
        if self.remix {
            return Err(Error::new("only a game's run can be remixed; give its recording, and its model").at("--remix"));
        }
        let mut opened = match self.one(FileKind::Recording)? {
            Some(path) => self.open_recording(path, setup, progress)?,
            None => {
                let setup = self.assign(setup.unwrap_or_default())?;
                Opened::bare(Origin::Simulated(Plan::new(Models::read(&self.model_paths(&setup), progress)?, setup)?))
            }
        };
        let script = self.one(FileKind::Script)?;
        if let Some((script, input)) = script.zip(self.input.as_deref()) {
            return Err(Error::new(format!("only one input can be played, and --input names {}", input.display()))
                .in_file(script));
        }
        if let Some(path) = self.input.as_deref().or(script) {
            opened.replace_input(path)?;
        }
        if let (Some(input), Some(path)) = (&opened.input, &opened.recording) {
            opened.origin.check_length(input).map_err(|cause| Error::new(cause).in_file(path))?;
        }

        Ok(opened)
    }

    pub(super) fn assign(&self, setup: Setup) -> Result<Setup> {
        self.assignments.iter().try_fold(setup, |setup, assignment| setup.with_assignment(assignment))
    }
}

impl Opened {
    pub(super) fn bare(origin: Origin) -> Self {
        let (markers, warnings) = Default::default();
        Self {
            origin,
            input: None,
            markers,
            recording: None,
            setup_path: None,
            range: None,
            stored: None,
            log: None,
            warnings,
            failure: None,
            is_cut_short: false,
        }
    }

    fn input_of_log(&mut self, plan: &Arc<Plan>, table: &Table, path: &Path) -> Result<Input> {
        let (input, lacks) = logged_input(table, path, plan)?;
        self.warnings.extend(table.warnings_in(path).into_iter().chain(lacks));
        self.is_cut_short = table.is_cut_short;
        Ok(input)
    }

    /// What a recording says of its own run no longer holds.
    fn replace_input(&mut self, path: &Path) -> Result<()> {
        let plan = &self
            .origin
            .plan()
            .cloned()
            .ok_or_else(|| Error::new("there are no models to play it on").in_file(path))?;
        self.is_cut_short = false;
        let input = match FileKind::of(path) {
            _ if ["csv", "tsv"].contains(&extension(path).as_str()) => {
                self.input_of_log(plan, &Table::read(path)?, path)?
            }
            FileKind::Recording => {
                let recording = Recording::read(path)?;
                self.is_cut_short = recording.is_cut_short();
                self.warnings.extend(recording.warnings);
                recording.input
            }
            FileKind::Script => Input::read_script(path, plan)?,
            FileKind::Capture => {
                let Capture { feed, warnings, failure, is_cut_short } = Capture::read(path)?;
                self.is_cut_short = is_cut_short;
                failure.map_or(Ok(()), Err)?;
                self.warnings.extend(warnings);
                let trace = feed.trace();
                Input::of_trace(&trace, trace.len())
            }
            // A `.txt` may be either.
            _ => match Input::read_script(path, plan) {
                Ok(input) => input,
                Err(error) => self.input_of_log(plan, &Table::read(path).map_err(|_| error)?, path)?,
            },
        };
        input.check_length(plan.rate()).map_err(|cause| Error::new(cause).in_file(path))?;
        (self.input, self.markers, self.range, self.stored) = (Some(input), Vec::new(), None, None);
        Ok(())
    }
}
