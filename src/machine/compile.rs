//! From a setup to a machine. Each error names its key.

use std::sync::Arc;

use glam::DVec2;

use super::blend::{Blend, Child, MOST_CHILDREN, PlacedChild, Polar, Sharing};
use super::definition::{Above, Assignment, Layer, Machine, Param, ParamKind, State};
use super::expression::Expression;
use super::links;
use super::names::{Names, PREVIEW, Resources, find};
use super::nodes::Nodes;
use super::parse::parse;
use super::player::{Cast, PlayerPart};
use crate::error::{Error, Result};
use crate::setup::{BlendSettings, Driver, Key, Moving, Named, Setup, StateSettings};
use crate::text::suggestion;
use crate::trace::{Overlay, SLACK};

struct Compiler<'a> {
    setup: &'a Setup,
    names: Names<'a>,
    resources: Resources<'a>,
}

impl Machine {
    /// `None` for a setup with no states.
    pub fn compile(setup: &Setup, resources: Resources) -> Result<Option<Self>> {
        let (all, given) = (setup.settings(), &setup.settings().machine);
        if given.states.is_empty() {
            return given.first_table().map_or(Ok(None), |table| {
                Err(setup.error(&table, "this is part of a machine, and the setup has no [states]"))
            });
        }
        let sizes = [
            ("states", given.states.len(), 512),
            ("transitions", given.transitions.len(), 4096),
            ("params", given.params.len(), 512),
            ("blends", given.blends.len(), 512),
            ("layers", given.layers.len(), 31),
        ];
        if let Some((table, count, most)) = sizes.into_iter().find(|(_, count, most)| count > most) {
            return Err(setup.error(&Key::new(&[table]), format!("there are {count} {table}, and the limit is {most}")));
        }
        let cast = (given.driver == Driver::Player).then(|| Cast::new(given, resources, all.player));
        let given = cast.as_ref().map_or(given, |cast| &cast.settings);
        let compiler = Compiler {
            setup,
            names: Names { settings: given, clips: resources.clips, events: Default::default() },
            resources,
        };
        let params = compiler.params()?;
        let blends: Vec<Blend> =
            given.blends.iter().map(|(name, blend)| compiler.blend(name, blend)).collect::<Result<_>>()?;
        let mut nodes = Nodes::new(&blends, resources.clips);
        for (index, blend) in blends.iter().enumerate() {
            nodes.clips_of(index).map_err(|cause| compiler.error(&["blends", &blend.name], cause))?;
        }
        let mut states: Vec<State> =
            (0..given.states.len()).map(|index| compiler.state(index, &params, &mut nodes)).collect::<Result<_>>()?;
        states.push(State { name: PREVIEW.to_owned(), motion: Moving::None, ..State::default() });
        let mut layers = compiler.layers(&states)?;
        if let Some(Cast { states: parts, .. }) = &cast {
            parts.iter().flatten().for_each(|state| states[*state].has_a_part = true);
            layers[0].first_state = parts[PlayerPart::Idle as usize].unwrap_or(layers[0].first_state);
        }
        let first_state = layers[0].first_state;
        let (links, fades) = links::connect(setup, &compiler.names, &params, &mut states, first_state, cast.as_ref())?;
        let (Nodes { nodes, clips, originals, .. }, named) = (nodes, compiler.names.events.into_inner());
        let bit = |name: &String| named.iter().position(|known| known == name).map_or(0, |place| 1 << place);
        Ok(Some(Self {
            event_bits: clips.iter().map(|clip| clip.events.iter().map(|event| bit(&event.name)).collect()).collect(),
            params,
            blends,
            layers,
            states,
            links,
            driver: given.driver,
            rest: resources.rest(),
            nodes,
            clips: clips.into(),
            originals,
            fades,
            dt: 1.0 / all.rate,
            rotate_speed: all.player.rotate_speed,
            min_event_weight: all.min_event_weight,
        }))
    }
}

impl Compiler<'_> {
    fn error(&self, key: &[&str], cause: impl std::fmt::Display) -> Error {
        self.setup.error(&Key::new(key), cause)
    }

    fn expression(&self, key: &[&str], text: &str) -> Result<Expression> {
        parse(text, &self.names).map_err(|cause| self.error(key, cause))
    }

    fn params(&self) -> Result<Vec<Param>> {
        let params = self.names.settings.params.iter().map(|(name, given)| {
            let guess =
                given.guess.as_ref().map(|text| self.expression(&["params", name, "guess"], text)).transpose()?;
            let kind = match (given.number, &given.formula, &given.trigger) {
                (.., None) if let Some(guess) = guess.clone().filter(|_| given.keep.is_none()) => {
                    ParamKind::Formula(guess)
                }
                (.., Some(text)) if let Some(raise) = guess.clone() => {
                    if text != "false" {
                        let cause = "a guess raises a trigger that nothing else does; write `trigger = false`";
                        return Err(self.error(&["params", name, "guess"], cause));
                    }
                    ParamKind::Trigger { raise, keep: given.keep }
                }
                (Some(number), ..) => ParamKind::Number(number),
                (_, Some(text), _) => ParamKind::Formula(self.expression(&["params", name], text)?),
                (.., Some(text)) => {
                    ParamKind::Trigger { raise: self.expression(&["params", name, "trigger"], text)?, keep: given.keep }
                }
                _ => {
                    return Err(self.error(
                        &["params", name],
                        "`keep` is for a trigger; add `trigger = false`, or what raises it",
                    ));
                }
            };
            Ok(Param { name: name.clone(), kind, is_flag: given.is_flag, is_guessed: guess.is_some() })
        });
        params.collect()
    }

    /// A blend, else a clip.
    fn playable(&self, key: &[&str], name: &str) -> Result<Child> {
        let (blends, clips) = (&self.names.settings.blends, self.resources.clips);
        find(blends, name, "blend")
            .map(Child::Blend)
            .or_else(|_| (self.resources.find_clip)(name).map(Child::Clip))
            .map_err(|_| {
                let known = blends
                    .iter()
                    .map(|(name, _)| name.as_str())
                    .chain(clips[..clips.len() - 1].iter().map(|clip| clip.name()));
                self.error(key, format!("there is no blend or clip named `{name}`{}", suggestion(name, known)))
            })
    }

    /// The rest pose is its last child, and has what the weights lack of 1.
    fn weighted_blend(&self, name: &str, given: &BlendSettings) -> Result<Blend> {
        let key = ["blends", name, "weights"];
        if !given.by.is_empty() || !given.at.is_empty() || given.polar || given.sectors {
            return Err(self.error(&key, "a blend with `weights` has no `by`, `at`, `polar` or `sectors`"));
        }
        if given.weights.len() > MOST_CHILDREN {
            let cause = format!("it has {} children, and the limit is {MOST_CHILDREN}", given.weights.len());
            return Err(self.error(&key, cause));
        }
        let (mut children, mut each) = (Vec::new(), Vec::new());
        for (child, text) in &given.weights {
            let key = ["blends", name, "weights", child];
            children.push(PlacedChild { name: child.clone(), plays: self.playable(&key, child)?, point: DVec2::ZERO });
            each.push(self.expression(&key, text)?);
        }
        children.push(PlacedChild {
            name: "Rest".to_owned(),
            plays: Child::Clip(self.resources.rest()),
            point: DVec2::ZERO,
        });
        let (sharing, follows) = (Sharing::Weights { each, normalizes: given.normalize }, given.follow.unwrap_or(true));
        Ok(Blend { name: name.to_owned(), by: Vec::new(), children, follows, sharing })
    }

    fn blend(&self, name: &str, given: &BlendSettings) -> Result<Blend> {
        if !given.weights.is_empty() {
            return self.weighted_blend(name, given);
        }
        match (given.by.len(), given.at.len()) {
            (0, _) => {
                return Err(
                    self.error(&["blends", name], "it has no `by`: the expression that it blends by, or two of them")
                );
            }
            (_, 0) => {
                return Err(self.error(&["blends", name], "it has no children; write `at = { Walk = 0, Run = 1 }`"));
            }
            (_, count) if count > MOST_CHILDREN => {
                return Err(self.error(
                    &["blends", name, "at"],
                    format!("it has {count} children, and the limit is {MOST_CHILDREN}"),
                ));
            }
            (1, _) if given.polar => {
                return Err(self.error(&["blends", name, "polar"], "only a blend by two expressions can be polar"));
            }
            (count, _) if given.sectors && (count == 1 || given.polar) => {
                let cause = "only a blend by two expressions that is not polar can have sectors";
                return Err(self.error(&["blends", name, "sectors"], cause));
            }
            _ if given.normalize => {
                return Err(self.error(&["blends", name, "normalize"], "this is for a blend with `weights`"));
            }
            _ => {}
        }
        let mut children: Vec<PlacedChild> = Vec::new();
        for (child, place) in &given.at {
            let (key, point) =
                (["blends", name, "at", child], DVec2::new(place[0], place.get(1).copied().unwrap_or(0.0)));
            if place.len() != given.by.len() {
                return Err(self.error(
                    &key,
                    [
                        "the blend is by one expression, so this is one number",
                        "the blend is by two expressions, so this is [x, y]",
                    ][given.by.len() - 1],
                ));
            }
            if let Some(PlacedChild { name: other, .. }) =
                children.iter().find(|other| other.point.distance(point) <= SLACK)
            {
                return Err(self.error(&key, format!("`{other}` is at the same point")));
            }
            children.push(PlacedChild { name: child.clone(), plays: self.playable(&key, child)?, point });
        }
        Ok(Blend {
            name: name.to_owned(),
            by: given.by.iter().map(|text| self.expression(&["blends", name, "by"], text)).collect::<Result<_>>()?,
            follows: given.follow.unwrap_or(true),
            sharing: match given.by.len() {
                1 => Sharing::Neighbours,
                _ if given.sectors => Sharing::Sectors,
                _ => Sharing::Bands(given.polar.then(|| children.iter().map(|child| Polar::of(child.point)).collect())),
            },
            children,
        })
    }

    fn assignments(&self, table: [&str; 2], list: &Named<String>, params: &[Param]) -> Result<Vec<Assignment>> {
        let assignment = |(name, text): &(String, String)| {
            let key = ["states", table[0], table[1], name];
            let param = find(&self.names.settings.params, name, "param").map_err(|cause| self.error(&key, cause))?;
            match params[param].kind {
                ParamKind::Number(_) => Ok(Assignment { param, value: self.expression(&key, text)? }),
                _ => {
                    Err(self
                        .error(&key, format!("`{name}` is an expression or a trigger, and a state sets only numbers")))
                }
            }
        };
        list.iter().map(assignment).collect()
    }

    fn state(&self, index: usize, params: &[Param], nodes: &mut Nodes) -> Result<State> {
        let (name, given): &(String, StateSettings) = &self.names.settings.states[index];
        if name == "any" {
            return Err(self.error(&["states", name], "`any` stands for every state, so none can have that name"));
        }
        if let Some(layer) = &given.layer {
            find(&self.names.settings.layers, layer, "layer")
                .map_err(|cause| self.error(&["states", name, "layer"], cause))?;
        }
        if given.keeps_unkeyed && given.layer.is_some() {
            return Err(self.error(&["states", name, "keep_unkeyed"], "only the base layer's states keep joints"));
        }
        let node = match given.play.as_deref() {
            Some("") => nodes.playing(Child::Clip(self.resources.rest()), None),
            Some(play) => nodes.playing(self.playable(&["states", name, "play"], play)?, given.looping),
            None => nodes.playing(self.playable(&["states", name], name)?, given.looping),
        };
        let optional = |key: &[&str], text: &Option<String>| {
            text.as_ref().map(|text| self.expression(&[&["states", name], key].concat(), text)).transpose()
        };
        let [forward, right, up] =
            [0, 1, 2].map(|axis| optional(&["motion", ["forward", "right", "up"][axis]], &given.velocity[axis]));
        Ok(State {
            name: name.clone(),
            layer: self.names.layer_of(index),
            group: given.group.clone().filter(|group| !group.is_empty()),
            node: node.map_err(|cause| self.error(&["states", name], cause))?,
            speed: optional(&["speed"], &given.speed)?,
            multiplier: optional(&["multiplier"], &given.multiplier)?,
            place: given.place,
            keeps_unkeyed: given.keeps_unkeyed,
            has_a_part: false,
            on_enter: self.assignments([name, "on_enter"], &given.on_enter, params)?,
            each_tick: self.assignments([name, "each_tick"], &given.each_tick, params)?,
            on_exit: self.assignments([name, "on_exit"], &given.on_exit, params)?,
            turn: given.turn,
            motion: given.motion,
            velocity: [forward?, right?, up?],
            exits: Vec::new(),
            timely_exits: Vec::new(),
        })
    }

    fn layers(&self, states: &[State]) -> Result<Vec<Layer>> {
        let first = |layer: usize| states[..states.len() - 1].iter().position(|state| state.layer == layer);
        let first_state =
            first(0).ok_or_else(|| self.error(&["states"], "the base layer has no state; leave `layer` out of one"))?;
        let mut layers = vec![Layer { name: "Base".to_owned(), first_state, above: None }];
        for (name, given) in &self.names.settings.layers {
            let first_state = first(layers.len()).ok_or_else(|| {
                self.error(&["layers", name], format!("it has no state; give one `layer = \"{name}\"`"))
            })?;
            let mut nodes =
                vec![
                    given.mask.as_ref().is_none_or(|mask| mask.first().is_some_and(|first| first.starts_with('-')));
                    self.resources.nodes
                ];
            for joint in given.mask.iter().flatten() {
                let (joint, is_in) = joint.strip_prefix('-').map_or((joint.as_str(), true), |joint| (joint, false));
                let branch = (self.resources.find_branch)(joint)
                    .map_err(|cause| self.error(&["layers", name, "mask"], cause))?;
                nodes.iter_mut().zip(branch).filter(|(_, is_below)| *is_below).for_each(|(node, _)| *node = is_in);
            }
            let weight = self.expression(&["layers", name, "weight"], given.weight.as_deref().unwrap_or("1"))?;
            layers.push(Layer {
                name: name.clone(),
                first_state,
                above: Some(Above {
                    weight,
                    overlay: Arc::new(Overlay { nodes, is_additive: given.additive, premultiplies: false }),
                }),
            });
        }
        Ok(layers)
    }
}
