//! The input axes and the state machine that drives a [`Controller`](crate::controller::Controller).

mod body;
mod controls;
mod heading;
mod idle;
mod jump;
mod keys;
mod locomotion;
mod preview;
mod state;
mod tick;
mod tuning;

pub use body::Player;
pub use controls::{Controls, Preview};
pub(crate) use heading::{Facing, turn_toward};
pub(crate) use keys::Axes;
pub use keys::Keys;
pub use state::{Cause, Change, State};
pub use tuning::{Roles, Transitions, Tuning};
