//! A controller's graph as `[params]`, `[layers]`, `[states]` and `[transitions]`.

use std::collections::HashSet;
use std::mem::take;
use std::path::PathBuf;

use toml_edit::{InlineTable, Table, Value};

use super::bindings::{self, Meaning};
use super::document::{Names, Notes, Tables, number, remarked, rounded, set_flag, word};
use super::graph::{Controller, Layer, Motion, ParamKind, Playback, State, Target};
use super::library::Library;
use super::plays::Plays;
use super::project::Project;
use super::routes::Routes;
use super::transitions::{Transitions, holds};
use super::{masks, places};
use crate::import::unity::{Asset, Reference};
use crate::setup::document::list_value;

pub(super) struct Writer<'a> {
    controller: &'a Controller,
    library: &'a Library,
    project: &'a Project,
    notes: &'a mut Notes,
    plays: Plays<'a>,
    params: Table,
    param_names: Names,
    /// The params that step sideways, so that the character faces the camera.
    strafes: Vec<&'a str>,
    layers: Tables,
    states: Tables,
    /// Whether the Animator throws its clips' root motion away.
    pub drops_root_motion: bool,
    pub guesses: Vec<String>,
    pub masks: Vec<PathBuf>,
}

impl<'a> Writer<'a> {
    pub fn new(controller: &'a Controller, library: &'a Library, project: &'a Project, notes: &'a mut Notes) -> Self {
        let plays = Plays::new(library, &controller.trees);
        let (params, param_names, strafes, layers, states, guesses, masks) = Default::default();
        Self {
            controller,
            library,
            project,
            notes,
            plays,
            params,
            param_names,
            strafes,
            layers,
            states,
            drops_root_motion: false,
            guesses,
            masks,
        }
    }

    pub fn tables(&mut self) -> Tables {
        self.write_params();
        let (mut table_names, mut layer_names) =
            (Names { taken: ["any", "Preview"].map(str::to_owned).into() }, Names::default());
        let layers = &self.controller.layers;
        let names: Vec<Vec<String>> = layers.iter().map(|layer| state_names(layer, &mut table_names)).collect();
        let groups: Vec<Vec<String>> = layers.iter().map(|layer| group_names(layer, &mut table_names)).collect();
        if layers.first().is_none_or(|base| base.states.is_empty()) {
            self.notes.about(
                "layer",
                layers.first().map_or("Base Layer", |base| &base.name),
                "the base has no state, so it rests",
            );
            self.states.add(&["states", &table_names.take(&["Empty"])])["play"] = "".into();
        }
        let (all_names, mut transitions) = (table_names.taken, Tables::default());
        for (index, layer) in layers.iter().enumerate() {
            if index > 0 && layer.states.is_empty() {
                self.notes.about("layer", &layer.name, "a layer with no state is left out");
                continue;
            }
            if index == 0 && layer.mask.is_some() {
                self.notes.about("layer", &layer.name, "the base layer's mask is not applied");
            }
            let name = (index > 0).then(|| layer_names.take(&[&layer.name]));
            name.iter().for_each(|name| self.write_layer(layer, name));
            let (first, places) = (self.first_state(layer), places::of(layer));
            for place in first.into_iter().chain((0..layer.states.len()).filter(|place| Some(*place) != first)) {
                let state = &layer.states[place];
                let table =
                    self.write_state(state, &names[index][place], &groups[index][state.machine], name.as_deref());
                if let Some(places) = &places {
                    table["place"] = list_value(places[place].to_array().map(number)).into();
                }
            }
            let has_time = !self.param_names.taken.contains("time");
            let holding: Vec<bool> =
                layer.states.iter().map(|state| has_time && !self.plays.loops(state.motion.as_ref())).collect();
            Transitions {
                holding: &holding,
                layer,
                params: &self.controller.params,
                names: &names[index],
                all_names: &all_names,
                tables: &mut transitions,
                notes: self.notes,
            }
            .write_all();
        }
        let mut tables = Tables::default();
        *tables.add(&["params"]) = take(&mut self.params);
        for part in
            [&mut self.layers, &mut self.states, &mut transitions, &mut self.plays.blends, &mut self.plays.clips]
        {
            tables.append(take(part));
        }
        tables
    }

    fn write_params(&mut self) {
        let (controller, mut bound) = (self.controller, HashSet::new());
        for param in controller.params.iter().filter(|param| self.param_names.taken.insert(param.name.clone())) {
            // A second param on the same key would hide the first one's states, or be hidden.
            let binding = bindings::guess(param, controller).filter(|binding| {
                !matches!(binding.meaning, Meaning::Running | Meaning::Key(_))
                    || bound.insert(binding.expression.clone())
            });
            let trigger = (param.kind == ParamKind::Trigger).then(|| ("trigger", Value::from(false)));
            let guess = binding.as_ref().map(|binding| ("guess", Value::from(&binding.expression)));
            let table = InlineTable::from_iter(trigger.into_iter().chain(guess));
            let value: Value = match param.kind {
                _ if !table.is_empty() => table.into(),
                ParamKind::Bool => (param.default != 0.0).into(),
                _ => number(param.default),
            };
            self.params[&param.name] = value.into();
            if let Some(binding) = binding {
                self.guesses.push(format!("{} for `{}`", binding.keys, param.name));
                self.strafes.extend((binding.meaning == Meaning::Sideways).then_some(param.name.as_str()));
            }
        }
        let in_trees = controller.trees.iter().flat_map(|tree| &tree.params);
        let rates = controller.states().filter_map(|state| state.speed_param.as_ref());
        for name in controller.conditions().map(|condition| &condition.param).chain(in_trees).chain(rates) {
            if self.param_names.taken.insert(name.clone()) {
                self.notes.about("param", name, "a param is used but not declared, so it starts at 0");
                self.params[name] = 0.into();
            }
        }
    }

    fn write_layer(&mut self, layer: &Layer, name: &str) {
        let mask = layer.mask.as_ref().map(|mask| self.mask(mask));
        let table = self.layers.add(&["layers", name]);
        if layer.weight > 0.0 {
            table["weight"] = number(layer.weight.min(1.0)).into();
        } else {
            let param = self.param_names.take(&[&format!("{} weight", name.replace('\'', "’"))]);
            self.params[&param] = remarked(0, "your code raises this layer");
            table["weight"] = word(&param).into();
        }
        set_flag(table, "additive", layer.is_additive);
        match mask {
            Some(Ok(branches)) if !branches.is_empty() => table["mask"] = list_value(branches).into(),
            Some(Err(reason)) => self.notes.about("layer", name, &format!("a mask is left out, since {reason}")),
            _ => {}
        }
    }

    fn mask(&mut self, mask: &Reference) -> Result<Vec<String>, String> {
        let path = self.project.file(&mask.guid).ok_or("no .meta in the project has its GUID")?;
        let character = self.library.character().ok_or("there is no model to find its joints in")?;
        self.masks.push(path.to_owned());

        Asset::read(path)
            .and_then(|mask| masks::branches(&mask, character, self.library.is_humanoid()))
            .map_err(|error| error.to_string())
    }

    /// Where Entry leads while the params have their defaults.
    pub fn first_state(&self, layer: &Layer) -> Option<usize> {
        let default = |name: &str| {
            self.controller.params.iter().find(|param| param.name == name).map_or(0.0, |param| param.default)
        };
        let routes = Routes::to(layer, 0, Some(Target::Machine(layer.machines[0].id))).found;
        routes
            .iter()
            .find(|route| route.conditions.iter().all(|one| holds(one, default(&one.param))))
            .map(|route| route.state)
    }

    fn write_state(&mut self, state: &State, name: &str, group: &str, layer: Option<&str>) -> &mut Table {
        state.losses.iter().for_each(|loss| self.notes.about("state", name, loss));
        let speed = state.playback.speed;
        let playback = Playback { speed: if speed < 0.0 { -1.0 } else { 1.0 }, ..state.playback };
        let table = self.states.add(&["states", name]);
        table["play"] = self.plays.name(state.motion.as_ref(), playback, name, self.notes).into();
        if let Some(layer) = layer {
            table["layer"] = layer.into();
        }
        if !group.is_empty() {
            table["group"] = group.into();
        }
        // A Humanoid clip writes every muscle.
        if !state.writes_defaults && !self.library.is_humanoid() {
            match layer {
                None => table["keep_unkeyed"] = true.into(),
                Some(_) => self.notes.about("state", name, "Write Defaults is taken to be on, above the base layer"),
            }
        }
        if rounded(speed.abs()) != 1.0 {
            table["speed"] = number(speed.abs()).into();
        }
        if let Some(param) = &state.speed_param {
            table["multiplier"] = word(param).into();
        }
        let strafes = match state.motion {
            Some(Motion::Tree(tree)) => {
                self.controller.trees[tree].params.iter().any(|param| self.strafes.contains(&param.as_str()))
            }
            _ => false,
        };
        // A loop keeps its pace, which stands in for the code that moves the character.
        if layer.is_none() && self.drops_root_motion && !self.plays.loops(state.motion.as_ref()) {
            (table["motion"], table["turn"]) = ("none".into(), "never".into());
        } else if layer.is_none() {
            table["turn"] = if strafes { "camera" } else { "input" }.into();
        }
        table
    }
}

/// Unity's names need only differ within one state machine.
fn state_names(layer: &Layer, names: &mut Names) -> Vec<String> {
    let name = |state: &State| {
        let home = if state.machine == 0 { &layer.name } else { &layer.machines[state.machine].name };
        names.take(&[&state.name, &format!("{} ({home})", state.name)])
    };
    layer.states.iter().map(name).collect()
}

/// A group's name for each machine. The layer's top machine is no group, and gets an empty one.
fn group_names(layer: &Layer, names: &mut Names) -> Vec<String> {
    let inner =
        layer.machines[1..].iter().map(|machine| names.take(&[&machine.name, &format!("{} states", machine.name)]));
    [String::new()].into_iter().chain(inner).collect()
}
