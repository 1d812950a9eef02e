//! The input axes and the state machine that drives a [`Controller`](crate::controller::Controller).

mod body;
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
pub(crate) use heading::{Facing, turn_toward};
pub(crate) use keys::Axes;
pub use keys::{Controls, Keys};
pub(crate) use preview::Preview;
pub use state::{Cause, Change, State};
pub(crate) use tuning::{Outgoing, Source, Transitions};
pub use tuning::{Roles, Tuning};
