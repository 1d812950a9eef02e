//! Cures for what happens at the instant of a switch.

use crate::analysis::measure::{Candidate, Evidence, Fate, JumpCause};
use crate::analysis::{Cause, Cure, Kind};
use crate::controller::{Curve, Interrupt};
use crate::game::{Game, is_rebuildable};
use crate::origin::Origin;
use crate::plan::Plan;
use crate::setup::{Edit, Key, Timing, Value};
use crate::trace::{Fade, NodeId, SLACK, Trace, Transition};

/// The fade that a cure gives to a hard cut, in seconds.
const CURED_CUT: f64 = 0.15;
/// No cure makes a fade shorter than this many seconds.
const SHORTEST_CURE: f64 = 0.1;
/// How long a cure lets a trigger wait, in seconds.
const BUFFER: f64 = 0.25;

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

/// The seconds of a fade in place of a cut: in whole hundredths of a second, and at least three ticks.
fn fade_for_a_cut(trace: &Trace) -> f64 {
    CURED_CUT.max((3.0 * trace.clock.mean_step() * 100.0 - SLACK).ceil() / 100.0)
}

pub(super) fn for_player(
    plan: &Plan,
    trace: &Trace,
    transition: &Transition,
    kind: Kind,
    cause: Cause,
) -> Option<Cure> {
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

/// Also cures a trigger that waited too long for its switch.
pub(super) fn for_machine(origin: &Origin, trace: &Trace, candidate: &Candidate, cause: Cause) -> Option<Cure> {
    let set = |fade: &Transition, label: String, name: &str, value: Value| {
        Some(Cure { label, edits: vec![Edit::set(origin.pair_settings(trace, fade)?.table.child(name), value)] })
    };
    let name = |fade: &Transition| trace.legend.switch_name(&fade.switch);
    let lengthen = |fade: &Transition| {
        let seconds = fade_for_a_cut(trace);
        set(fade, format!("Fade {} over {seconds} s", name(fade)), "duration", seconds.into())
            .filter(|_| origin.pair_settings(trace, fade).is_some_and(|settings| settings.fade.duration < seconds))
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

/// The cures that a remix can try.
pub(super) fn for_game(game: &Game, trace: &Trace, candidate: &Candidate, cause: Cause) -> Option<Cure> {
    let frames = [trace.frame_before(candidate.tick), trace.frame(candidate.tick)];
    game.plan.as_ref().filter(|_| frames.into_iter().all(is_rebuildable))?;
    let name = |node: NodeId| trace.legend.node(node).name.as_str();
    let fade = |from: NodeId, to: NodeId| {
        let seconds = fade_for_a_cut(trace);
        let label = format!("Fade {} → {} over {seconds} s", name(from), name(to));
        Cure::setting(label, &["transitions", name(from), name(to), "duration"], seconds)
    };
    let switch = trace.transitions_in(candidate.tick..candidate.tick + 1).next().map(|one| one.switch);
    match (&candidate.evidence, candidate.kind, cause) {
        (_, Kind::Pop, Cause::Interrupt) if !game.setup.settings().smoother.enabled => {
            Some(super::techniques::hide_pops())
        }
        (Evidence::Jump(_), Kind::Pop, Cause::Cut) => Some(fade(switch?.from?, switch?.to)),
        (
            Evidence::Jump(Some(JumpCause::Cut { layer: 0, to: node, .. } | JumpCause::Time { layer: 0, node, .. })),
            _,
            Cause::Restart,
        ) => (frames[1].base().current().node == Some(*node)).then(|| fade(*node, *node)),
        (Evidence::Switch(one), Kind::Jolt, Cause::Fade)
            if one.switch.fade.starts_abruptly(trace.clock.step(one.tick)) =>
        {
            let key = ["transitions", name(one.switch.from?), name(one.switch.to), "curve"];
            Some(Cure::setting(
                format!("Ease into {}", trace.legend.switch_name(&one.switch)),
                &key,
                Curve::Smoothstep.name(),
            ))
        }
        _ => None,
    }
}
