//! The workloads of `cargo bench --features bench`. `docs/performance.md` has their figures and methods.

mod captures;
mod commands;
mod figures;
mod files;
mod frames;
mod inputs;
mod memory;
mod options;
mod pose;
mod seeks;
mod what_if;
mod window;

use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
pub use memory::{Heap, HeapMeter};

use crate::bench::options::{Group, Options};
use crate::error::Result;

fn measure_speed(options: &Options, group: Group, binary: &Path) -> Result<()> {
    match group {
        Group::Pose => pose::measure(options),
        Group::Replay => what_if::replay(options),
        Group::Findings => what_if::findings(options),
        Group::Cure => what_if::cures(options),
        Group::Frame => frames::measure(options),
        Group::Seek => seeks::measure(options),
        Group::Open => files::open_recording(options),
        Group::Record => files::record(options, binary),
        Group::Load => files::load(options),
        Group::Guids => files::find_guids(),
        Group::Capture => captures::measure(binary),
        Group::Scale => commands::scale(binary),
        Group::Long => commands::long_runs(binary),
        Group::Memory => Ok(()),
    }
}

/// Takes the timings that the process's arguments ask for. `binary` is the `fadescope` command.
pub fn speed(binary: &Path) -> ExitCode {
    let options = Options::parse();
    let mut groups = Group::value_variants().iter().filter(|group| options.wants(**group));
    exit_code(groups.try_for_each(|group| measure_speed(&options, *group, binary)))
}

/// Counts allocations and bytes, if the process's arguments ask for it.
pub fn memory(meter: HeapMeter) -> ExitCode {
    let options = Options::parse();
    exit_code(if options.wants(Group::Memory) { memory::measure(&options, meter) } else { Ok(()) })
}

/// 1 if a target was missed, and 2 if something could not be measured.
fn exit_code(outcome: Result<()>) -> ExitCode {
    outcome
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::from(2), |()| u8::from(figures::has_missed()).into())
}
