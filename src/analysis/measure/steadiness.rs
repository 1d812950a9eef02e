//! Whether a character keeps on as it was, so that its steps tell of its gait and not of a start, a stop or a turn.

use std::ops::Range;

use glam::DVec2;

use super::ground::ground_step;
use crate::character::motion::turned;
use crate::trace::{ClipId, Trace};

/// It must be steady for this many seconds on one side of a tick, and for a stride on the other.
pub(crate) const STEADY_SECONDS: f64 = 0.15;
pub(super) const STRIDE_SECONDS: f64 = 3.0 * STEADY_SECONDS;
/// Its velocity may change by this share and so many metres a second, and a clip's share of a blend by as much.
const STEADY: f64 = 0.15;
const CRAWL: f64 = 0.05;
/// In metres a second. What is slower has no gait.
pub(super) const WALKING: f64 = 10.0 * CRAWL;

/// The root's step over the ground, in the character's space.
pub(super) fn own_step(trace: &Trace, tick: usize) -> DVec2 {
    turned(ground_step(trace, tick), -trace.frame(tick).heading)
}

/// The root's over some ticks, in the character's space.
pub(crate) fn mean_velocity(trace: &Trace, ticks: Range<usize>) -> DVec2 {
    let seconds: f64 = ticks.clone().map(|tick| trace.clock.step(tick)).sum();
    ticks.map(|tick| own_step(trace, tick)).sum::<DVec2>() / seconds.max(1e-6)
}

/// Whether the clip that leads on one tick plays alone on another, where the root keeps the velocity that it had.
pub(super) fn is_cruising(trace: &Trace, tick: usize, like: usize) -> bool {
    let alone = |tick: usize| lead(trace, tick).filter(|(_, weight)| *weight >= 1.0 - STEADY).map(|(clip, _)| clip);
    let keeps_on = || {
        let [was, is] = [tick.saturating_sub(1), tick].map(|tick| mean_velocity(trace, tick..tick + 1));
        is.length() > WALKING && was.distance(is) <= STEADY * is.length() * trace.clock.step(tick) / STEADY_SECONDS
    };
    alone(tick).is_some_and(|clip| alone(like) == Some(clip)) && keeps_on()
}

/// The clip that the base layer mostly plays, and its weight.
fn lead(trace: &Trace, tick: usize) -> Option<(ClipId, f64)> {
    let slot = trace.frame(tick).base().current();
    slot.lead().map(|leaf| (leaf.clip, slot.weight * f64::from(leaf.share)))
}

/// The steady ticks around one, if there are enough. They may lie mostly after it, as for a run's first step.
pub(super) fn steady_around(trace: &Trace, tick: usize) -> Option<Range<usize>> {
    let steady = |[before, after]: [f64; 2]| {
        let (first, last) =
            (trace.clock.window(tick, before)[0], trace.clock.window(tick, after)[1].min(trace.len() - 1));
        let keeps_its_clips = match (lead(trace, first), lead(trace, last)) {
            (Some((old, was)), Some((new, is))) => old == new && (is - was).abs() <= STEADY,
            (was, is) => was == is,
        };
        let [was, is] = [first..tick + 1, tick..last + 1].map(|ticks| mean_velocity(trace, ticks));
        let change = was.distance(is) / (STEADY * was.length().max(is.length()) + CRAWL);
        (keeps_its_clips && change <= 1.0 && is_even(trace, first..last + 1)).then_some((change, first..last + 1))
    };
    let windows = [[STRIDE_SECONDS, STEADY_SECONDS], [STEADY_SECONDS, STRIDE_SECONDS]].into_iter().filter_map(steady);
    windows.min_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, ticks)| ticks)
}

/// Whether each quarter of some ticks has about the velocity of all, as a start that ends in a stop has not. A gait's
/// own speed swings within a stride, so this allows twice as much.
fn is_even(trace: &Trace, ticks: Range<usize>) -> bool {
    let (mean, quarter) = (mean_velocity(trace, ticks.clone()), |part: usize| ticks.start + part * ticks.len() / 4);
    let mut quarters = (0..4).map(|part| quarter(part)..quarter(part + 1)).filter(|ticks| !ticks.is_empty());
    quarters.all(|ticks| mean_velocity(trace, ticks).distance(mean) <= 2.0 * (STEADY * mean.length() + CRAWL))
}
