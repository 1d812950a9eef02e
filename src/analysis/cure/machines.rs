//! Cures for the user's own machine.

use super::switches::fade_for_a_cut;
use crate::analysis::finding::{Cause, Cure, Kind};
use crate::analysis::measure::{Candidate, Evidence, Fate, JumpCause};
use crate::origin::Origin;
use crate::setup::{Edit, Value};
use crate::trace::{Curve, Interrupt, Trace, Transition};

/// How long a cure lets a trigger wait, in seconds.
const BUFFER: f64 = 0.25;

pub(super) fn find(origin: &Origin, trace: &Trace, candidate: &Candidate, cause: Cause) -> Option<Cure> {
    let set = |fade: &Transition, label: String, name: &str, value: Value| {
        Some(Cure { label, edits: vec![Edit::set(origin.pair_settings(trace, fade)?.table.child(name), value)] })
    };
    let name = |fade: &Transition| trace.legend.change_name(&trace.changes[fade.index].1);
    let lengthen = |fade: &Transition| {
        let seconds = fade_for_a_cut(trace);
        set(fade, format!("Fade {} over {seconds} s", name(fade)), "duration", seconds.into())
            .filter(|_| origin.pair_settings(trace, fade).is_some_and(|own| own.fade.duration < seconds))
    };
    match (&candidate.evidence, candidate.kind, cause) {
        (Evidence::Switch(fade), Kind::Pop | Kind::Jolt, Cause::Interrupt)
            if fade.switch.fade.interrupt == origin.setup()?.settings().fade.interrupt =>
        {
            Some(super::techniques::extrapolate())
        }
        (Evidence::Switch(fade), Kind::Pop | Kind::Jolt, Cause::Interrupt) => {
            set(fade, format!("Extrapolate into {}", name(fade)), "interrupt", Interrupt::Extrapolate.name().into())
        }
        (Evidence::Switch(fade), Kind::Pop, _) => lengthen(fade),
        (Evidence::Jump(Some(JumpCause::Haste(_))), ..) => lengthen(&trace.transition_at(candidate.tick)?),
        (Evidence::Switch(fade), Kind::Jolt, Cause::Fade)
            if fade.switch.fade.starts_abruptly(trace.clock.step(fade.tick)) =>
        {
            set(fade, format!("Ease into {}", name(fade)), "curve", Curve::Smoothstep.name().into())
        }
        (Evidence::Trigger(param, Fate::Used(_) | Fate::StillRaised), ..) => {
            let name = &trace.legend.params[*param].name;
            Some(Cure::setting(format!("Drop {name} after {BUFFER} s"), &["params", name, "keep"], BUFFER))
        }
        _ => None,
    }
}
