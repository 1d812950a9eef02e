//! Captures (`.capture`): what an animation system put out, as one line of JSON a frame.

mod write;

pub(crate) use write::{write, write_frames};
