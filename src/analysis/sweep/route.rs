//! The inputs that make one transition happen, at each phase that it can come at.

use std::sync::Arc;

use super::Pair;
use crate::analysis::explore::{Exploration, Probe, Way};
use crate::analysis::tour::{lap_time, playing_time, run_up_time, settling_time};
use crate::controller::ClipId;
use crate::machine::Machine;
use crate::plan::Plan;
use crate::player::{Keys, Source};
use crate::setup::{Key, Timing};
use crate::sim::{Action, Input, Request, Simulation, first_tick_at, simulate};
use crate::text::six_decimals;
use crate::trace::Trace;

/// How long a case goes on after its switch, in seconds.
const TAIL_SECONDS: f64 = 1.5;
/// From how many phases a machine's transition is provoked, at most.
const MOST_PHASES: usize = 64;

pub(super) struct Route {
    /// Where its fade is set.
    pub table: Key,
    /// The fade that is in force.
    pub timing: Timing,
    pub layer: usize,
    /// Whether a matched start may be suggested.
    pub may_match: bool,
    /// Whether the new node plays once, so that a matched start would skip a part of it.
    pub plays_once: bool,
    /// Whether there are slides to follow after the switch.
    moves_the_feet: bool,
    /// Whether the switch comes only when the old node has played out.
    waits_for_end: bool,
    /// For a machine, a short input on which to judge what else a change does. The player has its tour for that.
    pub surroundings: Option<Input>,
    chances: Vec<Chance>,
    rate: f64,
}

/// A tick on which the switch can come.
struct Chance {
    tick: usize,
    /// How far the old node is through its lap before that tick.
    phase: f64,
    /// The input that makes the switch come then.
    input: Input,
    /// A machine's run up to that tick. Each fade is tried from there, so a case costs no more in a larger machine.
    lead: Option<(Trace, Simulation)>,
}

/// A slide under a layer that leaves the legs alone is no fault of that layer's fades.
pub(super) fn moves_the_feet(plan: &Plan, layer: usize) -> bool {
    let (skeleton, soles) = (&plan.character.body.rig.skeleton, &plan.character.feet.points);
    let above = plan.machine.as_ref().and_then(|machine| machine.layers[layer].above.as_ref());
    above.is_none_or(|above| {
        soles.iter().flat_map(|point| skeleton.ancestry(point.node)).any(|node| above.overlay.nodes[node])
    })
}

impl Route {
    /// `None` if no input makes the transition. `explored` is the plan's machine, if it has one.
    pub fn new(plan: &Arc<Plan>, explored: Option<&Exploration>, pair: &Pair) -> Option<Self> {
        match plan.machine.as_ref().zip(explored) {
            Some((machine, explored)) => Self::for_machine(plan, machine, explored, pair),
            None => Self::for_player(plan, pair),
        }
    }

    /// Evenly spaced, or just the end for a clip that must play out.
    pub fn phases(&self, count: usize) -> Vec<f64> {
        if self.waits_for_end { vec![1.0] } else { (0..count).map(|step| step as f64 / count as f64).collect() }
    }

    /// The tick on which to switch, to leave the old node nearest to a phase.
    pub fn tick(&self, phase: f64) -> usize {
        let miss = |chance: &&Chance| (chance.phase - phase).abs();
        self.chances.iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).map_or(0, |chance| chance.tick)
    }

    /// The input that switches on a tick that [`Self::tick`] gave.
    pub fn input(&self, tick: usize) -> Input {
        let chance = self.chances.iter().find(|chance| chance.tick == tick);
        let entries = chance.map_or(Vec::new(), |chance| chance.input.entries.clone());
        Input { entries, end: tick as f64 / self.rate + TAIL_SECONDS }
    }

    /// The take in which a machine switches on such a tick with another fade. `None` under the built-in player.
    pub fn faded(&self, tick: usize, timing: Timing) -> Option<Trace> {
        let (lead, simulation) = self.chances.iter().find(|chance| chance.tick == tick)?.lead.as_ref()?;
        // What is known of the poses under one fade must not be shared with another.
        let mut trace = lead.clone().with_legend(lead.legend.clone());
        let mut input = self.input(tick);
        if !self.moves_the_feet {
            input.end = (tick + 1) as f64 / self.rate;
        }
        simulation.fork(Some((self.table.clone(), timing)))?.catch_up(&mut trace, &input);
        Some(trace)
    }

    /// The take of a machine's `surroundings` with another fade. To compile a large machine again would take longer.
    pub fn surroundings_under(&self, plan: &Arc<Plan>, timing: Timing) -> Option<Trace> {
        let (input, (mut trace, start)) = (self.surroundings.as_ref()?, Simulation::replay(plan, &Input::default()));
        start.fork(Some((self.table.clone(), timing)))?.catch_up(&mut trace, input);
        Some(trace)
    }

    /// Plays up to each chance, from where their inputs part.
    fn play_leads(&mut self, plan: &Arc<Plan>, shared: &Input) -> Option<()> {
        let (trace, simulation) = Simulation::replay(plan, shared);
        // A legend that has a case's layouts already is not copied for each case to add them.
        let mut whole = trace.clone();
        simulation.fork(None)?.catch_up(&mut whole, &self.input(self.tick(0.0)));
        let trace = trace.with_legend(whole.legend);
        for chance in &mut self.chances {
            let (mut trace, mut simulation) = (trace.clone(), simulation.fork(None)?);
            chance.input.end = chance.tick as f64 / self.rate;
            simulation.catch_up(&mut trace, &chance.input);
            chance.lead = Some((trace, simulation));
        }
        Some(())
    }

    /// By keys where the player has such a transition, else by previews.
    fn for_player(plan: &Arc<Plan>, pair: &Pair) -> Option<Self> {
        let ((from, to), rate) = (pair.sources(plan)?, plan.rate());
        let Approach { mut lead, lap, trigger } = Approach::new(plan, from, to)?;
        let ready = first_tick_at(lead.end, rate) + 1;
        lead.end += lap + 3.0 / rate;
        let trace = simulate(plan, &lead);
        let chance = |tick: usize, phase: f64| {
            let mut input = lead.clone();
            trigger.iter().for_each(|action| input.push(tick as f64 / rate, action.clone()));
            Chance { tick, phase, input, lead: None }
        };
        let chances = if trigger.is_empty() {
            Vec::from_iter(trace.transitions_in(ready..trace.len()).next().map(|next| chance(next.tick, 1.0)))
        } else {
            let slots = (ready..trace.len()).map(|tick| (tick, trace.frame_before(tick).base().current()));
            let alone = slots.filter(|(_, slot)| slot.node == Some(from.node(&plan.clips)) && slot.weight >= 1.0);
            alone.map(|(tick, slot)| chance(tick, plan.phase_of(from, slot.time))).collect()
        };
        let route = Self {
            table: plan.transition_key(from, to),
            timing: plan.timing(from, to),
            layer: 0,
            may_match: plan.may_match(to),
            plays_once: matches!(to, Source::Clip(clip) if !plan.clip(clip).looping),
            moves_the_feet: true,
            waits_for_end: trigger.is_empty(),
            surroundings: None,
            chances,
            rate,
        };
        let tick = route.chances.first()?.tick;
        let switch = simulate(plan, &route.input(tick)).transition_at(tick)?.switch;
        (plan.sources_of(&switch)? == (from, to)).then_some(route)
    }

    /// By the machine's transition if some input takes that, else by `goto`.
    fn for_machine(plan: &Arc<Plan>, machine: &Machine, explored: &Exploration, pair: &Pair) -> Option<Self> {
        let (from, to) = (machine.find_state(pair.from.name()).ok()?, machine.find_state(pair.to.name()).ok()?);
        let layer = machine.states[to].layer;
        let ways = explored.ways.iter().filter(|way| way.source == from && machine.links[way.link].target == to);
        let link = ways.clone().next().map(|way| way.link);
        let way = ways.clone().rfind(|way| Some(way.link) == link).map(|way| explored.shortened(way));
        let way = way.as_ref();
        let ready = match way {
            Some(way) => way.ready.clone(),
            None if machine.states[from].layer != layer => return None,
            None => {
                let entered = after_goto(Probe::new(plan)?, from);
                entered.clone().stay(layer, entered.ticks_in(machine.fades.usual.duration + 0.1)).unwrap_or(entered)
            }
        };
        let chances = machine_chances(&ready, way, from, to);
        let (table, mut timing) = machine.settings_of(link.map(|link| &machine.links[link]), from, to);
        timing.fade.duration = timing.laps.map_or(timing.fade.duration, |laps| six_decimals(laps * ready.lap(layer)));
        let node = &machine.nodes[machine.states[to].node];
        let may_match =
            layer == 0 && node.leaves.iter().all(|clip| plan.may_match(Source::Clip(machine.originals[clip.index()])));
        let (plays_once, waits_for_end, rate) = (!node.loops, chances.len() == 1, plan.rate());
        let first = chances.first()?;
        let by_goto = || Input { end: first.input.end + TAIL_SECONDS, ..first.input.clone() };
        let surroundings = Some(way.map_or_else(by_goto, |way| explored.around(way)));
        let moves_the_feet = moves_the_feet(plan, layer);
        let mut route = Self {
            table,
            timing,
            layer,
            may_match,
            plays_once,
            moves_the_feet,
            waits_for_end,
            surroundings,
            chances,
            rate,
        };
        route.play_leads(plan, &ready.input).map(|()| route)
    }
}

/// How the built-in player is brought to one node, and then made to leave it for another.
struct Approach {
    /// Brings the old node to full weight.
    lead: Input,
    /// The seconds of that node's lap.
    lap: f64,
    /// What causes the switch. With nothing, it comes when the old node ends.
    trigger: Vec<Action>,
}

impl Approach {
    fn new(plan: &Plan, from: Source, to: Source) -> Option<Self> {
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
            Source::Blend { .. } => lap_time(plan, false),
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
            Source::Blend { .. } => return None,
        }
        let trigger = match to {
            _ if waits_for_end => Vec::new(),
            _ if to == moving && !to_is(idle) => vec![Action::Keys(Keys::W)],
            _ if to_is(jump) && !from_is(jump) => vec![Action::Keys(held | Keys::SPACE)],
            _ if from == moving && (to_is(idle) || to_is(stop)) => vec![release],
            _ if from_is(walk) && to_is(idle) => vec![release],
            _ if from_is(idle) && to_is(walk) => vec![Action::Keys(Keys::T)],
            Source::Clip(clip) => vec![release, preview(plan, clip)],
            Source::Blend { .. } => return None,
        };
        Some(Self { lead, lap, trigger })
    }
}

fn preview(plan: &Plan, clip: ClipId) -> Action {
    Action::Play(Box::new(Request { clip: plan.clip(clip).name.clone(), speed: None, fade: None, refresh: true }))
}

fn after_goto(mut probe: Probe, state: usize) -> Probe {
    probe.goto(state);
    probe
}

/// The switch from one state to another, put off by each part of a lap. With no `way`, it is a `goto`.
fn machine_chances(ready: &Probe, way: Option<&Way>, from: usize, to: usize) -> Vec<Chance> {
    let machine = ready.machine();
    let (layer, loops) = (machine.states[to].layer, machine.nodes[machine.states[from].node].loops);
    let lap = ready.ticks_in(ready.lap(layer)).max(1);
    let switch = |probe: Probe| match way {
        Some(way) => way.taken_from(probe),
        None => Some(after_goto(probe, to)),
    };
    let chance = |probe: Probe| {
        let mixer = &probe.runner().layers[layer].mixer;
        let time = mixer.time(1 - mixer.current) - 1.0 / lap as f64;
        let phase = if loops { time.rem_euclid(1.0) } else { time.clamp(0.0, 1.0) };
        Chance { tick: probe.run.ticks - 1, phase, input: probe.input, lead: None }
    };
    let step = lap.div_ceil(MOST_PHASES);
    let waiting = std::iter::successors(Some(ready.clone()), |probe| probe.clone().stay(layer, step));
    let mut chances: Vec<_> = waiting.take(lap.div_ceil(step)).filter_map(switch).map(chance).collect();
    chances.dedup_by_key(|chance| chance.tick);
    chances
}
