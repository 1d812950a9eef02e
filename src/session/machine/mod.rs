//! Edits that change a machine's shape.

mod renaming;

use super::Session;
use super::notices::Level;
use crate::machine::Machine;
use crate::plan::Plan;
use crate::setup::{Edit, Key, ParamType, Part, Role, Setup, Value, list_value};

/// The name, or the name with the first number that makes it new.
fn fresh(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    [name.to_owned()]
        .into_iter()
        .chain((2..).map(|number| format!("{name} {number}")))
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}

/// Whether a clip is an attack, a roll or the like, though nothing says so. A machine would loop it.
fn seems_to_play_once(plan: &Plan, play: &str) -> bool {
    let Some(id) = plan.find_clip(play).ok().filter(|_| !plan.setup.has(&Part::Blend.key(play))) else { return false };
    let (name, motion) = (plan.clip(id).name(), &plan.character.clips[id.index()].motion);
    let is_declared = plan.setup.has(&Key::new(&["clips", name, "loop"]))
        || plan.character.body.rig.clips.iter().any(|clip| clip.name == name && clip.looping.is_some());
    let has = |role: Role| plan.bound(role) == Some(id);
    let goes_on = [Role::Idle, Role::Walk, Role::Run].into_iter().any(has)
        || (!motion.ends.are_far_apart && (motion.track.is_gait || Role::names_an_endless_move(name)));
    !is_declared && (has(Role::RunStop) || has(Role::Jump) || !goes_on)
}

/// The edits that remove some states, with the transitions from them and to them.
fn without_states(setup: &Setup, names: &[&str]) -> Vec<Edit> {
    let (settings, is_removed) = (setup.settings(), |name: &str| names.contains(&name));
    let mut edits: Vec<Edit> = names.iter().map(|name| Edit::reset(Part::State.key(name))).collect();
    let is_left = |source: &String| {
        let mut left = settings.machine.states.iter().filter(|(name, _)| !is_removed(name));
        ["any", "Preview"].contains(&source.as_str())
            || left.any(|(name, state)| name == source || state.group.as_ref() == Some(source))
    };
    let links = &settings.machine.transitions;
    let tables = settings.transitions.keys().map(|(from, to)| [from, to]);
    for [from, to] in tables.chain(links.iter().map(|(ends, _)| ends.each_ref())) {
        let table = Key::new(&["transitions", from, to]);
        let link = links.iter().find(|(ends, _)| ends.each_ref() == [from, to]).map(|(_, link)| link);
        let listed = link.and_then(|link| link.from.clone());
        let left: Vec<String> =
            listed.clone().unwrap_or_else(|| vec![from.clone()]).into_iter().filter(is_left).collect();
        if left.is_empty() || is_removed(link.and_then(|link| link.to.as_ref()).unwrap_or(to)) {
            edits.push(Edit::reset(table));
        } else if listed.is_some_and(|listed| listed != left) {
            edits.push(Edit::set(table.child("from"), list_value(left)));
        }
    }
    edits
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

    /// Puts a machine of one idle state in place of whatever drives the character.
    pub fn new_machine(&mut self) {
        let Some(plan) = self.origin().plan().cloned() else { return };
        let idle = plan.bound(Role::Idle).map_or("", |id| plan.clip(id).name());
        let tables = ["driver", "params", "blends", "layers", "states", "transitions"];
        let mut edits = Vec::from(tables.map(|table| Edit::reset(Key::new(&[table]))));
        edits.push(Edit::set(Part::State.key("Idle").child("play"), idle));
        self.apply_as("new machine".to_owned(), &edits);
        // It has none of the transitions that were being compared.
        self.others.compared = None;
    }

    fn fresh_name(&self, part: Part, name: &str) -> String {
        let is_a_clip = |name: &str| self.origin().plan().is_some_and(|plan| plan.find_clip(name).is_ok());
        fresh(name, |name| {
            self.has_setting(&part.key(name).parts())
                || (part == Part::State && ["any", "Preview"].contains(&name))
                || (part == Part::Blend && is_a_clip(name))
        })
    }

    /// Returns the name, unless the machine cannot take the edits. So do the functions that call it.
    fn add(&mut self, part: Part, name: String, edits: &[Edit]) -> Option<String> {
        self.apply_as(format!("add the {} {name}", part.noun()), edits).map(|_| name)
    }

    /// The edits that have a state play a blend, a clip or nothing, and loop only if that suits it.
    pub fn playing(&self, state: &str, play: &str) -> [Edit; 2] {
        let (table, is_once) =
            (Part::State.key(state), self.origin().plan().is_some_and(|plan| seems_to_play_once(plan, play)));
        [Edit::set(table.child("play"), play), Edit { key: table.child("loop"), value: is_once.then(|| false.into()) }]
    }

    pub fn add_state(&mut self, name: &str, play: &str, layer: usize) -> Option<String> {
        let name = self.fresh_name(Part::State, name);
        let layer = self.machine()?.layers.get(layer).filter(|layer| layer.above.is_some());
        let layer = layer.map(|layer| Edit::set(Part::State.key(&name).child("layer"), &layer.name));
        let edits: Vec<Edit> = self.playing(&name, play).into_iter().chain(layer).collect();
        self.add(Part::State, name, &edits)
    }

    pub fn add_param(&mut self, name: &str, kind: ParamType) -> Option<String> {
        let name = self.fresh_name(Part::Param, name);
        let edit = Edit::set(Part::Param.key(&name), kind.blank());
        self.add(Part::Param, name, &[edit])
    }

    /// A blend has at least one child. `state` is one that is to play it.
    pub fn add_blend(&mut self, name: &str, child: &str, state: Option<&str>) -> Option<String> {
        let name = self.fresh_name(Part::Blend, name);
        let table = Part::Blend.key(&name);
        let mut edits =
            vec![Edit::set(table.child("by"), "moving"), Edit::set(table.child("at"), Value::from_iter([(child, 0)]))];
        edits.extend(state.into_iter().flat_map(|state| {
            let state = Part::State.key(state);
            [Edit::set(state.child("play"), &name), Edit::reset(state.child("loop"))]
        }));
        self.add(Part::Blend, name, &edits)
    }

    /// It comes with a state that plays nothing, and so lets the layers below through.
    pub fn add_layer(&mut self) -> Option<String> {
        let (name, state) =
            (self.fresh_name(Part::Layer, "Layer"), Part::State.key(&self.fresh_name(Part::State, "Empty")));
        let weight = Edit::set(Part::Layer.key(&name).child("weight"), 1);
        let edits = [weight, Edit::set(state.child("play"), ""), Edit::set(state.child("layer"), &name)];
        self.add(Part::Layer, name, &edits)
    }

    /// Adds a transition with a condition for the user to replace. Returns the transition's table.
    pub fn add_transition(&mut self, from: &str, to: &str) -> Option<Key> {
        let name = fresh(to, |name| {
            self.has_setting(&["transitions", from, name, "when"])
                || self.has_setting(&["transitions", from, name, "to"])
        });
        let table = Key::new(&["transitions", from, &name]);
        let keys = [("when", "false")].into_iter().chain((name != to).then_some(("to", to)));
        let edits: Vec<Edit> = keys.map(|(key, value)| Edit::set(table.child(key), value)).collect();
        self.apply_as(format!("add the transition {from} → {to}"), &edits).map(|_| table)
    }

    /// A state takes its transitions along, and a layer its states. What is still needed stays, and a notice says where.
    pub fn remove(&mut self, part: Part, name: &str) {
        let Some(setup) = self.origin().setup() else { return };
        let states = setup.settings().machine.states.iter().filter(|(state, given)| match part {
            Part::State => state == name,
            Part::Layer => given.layer.as_deref() == Some(name),
            Part::Param | Part::Blend => false,
        });
        let mut edits = without_states(setup, &states.map(|(state, _)| state.as_str()).collect::<Vec<_>>());
        edits.push(Edit::reset(part.key(name)));
        match setup.edited(&edits).and_then(|setup| self.origin().with_setup(setup)) {
            Ok(_) => drop(self.apply_as(format!("remove the {} {name}", part.noun()), &edits)),
            Err(error) => self.notices.add(Level::Info, format!("`{name}` is still needed. Without it, {error}")),
        }
    }
}
