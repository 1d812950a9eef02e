//! The inputs that take a machine from one state to another, at each phase that it can leave at.

use std::sync::Arc;

use crate::analysis::explore::{Probe, explore};
use crate::machine::Timing;
use crate::plan::Plan;
use crate::setup::Key;
use crate::sim::Action;

const MOST_PHASES: usize = 64;

/// The machine just after a switch, with the phase that it left.
type Case = (Probe, f64);

/// The table that sets the fade, that fade, and the cases.
/// It goes by the machine's own transition if some input takes that, and else by `goto`.
pub(super) fn find(plan: &Arc<Plan>, from: usize, to: usize) -> Option<(Key, Timing, Vec<Case>)> {
    let (machine, explored) = (plan.machine.as_ref()?, explore(plan)?);
    let (layer, names) = (machine.states[to].layer, [from, to].map(|state| machine.states[state].name.as_str()));
    let goto = |state: &str| Action::Goto(Box::new((state.to_owned(), None)));
    let own = |way: &&crate::analysis::explore::Way| way.source == from && machine.links[way.link].target == to;
    let first = explored.ways.iter().find(own).map(|way| way.link);
    let way = explored.ways.iter().filter(own).rfind(|way| Some(way.link) == first);
    let mut ready = match way {
        Some(way) => way.ready.clone(),
        None => Probe::new(plan).filter(|_| machine.states[from].layer == layer)?,
    };
    if way.is_none() {
        ready.act(goto(names[0]));
        ready.step();
        ready = ready.clone().stay(layer, ready.ticks_in(machine.fade.duration + 0.1)).unwrap_or(ready);
    }
    let taken_after = |ticks: usize| match way {
        Some(way) => way.taken_after(ticks),
        None => ready.clone().stay(layer, ticks).map(|mut probe| {
            probe.act(goto(names[1]));
            probe.step();
            probe
        }),
    };
    let (lap, loops) = (ready.ticks_in(ready.lap(layer)).max(1), machine.nodes[machine.states[from].node].loops);
    let left_at = |probe: Probe| {
        let own = &probe.run.runner.layers[layer];
        let time = own.time(1 - own.mixer.current) - 1.0 / lap as f64;
        (probe, if loops { time.rem_euclid(1.0) } else { time.clamp(0.0, 1.0) })
    };
    let mut cases: Vec<_> = (0..lap).step_by(lap.div_ceil(MOST_PHASES)).filter_map(taken_after).map(left_at).collect();
    cases.dedup_by_key(|case| case.0.run.ticks);
    let (table, mut timing) = machine.settings_of(first.map(|link| &machine.links[link]), from, to);
    timing.fade.duration =
        timing.laps.map_or(timing.fade.duration, |laps| crate::text::six_decimals(laps * ready.lap(layer)));
    (!cases.is_empty()).then_some((table, timing, cases))
}
