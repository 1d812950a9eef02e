//! Input, and the one loop that turns it into a trace. The built-in player and a user's machine each drive it.

#[cfg(test)]
mod coded_tests;
mod frames;
mod input;
mod machine;
#[cfg(test)]
mod machine_tests;
mod player;
mod run;
mod simulation;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod trace_tests;

#[cfg(feature = "bench")]
pub(crate) use frames::{FrameWriter, Root, Tick};
pub(crate) use frames::{keys_of, legend_with_keys};
pub(crate) use input::{Action, Entry, Input, MAX_TICKS, Request, first_tick_at};
pub(crate) use machine::MachineRun;
pub(crate) use player::{PlayerRun, player_change, player_legend, player_state, was_caused_by};
pub(crate) use run::Driver;
pub(crate) use simulation::{InForce, Simulation, simulate, stream};
