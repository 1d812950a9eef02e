//! The ways that were found, and the cases that can be made of each.

use std::sync::Arc;

use super::probe::Probe;
use super::search::{PREPARING, Way, all_ways};
use super::stimuli::preparations;
use crate::plan::Plan;
use crate::player::Keys;
use crate::sim::{Action, Input};

/// A state that takes more than this many seconds to reach is far from the start.
const FAR: f64 = 3.0;
/// How many of the ways out of a transition's target are played after it, to judge a change to it.
const WAYS_ON: usize = 2;

pub(crate) struct Exploration {
    pub(super) start: Probe,
    /// How many ticks any fade takes to end.
    pub(super) settle: usize,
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
    pub(super) fn interrupted(&self, way: &Way) -> Option<Probe> {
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
    pub(super) fn blends_moved(&self, arrival: &Probe, layer: usize) -> impl Iterator<Item = (Probe, usize)> + use<> {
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

    /// Lets a case's fades end, since a restart is no part of one.
    pub(super) fn settled(&self, mut probe: Probe) -> Probe {
        probe.wait(self.settle);
        let is_busy = |probe: &Probe| probe.runner().facts.layers.iter().any(|layer| layer.is_fading);
        for _ in 0..4 * self.settle {
            if is_busy(&probe) {
                probe.step();
            }
        }
        probe
    }

    pub(super) fn is_far(&self, way: &Way) -> bool {
        way.ready.run.ticks > self.start.ticks_in(FAR)
    }

    /// The same way, but where its source is far from the start, it gets there by `goto` and `set` if that works too.
    pub(in crate::analysis) fn shortened(&self, way: &Way) -> Way {
        let short = || {
            let (mut probe, far) = (self.start.clone(), way.ready.runner());
            probe.take_after(&way.ready);
            for layer in (0..far.layers.len()).filter(|layer| far.state(*layer) != self.start.runner().state(*layer)) {
                probe.goto(far.state(layer));
            }
            way.after_waiting(probe, 1).filter(|short| short.taken_after(0).is_some())
        };
        self.is_far(way).then(short).flatten().unwrap_or_else(|| way.clone())
    }

    /// What a change to one way's fade may harm beyond that fade: the way interrupted, and each of a few ways on.
    pub(in crate::analysis) fn around(&self, way: &Way) -> Input {
        let go_on = |next: &Way| {
            let mut probe = way.taken_after(0)?.stay(way.layer, self.settle).or_else(|| way.taken_after(0))?;
            probe.provoke(&next.firing, way.layer, next.patience).map(|_| probe)
        };
        let mut whole = Input::default();
        let cases = self.interrupted(way).into_iter().chain(self.ways_on(way).take(WAYS_ON).filter_map(go_on));
        cases.for_each(|probe| append(&self.settled(probe), &mut whole));
        if whole.end == 0.0 {
            way.taken_after(0).into_iter().for_each(|probe| append(&self.settled(probe), &mut whole));
        }
        whole
    }
}

/// Adds a case to the others, after a restart.
pub(super) fn append(case: &Probe, whole: &mut Input) {
    if whole.end > 0.0 {
        [Action::Keys(Keys::NONE), Action::Restart].into_iter().for_each(|action| whole.push(whole.end, action));
        whole.end += 1.0 / case.run.plan.rate();
    }
    case.input.entries.iter().for_each(|entry| whole.push(whole.end + entry.time, entry.action.clone()));
    whole.end += case.input.end;
}
