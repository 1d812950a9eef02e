//! What a machine says, and will never do.

use super::definition::{Link, Machine};
use super::expression::{Expression, Operator, Term};
use crate::setup::Key;

/// The terms that must all be true, without their spaces.
fn demands(when: &Expression, term: usize) -> Vec<String> {
    match when.terms[term] {
        Term::Apply(Operator::And, [a, b, _]) => [demands(when, a), demands(when, b)].concat(),
        Term::Number(number) if number != 0.0 => Vec::new(),
        _ => vec![when.text_of(term).split_whitespace().collect()],
    }
}

impl Link {
    /// Whether it is tried in a state that it is an exit of.
    pub fn applies_in(&self, state: usize) -> bool {
        self.sources.is_some() || self.to_self || self.target != state
    }
}

impl Machine {
    /// For each state, whether transitions lead to it from its layer's first.
    pub fn reachable(&self) -> Vec<bool> {
        let (mut is_reached, mut next): (_, Vec<usize>) =
            (vec![false; self.states.len()], self.layers.iter().map(|layer| layer.first_state).collect());
        while let Some(state) = next.pop() {
            if !std::mem::replace(&mut is_reached[state], true) {
                next.extend(self.states[state].exits.iter().map(|link| self.links[*link].target));
            }
        }
        is_reached
    }

    pub fn warnings(&self) -> Vec<String> {
        let lost = self.own_states().iter().zip(self.reachable()).filter(|state| !state.1);
        let lost: Vec<String> = lost.map(|(state, _)| Key::new(&["states", &state.name]).to_string()).collect();
        let mut warnings = Vec::from_iter(
            (!lost.is_empty()).then(|| format!("{}: never reached, since no transition leads there", lost.join(", "))),
        );
        let demands: Vec<Vec<String>> = self.links.iter().map(|link| demands(&link.when, link.when.root())).collect();
        for (index, link) in self.own_links() {
            let states = (0..self.preview())
                .filter(|state| self.states[*state].exits.contains(&index) && link.applies_in(*state));
            let hiding = |state: usize| {
                let mut earlier = self.states[state].exits.iter().copied().take_while(|other| *other != index);
                earlier.find(|other| {
                    self.links[*other].applies_in(state)
                        && demands[*other].iter().all(|one| demands[index].contains(one))
                })
            };
            if let Some(other) = states.map(hiding).collect::<Option<Vec<_>>>().and_then(|all| all.first().copied()) {
                warnings.push(format!(
                    "{}: it is never taken, since {} is tried first and always hides it",
                    link.table, self.links[other].table
                ));
            }
        }
        warnings
    }
}
