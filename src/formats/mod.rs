//! The files that fadescope reads and writes. Each is a view of a trace or of an input.

pub(crate) mod capture;
mod chrome;
pub(crate) mod csv;
pub(crate) mod cures;
mod decimal;
pub(crate) mod export;
mod exportable;
pub(crate) mod journal;
pub(crate) mod log;
mod old;
pub(crate) mod recording;
pub(crate) mod script;
mod stretches;
mod svg;
pub(crate) mod table;

pub(crate) use exportable::Exportable;

pub(crate) mod gltf;
