//! A controller's graph as `[params]`, `[layers]`, `[states]` and `[transitions]`.

use std::collections::HashSet;
use std::path::PathBuf;

use super::bindings::{self, Meaning};
use super::graph::{Controller, Layer, Motion, ParamKind, Playback, State, Target};
use super::library::Library;
use super::masks;
use super::notes::Notes;
use super::plays::Plays;
use super::project::Project;
use super::routes::Routes;
use super::text::{Names, Text, number, string, word};
use super::transitions::{Transitions, holds};
use crate::import::unity::{Asset, Reference};

pub(super) struct Writer<'a> {
    controller: &'a Controller,
    library: &'a Library,
    project: &'a Project,
    notes: &'a mut Notes,
    plays: Plays<'a>,
    params: Text,
    param_names: Names,
    /// The params that step sideways, so that the character faces the camera.
    strafes: Vec<&'a str>,
    layers: Text,
    states: Text,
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
            guesses,
            masks,
        }
    }

    pub fn tables(&mut self) -> String {
        self.write_params();
        let (mut taken, mut layer_names) = (Names(["any", "Preview"].map(str::to_owned).into()), Names::default());
        let layers = &self.controller.layers;
        let names: Vec<Vec<String>> = layers.iter().map(|layer| state_names(layer, &mut taken)).collect();
        let groups: Vec<Vec<String>> = layers.iter().map(|layer| group_names(layer, &mut taken)).collect();
        if layers.first().is_none_or(|base| base.states.is_empty()) {
            self.notes.about(
                "layer",
                layers.first().map_or("Base Layer", |base| &base.name),
                "the base has no state, so it rests",
            );
            self.states.table(&["states", &taken.take(&["Empty"])]);
            self.states.set("play", string(""));
        }
        let (all_names, mut text): (HashSet<String>, _) = (taken.0, Text::default());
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
            let first = self.first_state(layer);
            for state in first.into_iter().chain((0..layer.states.len()).filter(|state| Some(*state) != first)) {
                let own = &layer.states[state];
                self.write_state(own, &names[index][state], &groups[index][own.machine], name.as_deref());
            }
            let has_time = !self.param_names.0.contains("time");
            let holding: Vec<bool> =
                layer.states.iter().map(|state| has_time && !self.plays.loops(state.motion.as_ref())).collect();
            Transitions {
                holding: &holding,
                layer,
                names: &names[index],
                all_names: &all_names,
                text: &mut text,
                notes: self.notes,
            }
            .write_all();
        }
        let parts = [&self.params, &self.layers, &self.states, &text, &self.plays.blends, &self.plays.clips];
        parts.map(|part| part.0.as_str()).concat()
    }

    fn write_params(&mut self) {
        let controller = self.controller;
        self.params.table(&["params"]);
        for param in controller.params.iter().filter(|param| self.param_names.0.insert(param.name.clone())) {
            let binding = bindings::guess(param, controller);
            let value = match (param.kind, binding.as_ref().map(|binding| string(&binding.expression))) {
                (ParamKind::Trigger, expression) => {
                    format!("{{ trigger = {} }}", expression.as_deref().unwrap_or("false"))
                }
                (_, Some(expression)) => expression,
                (ParamKind::Bool, None) => (param.default != 0.0).to_string(),
                (_, None) => number(param.default),
            };
            self.params.set(&param.name, value);
            if let Some(binding) = binding {
                self.params.remark("guessed");
                self.guesses.push(format!("{} for `{}`", binding.keys, param.name));
                self.strafes.extend((binding.meaning == Meaning::Sideways).then_some(param.name.as_str()));
            }
        }
        let in_trees = controller.trees.iter().flat_map(|tree| &tree.params);
        let rates = controller.states().filter_map(|state| state.speed_param.as_ref());
        for name in controller.conditions().map(|condition| &condition.param).chain(in_trees).chain(rates) {
            if self.param_names.0.insert(name.clone()) {
                self.notes.about("param", name, "a param is used but not declared, so it starts at 0");
                self.params.set(name, 0);
            }
        }
    }

    fn write_layer(&mut self, layer: &Layer, name: &str) {
        self.layers.table(&["layers", name]);
        if layer.weight > 0.0 {
            self.layers.set("weight", number(layer.weight.min(1.0)));
        } else {
            let param = self.param_names.take(&[&format!("{} weight", name.replace('\'', "’"))]);
            self.params.set(&param, 0);
            self.params.remark("your code raises this layer");
            self.layers.set("weight", string(&word(&param)));
        }
        self.layers.flag("additive", layer.is_additive);
        match layer.mask.as_ref().map(|mask| self.mask(mask)) {
            Some(Ok(branches)) if !branches.is_empty() => {
                let branches: Vec<String> = branches.iter().map(|branch| string(branch)).collect();
                self.layers.set("mask", format_args!("[{}]", branches.join(", ")));
            }
            Some(Err(reason)) => self.notes.about("layer", name, &format!("a mask is left out, since {reason}")),
            _ => {}
        }
    }

    fn mask(&mut self, mask: &Reference) -> Result<Vec<String>, String> {
        let path = self.project.file(&mask.guid).ok_or("no .meta in the project has its GUID")?;
        let character = self.library.character().ok_or("there is no model to find its joints in")?;
        self.masks.push(path.to_owned());
        let is_humanoid = self.library.clips.values().any(|clip| clip.is_humanoid);
        Asset::read(path)
            .and_then(|mask| masks::branches(&mask, character, is_humanoid))
            .map_err(|error| error.to_string())
    }

    /// Where Entry leads while the params have their defaults.
    fn first_state(&self, layer: &Layer) -> Option<usize> {
        let default = |name: &str| {
            self.controller.params.iter().find(|param| param.name == name).map_or(0.0, |param| param.default)
        };
        let routes = Routes::to(layer, 0, Some(Target::Machine(layer.machines[0].id))).found;
        routes
            .iter()
            .find(|route| route.conditions.iter().all(|one| holds(one, default(&one.param))))
            .map(|route| route.state)
    }

    fn write_state(&mut self, state: &State, name: &str, group: &str, layer: Option<&str>) {
        state.losses.iter().for_each(|loss| self.notes.about("state", name, loss));
        let (speed, text) = (state.playback.speed, &mut self.states);
        let playback = Playback { speed: if speed < 0.0 { -1.0 } else { 1.0 }, ..state.playback };
        text.table(&["states", name]);
        text.set("play", string(&self.plays.name(state.motion.as_ref(), playback, name, self.notes)));
        layer.into_iter().for_each(|layer| text.set("layer", string(layer)));
        if !group.is_empty() {
            text.set("group", string(group));
        }
        match (number(speed.abs()).as_str(), &state.speed_param) {
            ("1", None) => {}
            (speed, None) => text.set("speed", speed),
            ("1", Some(param)) => text.set("speed", string(&word(param))),
            (speed, Some(param)) => text.set("speed", string(&format!("{speed} * {}", word(param)))),
        }
        let strafes = match state.motion {
            Some(Motion::Tree(tree)) => {
                self.controller.trees[tree].params.iter().any(|param| self.strafes.contains(&param.as_str()))
            }
            _ => false,
        };
        if layer.is_none() {
            text.set("turn", string(if strafes { "camera" } else { "input" }));
        }
    }
}

/// Unity's names need only differ within one state machine.
fn state_names(layer: &Layer, taken: &mut Names) -> Vec<String> {
    let name = |state: &State| {
        let home = if state.machine == 0 { &layer.name } else { &layer.machines[state.machine].name };
        taken.take(&[&state.name, &format!("{} ({home})", state.name)])
    };
    layer.states.iter().map(name).collect()
}

/// For each machine. The layer's own is no group.
fn group_names(layer: &Layer, taken: &mut Names) -> Vec<String> {
    let inner =
        layer.machines[1..].iter().map(|machine| taken.take(&[&machine.name, &format!("{} states", machine.name)]));
    [String::new()].into_iter().chain(inner).collect()
}
