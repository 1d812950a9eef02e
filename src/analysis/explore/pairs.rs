//! Switches that only a game's code makes: from any state to any other of its layer.

use super::probe::Probe;
use crate::machine::Machine;

/// Each layer's states that play something. There are none where transitions alone switch them.
fn coded_states(machine: &Machine) -> impl Iterator<Item = (usize, usize)> {
    let states = machine.user_states().iter().enumerate();
    let playing = states.filter(|(_, state)| machine.is_switched_by_code() && !machine.plays_nothing(state));
    playing.map(|(index, state)| (index, state.layer))
}

/// The machine just after its code has gone to each state, with that state's layer.
pub(super) fn arrivals(start: &Probe, settle: usize) -> Vec<(Probe, usize)> {
    let arrive = |(state, layer): (usize, usize)| {
        let mut probe = start.clone();
        probe.wait(settle);
        probe.goto(state);
        (probe, layer)
    };
    let is_elsewhere = |(state, layer): &(usize, usize)| start.runner().state(*layer) != *state;
    coded_states(start.machine()).filter(is_elsewhere).map(arrive).collect()
}

/// For each state, a run that goes to each later one and back. Each fade ends before the next begins.
pub(super) fn round_trips(start: &Probe, settle: usize) -> impl Iterator<Item = (Probe, usize)> {
    coded_states(start.machine()).filter_map(move |(home, layer)| {
        let later = coded_states(start.machine()).filter(|other| other.0 > home && other.1 == layer);
        let trips: Vec<usize> = later.flat_map(|(other, _)| [other, home]).collect();
        let mut probe = start.clone();
        for &state in [home].iter().chain(&trips) {
            probe.wait(settle);
            if probe.runner().state(layer) != state {
                probe.goto(state);
            }
        }
        (!trips.is_empty()).then_some((probe, layer))
    })
}
