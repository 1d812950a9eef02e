//! The ways that were found, as one input.

use std::sync::Arc;

use super::pairs;
use super::probe::{Probe, Stimulus};
use super::search::{PREPARING, Way, all_ways};
use super::stimuli::preparations;
use crate::plan::Plan;
use crate::player::Keys;
use crate::sim::{Action, Input, MAX_TICKS};

/// In laps of the source.
const PHASES: [f64; 3] = [0.0, 0.3, 0.6];
/// After this many seconds of input, the rest of the cases are left out but for one of each transition.
const LONG: f64 = 900.0;
/// A state that takes more than this many seconds to reach is far from the start.
const FAR: f64 = 3.0;
/// How many of the ways out of a transition's target are played after it, to judge a change to it.
const WAYS_ON: usize = 2;

pub(crate) struct Exploration {
    start: Probe,
    /// How many ticks any fade takes to end.
    settle: usize,
    pub ways: Vec<Way>,
}

/// `None` under the built-in player.
pub(crate) fn explore(plan: &Arc<Plan>) -> Option<Exploration> {
    let start = Probe::new(plan)?;
    let longest = start
        .machine()
        .links
        .iter()
        .map(|link| link.timing.laps.map_or(link.timing.fade.duration, |_| 0.5))
        .fold(0.0, f64::max);
    let by_code = start.machine().is_switched_by_code().then_some(start.machine().fades.usual.duration);
    let longest = by_code.map_or(longest, |usual| usual.max(longest));
    let settle = start.ticks_in(longest.min(5.0) + 0.2) + 2;
    Some(Exploration { ways: all_ways(start.clone(), settle), start, settle })
}

impl Exploration {
    /// The ways out of a way's target.
    fn ways_on(&self, way: &Way) -> impl Iterator<Item = &Way> {
        let machine = self.start.machine();
        let exits = &machine.states[machine.links[way.link].target].exits;
        self.ways.iter().filter(|next| exits.contains(&next.link))
    }

    /// A way's fade, cut short by any transition out of its target.
    fn interrupted(&self, way: &Way) -> Option<Probe> {
        let taken = way.taken_after(0)?;
        let ticks = taken
            .ticks_in(taken.runner().entered.iter().find(|entered| entered.layer == way.layer)?.switch.fade.duration);
        let partway = taken.stay(way.layer, ticks * 2 / 5)?;
        self.ways_on(way).find_map(|next| {
            let mut probe = partway.clone();
            probe.provoke(&next.firing, way.layer, (ticks * 3 / 5).saturating_sub(2)).map(|_| probe)
        })
    }

    /// The blend that a layer plays, moved to each place that its keys or its params can put it, and let go.
    fn blends_moved(&self, arrival: &Probe, layer: usize) -> impl Iterator<Item = (Probe, usize)> + use<> {
        let (arrival, settle) = (arrival.clone().stay(layer, self.settle), self.settle);
        let moves =
            arrival.iter().flat_map(|at| preparations(at.machine(), None, at.runner().state(layer), at.run.held));
        let moves: Vec<_> = moves
            .filter(|one| [Keys::W | Keys::S, Keys::A | Keys::D].iter().all(|both| !one.keys.contains(*both)))
            .collect();
        moves.into_iter().filter_map(move |stimulus| {
            let (mut probe, held) = (arrival.clone()?, arrival.as_ref()?.run.held);
            probe.begin(&stimulus);
            probe = probe.clone().stay(layer, probe.ticks_in(PREPARING + probe.lap(layer).min(1.0)))?;
            probe.hold(held);
            probe.wait(settle);
            Some((probe, layer))
        })
    }

    /// Lets a case settle, and adds it to the others after a restart.
    fn append(&self, mut probe: Probe, whole: &mut Input) {
        probe.wait(self.settle);
        // A restart is no part of a fade.
        let is_busy = |probe: &Probe| probe.runner().facts.layers.iter().any(|layer| layer.is_fading);
        for _ in 0..4 * self.settle {
            if is_busy(&probe) {
                probe.step();
            }
        }
        if whole.end > 0.0 {
            [Action::Keys(Keys::NONE), Action::Restart].into_iter().for_each(|action| whole.push(whole.end, action));
            whole.end += 1.0 / probe.run.plan.rate();
        }
        probe.input.entries.into_iter().for_each(|entry| whole.push(whole.end + entry.time, entry.action));
        whole.end += probe.input.end;
    }

    /// The same way, but where its source is far from the start, it gets there by `goto` and `set` if that works too.
    pub(in crate::analysis) fn shortened(&self, way: &Way) -> Way {
        let (mut probe, far) = (self.start.clone(), way.ready.runner());
        if way.ready.run.ticks <= probe.ticks_in(FAR) {
            return way.clone();
        }
        let (params, first) = (&self.start.machine().params, self.start.runner());
        let differs = |param: &usize| far.facts.params[*param] != first.facts.params[*param];
        let sets = (0..params.len()).filter(|param| params[*param].can_be_set()).filter(differs);
        let sets = sets.map(|param| (param, far.facts.params[param])).collect();
        probe.begin(&Stimulus { keys: way.ready.run.held, sets, ..Stimulus::default() });
        for layer in (0..far.layers.len()).filter(|layer| far.state(*layer) != first.state(*layer)) {
            probe.goto(far.state(layer));
        }
        let ready = probe.stay(way.layer, far.facts.layers[way.layer].ticks.saturating_sub(1).max(1));
        let short = ready.filter(|ready| ready.runner().state(way.layer) == way.source);
        let short = short.map(|ready| Way { ready, ..way.clone() });
        short.filter(|short| short.taken_after(0).is_some()).unwrap_or_else(|| way.clone())
    }

    /// What a change to one way's fade may harm beyond that fade: the way interrupted, and each of a few ways on.
    pub(in crate::analysis) fn around(&self, way: &Way) -> Input {
        let go_on = |next: &Way| {
            let mut probe = way.taken_after(0)?.stay(way.layer, self.settle).or_else(|| way.taken_after(0))?;
            probe.provoke(&next.firing, way.layer, next.patience).map(|_| probe)
        };
        let mut whole = Input::default();
        let cases = self.interrupted(way).into_iter().chain(self.ways_on(way).take(WAYS_ON).filter_map(go_on));
        cases.for_each(|probe| self.append(probe, &mut whole));
        if whole.end == 0.0 {
            way.taken_after(0).into_iter().for_each(|probe| self.append(probe, &mut whole));
        }
        whole
    }

    /// Each transition from several phases, and interrupted. Each case starts the machine again.
    pub fn input(&self) -> Input {
        let (mut whole, mut is_lapped) = (Input::default(), vec![false; self.start.machine().states.len()]);
        let mut add = |mut probe: Probe, layer: usize| {
            // Each state plays a whole lap once, to show its seam.
            if !std::mem::replace(&mut is_lapped[probe.runner().state(layer)], true) {
                probe.wait(probe.ticks_in(probe.lap(layer)));
            }
            self.append(probe, &mut whole);
            whole.end
        };
        let mut seconds = add(self.start.clone(), 0);
        for way in &self.ways {
            way.taken_after(0).into_iter().for_each(|probe| seconds = add(probe, way.layer));
        }
        let by_code = pairs::arrivals(&self.start, self.settle).into_iter();
        by_code.for_each(|(probe, layer)| seconds = add(probe, layer));
        let is_first = |place: usize| self.ways[..place].iter().all(|other| other.link != self.ways[place].link);
        let interrupted = self
            .ways
            .iter()
            .enumerate()
            .filter(|(place, _)| is_first(*place))
            .filter_map(|(_, way)| Some((self.interrupted(way)?, way.layer)));
        let later = PHASES[1..].iter().flat_map(|phase| {
            self.ways.iter().filter_map(move |way| {
                let delay = way.ready.ticks_in(phase * way.ready.lap(way.layer).min(2.0));
                let probe = way.taken_after(delay)?;
                // One that waits for its clip comes at the same time, however late it is provoked.
                (probe.run.ticks != way.taken_after(0)?.run.ticks).then_some((probe, way.layer))
            })
        });
        let machine = self.start.machine();
        let is_first_there = |place: usize| {
            self.ways[..place]
                .iter()
                .all(|other| machine.links[other.link].target != machine.links[self.ways[place].link].target)
        };
        let arrivals = self
            .ways
            .iter()
            .enumerate()
            .filter(|(place, _)| is_first_there(*place))
            .filter_map(|(_, way)| Some((way.taken_after(0)?, way.layer)));
        let arrivals =
            arrivals.filter(|(probe, layer)| probe.runner().state(*layer) != machine.layers[*layer].first_state);
        let blends = (0..machine.layers.len())
            .map(|layer| (self.start.clone(), layer))
            .chain(arrivals)
            .flat_map(|(probe, layer)| self.blends_moved(&probe, layer));
        for (probe, layer) in interrupted.chain(blends).chain(later).chain(pairs::round_trips(&self.start, self.settle))
        {
            if seconds > LONG {
                break;
            }
            seconds = add(probe, layer);
        }
        let rate = self.start.run.plan.rate();
        whole.cut(whole.ticks(rate).min(MAX_TICKS), rate);
        whole
    }
}
