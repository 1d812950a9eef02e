//! The one search for cures. `cure` and Cure all run it on a whole run, and a finding's card on that finding.
//!
//! Each change is judged by playing the run with it, and measuring the poses that come out.

mod candidates;
mod card;
mod greedy;
mod judge;
mod prescription;
mod strain;
#[cfg(test)]
mod tests;
mod whole;

pub(crate) use candidates::Cost;
pub(crate) use card::{is_quick_to_vet, is_vetted, vet, vet_all};
pub(super) use judge::{Judge, badness};
pub(crate) use prescription::{Prescription, run};
pub(crate) use whole::{Change, Wishes};
