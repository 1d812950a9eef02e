//! Recordings (`.fade`): JSON Lines that hold a setup, an input and the trace that they gave.
//!
//! The input is what replays. The trace is kept to six decimals, for when the models are gone or have changed.
//! A game's run has no input, so its trace is what opens. Earlier versions are read by [`super::old`].
//!
//! The first line is a `Header`, and each later one a `Line`: an instruction, the markers, a stretch of frames packed by
//! `columns.rs`, or the end. A file that is cut short opens up to its last whole line.

mod block;
pub(super) mod columns;
mod frames;
mod game;
mod header;
mod legend;
pub(super) mod line;
mod models;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use game::{GameRecording, holds_a_game};
pub(crate) use header::{Header, UserSetup};
pub(crate) use models::{Found, ModelEntry};
pub(crate) use read::Recording;
pub(crate) use write::Writer;
