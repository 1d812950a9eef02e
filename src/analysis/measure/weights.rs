//! A base layer whose weights do not sum to 1.

use std::ops::Range;

use super::{Candidate, Evidence};
use crate::analysis::{Kind, SETTLE_SECONDS};
use crate::trace::{SLACK, Trace};

/// One for each unbroken stretch, which is followed for as long as a report may wait.
pub(super) fn find(trace: &Trace, limit: f64, ticks: Range<usize>) -> Vec<Candidate> {
    let sum =
        |tick: usize| trace.frame(tick).base().slots().map(|slot| slot.weight).reduce(|a, b| a + b).unwrap_or(1.0);
    let kind = |tick: usize| match sum(tick) - 1.0 {
        miss if miss.abs() <= limit + 100.0 * SLACK => None,
        miss => Some(if miss < 0.0 { Kind::Weights } else { Kind::Overweight }),
    };
    let stretch = |first: usize| {
        let own = kind(first).filter(|own| first == 0 || kind(first - 1) != Some(*own))?;
        let ticks = (first..trace.len().min(trace.clock.after(first, SETTLE_SECONDS) + 1))
            .take_while(|tick| kind(*tick) == Some(own));
        let (worst, end) = ticks.fold((first, first), |(worst, _), tick| {
            (if (sum(tick) - 1.0).abs() > (sum(worst) - 1.0).abs() + SLACK { tick } else { worst }, tick + 1)
        });
        Some(Candidate {
            ticks: first..end,
            ..Candidate::new(own, worst, (sum(worst) - 1.0).abs(), Evidence::Sum(sum(worst)))
        })
    };
    ticks.filter_map(stretch).collect()
}
