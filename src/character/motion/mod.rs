//! What is measured once for each clip, so that the step needs no pose maths: travel, feet, contacts and matches.
//!
//! All of it is in the model's space and units, with limits that are shares of its height.
//! So a change of `scale` or `facing` measures nothing again.

mod body;
mod clip;
mod examined;
mod feet;
mod gait;
mod health;
mod legs;
mod limbs;
mod matching;

mod repair;
mod root;
mod stride;
#[cfg(test)]
mod tests;
mod track;
mod travel;
mod turn;
mod variation;

pub(crate) use body::Body;
pub(crate) use clip::Motion;
pub(crate) use examined::Examined;
pub(crate) use feet::Feet;
pub(crate) use gait::{braking_curve, phase_shift};
pub(crate) use health::{Flaw, FlawKind, Foothold, Health};
pub(crate) use legs::Legs;
pub(crate) use matching::{FootState, MatchTable};

pub(crate) use repair::{Repair, clip_of};
pub(crate) use track::{CONTACT_HEIGHT, Track};
pub(crate) use travel::{Travel, heading_of, on_ground, turned, whole_laps, wrap_degrees};
pub(crate) use turn::Turning;
pub(crate) use variation::{Mirror, Span, Variation};
