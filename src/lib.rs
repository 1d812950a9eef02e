//! A debugger for character animation transitions.

mod error;
mod pose;
mod rig;
mod text;

pub use error::Error;
