//! From state to state, by trying each stimulus on a copy of the machine.

use std::collections::VecDeque;

use super::probe::{Probe, Stimulus};
use super::stimuli::{clearings, firings, preparations};
use crate::machine::{Cause, Link, Operator, Term, Variable};

/// How many ticks are tried for one transition from one place, and in all. Any machine then gives the same answer.
const WORK: [usize; 2] = [60_000, 20_000_000];
/// From how many of its sources a transition is taken.
const SOURCES: usize = 3;
/// In seconds.
pub(super) const PREPARING: f64 = 1.3;

/// How to take a transition.
#[derive(Clone)]
pub(crate) struct Way {
    pub link: usize,
    pub source: usize,
    pub layer: usize,
    /// In its source, and about to be provoked.
    pub ready: Probe,
    pub firing: Stimulus,
    /// How many ticks that may take.
    pub(super) patience: usize,
}

impl Way {
    /// The machine just after the transition, if it is still taken when provoked some ticks later.
    pub fn taken_after(&self, ticks: usize) -> Option<Probe> {
        self.taken_from(self.ready.clone().stay(self.layer, ticks)?)
    }

    /// The same for a probe that is in its source.
    pub fn taken_from(&self, mut probe: Probe) -> Option<Probe> {
        (probe.provoke(&self.firing, self.layer, self.patience) == Some(Cause::Link(self.link))).then_some(probe)
    }

    /// The same way, for a probe that has come to its source by another.
    pub(super) fn going_on_from(&self, mut probe: Probe) -> Option<Self> {
        let is_prepared = !probe.take_after(&self.ready);
        let waited = if is_prepared { probe.runner().facts.layers[self.layer].ticks } else { 1 };
        self.after_waiting(probe, waited)
    }

    /// The same way, once a probe has been in its source for as long. It has `waited` so many ticks already.
    pub(super) fn after_waiting(&self, probe: Probe, waited: usize) -> Option<Self> {
        let ticks = self.ready.runner().facts.layers[self.layer].ticks.saturating_sub(waited).max(1);
        let ready = probe.stay(self.layer, ticks).filter(|ready| ready.runner().state(self.layer) == self.source)?;
        Some(Self { ready, firing: self.firing.clone(), ..*self })
    }
}

struct Search {
    settle: usize,
    left: [usize; 2],
}

impl Search {
    fn fire(&mut self, ready: &Probe, link: usize) -> Option<Way> {
        let machine = ready.machine();
        let (transition, layer) = (&machine.links[link], machine.states[machine.links[link].target].layer);
        // It may wait for its clip, or for as many seconds as it names.
        let named = transition
            .when
            .terms
            .iter()
            .filter_map(|term| if let Term::Number(number) = term { Some(*number) } else { None })
            .fold(1.0, f64::max);
        let waits = transition
            .when
            .terms
            .iter()
            .any(|term| matches!(term, Term::Variable(Variable::Time | Variable::Seconds) | Term::Since(_)));
        let patience = ready.ticks_in((if waits { named } else { 1.0 } * ready.lap(layer).max(1.0) + 1.0).min(30.0));
        firings(machine, transition, ready.run.held).into_iter().find_map(|firing| {
            self.left.iter().all(|left| *left > 0).then_some(())?;
            let mut probe = ready.clone();
            let cause = probe.provoke(&firing, layer, patience);
            self.left = self.left.map(|left| left.saturating_sub(20 + probe.run.ticks - ready.run.ticks));
            (cause == Some(Cause::Link(link))).then(|| Way {
                link,
                source: ready.runner().state(layer),
                layer,
                ready: ready.clone(),
                firing,
                patience,
            })
        })
    }

    /// From some phases, another transition may come first.
    fn fire_at_any_phase(&mut self, ready: Probe, link: usize, layer: usize) -> Option<Way> {
        let is_timed = |term: &Term| {
            matches!(
                term,
                Term::Variable(Variable::Time) | Term::Apply(Operator::Passed, _) | Term::Event(_) | Term::After(_)
            )
        };
        let phases = if ready.machine().links[link].when.terms.iter().any(is_timed) { 4 } else { 1 };
        let quarter = ready.ticks_in(ready.lap(layer) / 4.0);
        std::iter::successors(Some(ready), |ready| ready.clone().stay(layer, quarter))
            .take(phases)
            .find_map(|ready| self.fire(&ready, link))
    }

    /// The plainest way, and one with the source's blend or params at their fullest.
    fn ways(&mut self, arrival: &Probe, link: usize) -> Vec<Way> {
        let (machine, settle) = (arrival.machine(), self.settle);
        let layer = machine.states[machine.links[link].target].layer;
        self.left[0] = WORK[0];
        let mut waits = [settle, settle / 2, 0].into_iter().filter_map(|ticks| arrival.clone().stay(layer, ticks));
        let plain = waits.find_map(|ready| self.fire_at_any_phase(ready, link, layer));
        self.left[0] = WORK[0];
        let mut preparations =
            preparations(machine, Some(&machine.links[link].when), arrival.runner().state(layer), arrival.run.held);
        // Keys that run and go forward come first among their number, and are what a player mostly holds.
        preparations.sort_by_key(|one| {
            (
                one.keys.contains(crate::player::Keys::S),
                std::cmp::Reverse(one.keys.each().count().min(2) + one.sets.len()),
            )
        });
        let prepared = preparations.into_iter().find_map(|preparation| {
            let mut ready = arrival.clone();
            ready.begin(&preparation);
            self.fire_at_any_phase(ready.stay(layer, settle.max(arrival.ticks_in(PREPARING)))?, link, layer)
        });
        let mut ways: Vec<Way> = plain.into_iter().chain(prepared).collect();
        if ways.is_empty() {
            self.left[0] = WORK[0];
            ways.extend(self.way_past_rivals(arrival, link, layer));
        }
        ways
    }

    /// For a transition that an earlier one beats, unless params that it does not read are set too.
    fn way_past_rivals(&mut self, arrival: &Probe, link: usize, layer: usize) -> Option<Way> {
        let waits = [self.settle.max(arrival.ticks_in(PREPARING)), self.settle, 0];
        clearings(arrival.machine(), link, arrival.runner().state(layer)).into_iter().find_map(|sets| {
            let mut cleared = arrival.clone();
            cleared.begin(&Stimulus { keys: arrival.run.held, sets, ..Stimulus::default() });
            let mut waited = waits.into_iter().filter_map(|ticks| cleared.clone().stay(layer, ticks));
            waited.find_map(|ready| self.fire_at_any_phase(ready, link, layer))
        })
    }
}

/// `settle` is how many ticks any fade takes to end.
pub(super) fn all_ways(start: Probe, settle: usize) -> Vec<Way> {
    let (machine, mut search) = (start.machine().clone(), Search { settle, left: WORK });
    let by_code = super::pairs::arrivals(&start, settle).into_iter().map(|(probe, _)| probe);
    let (mut ways, mut sources) = (Vec::new(), vec![Vec::new(); machine.links.len()]);
    let (mut arrivals, mut visits) =
        (VecDeque::from_iter([start].into_iter().chain(by_code)), vec![0; machine.states.len()]);
    while let Some(arrival) = arrivals.pop_front() {
        for state in (0..machine.layers.len()).map(|layer| arrival.runner().state(layer)) {
            let is_tried = |link: &Link| link.applies_in(state) && link.author.is_shown();
            for &link in machine.states[state].exits.iter().filter(|link| is_tried(&machine.links[**link])) {
                if sources[link].contains(&state) || sources[link].len() == SOURCES {
                    continue;
                }
                let found = search.ways(&arrival, link);
                sources[link].extend(found.first().map(|_| state));
                // A state is come to in a few ways, since what leaves it may depend on how.
                let visits = &mut visits[machine.links[link].target];
                for way in found.iter().take(SOURCES.saturating_sub(*visits)) {
                    arrivals.extend(way.taken_after(0));
                    *visits += 1;
                }
                ways.extend(found);
            }
        }
    }
    ways
}
