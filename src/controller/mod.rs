//! The two-port mixer, with its nodes, pool and fades. It knows nothing of keys or states, and does no pose maths.
//!
//! Each tick it says which clips play, at what times and with what weights.

mod clip;
mod front;
mod mixer;
mod port;
#[cfg(test)]
mod tests;

pub use clip::Clip;
pub(crate) use clip::ClipEvent;
pub use front::{Controller, Play, Switch};
pub use mixer::PassedEvent;
pub(crate) use mixer::{Mixer, Start as NodeStart};
pub use port::{Port, Source};

pub use crate::trace::{Blend, ClipId, Curve, Fade, Interrupt};
