//! From the tables under `[transitions]` to each state's ways out.

use std::collections::BTreeMap;

use super::definition::{Author, Link, Param, ParamKind, State};
use super::names::Names;
use super::parse::parse;
use super::player::Cast;
use crate::error::Result;
use crate::setup::{FadeRules, Key, PairRule, Setup, TransitionSettings};

/// The states that a table starts from, and the one that it leads to.
fn ends(
    setup: &Setup,
    names: &Names,
    states: &[State],
    [from, to]: [&str; 2],
    given: &TransitionSettings,
) -> Result<(Option<Vec<usize>>, usize)> {
    let table = Key::new(&["transitions", from, to]);
    let place = |name: &str, is_given: bool| if is_given { table.child(name) } else { table.clone() };
    let target = names
        .state(given.to.as_deref().unwrap_or(to))
        .map_err(|cause| setup.error(&place("to", given.to.is_some()), cause))?;
    if from == "any" && given.from.is_none() {
        return Ok((None, target));
    }
    let (mut sources, key) = (Vec::new(), place("from", given.from.is_some()));
    for name in given.from.clone().unwrap_or_else(|| vec![from.to_owned()]) {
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
            Err(_) => sources.extend(group.into_iter().filter(|state| given.to_self || *state != target)),
        }
    }
    match sources.iter().find(|source| states[**source].layer != states[target].layer) {
        Some(source) => Err(setup
            .error(&key, format!("`{}` and `{}` are on different layers", states[*source].name, states[target].name))),
        None => Ok((Some(sources), target)),
    }
}

/// The fades between states. Where several tables are for one pair, as through a group, the first stands.
fn fade_rules(setup: &Setup, names: &Names, states: &[State]) -> Result<FadeRules<usize>> {
    let (settings, plain) = (setup.settings(), TransitionSettings::default());
    let tables: BTreeMap<[&str; 2], _> =
        settings.machine.transitions.iter().map(|([from, to], table)| ([from.as_str(), to.as_str()], table)).collect();
    for [from, to] in &settings.machine.blank_transitions {
        ends(setup, names, states, [from, to], &plain)?;
    }
    let mut rules = BTreeMap::new();
    for ((from, to), rule) in &settings.transitions {
        let table = tables.get(&[from.as_str(), to.as_str()]).copied().unwrap_or(&plain);
        let (sources, target) = ends(setup, names, states, [from, to], table)?;
        if states[target].name == *to {
            for source in sources.map_or(vec![None], |all| all.into_iter().map(Some).collect()) {
                rules.entry((source, target)).or_insert(*rule);
            }
        }
    }
    // `any` sorts first.
    let pairs = rules.into_iter().map(|((from, to), rule)| PairRule { from, to, rule }).collect();
    Ok(FadeRules { usual: settings.fade, pairs })
}

/// The links that leave a state, in the order in which they are tried.
fn exits_of(index: usize, states: &[State], links: &[Link]) -> Vec<usize> {
    let state = &states[index];
    let leaves = |link: &Link| {
        link.sources.as_ref().map_or(states[link.target].layer == state.layer, |sources| sources.contains(&index))
    };
    let narrowness = |link: &Link| link.sources.as_ref().map_or(0, |_| 1 + usize::from(link.table.0[1] == state.name));
    let mut exits: Vec<usize> = (0..links.len()).filter(|link| leaves(&links[*link])).collect();
    exits.sort_by(|a, b| {
        links[*b].priority.total_cmp(&links[*a].priority).then(narrowness(&links[*a]).cmp(&narrowness(&links[*b])))
    });
    exits
}

/// Also fills in each state's exits.
pub(super) fn connect(
    setup: &Setup,
    names: &Names,
    params: &[Param],
    states: &mut [State],
    first_state: usize,
    cast: Option<&Cast>,
) -> Result<(Vec<Link>, FadeRules<usize>)> {
    let (settings, fades) = (setup.settings(), fade_rules(setup, names, states)?);
    let link = |names, table: Key, (sources, target), given: &TransitionSettings, when: &str, timing| -> Result<Link> {
        let when = parse(when, names).map_err(|cause| setup.error(&table.child("when"), cause))?;
        let triggers = when.params().filter(|param| matches!(params[*param].kind, ParamKind::Trigger { .. })).collect();
        let &TransitionSettings { priority, to_self, interruptible, ordered, .. } = given;
        let author = Author::Setup;
        Ok(Link { table, sources, target, when, triggers, priority, to_self, interruptible, ordered, timing, author })
    };
    let mut links = Vec::new();
    for ([from, to], given) in &settings.machine.transitions {
        let (sources, target) = ends(setup, names, states, [from, to], given)?;
        let Some(when) = &given.when else { continue };
        let timing = fades.timing_of_table(target, settings.transitions.get(&(from.clone(), to.clone())));
        links.push(link(names, Key::new(&["transitions", from, to]), (sources, target), given, when, timing)?);
    }
    let (preview, plain) = (states.len() - 1, TransitionSettings::default());
    // No param of the user's hides a built-in name from the links that are not theirs.
    let mut unnamed = names.settings.clone();
    unnamed
        .params
        .iter_mut()
        .filter(|(name, _)| cast.is_none_or(|cast| *name != cast.pace))
        .for_each(|(name, _)| name.clear());
    let built_in = Names { settings: &unnamed, clips: names.clips, events: Default::default() };
    let own_link = |from: usize, to: usize, when: &str, author: Author| -> Result<Link> {
        let table = Key::new(&["transitions", &states[from].name, &states[to].name]);
        Ok(Link { author, ..link(&built_in, table, (Some(vec![from]), to), &plain, when, fades.timing(from, to))? })
    };
    if let Some(cast) = cast {
        links.retain_mut(|link| goes_on_beside_the_player(link, states));
        for (from, to, when) in cast.links(settings.player) {
            links.push(own_link(from, to, &when, Author::Player)?);
        }
        for from in (0..preview).filter(|state| states[*state].layer == 0 && !states[*state].has_a_part) {
            for (to, when) in cast.ways_back() {
                links.push(own_link(from, to, when, Author::PlayerReturning)?);
            }
        }
    }
    let back = own_link(preview, first_state, "moving", Author::PreviewEnding)?;
    for index in 0..preview {
        states[index].exits = exits_of(index, states, &links);
    }
    states[preview].exits = vec![links.len()];
    links.push(back);
    for state in states {
        state.timely_exits =
            state.exits.iter().copied().filter(|link| !links[*link].when.reads_params_alone()).collect();
    }
    Ok((links, fades))
}

/// The player alone leads out of its parts, but for a trigger that leads to another state. Any other condition may
/// hold only because no code sets its params. Takes those parts out of the link's sources.
fn goes_on_beside_the_player(link: &mut Link, states: &[State]) -> bool {
    let target = &states[link.target];
    if target.layer > 0 || (!link.triggers.is_empty() && !target.has_a_part) {
        return true;
    }
    link.sources.iter_mut().for_each(|sources| sources.retain(|source| !states[*source].has_a_part));
    link.sources.as_ref().is_some_and(|sources| !sources.is_empty())
}
