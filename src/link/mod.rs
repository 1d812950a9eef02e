//! The socket that games send their captures to. It hands lines to `formats`, and sends nothing back.

mod address;
mod connection;
mod listener;
mod socket;
mod spool;
#[cfg(test)]
mod tests;

pub(crate) use address::{DEFAULT_PORT, parse_address};
pub(crate) use listener::{Guest, Keeping, Listener, MEMORY_BUDGET, News, Options};
pub(crate) use spool::{Spool, spool_orphans};
