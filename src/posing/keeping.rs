//! A state with `keep_unkeyed`: the joints that its clips have no keys for stay as earlier states left them.

use crate::character::Character;
use crate::trace::{Slot, Trace};

/// How many states back a joint's last pose is looked for. Beyond that it is at rest.
const FURTHEST: usize = 64;

/// For a slot of the base layer on a tick: earlier slots as they last had weight, each with the nodes that it gives.
pub(super) fn kept_from<'a>(
    character: &Character,
    trace: &'a Trace,
    slot: Slot,
    tick: usize,
) -> Vec<(Slot<'a>, Vec<usize>)> {
    let mut is_posed = vec![false; character.body.rig.skeleton.nodes.len()];
    let mut newly_posed = |slot: Slot| -> Vec<usize> {
        let spans = slot.leaves().flat_map(|leaf| &leaf.measured(character).motion.spans);
        let spans = spans.filter(|span| span.clip < character.body.rig.clips.len());
        let nodes = spans.flat_map(|span| &character.body.clip_of(span).channels).map(|channel| channel.node);
        nodes.filter(|node| !std::mem::replace(&mut is_posed[*node], true)).collect()
    };
    newly_posed(slot);
    let chain = std::iter::successors(left_before(trace, slot.index, tick), |(slot, tick)| {
        left_before(trace, slot.index, *tick)
    });
    chain.take(FURTHEST).map(|(slot, _)| (slot, newly_posed(slot))).filter(|(_, nodes)| !nodes.is_empty()).collect()
}

/// The slot that a port's node took over from, on the last tick up to this one that it had weight. `None` unless the
/// port's state keeps joints.
fn left_before(trace: &Trace, port: usize, tick: usize) -> Option<(Slot<'_>, usize)> {
    let entry = trace.transitions_in(0..tick + 1).rev().take(2).find(|transition| transition.port == port)?;
    let (_, change) = trace.changes[entry.index];
    trace.legend.state(change.to?).keeps_unkeyed.then_some(())?;
    let end = (entry.tick + entry.ticks.saturating_sub(1)).min(tick);
    let (fade, outgoing) = (entry.switch.fade, trace.frame(end).base().outgoing());
    Some(match fade.duration > 0.0 && !fade.is_inertial() && !outgoing.is_held() {
        true => (outgoing, end),
        false => (trace.frame_before(entry.tick).base().current(), entry.tick.saturating_sub(1)),
    })
}
