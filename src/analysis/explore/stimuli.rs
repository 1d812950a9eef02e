//! What might make a transition's condition true, going by what it reads.

use super::probe::Stimulus;
use crate::machine::{Child, Expression, Link, Machine, Operator, ParamKind, Term};
use crate::player::Keys;

/// How many keys are tried in every combination of up to three.
const MOST_KEYS: usize = 6;
const MOST_ALTERNATIVES: usize = 6;
const DEEPEST: usize = 6;

/// The keys that an expression depends on, through any params but guessed ones.
fn keys_behind<'a>(machine: &'a Machine, expressions: impl IntoIterator<Item = &'a Expression>) -> Keys {
    let (mut keys, mut next, mut seen) = (Keys::NONE, Vec::from_iter(expressions), vec![false; machine.params.len()]);
    while let Some(expression) = next.pop() {
        keys = expression.terms.iter().fold(keys, |keys, term| keys | term.keys());
        for param in expression.params().filter(|param| !std::mem::replace(&mut seen[*param], true)) {
            match &machine.params[param].kind {
                _ if machine.params[param].is_guessed => {}
                ParamKind::Formula(formula) | ParamKind::Trigger { raise: formula, .. } => next.push(formula),
                ParamKind::Number(_) => next.extend(
                    machine
                        .states
                        .iter()
                        .flat_map(|state| state.assignments())
                        .filter(|assignment| assignment.param == param)
                        .map(|assignment| &assignment.value),
                ),
            }
        }
    }
    keys
}

/// The sets of up to three of some keys, the smallest first, beginning with none.
fn combinations(keys: Keys) -> Vec<Keys> {
    let keys: Vec<Keys> = keys.each().take(MOST_KEYS).collect();
    let mut masks: Vec<u32> = (0..1u32 << keys.len()).filter(|mask| mask.count_ones() <= 3).collect();
    masks.sort_by_key(|mask| mask.count_ones());
    masks
        .into_iter()
        .map(|mask| {
            keys.iter().enumerate().filter(|(bit, _)| mask >> bit & 1 == 1).fold(Keys::NONE, |all, (_, key)| all | *key)
        })
        .collect()
}

/// Ways to set params so that a term is as wanted. Terms that no param decides are left to keys and to time.
fn settings(machine: &Machine, when: &Expression, term: usize, wanted: bool, depth: usize) -> Vec<Vec<(usize, f64)>> {
    let of = |term: usize, wanted: bool| settings(machine, when, term, wanted, depth);
    let number = |term: usize| match when.terms[term] {
        Term::Apply(Operator::Abs, [inner, ..]) if let Term::Param(param) = when.terms[inner] => Some(param),
        Term::Param(param) => Some(param),
        _ => None,
    };
    let mut ways = match when.terms[term] {
        Term::Apply(Operator::Not, [inner, ..]) => of(inner, !wanted),
        Term::Apply(operator @ (Operator::And | Operator::Or), [a, b, _]) => match (of(a, wanted), of(b, wanted)) {
            (a, b) if (operator == Operator::And) == wanted => {
                a.iter().flat_map(|a| b.iter().map(move |b| [&a[..], b].concat())).collect()
            }
            (a, b) => [a, b].concat(),
        },
        Term::Apply(operator, [a, b, _]) if operator.compares() => {
            let sides =
                [(a, b, 1.0), (b, a, -1.0)].into_iter().filter_map(|(compared, other, side)| match when.terms[other] {
                    Term::Number(limit) => Some((number(compared)?, limit, side)),
                    _ => None,
                });
            let sets = sides.flat_map(|(param, limit, side)| {
                let way = match operator {
                    Operator::More | Operator::AtLeast => side,
                    Operator::Less | Operator::AtMost => -side,
                    _ => 0.0,
                };
                let steps = if way != 0.0 {
                    [1.0, 0.05].map(|step| if wanted { step * way } else { -step * way })
                } else {
                    [f64::from((operator == Operator::Equal) != wanted); 2]
                };
                // A game lets go to 0, and a speed below that would play a blend's backward clips.
                let rests = machine.params[param].is_guessed && way != 0.0 && limit * steps[0] < 0.0;
                let values = steps.map(|step| crate::text::six_decimals(limit + step));
                rests.then_some(0.0).into_iter().chain(values).map(move |value| (param, value))
            });
            sets.filter(|(param, _)| machine.params[*param].can_be_set()).map(|set| vec![set]).collect()
        }
        Term::Param(param) if machine.params[param].is_guessed => vec![vec![(param, wanted.into())]],
        Term::Param(param) => match &machine.params[param].kind {
            ParamKind::Formula(formula) if depth < DEEPEST => {
                settings(machine, formula, formula.root(), wanted, depth + 3)
            }
            ParamKind::Trigger { raise, .. } if keys_behind(machine, [raise]) != Keys::NONE => Vec::new(),
            _ => vec![vec![(param, wanted.into())]],
        },
        _ => Vec::new(),
    };
    ways.dedup();
    ways.truncate(MOST_ALTERNATIVES);
    if ways.is_empty() { vec![Vec::new()] } else { ways }
}

/// What might make a link fire, the plainest first. `held` are the keys that are down already.
pub(super) fn firings(machine: &Machine, link: &Link, held: Keys) -> Vec<Stimulus> {
    let read = keys_behind(machine, [&link.when]);
    let mut keys: Vec<Keys> =
        [held].into_iter().chain(combinations(read).into_iter().map(|keys| keys | held.without(read))).collect();
    keys.extend(combinations(read).into_iter().filter(|_| held.without(read) != Keys::NONE));
    let sets = [Vec::new()]
        .into_iter()
        .chain(settings(machine, &link.when, link.when.root(), true, 0).into_iter().filter(|sets| !sets.is_empty()));
    let with = |sets: Vec<(usize, f64)>| {
        let mashed = keys.iter().map(|keys| (*keys, keys.within(read))).filter(|(_, mashed)| *mashed != Keys::NONE);
        let all = keys.iter().map(|keys| (*keys, Keys::NONE)).chain(mashed);
        all.map(|(keys, mashed)| Stimulus { keys, mashed, sets: sets.clone() }).collect::<Vec<_>>()
    };
    sets.flat_map(with).collect()
}

/// Ways to set params, all but triggers, so that a link's condition can hold and those tried before it in a state fail.
pub(super) fn clearings(machine: &Machine, link: usize, state: usize) -> Vec<Vec<(usize, f64)>> {
    let ways = |link: usize, wanted: bool| {
        let when = &machine.links[link].when;
        let mut ways = settings(machine, when, when.root(), wanted, 0);
        ways.iter_mut().for_each(|sets| sets.retain(|(param, _)| !machine.links[link].triggers.contains(param)));
        ways
    };
    let rivals = machine.states[state].exits.iter().copied().take_while(|rival| *rival != link);
    let rivals: Vec<_> =
        rivals.filter(|rival| machine.links[*rival].applies_in(state)).map(|it| ways(it, false)).collect();
    let mut all = Vec::new();
    // Last, the rivals alone: the link's own params may have to wait until a rival's moment has passed.
    for own in ways(link, true).into_iter().chain([Vec::new()]) {
        let is_free = |sets: &&Vec<(usize, f64)>| {
            !sets.is_empty() && sets.iter().all(|set| own.iter().all(|kept| kept.0 != set.0 || kept == set))
        };
        let mut against: Vec<_> =
            rivals.iter().filter_map(|ways| ways.iter().find(is_free)).flatten().copied().collect();
        // Where two rivals want one param, either may ask for the value that suits both.
        for _ in 0..2 {
            let sets = [&against[..], &own].concat();
            all.extend((!sets.is_empty() && !all.contains(&sets)).then_some(sets));
            against.reverse();
        }
    }
    all
}

/// What could be done for a while before, to fill a param or to move a blend: the least first.
pub(super) fn preparations(machine: &Machine, when: Option<&Expression>, state: usize, held: Keys) -> Vec<Stimulus> {
    let mut blends =
        Vec::from_iter(machine.nodes[machine.states[state].node].blend.map(|blend| &machine.blends[blend]));
    let inner = blends
        .iter()
        .flat_map(|blend| &blend.children)
        .filter_map(|child| if let Child::Blend(inner) = child.plays { Some(&machine.blends[inner]) } else { None });
    blends.extend(inner.collect::<Vec<_>>());
    let keys = keys_behind(machine, blends.iter().flat_map(|blend| blend.expressions()).chain(when));
    let mut all: Vec<Stimulus> = combinations(keys.without(held))
        .into_iter()
        .skip(1)
        .map(|keys| Stimulus { keys: keys | held, ..Stimulus::default() })
        .collect();
    // A blend that the game drives is put at each of its points, the furthest first.
    let mut points: Vec<_> = blends
        .first()
        .into_iter()
        .flat_map(|blend| blend.children.iter().map(|child| (&blend.by, child.point)))
        .collect();
    points.sort_by(|(_, a), (_, b)| b.length().total_cmp(&a.length()));
    for (by, point) in points {
        let axes = by.iter().zip(point.to_array()).filter_map(|(by, value)| match by.terms[..] {
            [Term::Param(param)] if keys_behind(machine, [by]) == Keys::NONE && machine.params[param].can_be_set() => {
                Some((param, value))
            }
            _ => None,
        });
        all.extend(
            Some(Stimulus { keys: held, mashed: Keys::NONE, sets: axes.collect() }).filter(|one| !one.sets.is_empty()),
        );
    }
    all
}
