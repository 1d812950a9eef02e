//! Edits that change a machine's shape.

use super::Session;
use super::notices::Level;
use crate::machine::Machine;
use crate::setup::{Edit, Key, list_value};

/// The name, or the name with the first number that makes it new.
fn fresh(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    [name.to_owned()]
        .into_iter()
        .chain((2..).map(|number| format!("{name} {number}")))
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}

impl Session {
    pub fn machine(&self) -> Option<&Machine> {
        self.origin().plan()?.machine.as_deref()
    }

    pub fn drives_the_built_in_player(&self) -> bool {
        self.take.is_driven() && self.machine().is_none()
    }

    fn has_setting(&self, key: &[&str]) -> bool {
        self.origin().setup().is_some_and(|setup| setup.has(&Key::new(key)))
    }

    pub fn edit_this_player(&mut self) {
        let Some(plan) = self.origin().plan().filter(|plan| plan.machine.is_none()).cloned() else { return };
        self.apply_as("edit this player".to_owned(), &plan.player_as_machine());
        let tuning = plan.settings().player;
        if !tuning.blend_sync || tuning.jump_speed_in_air {
            self.notices.add(Level::Warning, "A machine has no blend_sync or jump_speed_in_air: its blends keep in step, and this jump keeps its speed.");
        }
    }

    /// Returns the new state's name.
    pub fn add_state(&mut self, play: &str, layer: usize) -> String {
        let name = fresh(play, |name| name == "any" || self.has_setting(&["states", name]));
        let layer = self.machine().and_then(|machine| machine.layers.get(layer)).filter(|layer| layer.above.is_some());
        let keys = [("play", play)].into_iter().chain(layer.map(|layer| ("layer", layer.name.as_str())));
        self.edit(&keys.map(|(key, value)| Edit::set(Key::new(&["states", &name, key]), value)).collect::<Vec<_>>());
        name
    }

    /// Adds a transition with a condition for the user to replace. Returns the transition's table.
    pub fn add_transition(&mut self, from: &str, to: &str) -> Key {
        let name = fresh(to, |name| {
            self.has_setting(&["transitions", from, name, "when"])
                || self.has_setting(&["transitions", from, name, "to"])
        });
        let table = Key::new(&["transitions", from, &name]);
        let keys = [("when", "false")].into_iter().chain((name != to).then_some(("to", to)));
        self.edit(&keys.map(|(key, value)| Edit::set(table.child(key), value)).collect::<Vec<_>>());
        table
    }

    /// Removes a state, with the transitions from it and to it.
    pub fn remove_state(&mut self, name: &str) {
        let Some(settings) = self.origin().setup().map(|setup| setup.settings()) else { return };
        let (mut edits, links) = (vec![Edit::reset(Key::new(&["states", name]))], &settings.machine.transitions);
        let is_emptied = |group: &str| {
            settings
                .machine
                .states
                .iter()
                .all(|(other, state)| other == name || (other != group && state.group.as_deref() != Some(group)))
        };
        for [from, to] in settings
            .transitions
            .keys()
            .map(|(from, to)| [from, to])
            .chain(links.iter().map(|([from, to], _)| [from, to]))
        {
            let (table, link) = (
                Key::new(&["transitions", from, to]),
                links.iter().find(|(ends, _)| ends.each_ref() == [from, to]).map(|(_, link)| link),
            );
            let listed = link.and_then(|link| link.from.clone());
            let left: Vec<String> = listed
                .clone()
                .unwrap_or_else(|| vec![from.clone()])
                .into_iter()
                .filter(|source| ["any", "Preview"].contains(&source.as_str()) || !is_emptied(source))
                .collect();
            if left.is_empty() || link.and_then(|link| link.to.as_ref()).unwrap_or(to) == name {
                edits.push(Edit::reset(table));
            } else if listed.is_some_and(|listed| listed != left) {
                edits.push(Edit::set(table.child("from"), list_value(left)));
            }
        }
        self.edit(&edits);
    }
}
