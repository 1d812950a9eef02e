//! Why the pose jumps, or changes its velocity, at a switch.

use crate::analysis::Cause;
use crate::controller::Interrupt;
use crate::trace::{Trace, Transition};
pub(super) fn pop(trace: &Trace, transition: &Transition) -> (Cause, String) {
    let name = |transition: &Transition| trace.legend.switch_name(&transition.switch);
    match trace.interrupted_by(transition).filter(|_| transition.switch.fade.duration > 0.0) {
        Some((earlier, weight)) => {
            (Cause::Interrupt, format!("{} was interrupted at weight {weight:.2}", name(&earlier)))
        }
        None => (Cause::Cut, format!("{} is a hard cut", name(transition))),
    }
}

pub(super) fn jolt(trace: &Trace, Transition { switch, tick, .. }: &Transition, is_of_root: bool) -> (Cause, String) {
    let (name, fade) = (trace.legend.switch_name(switch), switch.fade);
    if is_of_root {
        (Cause::Root, format!("{name} changes its ground speed at once"))
    } else if fade.duration == 0.0 {
        (Cause::Cut, format!("{name} is a hard cut"))
    } else if switch.interrupted_at.is_some() && fade.interrupt != Interrupt::Extrapolate {
        (Cause::Interrupt, format!("{name} drops the motion of the fade that it interrupts"))
    } else if fade.starts_abruptly(trace.clock.step(*tick)) {
        (Cause::Fade, format!("the {} fade {name} starts at full speed", fade.curve.name()))
    } else {
        (Cause::Fade, format!("{name} has only {} s to join two poses far apart", fade.duration))
    }
}

pub(super) fn interruption(trace: &Trace, transition: &Transition) -> Option<String> {
    let (earlier, weight) = trace.interrupted_by(transition)?;
    let [old, new] = [&earlier, transition].map(|one| trace.legend.switch_name(&one.switch));
    Some(format!("{old} is interrupted at weight {weight:.2} by {new} ({}).", trace.reason(transition)))
}
