//! The runs of ticks over which something stays the same.

use std::ops::Range;

use crate::trace::Trace;

pub(super) fn stretches<T: PartialEq>(
    mut range: Range<usize>,
    value_at: impl Fn(usize) -> T,
) -> impl Iterator<Item = (Range<usize>, T)> {
    std::iter::from_fn(move || {
        let start = range.next()?;
        let value = value_at(start);
        range.start = range.clone().find(|&index| value_at(index) != value).unwrap_or(range.end);
        Some((start..range.start, value))
    })
}

/// Each node that a slot held. A new node counts apart from one before it that played the same.
pub(super) fn nodes(
    trace: &Trace,
    ticks: Range<usize>,
    layer: usize,
    slot: usize,
) -> impl Iterator<Item = (Range<usize>, &str)> {
    let entered = trace.transitions_on(layer, ticks.clone()).filter(move |transition| transition.port == slot);
    let ends = entered.map(|transition| transition.tick).chain([ticks.end]);
    let lives = ends.scan(ticks.start, |start, end| Some(std::mem::replace(start, end)..end));
    let held = lives.flat_map(move |life| stretches(life, move |tick| trace.frame(tick).layer(layer).slot(slot).node));
    held.filter_map(|(ticks, node)| Some((ticks, trace.legend.node(node?).name.as_str())))
}
