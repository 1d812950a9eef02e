//! From a list of paths to a take: any mix of models, a setup, a recording, an input script and a CSV trace.

mod captured;
mod logged_input;
mod over;
mod recorded;
mod replacing;
mod sources;
#[cfg(test)]
mod tests;

pub(crate) use logged_input::{input_of_table, what_a_replay_lacks};
pub(crate) use over::{Loaded, more_clips, open_over, open_run, reload};
pub(crate) use replacing::Replacing;
pub(crate) use sources::{FileKind, Opened, Progress, Sources};
