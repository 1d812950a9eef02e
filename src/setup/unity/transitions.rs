//! A layer's `[transitions]`.

use std::collections::HashSet;

use toml_edit::{Item, Table};

use super::document::{Names, Notes, Tables, number, remarked, rounded, set_flag, word};
use super::graph::{Condition, Layer, Param, Test, Transition};
use super::possible::Solver;
use super::routes::{MOST_STEPS, Route, Routes};
use crate::setup::Limits;

pub(super) struct Transitions<'a> {
    pub layer: &'a Layer,
    pub params: &'a [Param],
    /// The name of each of the layer's states.
    pub names: &'a [String],
    /// For each state, whether its motion plays once and `time` can tell how long ago.
    pub holding: &'a [bool],
    /// Every state's name, which a table must not take for another target.
    pub all_names: &'a HashSet<String>,
    pub tables: &'a mut Tables,
    pub notes: &'a mut Notes,
}

impl Transitions<'_> {
    pub fn write_all(&mut self) {
        let layer = self.layer;
        let from_any = layer
            .machines
            .iter()
            .enumerate()
            .flat_map(|(index, machine)| machine.from_any.iter().map(move |one| (index, one)));
        // A key that a table leaves out comes from `any`'s table for the same target.
        let has_offsets = from_any.clone().any(|(_, transition)| transition.offset != 0.0);
        self.write_from("any", from_any, has_offsets);
        for (state, name) in layer.states.iter().zip(self.names) {
            self.write_from(name, state.transitions.iter().map(|one| (state.machine, one)), has_offsets);
        }
    }

    fn write_from<'a>(
        &mut self,
        from: &str,
        transitions: impl Iterator<Item = (usize, &'a Transition)>,
        has_offsets: bool,
    ) {
        let (mut table_names, mut targets) = (Names { taken: self.all_names.clone() }, HashSet::new());
        // The conditions of the transitions so far that are taken whenever those hold.
        let mut rivals: Vec<Vec<&Condition>> = Vec::new();
        for (machine, transition) in transitions {
            let routes = Routes::to(self.layer, machine, transition.target);
            if routes.found.is_empty() {
                self.notes.about("from", from, "a transition leads to no state, and is left out");
            } else if routes.steps > MOST_STEPS {
                self.notes.about(
                    "from",
                    from,
                    "a transition has too many ways through sub-state machines, so the last are left out",
                );
            }
            let is_rival = from != "any"
                && !routes.found.is_empty()
                && !transition.is_off
                && !transition.conditions.is_empty()
                && transition.exit_time.is_none()
                && matches!(transition.interruption, 0 | 2);
            let routes = possible(routes.found, transition, &rivals, self.params);
            rivals.extend(is_rival.then(|| transition.conditions.iter().collect()));
            for route in routes {
                let to = &self.names[route.state];
                let mut table = Table::new();
                let name = if targets.insert(to) {
                    to.clone()
                } else {
                    table["to"] = to.into();
                    table_names.take(&[to])
                };
                table["when"] = self.when([from, to], transition, &route.conditions);
                self.write_fade(&mut table, from, transition, has_offsets);
                *self.tables.add(&["transitions", from, &name]) = table;
            }
        }
    }

    fn when(&mut self, [from, to]: [&str; 2], transition: &Transition, further: &[&Condition]) -> Item {
        let is_alone = transition.conditions.is_empty() && further.is_empty();
        let holds_its_end = self.names.iter().position(|name| name == from).is_some_and(|state| self.holding[state]);
        let exit = transition.exit_time.map(|time| exit_expression(time, holds_its_end, is_alone));
        let mut written = HashSet::new();
        let conditions = transition.conditions.iter().chain(further.iter().copied()).map(expression);
        let conditions = conditions.filter(|condition| written.insert(condition.clone()));
        // With Ordered Interruption, a transition from Any State does not interrupt itself.
        let is_restartable = from == "any" && transition.to_self && transition.is_ordered && !to.contains('\'');
        let not_running = is_restartable.then(|| format!("not (fading and in({}))", word(to)));
        let when = conditions.chain(exit).chain(not_running).collect::<Vec<_>>().join(" and ");
        if transition.is_off {
            remarked(false, &format!("muted in Unity, or not solo: {when}"))
        } else if transition.conditions.is_empty() && transition.exit_time.is_none() {
            self.notes.about("from", from, "a transition has no condition and no exit time, so Unity never takes it");
            false.into()
        } else {
            when.into()
        }
    }

    fn write_fade(&mut self, table: &mut Table, from: &str, transition: &Transition, has_offsets: bool) {
        let duration = transition.duration.clamp(0.0, Limits::DURATION.max);
        if duration < transition.duration {
            self.notes.about("from", from, "a transition's duration is cut to 60");
        }
        table[if transition.is_fixed { "duration" } else { "duration_laps" }] = number(duration).into();
        if transition.offset != 0.0 || has_offsets {
            let is_within = (0.0..=1.0).contains(&transition.offset);
            let phase = if is_within { transition.offset } else { transition.offset.rem_euclid(1.0) };
            table["start_phase"] = number(phase).into();
        }
        let (interruptible, asks_the_source): (Item, _) = match transition.interruption {
            1 => ("source".into(), true),
            2 => (true.into(), false),
            3 => ("source-then-destination".into(), true),
            4 => ("destination-then-source".into(), true),
            _ => (false.into(), false),
        };
        table["interruptible"] = interruptible;
        set_flag(table, "ordered", transition.is_ordered && (asks_the_source || from == "any"));
        set_flag(table, "to_self", from == "any" && transition.to_self);
    }
}

/// The routes that some values of the params take. If there is none the fault is the controller's, and all are kept to show it.
fn possible<'a>(
    routes: Vec<Route<'a>>,
    transition: &Transition,
    rivals: &[Vec<&Condition>],
    params: &[Param],
) -> Vec<Route<'a>> {
    if routes.len() < 2 {
        return routes;
    }
    let (mut solver, mut rivals, mut are_possible) = (Solver::new(params), rivals.to_vec(), Vec::new());
    for route in &routes {
        let conditions: Vec<&Condition> =
            transition.conditions.iter().chain(route.conditions.iter().copied()).collect();
        are_possible.push(solver.can_win(&conditions, &rivals));
        rivals.push(route.conditions.clone());
    }
    let keeps_all = !are_possible.contains(&true);
    routes
        .into_iter()
        .zip(are_possible)
        .filter_map(|(route, is_kept)| (is_kept || keeps_all).then_some(route))
        .collect()
}

/// An exit time holds for one frame of each lap. Unity's time runs on past a clip's end, so one that is missed comes again.
fn exit_expression(time: f64, holds_its_end: bool, is_alone: bool) -> String {
    // It never fires on the first frame, so 0 is the lap's end.
    let time = if time > 0.0 { time } else { 1.0 };
    match (rounded(time), holds_its_end) {
        (at, true) if is_alone => format!("time >= {at}"),
        (at, true) if time <= 1.0 => format!("(passed({at}) or time >= {})", rounded(time + 1.0)),
        // `passed(1)` holds for a loop's first lap alone, and `passed(0)` at the end of each.
        (1.0, false) => "(passed(1) or passed(0))".to_owned(),
        (at, _) => format!("passed({at})"),
    }
}

fn expression(Condition { param, test, threshold }: &Condition) -> String {
    let (param, threshold) = (word(param), rounded(*threshold));
    match test {
        Test::If => param,
        Test::IfNot => format!("not {param}"),
        Test::Greater => format!("{param} > {threshold}"),
        Test::Less => format!("{param} < {threshold}"),
        Test::Equals => format!("{param} == {threshold}"),
        Test::NotEqual => format!("{param} != {threshold}"),
    }
}

pub(super) fn holds(condition: &Condition, value: f64) -> bool {
    match condition.test {
        Test::If => value != 0.0,
        Test::IfNot => value == 0.0,
        Test::Greater => value > condition.threshold,
        Test::Less => value < condition.threshold,
        Test::Equals => value == condition.threshold,
        Test::NotEqual => value != condition.threshold,
    }
}
