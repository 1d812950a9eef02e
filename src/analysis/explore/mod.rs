//! Finding input that makes a machine take each of its transitions.
//!
//! It uses only what a player or a game could give: keys, and params that are set. So no switch is judged that the
//! machine would not make itself, unless its `driver` says that code switches it too.
//! A param whose keys are only guessed is set, as the game's code would set it.

mod cases;
mod itinerary;
mod pairs;
mod probe;
mod search;
mod stimuli;

pub(in crate::analysis) use cases::Exploration;
pub(crate) use cases::explore;
pub(in crate::analysis) use probe::Probe;
pub(in crate::analysis) use search::Way;
