//! Logic that is stuck or wraps: a clip that never gets going, a layer that never lets go, an angle that sweeps round.

use std::f64::consts::PI;
use std::ops::Range;

use super::{Candidate, Evidence, Stuck};
use crate::analysis::{Kind, SETTLE_SECONDS};
use crate::trace::{Layer, NodeId, Series, Trace};

/// A clip that stands still for so many seconds is stuck.
const LONG: f64 = 1.5;
/// A clip that is no more than so many seconds in has not got going, and one that is no longer is a pose.
const START: f64 = 0.1;
const SHOWN_WEIGHT: f64 = 0.5;
/// A state that enters itself on so many ticks in a row never plays.
const REENTRIES: usize = 5;
/// An angle has swept round if it covers this share of a circle within so many seconds.
const MOST_OF_A_CIRCLE: f64 = 0.85;
const SWEEP_SECONDS: f64 = 0.5;

pub(super) fn find(trace: &Trace, ticks: Range<usize>) -> Vec<Candidate> {
    let mut found: Vec<Candidate> =
        trace.changes_in(ticks.clone()).filter_map(|change| reentry(trace, change)).collect();
    // Our own base layer plays on for as long as its state lasts.
    for layer in usize::from(!trace.legend.has_snapshots)..trace.legend.layers.len() {
        found.extend(ticks.clone().filter_map(|tick| standstill(trace, layer, tick)));
    }
    let is_a_flag = |param: &usize| trace.legend.params[*param].range == Some([0.0, 1.0]);
    for param in (0..trace.legend.params.len()).filter(|param| !is_a_flag(param)) {
        let values = trace.values(Series::Param(param), ticks.clone());
        let may_be_an_angle = values.iter().any(|value| f64::from(value.abs()) > MOST_OF_A_CIRCLE * PI);
        found.extend(ticks.clone().take_while(|_| may_be_an_angle).filter_map(|tick| sweep(trace, param, tick)));
    }
    found
}

fn lasting(trace: &Trace, ticks: Range<usize>, stuck: Stuck) -> Candidate {
    let seconds = trace.clock.between(ticks.start, ticks.end);
    Candidate { ticks: ticks.clone(), ..Candidate::new(Kind::Stuck, ticks.start, seconds, Evidence::Stuck(stuck)) }
}

/// The node that a layer mostly shows, with its seconds.
fn shown(layer: Layer) -> Option<(NodeId, f64)> {
    let slot = Some(layer.current()).filter(|slot| slot.weight * layer.weight() >= SHOWN_WEIGHT)?;
    Some((slot.node?, slot.lead()?.seconds()))
}

fn standstill(trace: &Trace, layer: usize, tick: usize) -> Option<Candidate> {
    let on = |tick: usize| shown(trace.frame(tick).layer(layer));
    let (node, seconds) =
        on(tick).filter(|now| on(tick + 1) == Some(*now) && (tick == 0 || on(tick - 1) != Some(*now)))?;
    let last = trace.clock.after(tick, SETTLE_SECONDS).min(trace.len() - 1);
    let end = (tick..last).find(|later| on(*later) != Some((node, seconds))).unwrap_or(last);
    let slot = trace.frame(tick).layer(layer).current();
    let duration = slot.lead()?.entry.duration;
    let stuck = match duration {
        _ if trace.clock.between(tick, end) < LONG => None,
        Some(lap) if lap <= 2.0 * START => None,
        _ if seconds <= START => (slot.speed != 0.0 && seconds > 0.0).then_some(Stuck::AtItsStart(node, seconds)),
        _ => (layer > 0 && duration.is_none_or(|lap| seconds > lap - START)).then_some(Stuck::AtItsEnd { layer, node }),
    };
    let is_reentered = trace.switch_on(layer, tick + 1).is_some();
    stuck.filter(|_| !is_reentered).map(|stuck| lasting(trace, tick..end, stuck))
}

fn reentry(trace: &Trace, change: usize) -> Option<Candidate> {
    let &(tick, change) = &trace.changes[change];
    let node = change.switch.filter(|switch| switch.from == Some(switch.to))?.to;
    let reenters = |tick: &usize| {
        trace.switch_on(change.layer.into(), *tick).is_some_and(|one| (one.from, one.to) == (Some(node), node))
    };
    let is_first = !tick.checked_sub(1).is_some_and(|before| reenters(&before));
    let count = (tick..trace.clock.after(tick, SETTLE_SECONDS)).take_while(|tick| is_first && reenters(tick)).count();
    (count >= REENTRIES).then(|| lasting(trace, tick..tick + count, Stuck::Reentered(node)))
}

/// An angle that is smoothed as a plain number goes from one end of its range to the other through all between.
fn sweep(trace: &Trace, param: usize, tick: usize) -> Option<Candidate> {
    let value = |tick: usize| trace.frame(tick).param(param);
    let (from, way) = (value(tick.checked_sub(1)?), value(tick) - value(tick - 1));
    let goes_on = |tick: &usize| (value(*tick) - value(tick - 1)) * way > 0.0;
    // Smoothing never quite ends, so a sweep begins where the step grows.
    let is_start = tick > 1 && way.abs() > 4.0 * (from - value(tick - 2)).abs();
    let last = (tick..trace.clock.after(tick, SWEEP_SECONDS).min(trace.len()))
        .take_while(|tick| is_start && goes_on(tick))
        .last()?;
    let to = value(last);
    let covers =
        |circle: f64| (MOST_OF_A_CIRCLE * circle..=circle).contains(&(to - from).abs()) && way.abs() < 0.5 * circle;
    let is_an_angle = (covers(360.0) && from.abs().max(to.abs()) <= 360.0)
        || (covers(2.0 * PI) && from * to < 0.0 && (from + to).abs() < 1.0);
    let lead = |tick: usize| {
        trace
            .frame(tick)
            .layers()
            .map(|layer| Some(layer.current().leaves().max_by(|a, b| a.share.total_cmp(&b.share))?.clip))
            .collect::<Vec<_>>()
    };
    let moves_a_blend = || (tick..last).any(|later| lead(later) != lead(tick - 1));
    (is_an_angle && moves_a_blend()).then(|| lasting(trace, tick..last + 1, Stuck::Swept(param, [from, to])))
}
