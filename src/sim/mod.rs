//! Input, and the step that turns it into a trace.

mod frames;
mod input;
mod legend;
mod machine_frames;
mod machine_run;
#[cfg(test)]
mod machine_tests;
mod row;
mod run;
mod simulation;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod trace_tests;

pub(crate) use frames::FrameWriter;
pub(crate) use input::{Action, Entry, Input, MAX_TICKS, Request, first_tick_at};
pub(crate) use legend::{PlayerSetup, all_keys_of, keys_of, legend_with_keys, state_of};
pub(crate) use machine_frames::link_of;
pub(crate) use machine_run::MachineRun;
pub(crate) use row::{Row, change_of, port_of, source_of};
pub(crate) use run::Run;
pub(crate) use simulation::{Simulation, simulate, stream};
