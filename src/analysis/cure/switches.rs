//! Cures for what happens at the instant of a switch.

use super::edits::{extrapolate, for_pair, is_hard_cut, setup_chose_duration};
use crate::analysis::{Cause, Cure, Kind};
use crate::controller::{Curve, Interrupt};
use crate::plan::Plan;
use crate::sim::change_of;
use crate::trace::{SLACK, Trace, Transition};

/// The fade that a cure gives to a hard cut, in seconds.
const CURED_CUT: f64 = 0.15;
/// No cure makes a fade shorter than this many seconds.
const SHORTEST_CURE: f64 = 0.1;

/// In whole hundredths of a second, and at least three ticks.
pub(super) fn fade_for_a_cut(trace: &Trace) -> f64 {
    CURED_CUT.max((3.0 * trace.clock.mean_step() * 100.0 - SLACK).ceil() / 100.0)
}

pub(super) fn find(plan: &Plan, trace: &Trace, transition: &Transition, kind: Kind, cause: Cause) -> Option<Cure> {
    let (switch, name) = (&change_of(trace, transition.index).switch?, trace.legend.switch_name(&transition.switch));
    let restarts = (switch.fade.interrupt == Interrupt::Restart).then(|| extrapolate(plan, switch));
    let is_abrupt = switch.fade.starts_abruptly(trace.clock.step(transition.tick));
    let eases = is_abrupt.then(|| for_pair(plan, switch, "curve", Curve::Smoothstep.name()));
    let (label, edits) = match (kind, cause) {
        (Kind::Pop, Cause::Interrupt) => ("Extrapolate interrupted fades".to_owned(), [restarts, None]),
        (Kind::Pop, _) if setup_chose_duration(plan, switch) => {
            let seconds = fade_for_a_cut(trace);
            (format!("Fade {name} over {seconds} s"), [Some(for_pair(plan, switch, "duration", seconds)), restarts])
        }
        (Kind::Jolt, Cause::Interrupt) => {
            ("Keep the velocity through the interruption".to_owned(), [eases, Some(extrapolate(plan, switch))])
        }
        (Kind::Jolt, Cause::Fade) => (format!("Ease into {name}"), [Some(eases?), None]),
        (Kind::InterruptedFade, _) => return let_it_finish(plan, trace, transition),
        _ => return None,
    };
    Some(Cure { label, edits: edits.into_iter().flatten().collect() })
}

/// Shortens the fade that a transition interrupts to the time that it had.
fn let_it_finish(plan: &Plan, trace: &Trace, transition: &Transition) -> Option<Cure> {
    let (earlier, _) = trace.interrupted_by(transition)?;
    let switch = &change_of(trace, earlier.index).switch?;
    let had = (trace.clock.between(earlier.tick, transition.tick) * 100.0 + SLACK).floor() / 100.0;
    (had >= SHORTEST_CURE && !is_hard_cut(plan, had) && setup_chose_duration(plan, switch)).then(|| Cure {
        label: format!("Shorten {} to {had} s", trace.legend.switch_name(&earlier.switch)),
        edits: vec![for_pair(plan, switch, "duration", had)],
    })
}
