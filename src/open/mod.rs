//! From a list of paths to a take: any mix of models, a setup, a recording, an input script and a CSV trace.

mod beside;
mod captured;
mod log;
mod over;
mod recorded;
mod replacing;
mod sources;
#[cfg(test)]
mod tests;

pub(crate) use beside::{is_a_run, open_beside, take_earlier_runs};
pub(crate) use log::OpenLog;
pub(crate) use over::{Loaded, more_clips, open_over, open_run, reload, replay_log};
pub(crate) use replacing::Replacing;
pub(crate) use sources::{FileKind, Opened, Progress, Sources};
