//! The user's own machine: params, blends, layers, states and transitions, and the step that runs them.

mod blend;
mod compile;
mod definition;
mod expression;
mod facts;
mod ground;
mod layer;
mod links;
mod names;
mod nodes;
mod parse;
mod player;
mod runner;
#[cfg(any(test, feature = "bench"))]
pub(crate) mod samples;
mod warnings;
mod why;

pub(crate) use blend::{Blend, Child, PlacedChild, Sharing};
pub(crate) use definition::{Link, Machine, ParamKind, State};
pub(crate) use expression::{Expression, Operator, Term};
pub(crate) use facts::Variable;
pub(crate) use layer::Matcher;
pub(crate) use names::Resources;
pub(crate) use parse::{missing_param, spelt};
pub(crate) use player::{BaseState, PlayerPart, PlayerRules};
pub(crate) use runner::{Cause, Entered, Order, Runner};
pub(crate) use why::{Outcome, Verdict};
