//! A machine's tour: the cases of every way, one after another.

use std::collections::HashSet;

use super::cases::{Exploration, append};
use super::pairs;
use super::probe::Probe;
use super::search::Way;
use crate::sim::{Input, MAX_TICKS};

/// In laps of the source.
const LATER_PHASES: [f64; 2] = [0.3, 0.6];
/// After this many seconds of input, the rest of the cases are left out but for one of each transition.
const LONG: f64 = 900.0;

struct Itinerary<'a> {
    explored: &'a Exploration,
    /// All but the last case, which the next may go on from.
    earlier: Input,
    last: Probe,
    /// Whether each state has played a whole lap, which shows its seam.
    is_lapped: Vec<bool>,
    /// It takes no further case once it is longer than this many seconds.
    most_seconds: f64,
}

impl Exploration {
    /// Each transition from several phases, and interrupted.
    pub fn input(&self) -> Input {
        let (start, machine) = (&self.start, self.start.machine());
        let mut tour = Itinerary::new(self);
        tour.take_each(self.ways.iter().collect(), |way| way.taken_after(0));
        tour.add(pairs::arrivals(start, self.settle).into_iter());

        tour.most_seconds = LONG;
        tour.take_each(self.first_ways(|way| way.link), |way| self.interrupted(way));
        let arrivals = self.first_ways(|way| machine.links[way.link].target).into_iter();
        let arrivals = arrivals.filter_map(|way| Some((way.taken_after(0)?, way.layer)));
        let arrivals =
            arrivals.filter(|(probe, layer)| probe.runner().state(*layer) != machine.layers[*layer].first_state);
        let in_each_state = (0..machine.layers.len()).map(|layer| (start.clone(), layer)).chain(arrivals);
        tour.add(in_each_state.flat_map(|(probe, layer)| self.blends_moved(&probe, layer)));
        for phase in LATER_PHASES {
            tour.take_each(self.ways.iter().collect(), |way| {
                let probe = way.taken_after(way.ready.ticks_in(phase * way.ready.lap(way.layer).min(2.0)))?;
                // One that waits for its clip comes at the same time, however late it is provoked.
                (probe.run.ticks != way.taken_after(0)?.run.ticks).then_some(probe)
            });
        }
        tour.add(pairs::round_trips(start, self.settle));

        let (Itinerary { earlier: mut whole, last, .. }, rate) = (tour, start.run.plan.rate());
        append(&last, &mut whole);
        whole.cut(whole.ticks(rate).min(MAX_TICKS), rate);
        whole
    }

    /// The first way with each key.
    fn first_ways(&self, key: impl Fn(&Way) -> usize) -> Vec<&Way> {
        let mut seen = HashSet::new();
        self.ways.iter().filter(|way| seen.insert(key(way))).collect()
    }
}

impl<'a> Itinerary<'a> {
    fn new(explored: &'a Exploration) -> Self {
        let (start, is_lapped) = (&explored.start, vec![false; explored.start.machine().states.len()]);
        let mut tour =
            Self { explored, earlier: Input::default(), last: start.clone(), is_lapped, most_seconds: f64::INFINITY };
        tour.go_on_to(start.clone(), 0);
        tour
    }

    fn has_room(&self) -> bool {
        self.earlier.end + self.last.input.end <= self.most_seconds
    }

    /// `case` has gone on from the last.
    fn go_on_to(&mut self, mut case: Probe, layer: usize) {
        if !std::mem::replace(&mut self.is_lapped[case.runner().state(layer)], true) {
            case.wait(case.ticks_in(case.lap(layer)));
        }
        self.last = self.explored.settled(case);
    }

    /// Each of these cases, given with its layer, starts the machine again.
    fn add(&mut self, mut cases: impl Iterator<Item = (Probe, usize)>) {
        while self.has_room()
            && let Some((case, layer)) = cases.next()
        {
            append(&self.last, &mut self.earlier);
            self.go_on_to(case, layer);
        }
    }

    /// Adds one case of each way. Where its source is far from the start, that goes on from a case that ends there, or
    /// a chain of states would take time by the square of its length.
    fn take_each(&mut self, mut ways: Vec<&Way>, case: impl Fn(&Way) -> Option<Probe>) {
        while self.has_room() && !ways.is_empty() {
            let is_next = |way: &Way| self.last.runner().state(way.layer) == way.source && self.explored.is_far(way);
            let mut next = ways.iter().enumerate().filter(|(_, way)| is_next(way));
            match next.find_map(|(place, way)| Some((place, case(&way.going_on_from(self.last.clone())?)?))) {
                Some((place, case)) => self.go_on_to(case, ways.remove(place).layer),
                None => {
                    let way = ways.remove(0);
                    self.add(case(way).map(|case| (case, way.layer)).into_iter());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::analysis::tour;
    use crate::machine::samples::ring;
    use crate::sim::simulate;
    use crate::testing::bundled;

    #[test]
    fn a_chain_twice_as_long_has_a_tour_about_twice_as_long_that_still_interrupts_each_fade() {
        let [short, long] = [20, 40].map(|states| {
            let plan = bundled(&ring(states, 1));
            let trace = simulate(&plan, &tour(&plan));
            let links = |is_wanted: fn(Option<f64>) -> bool| {
                let wanted = trace.transitions_in(0..trace.len()).filter(|one| is_wanted(one.cut_short_at));
                std::collections::BTreeSet::from_iter(wanted.map(|one| usize::from(trace.changes[one.index].1.reason)))
            };
            assert!(links(|_| true).into_iter().eq(0..states), "only the machine's own switches, and all of them");
            assert_eq!(links(|cut| cut.is_some()).len(), states);
            trace.len()
        });
        assert!(long < short * 5 / 2, "{short}, {long}");
    }
}
