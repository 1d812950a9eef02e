//! Why a transition was taken on a tick, or what held it back.

use super::expression::{Expression, Operator, Term};
use super::facts::{Facts, Progress};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outcome {
    Taken,
    False,
    /// An earlier transition was taken.
    Beaten,
    /// The fade that runs does not let it be tried.
    Locked,
    /// The transition is from `any`, and leads to the state that is active.
    AlreadyThere,
    /// A `goto` or a preview took the place of all transitions, or the player is still waiting after one.
    Overruled,
}

#[derive(Clone, Debug)]
pub(crate) struct Verdict {
    pub link: usize,
    pub outcome: Outcome,
    pub clauses: Vec<Clause>,
}

/// One of the terms that `and` and `or` join.
#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub text: String,
    /// Whether it is as the condition needs it.
    pub is_met: bool,
    /// Whether the condition is false because of it.
    pub holds_back: bool,
    /// Each name that it reads, with its value.
    pub values: Vec<(String, f64)>,
}

impl Expression {
    pub(super) fn clauses(&self, facts: &Facts, progress: &Progress) -> Vec<Clause> {
        let mut clauses = Vec::new();
        self.add_clauses(self.root(), [true; 2], &|term| self.value_of(term, facts, progress), &mut clauses);
        clauses
    }

    fn add_clauses(
        &self,
        term: usize,
        [wanted, may_be_blamed]: [bool; 2],
        value: &dyn Fn(usize) -> f64,
        clauses: &mut Vec<Clause>,
    ) {
        let is_met = (value(term) != 0.0) == wanted;
        let holds_back = may_be_blamed && !is_met;
        match self.terms[term] {
            Term::Apply(Operator::And | Operator::Or, [a, b, _]) => {
                [a, b].into_iter().for_each(|part| self.add_clauses(part, [wanted, holds_back], value, clauses))
            }
            Term::Apply(Operator::Not, [inner, ..]) => self.add_clauses(inner, [!wanted, holds_back], value, clauses),
            _ => {
                let mut values = Vec::new();
                self.add_values(term, value, &mut values);
                clauses.push(Clause {
                    text: format!("{}{}", if wanted { "" } else { "not " }, self.text_of(term)),
                    is_met,
                    holds_back,
                    values,
                });
            }
        }
    }

    fn add_values(&self, term: usize, value: &dyn Fn(usize) -> f64, values: &mut Vec<(String, f64)>) {
        match self.terms[term] {
            Term::Number(_) => {}
            Term::Apply(operator, operands) if operator != Operator::Passed => {
                operands[..operator.arity()].iter().for_each(|operand| self.add_values(*operand, value, values))
            }
            _ if values.iter().any(|(known, _)| known == self.text_of(term)) => {}
            _ => values.push((self.text_of(term).to_owned(), value(term))),
        }
    }
}
