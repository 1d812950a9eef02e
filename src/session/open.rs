//! Opening any mix of models, a setup, a recording, an input script and a CSV trace.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::files::{absolute, extension};
use crate::setup::Setup;
use crate::sim::{Character, Input, Plan};
use crate::trace::table::Table;
use crate::trace::{Marker, Trace};

/// What the user asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    pub files: Vec<PathBuf>,
    /// Each `KEY=VALUE`.
    pub assignments: Vec<String>,
    /// A `.keys` script, or a CSV trace with a `keys` column.
    pub input: Option<PathBuf>,
}

/// The trace that a recording holds, where replaying cannot be relied on to give it.
#[derive(Debug)]
pub(crate) struct Stored {
    pub trace: Trace,
    /// Nothing can be replayed: the plan is the bundled character's, and only `trace` can be shown.
    pub models_missing: bool,
}

#[derive(Debug)]
pub(crate) struct Opened {
    pub plan: Arc<Plan>,
    pub input: Option<Input>,
    pub markers: Vec<Marker>,
    /// The recording's path, if one was opened.
    pub recording: Option<PathBuf>,
    /// The seconds that a recording of a range covers.
    pub range: Option<[f64; 2]>,
    pub stored: Option<Stored>,
    /// A CSV trace among the files.
    pub table: Option<(PathBuf, Table)>,
    /// About anything but the models, whose warnings the character has.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Model,
    Setup,
    Recording,
    Script,
    Table,
}

impl FileKind {
    /// Anything unknown counts as a model, since the importer tells files apart by their content.
    pub fn of(path: &Path) -> Self {
        match extension(path).as_str() {
            "toml" => Self::Setup,
            "fade" => Self::Recording,
            "keys" => Self::Script,
            "csv" | "tsv" => Self::Table,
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

    /// In the order given, with the setup's where the setup stands.
    pub fn model_paths(&self, setup: &Setup) -> Vec<PathBuf> {
        let named = self.files.iter().flat_map(|path| match FileKind::of(path) {
            FileKind::Model => vec![path.clone()],
            FileKind::Setup => setup.model_paths(),
            _ => Vec::new(),
        });
        let mut seen = std::collections::HashSet::new();
        named.filter(|path| seen.insert(absolute(path))).collect()
    }

    /// `progress` hears of each model before it is read.
    pub fn open(&self, progress: &dyn Fn(&Path)) -> Result<Opened> {
        let setup = self.one(FileKind::Setup)?.map_or(Ok(Setup::default()), Setup::read)?;
        let setup = self.assignments.iter().try_fold(setup, |setup, assignment| setup.with_assignment(assignment))?;
        let plan = Plan::new(Character::read(&self.model_paths(&setup), progress)?, setup)?;
        let script = self.input.as_deref().or(self.one(FileKind::Script)?);
        let input = script.map(|path| Input::read_script(path, &plan)).transpose()?;
        let table =
            self.one(FileKind::Table)?.map(|path| Ok::<_, Error>((path.to_owned(), Table::read(path)?))).transpose()?;
        Ok(Opened {
            plan,
            input,
            markers: Vec::new(),
            recording: None,
            range: None,
            stored: None,
            table,
            warnings: Vec::new(),
        })
    }
}
