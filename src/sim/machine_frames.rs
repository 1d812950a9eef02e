//! From a machine's ticks to frames, and the names that it gives them.

use std::sync::Arc;

use super::frames::event_of;
use super::legend::add_clip;
use super::machine_run::MachineRun;
use crate::machine::{Cause, Link, Machine, ParamKind, Playing};
use crate::plan::Plan;
use crate::player::Keys;
use crate::setup::{Moving, Turn};
use crate::trace::{
    Change, Clock, Footing, Frame, Head, LayerEntry, LayerLayout, Layout, Legend, Node, NodeId, NodeKind, Numbers,
    Param, StateEntry, StateId, Switch, Trace,
};

#[derive(Debug, Default)]
pub(crate) struct MachineWriter {
    head: Head,
    numbers: Numbers,
    keys: Keys,
}

/// The transition that made a change. A machine's reasons are its links, and then these two.
pub(crate) fn link_of<'a>(machine: &'a Machine, change: &Change) -> Option<&'a Link> {
    machine.links.get(usize::from(change.reason))
}

const BY_HAND: [&str; 2] = ["a goto", "a preview"];

fn legend(plan: &Plan, machine: &Machine) -> Legend {
    let mut legend = Legend::default();
    (legend.is_a_machine, legend.key_names, legend.key_sets) =
        (true, Keys::all().map(|key| key.0.to_owned()).collect(), vec![0]);
    for (clip, original) in machine.clips.iter().zip(&machine.originals) {
        add_clip(&mut legend, clip, original.index());
        legend.clips.last_mut().into_iter().for_each(|entry| entry.duration = Some(plan.clip(*original).duration));
    }
    for node in &machine.nodes {
        let played = node.leaves.iter().filter(|clip| clip.index() + 1 != plan.clips.len());
        let leaves =
            played.map(|clip| (*clip, if node.leaves.len() > 1 { machine.clips[clip.index()].shift() } else { 0.0 }));
        legend.add_node(Node { name: node.name.clone(), kind: NodeKind::Synced, leaves: leaves.collect() });
    }
    for (name, kind) in [("Frozen", NodeKind::Frozen), ("Extrapolated", NodeKind::Extrapolated)] {
        legend.add_node(Node { name: name.to_owned(), kind, leaves: Vec::new() });
    }
    let layers = machine.layers.iter().map(|layer| LayerEntry {
        name: layer.name.clone(),
        slots: 2,
        overlay: layer.above.as_ref().map(|above| above.1.clone()),
    });
    legend.layers = layers.collect();
    for state in &machine.states {
        let footing = match state.motion {
            _ if state.moves_by_code() => Footing::Unknown,
            Moving::None => Footing::Still,
            Moving::Keep => Footing::Coasting,
            Moving::Root if state.turn != Turn::None || machine.nodes[state.node].blend.is_some() => Footing::Steered,
            Moving::Root => Footing::Carried,
        };
        legend.states.push(StateEntry {
            name: state.name.clone(),
            layer: state.layer,
            footing,
            group: state.group.clone(),
            ..StateEntry::default()
        });
    }
    for (index, param) in machine.params.iter().enumerate() {
        let users =
            || machine.own_links().filter(|link| link.1.triggers.contains(&index)).map(|link| link.0 as u16).collect();
        let (help, used_by) = match &param.kind {
            ParamKind::Number(_) if param.is_flag => ("True or false.".to_owned(), None),
            ParamKind::Number(_) => ("A number.".to_owned(), None),
            ParamKind::Formula(formula) => (formula.text.clone(), None),
            ParamKind::Trigger { raise, .. } => (format!("A trigger, raised by {}", raise.text), Some(users())),
        };
        legend.params.push(Param {
            name: param.name.clone(),
            help,
            range: (param.is_flag || used_by.is_some()).then_some([0.0, 1.0]),
            threshold: None,
            used_by,
        });
    }
    legend.reasons =
        machine.links.iter().map(|link| link.when.text.clone()).chain(BY_HAND.map(str::to_owned)).collect();
    legend
}

impl MachineWriter {
    /// Also gives the trace to write into.
    pub fn begin(run: &MachineRun) -> (Self, Trace) {
        let (mut writer, mut legend) = (Self::default(), Arc::new(legend(&run.plan, &run.machine)));
        writer.frame(&mut legend, run);
        let trace = Trace::new(legend, Clock::Fixed(run.plan.rate()), writer.head, writer.numbers.clone());
        (writer, trace)
    }

    #[inline]
    pub fn push(&mut self, trace: &mut Trace, run: &MachineRun) {
        let (tick, links) = (trace.len(), run.machine.links.len());
        self.frame(&mut trace.legend, run);
        trace.push(&self.head, &self.numbers);
        for entered in &run.runner.entered {
            let (own, [from, to]) = (entered.switch, [entered.from, entered.to].map(|state| Some(StateId::new(state))));
            let switch = Switch {
                from: Some(NodeId::new(own.from)),
                to: NodeId::new(own.to),
                fade: own.fade,
                frames_seen: None,
                interrupted_at: own.interrupted_at,
                states: from.zip(to).map(Into::into),
                is_on_the_spot: is_on_the_spot(run, [entered.from, entered.to]),
            };
            let reason = match entered.cause {
                Cause::Link(link) => link,
                Cause::Goto => links,
                Cause::Preview => links + 1,
            };
            trace.push_change(
                tick,
                Change {
                    layer: entered.layer as u16,
                    from,
                    to,
                    reason: reason as u16,
                    values: [0.0; 2],
                    switch: Some(switch),
                },
            );
        }
        run.events().for_each(|event| trace.events.push((tick, event_of(&trace.legend, event))));
    }

    /// The frame for the last tick. It adds to the legend what that lacks.
    #[inline]
    pub fn frame<'a>(&'a mut self, legend: &'a mut Arc<Legend>, run: &MachineRun) -> Frame<'a> {
        let (runner, machine) = (&run.runner, &*run.machine);
        let is_reshaped = !runner.entered.is_empty() || runner.has_restarted || run.ticks == 0;
        let is_rekeyed = std::mem::replace(&mut self.keys, run.given.keys) != run.given.keys;
        self.head = Head {
            x: runner.ground.position.x,
            z: runner.ground.position.y,
            y: runner.facts.height as f32,
            heading: runner.facts.heading,
            ground_speed: (runner.ground.step.length() / machine.dt) as f32,
            camera_yaw: run.given.camera_yaw as f32,
            keys: if is_rekeyed { key_set(legend, self.keys) } else { self.head.keys },
            pooled_nodes: runner.layers[0].mixer.pooled_nodes() as u8,
            teleport: runner.has_restarted,
            layout: if is_reshaped { layout(legend, run) } else { self.head.layout },
            start: 0,
        };
        self.numbers.begin(&runner.facts.params);
        for layer in &runner.layers {
            self.numbers.layer(layer.mixer.gain);
            for (port, node) in layer.mixer.ports.iter().enumerate() {
                self.numbers.slot(
                    layer.mixer.weight(port),
                    layer.time(port),
                    node.as_ref().map_or(1.0, |node| node.speed),
                );
                node.iter()
                    .filter(|node| node.leaves.len() > 1)
                    .flat_map(|node| &node.leaves)
                    .for_each(|leaf| self.numbers.leaves(&[leaf.share]));
            }
        }
        Frame::new(legend, &self.head, &self.numbers)
    }
}

/// Whether both states stand still, and one of them plays a gait.
fn is_on_the_spot(run: &MachineRun, states: [usize; 2]) -> bool {
    let states = states.map(|state| &run.machine.states[state]);
    let is_a_gait = |clip: &crate::controller::ClipId| {
        run.plan.character.clips[run.machine.originals[clip.index()].index()].motion.track.is_gait
    };
    states.iter().all(|state| {
        state.motion == Moving::None
            && !state.moves_by_code()
            && state.name != run.machine.states[run.machine.preview()].name
    }) && states.iter().any(|state| run.machine.nodes[state.node].leaves.iter().any(is_a_gait))
}

/// Past 65,536 different sets, a new one shows as no keys.
#[cold]
fn key_set(legend: &mut Arc<Legend>, keys: Keys) -> u16 {
    let index = legend.key_sets.iter().position(|set| *set == keys.all_bits()).unwrap_or(legend.key_sets.len());
    let Ok(set) = u16::try_from(index) else { return 0 };
    if index == legend.key_sets.len() {
        Arc::make_mut(legend).key_sets.push(keys.all_bits());
    }
    set
}

#[cold]
fn layout(legend: &mut Arc<Legend>, MachineRun { runner, machine, .. }: &MachineRun) -> u32 {
    let node = |playing: Playing| {
        NodeId::new(match playing {
            Playing::Node(node) => node,
            Playing::Frozen => machine.nodes.len(),
            Playing::Extrapolated => machine.nodes.len() + 1,
        })
    };
    let layers = runner.layers.iter().enumerate().map(|(index, layer)| LayerLayout {
        has_weight: true,
        state: Some(StateId::new(runner.state(index))),
        current: layer.mixer.current,
        slots: layer.playing.map(|playing| playing.map(node)).into(),
    });
    let layout = Layout { params: machine.params.len(), layers: layers.collect() };
    legend.layout_id(layout)
}
