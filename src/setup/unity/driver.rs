//! Whether a controller's own transitions switch its states, or the game's code does.

use super::bindings;
use super::graph::{Controller, Layer, Motion, Transition};
use super::routes::Routes;
use crate::setup::Driver;

/// `None` where transitions reach most of the base layer's states from the `first`. Otherwise, with why in a sentence.
pub(super) fn guess(controller: &Controller, first: Option<usize>) -> Option<(Driver, String)> {
    let base = controller.layers.first()?;
    let (is_reached, taken) = reach(base, first);
    let playing = || base.states.iter().zip(&is_reached).filter(|(state, _)| state.motion.is_some());
    let (all, reached) = (playing().count(), playing().filter(|(_, is_reached)| **is_reached).count());
    if reached == all || 2 * reached > all {
        return None;
    }
    let blended_by = playing().filter(|(_, is_reached)| **is_reached).flat_map(|(state, _)| match state.motion {
        Some(Motion::Tree(tree)) => &controller.trees[tree].params[..],
        _ => &[],
    });
    let compared = taken.iter().flat_map(|transition| &transition.conditions).map(|condition| &condition.param);
    let walks_by_itself = blended_by.chain(compared).any(|param| bindings::is_for_walking(param, controller));
    let why =
        format!("your code switches the states, since transitions reach {reached} of the {all} that play something");
    Some(match walks_by_itself {
        true => (Driver::Code, why),
        false => (Driver::Player, format!("{why}; the built-in player stands in for it, unless driver = \"code\"")),
    })
}

/// Whether transitions lead to each state, and the transitions on the way.
fn reach(layer: &Layer, first: Option<usize>) -> (Vec<bool>, Vec<&Transition>) {
    let (mut is_reached, mut taken) = (vec![false; layer.states.len()], Vec::new());
    let mut untried: Vec<_> = layer.machines.iter().map(|machine| &machine.from_any).enumerate().collect();
    let mut arrivals = Vec::from_iter(first);
    loop {
        for state in arrivals.drain(..).filter(|state| !std::mem::replace(&mut is_reached[*state], true)) {
            untried.push((layer.states[state].machine, &layer.states[state].transitions));
        }
        let Some((machine, transitions)) = untried.pop() else { return (is_reached, taken) };
        for transition in transitions.iter().filter(|transition| !transition.is_off) {
            taken.push(transition);
            arrivals.extend(Routes::to(layer, machine, transition.target).found.iter().map(|route| route.state));
        }
    }
}
