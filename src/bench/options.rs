use std::path::PathBuf;
use std::sync::Arc;

use clap::{Parser, ValueEnum};

use crate::error::{Error, Result};
use crate::open::{Opened, Sources};
use crate::plan::Plan;
use crate::sim::Input;

/// Measures fadescope, and prints each figure against its target.
#[derive(Parser)]
pub(super) struct Options {
    /// What to measure; with none, everything
    pub groups: Vec<Group>,
    /// The character, if not the bundled one
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// The file whose loading is timed, if not the character's
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
    /// Change a setting, such as roles.run=Sprint; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub assignments: Vec<String>,
    /// Print `pose` and `load` as bare numbers, for benches/peers/run
    #[arg(long)]
    pub bare: bool,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    pub bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Group {
    Pose,
    Replay,
    Findings,
    Cure,
    Frame,
    Seek,
    Open,
    Record,
    Load,
    /// Finding GUIDs in a large Unity project
    Guids,
    /// Checking a capture, and the link
    Capture,
    /// Machines of many states and layers
    Scale,
    /// The slowest commands on long runs
    Long,
    Memory,
}

impl Options {
    pub fn wants(&self, group: Group) -> bool {
        self.groups.is_empty() || self.groups.contains(&group)
    }

    pub fn sources(&self) -> Sources {
        Sources {
            files: self.model.iter().cloned().collect(),
            assignments: self.assignments.clone(),
            input: None,
            remix: false,
        }
    }

    pub fn open(&self, input: Option<Input>) -> Result<Opened> {
        Ok(Opened { input, ..self.sources().open(&|_| {})? })
    }

    pub fn plan(&self) -> Result<Arc<Plan>> {
        self.open(None)?.origin.plan().cloned().ok_or_else(|| Error::new("the model is no character"))
    }
}
