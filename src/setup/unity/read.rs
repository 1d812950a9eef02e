//! From a controller's objects to its graph. Files hold dead objects, so this walks from the layers.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::DVec2;

use super::document::Notes;
use super::graph::{
    Condition, Controller, Layer, Machine, Param, ParamKind, Playback, State, Target, Test, Transition,
};
use super::motions::Motions;
use super::project::Project;
use crate::error::{Error, Result};
use crate::files::file_name;
use crate::import::printable;
use crate::import::unity::{Asset, Object, Reference, Yaml};

const MOST_STATES: usize = 10_000;
const MAX_DEPTH: usize = 32;
const DAMAGED: &str = "the file is damaged or cut short; restore it, or save it again in Unity";

/// Also returns the other assets that were read.
pub(super) fn controller(asset: Asset, project: &Project, notes: &mut Notes) -> Result<(Controller, Vec<PathBuf>)> {
    let (mut asset, mut overrides, mut read) = (asset, HashMap::new(), Vec::new());
    while let Some(object) = asset.first("AnimatorOverrideController") {
        for pair in object.fields["m_Clips"].items() {
            let pair = Reference::of(&pair["m_OriginalClip"]).zip(Reference::of(&pair["m_OverrideClip"]));
            pair.into_iter().for_each(|(original, other)| _ = overrides.entry(original).or_insert(other));
        }
        let base = Reference::of(&object.fields["m_Controller"]).and_then(|base| project.file(&base.guid));
        let cause =
            "the controller that it overrides is not in the project; open it where Unity keeps it, under Assets";
        let base = base.filter(|base| !read.contains(&base.to_path_buf()));
        let base = base.ok_or_else(|| Error::new(cause).at_line(object.line).in_file(&asset.path))?;
        read.push(base.to_owned());
        asset = Asset::read(base)?;
    }
    let mut reader = Reader { asset: &asset, project, motions: Motions::new(&asset, project, overrides), notes };
    let (params, layers) = reader.params_and_layers().map_err(|error| error.in_file(&asset.path))?;
    let (trees, others) = reader.motions.finish();
    read.extend(others);
    Ok((Controller { params, layers, trees }, read))
}

pub(super) fn name_of(fields: &Yaml, key: &str) -> String {
    Some(printable(fields[key].text())).filter(|name| !name.trim().is_empty()).unwrap_or_else(|| "Unnamed".to_owned())
}

/// An expression has no way to quote a `'`.
pub(super) fn param_name(fields: &Yaml, key: &str) -> String {
    name_of(fields, key).replace('\'', "’")
}

struct Reader<'a> {
    asset: &'a Asset,
    project: &'a Project,
    motions: Motions<'a>,
    notes: &'a mut Notes,
}

impl<'a> Reader<'a> {
    fn params_and_layers(&mut self) -> Result<(Vec<Param>, Vec<Layer>)> {
        let controller = self.asset.first("AnimatorController");
        let controller = controller.ok_or_else(|| Error::new(format!("it holds no Animator Controller: {DAMAGED}")))?;
        if !matches!(controller.fields["m_AnimatorLayers"], Yaml::List(_)) {
            return Err(Error::new(format!("it has no list of layers: {DAMAGED}")).at_line(controller.line));
        }
        let params = controller.fields["m_AnimatorParameters"].items().iter().map(param).collect::<Result<_>>();
        let params = params.map_err(|error| error.at_line(controller.line))?;
        let (written, mut layers) = (controller.fields["m_AnimatorLayers"].items(), Vec::<Layer>::new());
        for fields in written {
            let name = name_of(fields, "m_Name");
            layers.push(self.layer(fields, written).map_err(|error| error.at(format_args!("layer `{name}`")))?);
            if layers.iter().map(|layer| layer.states.len() + layer.machines.len()).sum::<usize>() > MOST_STATES {
                return Err(Error::new(format!("there are more states than the limit of {MOST_STATES}")));
            }
        }
        Ok((params, layers))
    }

    fn object(&self, reference: &Yaml, kind: &str) -> Result<(i64, &'a Object)> {
        let id = Reference::of(reference).map_or(0, |reference| reference.id);
        let object = self.asset.objects.get(&id).filter(|object| object.kind == kind);
        Ok((id, object.ok_or_else(|| Error::new(format!("there is no {kind} {id}: {DAMAGED}")))?))
    }

    fn layer(&mut self, fields: &Yaml, all: &[Yaml]) -> Result<Layer> {
        let mut layer = Layer {
            name: name_of(fields, "m_Name"),
            weight: fields.number("m_DefaultWeight", 0.0)?,
            is_additive: fields.flag("m_BlendingMode"),
            mask: Reference::of(&fields["m_Mask"]),
            ..Layer::default()
        };
        let synced = fields["m_SyncedLayerIndex"].text().parse().ok().and_then(|index: usize| all.get(index));
        self.machine(&synced.unwrap_or(fields)["m_StateMachine"], None, &mut layer, &mut HashSet::new(), 0)?;
        if synced.is_some() {
            self.notes.about("layer", &layer.name, "a synced layer runs as a copy, timed by its own clips");
            for state in &mut layer.states {
                let is_for_state =
                    |pair: &&Yaml| Reference::of(&pair["m_State"]).is_some_and(|named| named.id == state.id);
                let motion = fields["m_Motions"].items().iter().find(is_for_state).map(|pair| &pair["m_Motion"]);
                state.motion = motion.map(|motion| self.motions.read(motion)).transpose()?.flatten();
            }
        }
        if fields.flag("m_IKPass") {
            self.notes.about("layer", &layer.name, "the IK Pass calls your scripts, which are not run");
        }
        Ok(layer)
    }

    fn machine(
        &mut self,
        reference: &Yaml,
        parent: Option<usize>,
        layer: &mut Layer,
        seen: &mut HashSet<i64>,
        depth: usize,
    ) -> Result<()> {
        let (id, Object { fields, line, .. }) = self.object(reference, "AnimatorStateMachine")?;
        if !seen.insert(id) || depth > MAX_DEPTH {
            return Err(Error::new(format!("this state machine is inside itself or another: {DAMAGED}")).at_line(*line));
        }
        let (index, name) = (layer.machines.len(), name_of(fields, "m_Name"));
        for loss in self.behaviours(fields) {
            self.notes.about("state machine", &name, &loss);
        }
        layer.machines.push(Machine {
            id,
            parent,
            default: Reference::of(&fields["m_DefaultState"]).map(|state| Target::State(state.id)),
            entries: self.transitions(&fields["m_EntryTransitions"], &name)?,
            from_any: self.transitions(&fields["m_AnyStateTransitions"], &name)?,
            exits: Vec::new(),
            name,
        });
        for child in fields["m_ChildStates"].items() {
            let (id, state) = self.object(&child["m_State"], "AnimatorState").map_err(|error| error.at_line(*line))?;
            let name = name_of(&state.fields, "m_Name");
            let here = |error: Error| error.at(format_args!("state `{name}`")).at_line(state.line);
            if seen.insert(id) {
                layer.states.push(self.state(id, &state.fields, index, place(&child["m_Position"])).map_err(here)?);
            }
        }
        for child in fields["m_ChildStateMachines"].items() {
            let child_index = layer.machines.len();
            self.machine(&child["m_StateMachine"], Some(index), layer, seen, depth + 1)?;
            let is_for_child =
                |(from, _): &(&Yaml, &Yaml)| Reference::of(from) == Reference::of(&child["m_StateMachine"]);
            if let Some((_, exits)) = fields["m_StateMachineTransitions"].entries().find(is_for_child) {
                layer.machines[child_index].exits = self.transitions(exits, &layer.machines[child_index].name)?;
            }
        }
        Ok(())
    }

    fn state(&mut self, id: i64, fields: &Yaml, machine: usize, place: Option<DVec2>) -> Result<State> {
        let (name, mut losses) = (name_of(fields, "m_Name"), self.behaviours(fields));
        for (flag, loss) in [
            ("m_TimeParameterActive", "Motion Time is not driven by its param, so the motion plays by itself"),
            ("m_MirrorParameterActive", "Mirror is not driven by its param"),
            ("m_CycleOffsetParameterActive", "Cycle Offset is not driven by its param"),
            ("m_IKOnFeet", "Foot IK is not applied; foot_lock.enabled is the nearest thing"),
        ] {
            losses.extend(fields.flag(flag).then(|| loss.to_owned()));
        }
        Ok(State {
            id,
            writes_defaults: fields["m_WriteDefaultValues"].text() != "0",
            place,
            machine,
            motion: self.motions.read(&fields["m_Motion"])?,
            playback: Playback {
                speed: fields.number("m_Speed", 1.0)?,
                mirror: fields.flag("m_Mirror"),
                cycle_offset: fields.number("m_CycleOffset", 0.0)?,
            },
            speed_param: fields.flag("m_SpeedParameterActive").then(|| param_name(fields, "m_SpeedParameter")),
            transitions: self.transitions(&fields["m_Transitions"], &name)?,
            name,
            losses,
        })
    }

    fn behaviours(&self, fields: &Yaml) -> Vec<String> {
        let script = |behaviour: &Yaml| {
            let behaviour = self.asset.objects.get(&Reference::of(behaviour)?.id)?;
            self.project.file(&Reference::of(&behaviour.fields["m_Script"])?.guid).map(Path::to_owned)
        };
        let loss = |behaviour: &Yaml| match script(behaviour) {
            Some(script) => format!("the behaviour script {} is not run", printable(&file_name(&script))),
            None => "a behaviour script is not run".to_owned(),
        };
        fields["m_StateMachineBehaviours"].items().iter().map(loss).collect()
    }

    fn transitions(&mut self, list: &Yaml, owner: &str) -> Result<Vec<Transition>> {
        let mut objects = Vec::new();
        for reference in list.items().iter().filter_map(Reference::of) {
            match self.asset.objects.get(&reference.id).filter(|object| object.kind.ends_with("Transition")) {
                Some(object) => objects.push(object),
                None => self.notes.about("from", owner, &format!("a transition is not in the file: {DAMAGED}")),
            }
        }
        let has_solo = objects.iter().any(|object| object.fields.flag("m_Solo"));
        objects
            .iter()
            .map(|object| transition(&object.fields, has_solo).map_err(|error| error.at_line(object.line)))
            .collect()
    }
}

/// A place that cannot be read only costs the layout.
fn place(position: &Yaml) -> Option<DVec2> {
    let [x, y] = ["x", "y"].map(|axis| position[axis].text().parse().ok().filter(|at: &f64| at.abs() < 1e6));
    Some(DVec2::new(x?, y?))
}

fn param(fields: &Yaml) -> Result<Param> {
    let name = param_name(fields, "m_Name");
    let (kind, default) = match fields["m_Type"].text() {
        "1" => (ParamKind::Float, "m_DefaultFloat"),
        "3" => (ParamKind::Int, "m_DefaultInt"),
        "4" => (ParamKind::Bool, "m_DefaultBool"),
        "9" => (ParamKind::Trigger, "m_DefaultBool"),
        _ => return Err(Error::new(format!("its type is unknown: {DAMAGED}")).at(format_args!("param `{name}`"))),
    };
    Ok(Param { default: fields.number(default, 0.0)?, name, kind })
}

fn transition(fields: &Yaml, has_solo: bool) -> Result<Transition> {
    let state = Reference::of(&fields["m_DstState"]).map(|state| Target::State(state.id));
    let machine = Reference::of(&fields["m_DstStateMachine"]).map(|machine| Target::Machine(machine.id));
    let written_exit_time = fields.number("m_ExitTime", 0.0)?;
    Ok(Transition {
        written_exit_time,
        target: fields.flag("m_IsExit").then_some(Target::Exit).or(state).or(machine),
        conditions: fields["m_Conditions"].items().iter().map(condition).collect::<Result<_>>()?,
        is_off: fields.flag("m_Mute") || (has_solo && !fields.flag("m_Solo")),
        exit_time: fields.flag("m_HasExitTime").then_some(written_exit_time),
        duration: fields.number("m_TransitionDuration", 0.0)?,
        is_fixed: fields.flag("m_HasFixedDuration"),
        offset: fields.number("m_TransitionOffset", 0.0)?,
        interruption: fields.number("m_InterruptionSource", 0.0)? as usize,
        is_ordered: fields.flag("m_OrderedInterruption"),
        to_self: fields.flag("m_CanTransitionToSelf"),
    })
}

fn condition(fields: &Yaml) -> Result<Condition> {
    let test = match fields["m_ConditionMode"].text() {
        "1" => Test::If,
        "2" => Test::IfNot,
        "3" => Test::Greater,
        "4" => Test::Less,
        "6" => Test::Equals,
        "7" => Test::NotEqual,
        _ => return Err(Error::new(format!("a condition's mode is unknown: {DAMAGED}"))),
    };
    // Unity's own spelling.
    Ok(Condition {
        param: param_name(fields, "m_ConditionEvent"),
        test,
        threshold: fields.number("m_EventTreshold", 0.0)?,
    })
}
