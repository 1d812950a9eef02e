//! Captures (`.capture`): what an animation system put out, as one line of JSON a frame.

mod assets;
mod clip;
#[cfg(test)]
mod complete_tests;
mod frame;
mod header;
mod lines;
mod lists;
mod mesh;
mod mistakes;
mod read;
mod space;
#[cfg(test)]
mod tests;
mod told;
mod write;

pub(crate) use assets::asset_lines;
pub(crate) use frame::Entry;
pub(crate) use header::{Header, reported_header, without_model};
pub(crate) use lines::{Line, Lines};
pub(crate) use read::{Capture, Intake, summary};
pub(crate) use write::{write, write_frames};
