//! The workloads of `cargo bench --features bench`. `docs/performance.md` has their figures and methods.

mod files;
mod frames;
mod inputs;
mod memory;
mod pose;
mod replay;
mod report;
mod timing;
mod window;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use crate::error::Result;
use crate::session::open::{Opened, Sources};
use crate::sim::Input;
pub use memory::{Heap, HeapMeter};

/// Measures fadescope, and prints each figure against its target.
#[derive(Parser)]
struct Options {
    /// What to measure; with none, everything
    groups: Vec<Group>,
    /// The character, if not the bundled one
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// The file whose loading is timed, if not the character's
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Change a setting, such as roles.run=Sprint; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
    /// Print `pose` and `load` as bare numbers, for benches/peers/run
    #[arg(long)]
    bare: bool,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    Pose,
    Replay,
    Findings,
    Frame,
    Seek,
    Open,
    Record,
    Load,
    Memory,
}

impl Options {
    fn wants(&self, group: Group) -> bool {
        self.groups.is_empty() || self.groups.contains(&group)
    }

    fn sources(&self) -> Sources {
        Sources { files: self.model.iter().cloned().collect(), assignments: self.assignments.clone(), input: None }
    }

    fn open(&self, input: Option<Input>) -> Result<Opened> {
        Ok(Opened { input, ..self.sources().open(&|_| {})? })
    }

    fn measure_speed(&self, group: Group, binary: &Path) -> Result<()> {
        match group {
            Group::Pose => pose::measure(self),
            Group::Replay => replay::what_if(self),
            Group::Findings => replay::findings(self),
            Group::Frame => frames::measure(self),
            Group::Seek => replay::seek(self),
            Group::Open => files::open_recording(self),
            Group::Record => files::record(self, binary),
            Group::Load => files::load(self),
            Group::Memory => Ok(()),
        }
    }
}

/// Takes the timings that the process's arguments ask for. `binary` is the `fadescope` command.
pub fn speed(binary: &Path) -> ExitCode {
    let options = Options::parse();
    let mut groups = Group::value_variants().iter().filter(|group| options.wants(**group));
    exit_code(groups.try_for_each(|group| options.measure_speed(*group, binary)))
}

/// Counts allocations and bytes, if the process's arguments ask for it.
pub fn memory(meter: HeapMeter) -> ExitCode {
    let options = Options::parse();
    exit_code(if options.wants(Group::Memory) { memory::measure(&options, meter) } else { Ok(()) })
}

fn exit_code(outcome: Result<()>) -> ExitCode {
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
