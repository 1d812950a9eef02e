//! What a machine says, and will never do.

use super::definition::{Link, Machine};
use super::expression::{Expression, Operator, Term};
use crate::setup::{Key, Turn};

/// A comparison with a number.
struct Bound {
    /// What is compared, spelt without spaces.
    subject: String,
    /// 1 if it must be above the limit, and -1 if below.
    way: f64,
    limit: f64,
    /// Whether the limit itself will do.
    is_closed: bool,
}

impl Bound {
    fn implies(&self, other: &Self) -> bool {
        let is_tighter = self.way * (self.limit - other.limit) > 0.0;
        let is_as_tight = self.limit == other.limit && (other.is_closed || !self.is_closed);
        (&self.subject, self.way) == (&other.subject, other.way) && (is_tighter || is_as_tight)
    }
}

fn bound(when: &Expression, term: usize) -> Option<Bound> {
    let Term::Apply(operator, [subject, limit, _]) = when.terms[term] else { return None };
    let (way, is_closed) = match operator {
        Operator::More => (1.0, false),
        Operator::AtLeast => (1.0, true),
        Operator::Less => (-1.0, false),
        Operator::AtMost => (-1.0, true),
        _ => return None,
    };
    let Term::Number(limit) = when.terms[limit] else { return None };
    Some(Bound { subject: when.text_of(subject).split_whitespace().collect(), way, limit, is_closed })
}

/// The terms that one operator joins.
fn joined(when: &Expression, term: usize, by: Operator) -> Vec<usize> {
    match when.terms[term] {
        Term::Apply(operator, [a, b, _]) if operator == by => [joined(when, a, by), joined(when, b, by)].concat(),
        _ => vec![term],
    }
}

/// Whether `other` is plainly true whenever `when` is.
fn implies(when: &Expression, other: &Expression) -> bool {
    let follows = |given: usize, wanted: usize| match bound(when, given).zip(bound(other, wanted)) {
        Some((given, wanted)) => given.implies(&wanted),
        None => {
            matches!(other.terms[wanted], Term::Number(number) if number != 0.0)
                || when.text_of(given).split_whitespace().eq(other.text_of(wanted).split_whitespace())
        }
    };
    joined(when, when.root(), Operator::Or).into_iter().all(|case| {
        let given = joined(when, case, Operator::And);
        let is_met = |wanted: usize| given.iter().any(|given| follows(*given, wanted));
        joined(other, other.root(), Operator::Or)
            .into_iter()
            .any(|way| joined(other, way, Operator::And).into_iter().all(is_met))
    })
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
        let lost = self
            .user_states()
            .iter()
            .zip(self.reachable())
            .filter(|(_, is_reached)| !is_reached && !self.is_switched_by_code());
        let lost: Vec<String> = lost.map(|(state, _)| Key::new(&["states", &state.name]).to_string()).collect();
        let mut warnings = Vec::from_iter(
            (!lost.is_empty()).then(|| format!("{}: never reached, since no transition leads there", lost.join(", "))),
        );

        let upper = self.states.iter().filter(|state| {
            state.layer > 0 && (matches!(state.turn, Turn::Input | Turn::Camera) || state.moves_by_code())
        });
        warnings.extend(upper.map(|state| {
            format!("{}: only the base layer's states turn or move the character", Key::new(&["states", &state.name]))
        }));
        for (index, link) in self.user_links() {
            let states = (0..self.preview())
                .filter(|state| self.states[*state].exits.contains(&index) && link.applies_in(*state));
            let hiding = |state: usize| {
                let mut earlier = self.states[state].exits.iter().copied().take_while(|other| *other != index);
                earlier
                    .find(|other| self.links[*other].applies_in(state) && implies(&link.when, &self.links[*other].when))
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
