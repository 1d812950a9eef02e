//! A character under a setup, with every name resolved and every guess made: all that a simulation needs.

mod as_machine;
mod binding;
mod clips;
mod cuts;
mod explain;
mod fades;
mod guesses;
mod names;
mod resolved;
mod state_roles;
#[cfg(test)]
mod variation_tests;

pub(crate) use resolved::Plan;
