//! The two-port mixer, with its nodes, pool and fades. It knows nothing of keys or states, and does no pose maths.
//!
//! Each tick it says which clips play, at what times and with what weights.

mod clip;
mod front;
mod mixer;
#[cfg(test)]
mod tests;

pub use clip::Clip;
pub(crate) use clip::ClipEvent;
pub use front::{Controller, Port};
pub use mixer::PassedEvent;
pub(crate) use mixer::{Mixer, Playing, Start as NodeStart};

pub(crate) use crate::trace::Interrupt;
pub use crate::trace::{ClipId, Curve, Fade};
