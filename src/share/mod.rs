//! Findings for someone who has no fadescope: in words, as a few seconds of poses, and as a web page.

mod account;
mod moment;
pub(crate) mod page;
#[cfg(test)]
mod tests;

pub(crate) use account::Account;
pub(crate) use moment::{Moment, Reel, SLOWED, Sighting};
