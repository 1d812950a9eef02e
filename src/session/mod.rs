//! The open take, with its playhead, baseline and undo: the one place where commands apply.

pub(crate) mod open;
