//! Weights whose sum misses 1.

use std::ops::Range;

use super::jump_causes::may_show_the_rest_pose;
use super::{Candidate, Evidence};
use crate::analysis::{Kind, SETTLE_SECONDS, Subject};
use crate::trace::SLACK;

/// Each unbroken stretch in which the base layer's weights do not sum to 1, followed for as long as a report may wait.
pub(super) fn find(Subject { trace, character, .. }: Subject, limit: f64, ticks: Range<usize>) -> Vec<Candidate> {
    let sum =
        |tick: usize| trace.frame(tick).base().slots().map(|slot| slot.weight).reduce(|a, b| a + b).unwrap_or(1.0);
    let kind = |tick: usize| match sum(tick) - 1.0 {
        miss if miss.abs() <= limit + 100.0 * SLACK => None,
        miss => Some(if miss < 0.0 { Kind::Weights } else { Kind::Overweight }),
    };
    let stretch = |first: usize| {
        let miss_kind = kind(first).filter(|miss_kind| first == 0 || kind(first - 1) != Some(*miss_kind))?;
        let ticks = (first..trace.len().min(trace.clock.after(first, SETTLE_SECONDS) + 1))
            .take_while(|tick| kind(*tick) == Some(miss_kind));
        let (worst, end) = ticks.fold((first, first), |(worst, _), tick| {
            (if (sum(tick) - 1.0).abs() > (sum(worst) - 1.0).abs() + SLACK { tick } else { worst }, tick + 1)
        });
        (sum(worst) > 1.0 || may_show_the_rest_pose(character, trace, worst)).then(|| Candidate {
            ticks: first..end,
            ..Candidate::new(miss_kind, worst, (sum(worst) - 1.0).abs(), Evidence::Sum(sum(worst)))
        })
    };
    ticks.filter_map(stretch).collect()
}
