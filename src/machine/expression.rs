//! A parsed expression, and its value.

use std::ops::Range;

use super::facts::{Facts, Progress, Variable};
use crate::player::Keys;
use crate::trace::SLACK;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operator {
    Or,
    And,
    Not,
    Less,
    AtMost,
    More,
    AtLeast,
    Equal,
    Unequal,
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Min,
    Max,
    Abs,
    Clamp,
    Lerp,
    Hypot,
    Atan2,
    If,
    Approach,
    Damp,
    Passed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Term {
    Number(f64),
    Param(usize),
    Variable(Variable),
    Held(Keys),
    Pressed(Keys),
    Released(Keys),
    Since(Keys),
    In {
        layer: usize,
        state: usize,
    },
    /// An event, by its bit, that the last step passed, or that any step in this state has.
    Event(u64),
    After(u64),
    /// An operator, with the indices of its operands, which are earlier terms.
    Apply(Operator, [usize; 3]),
}

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub text: String,
    /// The last term is the whole expression.
    pub terms: Vec<Term>,
    /// Where each term is in the text.
    pub spans: Vec<Range<usize>>,
}

impl Operator {
    pub fn arity(self) -> usize {
        match self {
            Self::Not | Self::Negate | Self::Abs | Self::Passed => 1,
            Self::Clamp | Self::Lerp | Self::If | Self::Approach | Self::Damp => 3,
            _ => 2,
        }
    }

    pub fn compares(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::More | Self::AtLeast | Self::Equal | Self::Unequal)
    }
}

impl Expression {
    pub fn root(&self) -> usize {
        self.terms.len() - 1
    }

    pub fn text_of(&self, term: usize) -> &str {
        &self.text[self.spans[term].clone()]
    }

    pub fn params(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().filter_map(|term| if let Term::Param(param) = term { Some(*param) } else { None })
    }

    pub(super) fn reads_params_alone(&self) -> bool {
        self.terms.iter().all(|term| match term {
            Term::Apply(operator, _) => *operator != Operator::Passed,
            other => matches!(other, Term::Number(_) | Term::Param(_)),
        })
    }

    /// `progress` belongs to the state that `time` and the like ask about.
    #[inline]
    pub(super) fn value(&self, facts: &Facts, progress: &Progress) -> f64 {
        self.value_of(self.root(), facts, progress)
    }

    #[inline]
    pub(super) fn value_of(&self, term: usize, facts: &Facts, progress: &Progress) -> f64 {
        let [now, before] = facts.keys;
        match self.terms[term] {
            Term::Number(number) => number,
            Term::Param(param) => facts.params[param],
            Term::Variable(variable) => facts.read(variable, progress),
            Term::Held(key) => now.contains(key).into(),
            Term::Pressed(key) => now.without(before).contains(key).into(),
            Term::Released(key) => before.without(now).contains(key).into(),
            Term::Since(key) => facts.since(key),
            Term::In { layer, state } => (facts.layers[layer].state == Some(state)).into(),
            Term::Event(bit) => (progress.events & bit != 0).into(),
            Term::After(bit) => (progress.events_so_far & bit != 0).into(),
            Term::Apply(operator, ref operands) => self.apply(operator, operands, facts, progress),
        }
    }

    /// A guess's next value once its param has been set. One that is damped still eases there, as the game's would.
    pub(super) fn toward(&self, goal: f64, facts: &Facts) -> f64 {
        let Term::Apply(Operator::Damp, [from, _, half_life]) = self.terms[self.root()] else { return goal };
        let [from, half_life] = [from, half_life].map(|term| self.value_of(term, facts, &facts.layers[0]));
        Some(of_three(Operator::Damp, [from, goal, half_life], facts.dt))
            .filter(|next| next.is_finite())
            .unwrap_or(goal)
    }

    fn apply(&self, operator: Operator, operands: &[usize; 3], facts: &Facts, progress: &Progress) -> f64 {
        let operand = |place: usize| self.value_of(operands[place], facts, progress);
        let a = operand(0);
        let value = match (operator, operator.arity()) {
            (Operator::Or, _) => (a != 0.0 || operand(1) != 0.0).into(),
            (Operator::And, _) => (a != 0.0 && operand(1) != 0.0).into(),
            (Operator::If, _) => operand(if a != 0.0 { 1 } else { 2 }),
            (Operator::Not, _) => (a == 0.0).into(),
            (Operator::Negate, _) => -a,
            (Operator::Abs, _) => a.abs(),
            (Operator::Passed, _) => progress.passed(a).into(),
            (_, 2) => of_two(operator, a, operand(1)),
            _ => of_three(operator, [a, operand(1), operand(2)], facts.dt),
        };
        if value.is_finite() { value } else { 0.0 }
    }
}

#[inline]
fn of_two(operator: Operator, a: f64, b: f64) -> f64 {
    match operator {
        Operator::Less => (a < b - SLACK).into(),
        Operator::AtMost => (a <= b + SLACK).into(),
        Operator::More => (a > b + SLACK).into(),
        Operator::AtLeast => (a >= b - SLACK).into(),
        Operator::Equal => ((a - b).abs() <= SLACK).into(),
        Operator::Unequal => ((a - b).abs() > SLACK).into(),
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::Min => a.min(b),
        Operator::Max => a.max(b),
        Operator::Hypot => libm::hypot(a, b),
        _ => libm::atan2(a, b).to_degrees(),
    }
}

fn of_three(operator: Operator, [a, b, c]: [f64; 3], dt: f64) -> f64 {
    match operator {
        Operator::Clamp => a.max(b).min(c),
        Operator::Lerp => a + (b - a) * c,
        Operator::Approach if (b - a).abs() <= c => b,
        Operator::Approach => a + c.max(0.0).copysign(b - a),
        _ if c <= 0.0 => b,
        _ => b + (a - b) * libm::exp2(-dt / c),
    }
}
