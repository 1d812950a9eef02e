//! From the tables under `[transitions]` to each state's ways out.

use std::collections::BTreeMap;

use super::definition::{Link, Param, ParamKind, State, Timing};
use super::names::Names;
use super::parse::parse;
use crate::error::Result;
use crate::setup::{Key, Rule, Setup, TransitionSettings};

type Rules = Vec<(Option<usize>, usize, Rule)>;

/// The states that a table starts from, and the one that it leads to.
fn ends(
    setup: &Setup,
    names: &Names,
    states: &[State],
    [from, to]: [&str; 2],
    own: &TransitionSettings,
) -> Result<(Option<Vec<usize>>, usize)> {
    let table = Key::new(&["transitions", from, to]);
    let place = |name: &str, is_given: bool| if is_given { table.child(name) } else { table.clone() };
    let target = names
        .state(own.to.as_deref().unwrap_or(to))
        .map_err(|cause| setup.error(&place("to", own.to.is_some()), cause))?;
    if from == "any" && own.from.is_none() {
        return Ok((None, target));
    }
    let (mut sources, key) = (Vec::new(), place("from", own.from.is_some()));
    for name in own.from.clone().unwrap_or_else(|| vec![from.to_owned()]) {
        let group: Vec<usize> =
            (0..states.len()).filter(|state| states[*state].group.as_ref() == Some(&name)).collect();
        match names.state(&name) {
            Ok(state) => sources.push(state),
            Err(_) if name.eq_ignore_ascii_case("any") => {
                return Err(setup.error(
                    &key,
                    format!("there is no state named `{name}`; did you mean `any`, as the table's first name?"),
                ));
            }
            Err(cause) if group.is_empty() => return Err(setup.error(&key, cause)),
            Err(_) => sources.extend(group.into_iter().filter(|state| own.to_self || *state != target)),
        }
    }
    match sources.iter().find(|source| states[**source].layer != states[target].layer) {
        Some(source) => Err(setup
            .error(&key, format!("`{}` and `{}` are on different layers", states[*source].name, states[target].name))),
        None => Ok((Some(sources), target)),
    }
}

/// Also fills in each state's exits.
pub(super) fn connect(
    setup: &Setup,
    names: &Names,
    params: &[Param],
    states: &mut [State],
    first_state: usize,
) -> Result<(Vec<Link>, Rules)> {
    let (settings, plain) = (setup.settings(), TransitionSettings::default());
    let tables: BTreeMap<[&str; 2], _> =
        settings.machine.transitions.iter().map(|([from, to], own)| ([from.as_str(), to.as_str()], own)).collect();
    for [from, to] in &settings.machine.blank_transitions {
        ends(setup, names, states, [from, to], &plain)?;
    }
    let mut rules = Rules::new();
    for ((from, to), rule) in &settings.transitions {
        let own = tables.get(&[from.as_str(), to.as_str()]).copied().unwrap_or(&plain);
        let (sources, target) = ends(setup, names, states, [from, to], own)?;
        if states[target].name == *to {
            rules.extend(
                sources
                    .map_or(vec![None], |all| all.into_iter().map(Some).collect())
                    .into_iter()
                    .map(|source| (source, target, *rule)),
            );
        }
    }
    let rule = |source: Option<usize>, target: usize| {
        rules.iter().find(|rule| (rule.0, rule.1) == (source, target)).map(|rule| &rule.2)
    };
    let link =
        |table: Key, (sources, target), own: &TransitionSettings, when: &str, fade: Option<&Rule>| -> Result<Link> {
            let when = parse(when, names).map_err(|cause| setup.error(&table.child("when"), cause))?;
            let triggers =
                when.params().filter(|param| matches!(params[*param].kind, ParamKind::Trigger { .. })).collect();
            let &TransitionSettings { priority, to_self, interruptible, ordered, .. } = own;
            let timing = Timing::of(settings.fade, rule(None, target).into_iter().chain(fade));
            Ok(Link { table, sources, target, when, triggers, priority, to_self, interruptible, ordered, timing })
        };
    let mut links = Vec::new();
    for ([from, to], own) in &settings.machine.transitions {
        let (ends, fade) =
            (ends(setup, names, states, [from, to], own)?, settings.transitions.get(&(from.clone(), to.clone())));
        links.extend(
            own.when
                .as_ref()
                .map(|when| link(Key::new(&["transitions", from, to]), ends, own, when, fade))
                .transpose()?,
        );
    }
    let preview = states.len() - 1;
    for (index, state) in
        states[..preview].iter().enumerate().map(|(index, state)| (index, state.layer)).collect::<Vec<_>>()
    {
        let leaves = |link: &Link| {
            link.sources.as_ref().map_or(states[link.target].layer == state, |sources| sources.contains(&index))
        };
        let mut exits: Vec<usize> = (0..links.len()).filter(|link| leaves(&links[*link])).collect();
        let narrowness =
            |link: &Link| link.sources.as_ref().map_or(0, |_| 1 + usize::from(link.table.0[1] == states[index].name));
        exits.sort_by(|a, b| {
            links[*b].priority.total_cmp(&links[*a].priority).then(narrowness(&links[*a]).cmp(&narrowness(&links[*b])))
        });
        states[index].exits = exits;
    }
    let table = Key::new(&["transitions", &states[preview].name, &states[first_state].name]);
    let mut back = link(table, (Some(vec![preview]), first_state), &plain, "moving", rule(Some(preview), first_state))?;
    // No param hides this one.
    (back.when.terms[0], back.triggers) =
        (super::expression::Term::Variable(super::facts::Variable::Moving), Vec::new());
    states[preview].exits = vec![links.len()];
    links.push(back);
    Ok((links, rules))
}
