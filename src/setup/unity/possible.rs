//! Whether any values of the params take a route: its own conditions hold, and no route before it does.

use super::graph::{Condition, Param, ParamKind, Test};

/// After this many conditions have been looked at for one transition, its other routes count as possible.
const MOST_WORK: usize = 200_000;
/// Far beyond any threshold, and small enough to count in ones.
const FAR: f64 = 1e15;

/// A condition, and whether it must hold or fail.
type Demand<'a> = (&'a Condition, bool);

pub(super) struct Solver<'a> {
    params: &'a [Param],
    work: usize,
}

impl<'a> Solver<'a> {
    pub fn new(params: &'a [Param]) -> Self {
        Self { params, work: 0 }
    }

    /// Whether all of `conditions` can hold while each of `rivals` has one that fails.
    pub fn can_win(&mut self, conditions: &[&Condition], rivals: &[Vec<&Condition>]) -> bool {
        let mut demands: Vec<Demand> = conditions.iter().map(|condition| (*condition, true)).collect();
        conditions.iter().all(|condition| self.has_value(&condition.param, &demands))
            && self.can_fail(rivals, &mut demands)
    }

    fn can_fail<'c>(&mut self, rivals: &[Vec<&'c Condition>], demands: &mut Vec<Demand<'c>>) -> bool {
        let Some((rival, others)) = rivals.split_first().filter(|_| self.work <= MOST_WORK) else { return true };
        rival.iter().any(|&condition| {
            demands.push((condition, false));
            let can_fail = self.has_value(&condition.param, demands) && self.can_fail(others, demands);
            demands.pop();
            can_fail
        })
    }

    /// Whether one value of a param meets all the demands on it.
    fn has_value(&mut self, param: &str, demands: &[Demand]) -> bool {
        self.work += demands.len();
        if self.work > MOST_WORK {
            return true;
        }
        let is_whole = self.params.iter().any(|known| known.name == param && known.kind != ParamKind::Float);
        let above = |value: f64| if is_whole { value.floor() + 1.0 } else { value.next_up() };
        let (mut low, mut high, mut barred) = (-FAR, FAR, Vec::new());
        for (condition, holds) in demands.iter().filter(|(condition, _)| condition.param == param) {
            let limit = if matches!(condition.test, Test::If | Test::IfNot) { 0.0 } else { condition.threshold };
            match (condition.test, *holds) {
                (Test::Greater, true) => low = low.max(above(limit)),
                (Test::Greater, false) => high = high.min(limit),
                (Test::Less, true) => high = high.min(-above(-limit)),
                (Test::Less, false) => low = low.max(limit),
                (Test::Equals | Test::IfNot, true) | (Test::NotEqual | Test::If, false) => {
                    (low, high) = (low.max(limit), high.min(limit));
                }
                (Test::Equals | Test::IfNot, false) | (Test::NotEqual | Test::If, true) => barred.push(limit),
            }
        }
        let values = std::iter::successors(Some(low), |value| Some(above(*value))).take(barred.len() + 1);
        values.take_while(|value| *value <= high).any(|value| !barred.contains(&value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_is_possible_only_if_some_values_take_it() {
        let param = |name: &str, kind| Param { name: name.to_owned(), kind, default: 0.0 };
        let params = [param("on", ParamKind::Bool), param("n", ParamKind::Int), param("x", ParamKind::Float)];
        let is = |param: &str, test, threshold| Condition { param: param.to_owned(), test, threshold };
        let wins = |own: &[Condition], rivals: &[Condition]| {
            let rivals: Vec<_> = rivals.iter().map(|rival| vec![rival]).collect();
            Solver::new(&params).can_win(&own.iter().collect::<Vec<_>>(), &rivals)
        };
        let [on, off] = [Test::If, Test::IfNot].map(|test| is("on", test, 0.0));
        assert!(!wins(&[on.clone(), off.clone()], &[]));
        assert!(!wins(&[], &[on.clone(), off.clone()]));
        assert!(wins(&[on], &[off]));
        let between = |param| [is(param, Test::Greater, 1.0), is(param, Test::Less, 2.0)];
        assert!(wins(&between("x"), &[]) && !wins(&between("n"), &[]));
        assert!(!wins(&[is("x", Test::Greater, 2.0)], &[is("x", Test::Greater, 1.0)]));
        assert!(wins(&[is("x", Test::Greater, 1.0)], &[is("x", Test::Greater, 2.0)]));
        assert!(!wins(&[is("n", Test::Equals, 1.0), is("n", Test::Equals, 2.0)], &[]));
        let one_or_two = [is("n", Test::Greater, 0.0), is("n", Test::Less, 3.0)];
        assert!(wins(&one_or_two, &[is("n", Test::Equals, 1.0)]));
        assert!(!wins(&one_or_two, &[is("n", Test::Equals, 1.0), is("n", Test::Equals, 2.0)]));
    }
}
