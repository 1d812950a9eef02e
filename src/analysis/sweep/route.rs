//! The input that makes the player go from one node to another, at a chosen phase.

use std::sync::Arc;

use super::Pair;
use super::machine_route;
use crate::analysis::tour::{lap_time, playing_time, run_up_time, settling_time};
use crate::controller::{ClipId, Source};
use crate::plan::Plan;
use crate::player::Keys;
use crate::setup::{Key, Start};
use crate::sim::{Action, Input, Request, change_of, first_tick_at, port_of, simulate, source_of};
use crate::trace::Fade;
use crate::trace::Trace;

/// How long a case goes on after its switch, in seconds.
const TAIL_SECONDS: f64 = 1.5;

pub(super) struct Route {
    /// Where its fade is set, and what is in force.
    pub table: Key,
    pub rule: (Fade, Start),
    pub layer: usize,
    /// Whether a matched start may be suggested, and whether it would skip a part of a clip that plays once.
    pub may_match: bool,
    pub plays_once: bool,
    /// For a machine, the input up to each chance's switch.
    cases: Vec<Input>,
    /// Brings `from` to full weight.
    lead: Input,
    /// What causes the switch. With nothing, it comes when `from` ends.
    trigger: Vec<Action>,
    /// Each tick on which the switch can come, with the phase that `from` is at before it.
    chances: Vec<(usize, f64)>,
    rate: f64,
}

fn preview(plan: &Plan, clip: ClipId) -> Action {
    Action::Play(Box::new(Request { clip: plan.clip(clip).name.clone(), speed: None, fade: None, refresh: true }))
}

impl Route {
    /// By keys where the player has such a transition, else by previews. `None` if nothing leads there.
    pub fn new(plan: &Arc<Plan>, pair: &Pair) -> Option<Self> {
        if plan.machine.is_some() {
            return Self::for_machine(plan, pair);
        }
        let (from, to) = pair.sources(plan)?;
        let (roles, moving, settle) = (plan.roles, plan.move_source(), settling_time(plan));
        let [idle, walk, stop, jump] =
            [Some(roles.idle), Some(roles.walk), roles.run_stop, roles.jump].map(|clip| clip.map(Source::Clip));
        let (from_is, to_is) = (|role| role == Some(from), |role| role == Some(to));
        let (run, release) = (Keys::W | Keys::SHIFT, Action::Keys(Keys::NONE));
        let resumes = to == moving && plan.settings().player.stop_interruptible;

        let mut lead = Input::default();
        let mut then = |action: Action, seconds: f64| {
            lead.push(lead.end, action);
            lead.end += seconds;
        };
        then(release.clone(), settle);
        let (mut held, mut waits_for_end) = (Keys::NONE, false);
        let mut lap = match from {
            Source::Clip(clip) => playing_time(plan, clip),
            _ => lap_time(plan, false),
        };
        match from {
            _ if from_is(idle) => {}
            // With a run-stop, only a walk goes straight to Idle.
            _ if from == moving && to_is(idle) && stop.is_some() => then(Action::Keys(Keys::W), settle),
            _ if from == moving => {
                (held, lap) = (run, lap_time(plan, true));
                then(Action::Keys(run), run_up_time(plan) + settle);
            }
            _ if from_is(walk) && to_is(idle) => then(Action::Keys(Keys::T), settle),
            _ if from_is(stop) && (to_is(idle) || resumes) => {
                then(Action::Keys(run), run_up_time(plan) + settle);
                then(release.clone(), 0.0);
                waits_for_end = !resumes;
            }
            _ if from_is(jump) && (to_is(idle) || to == moving) => {
                held = if to == moving { Keys::W } else { Keys::NONE };
                then(Action::Keys(held), settle);
                then(Action::Keys(held | Keys::SPACE), 0.0);
                waits_for_end = true;
            }
            Source::Clip(clip) if plan.clip(clip).looping => then(preview(plan, clip), settle),
            Source::Clip(clip) => then(preview(plan, clip), 0.0),
            _ => return None,
        }
        let trigger = match to {
            _ if waits_for_end => Vec::new(),
            _ if to == moving && !to_is(idle) => vec![Action::Keys(Keys::W)],
            _ if to_is(jump) && !from_is(jump) => vec![Action::Keys(held | Keys::SPACE)],
            _ if from == moving && (to_is(idle) || to_is(stop)) => vec![release],
            _ if from_is(walk) && to_is(idle) => vec![release],
            _ if from_is(idle) && to_is(walk) => vec![Action::Keys(Keys::T)],
            Source::Clip(clip) => vec![release, preview(plan, clip)],
            _ => return None,
        };

        let (rate, ready) = (plan.rate(), first_tick_at(lead.end, plan.rate()) + 1);
        lead.end += lap + 3.0 / rate;
        let trace = simulate(plan, &lead);
        let chances = match trigger.is_empty() {
            true => Vec::from_iter(trace.transitions_in(ready..trace.len()).next().map(|next| (next.tick, 1.0))),
            false => chances(plan, &trace, from, ready),
        };
        let (table, rule, plays_once) = (
            plan.transition_key(from, to),
            plan.rule(from, to),
            matches!(to, Source::Clip(clip) if !plan.clip(clip).looping),
        );
        let route = Self {
            table,
            rule,
            layer: 0,
            may_match: plan.may_match(to),
            plays_once,
            cases: Vec::new(),
            lead,
            trigger,
            chances,
            rate,
        };
        let tick = route.chances.first()?.0;
        let trace = simulate(plan, &route.input(tick));
        let switch = change_of(&trace, trace.transition_at(tick)?.index).switch?;
        ((switch.from, switch.entry.source) == (from, to)).then_some(route)
    }

    fn for_machine(plan: &Arc<Plan>, pair: &Pair) -> Option<Self> {
        let machine = plan.machine.as_ref()?;
        let (from, to) = (machine.find_state(pair.from.name()).ok()?, machine.find_state(pair.to.name()).ok()?);
        let (table, timing, probes) = machine_route::find(plan, from, to)?;
        let (layer, node) = (machine.states[to].layer, &machine.nodes[machine.states[to].node]);
        let may_match =
            layer == 0 && node.leaves.iter().all(|clip| plan.may_match(Source::Clip(machine.originals[clip.index()])));
        let (chances, cases) =
            probes.into_iter().map(|(probe, phase)| ((probe.run.ticks - 1, phase), probe.input)).unzip();
        Some(Self {
            table,
            rule: (timing.fade, timing.start),
            layer,
            may_match,
            plays_once: !node.loops,
            cases,
            lead: Input::default(),
            trigger: Vec::new(),
            chances,
            rate: plan.rate(),
        })
    }

    /// Evenly spaced, or just the end for a clip that must play out.
    pub fn phases(&self, count: usize) -> Vec<f64> {
        if self.trigger.is_empty() && self.cases.len() < 2 {
            vec![1.0]
        } else {
            (0..count).map(|step| step as f64 / count as f64).collect()
        }
    }

    /// The tick on which to switch, to leave `from` nearest to a phase.
    pub fn tick(&self, phase: f64) -> usize {
        let miss = |chance: &&(usize, f64)| (chance.1 - phase).abs();
        self.chances.iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).map_or(0, |chance| chance.0)
    }

    pub fn input(&self, tick: usize) -> Input {
        let case = self.chances.iter().zip(&self.cases).find(|case| case.0.0 == tick).map(|case| case.1);
        let (mut input, time) = (case.unwrap_or(&self.lead).clone(), tick as f64 / self.rate);
        self.trigger.iter().for_each(|action| input.push(time, action.clone()));
        input.end = time + TAIL_SECONDS;
        input
    }
}

/// The ticks from `ready` on that find `from` at full weight.
fn chances(plan: &Plan, trace: &Trace, from: Source, ready: usize) -> Vec<(usize, f64)> {
    let slots = (ready..trace.len()).map(|tick| (tick, trace.frame_before(tick).base().current()));
    let alone = slots.filter(|(_, slot)| source_of(&trace.legend, slot.node) == from && slot.weight >= 1.0);
    alone.map(|(tick, slot)| (tick, plan.phase_of(&port_of(&trace.legend, slot)))).collect()
}
