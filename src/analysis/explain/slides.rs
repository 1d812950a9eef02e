//! Why a planted foot slides under our own mixer.

use crate::analysis::Cause;
use crate::trace::{Footing, NodeKind, Trace, Transition};
/// `tick` is the one on which it slips most.
pub(super) fn reason(trace: &Trace, tick: usize) -> (Cause, String) {
    let (frame, legend) = (trace.frame(tick), &trace.legend);
    let current = frame.base().current();
    if frame.base().footing() == Footing::Coasting
        && frame.ground_speed > 0.0
        && (trace.fading_at(tick).is_none() || frame.ground_speed == trace.frame_before(tick).ground_speed)
    {
        return (
            Cause::Root,
            format!(
                "{} keeps a speed of {:.1} m/s while the foot is down",
                if legend.is_a_machine { frame.base().state_name() } else { "the jump" },
                frame.ground_speed
            ),
        );
    }
    if frame.base().footing() == Footing::Unknown && trace.fading_at(tick).is_none() {
        return (
            Cause::Root,
            format!(
                "{} moves the character by code, at {:.2} m/s, and its feet do not agree",
                frame.base().state_name(),
                frame.ground_speed
            ),
        );
    }
    if let Some(Transition { switch, tick: start, .. }) = trace.fading_at(tick) {
        let name = legend.switch_name(&switch);
        return match frame.ground_speed == 0.0
            && (!legend.is_a_machine || frame.base().footing() == Footing::Still)
            && trace.frame_before(start).ground_speed > 0.0
        {
            true => {
                (Cause::Root, format!("{name} halts the character while {} still steps", legend.node_name(switch.from)))
            }
            false => (Cause::Fade, format!("{name} blends poses that have it in different places")),
        };
    }
    match (current.definition().map(|node| node.kind), &current.leaves().collect::<Vec<_>>()[..]) {
        (Some(NodeKind::Unsynced), [_, _, ..]) => {
            (Cause::Fade, "walk and run keep their own times, and are out of step".to_owned())
        }
        (_, [first, .., last]) if first.clip != last.clip => {
            let at = legend
                .params
                .first()
                .filter(|_| !legend.is_a_machine)
                .map_or(String::new(), |param| format!(" at {} {:.2}", param.name, frame.param(0)));
            (Cause::Fade, format!("{} and {} step differently, and are blended{at}", first.entry.name, last.entry.name))
        }
        _ => (Cause::Root, format!("the character does not travel as {} does", current.name())),
    }
}
