//! Cures for what happens at the instant of a switch.

use crate::analysis::{Cause, Cure, Kind};
use crate::controller::{Curve, Interrupt};
use crate::plan::Plan;
use crate::setup::{Edit, Key, Timing, Value};
use crate::trace::{Fade, SLACK, Trace, Transition};

/// The fade that a cure gives to a hard cut, in seconds.
const CURED_CUT: f64 = 0.15;
/// No cure makes a fade shorter than this many seconds.
const SHORTEST_CURE: f64 = 0.1;

/// A transition's fade as it ran, and as the setup gives it.
pub(super) struct PairFade<'a> {
    plan: &'a Plan,
    table: Key,
    pub timing: Timing,
    played: Fade,
}

impl<'a> PairFade<'a> {
    pub fn of(plan: &'a Plan, trace: &Trace, transition: &Transition) -> Option<Self> {
        let (_, change) = &trace.changes[transition.index];
        let (table, timing) = plan.fade_settings(change)?;
        Some(Self { plan, table, timing, played: transition.switch.fade })
    }

    /// Sets one key of the pair's table.
    pub fn set(&self, name: &str, value: impl Into<Value>) -> Edit {
        Edit::set(self.table.child(name), value)
    }

    /// Makes the switch extrapolate: everywhere, unless a rule for its pair would override that.
    fn extrapolate(&self) -> Edit {
        let name = Interrupt::Extrapolate.name();
        if self.plan.settings().transitions.values().any(|rule| rule.interrupt == Some(self.played.interrupt)) {
            self.set("interrupt", name)
        } else {
            Edit::set(Key::new(&["fade", "interrupt"]), name)
        }
    }

    /// False where a preview request brought a fade with it, which no setting changes.
    pub fn setup_chose_duration(&self) -> bool {
        let set = self.timing.fade.duration;
        set == self.played.duration || (self.played.duration == 0.0 && is_hard_cut(self.plan, set))
    }
}

pub(super) fn is_hard_cut(plan: &Plan, duration: f64) -> bool {
    duration <= 1.0 / plan.rate() + SLACK
}

/// In whole hundredths of a second, and at least three ticks.
pub(super) fn fade_for_a_cut(trace: &Trace) -> f64 {
    CURED_CUT.max((3.0 * trace.clock.mean_step() * 100.0 - SLACK).ceil() / 100.0)
}

pub(super) fn find(plan: &Plan, trace: &Trace, transition: &Transition, kind: Kind, cause: Cause) -> Option<Cure> {
    let (switch, name) = (&transition.switch, trace.legend.switch_name(&transition.switch));
    let pair = PairFade::of(plan, trace, transition)?;
    let restarts = (switch.fade.interrupt == Interrupt::Restart).then(|| pair.extrapolate());
    let is_abrupt = switch.fade.starts_abruptly(trace.clock.step(transition.tick));
    let eases = is_abrupt.then(|| pair.set("curve", Curve::Smoothstep.name()));
    let (label, edits) = match (kind, cause) {
        (Kind::Pop, Cause::Interrupt) => ("Extrapolate interrupted fades".to_owned(), [restarts, None]),
        (Kind::Pop, _) if pair.setup_chose_duration() => {
            let seconds = fade_for_a_cut(trace);
            (format!("Fade {name} over {seconds} s"), [Some(pair.set("duration", seconds)), restarts])
        }
        (Kind::Jolt, Cause::Interrupt) => {
            ("Keep the velocity through the interruption".to_owned(), [eases, Some(pair.extrapolate())])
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
    let pair = PairFade::of(plan, trace, &earlier)?;
    let had = (trace.clock.between(earlier.tick, transition.tick) * 100.0 + SLACK).floor() / 100.0;
    (had >= SHORTEST_CURE && !is_hard_cut(plan, had) && pair.setup_chose_duration()).then(|| Cure {
        label: format!("Shorten {} to {had} s", trace.legend.switch_name(&earlier.switch)),
        edits: vec![pair.set("duration", had)],
    })
}
