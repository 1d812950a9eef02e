//! A user's machine as a driver, and the names that it gives its frames.

use std::sync::Arc;

use super::frames::{Root, add_clip, add_held_nodes, legend_with_keys};
use super::input::{Action, Entry};
use super::run::{Driver, Run};
use crate::controller::{ClipId, Mixer};
use crate::machine::{Cause, Entered, Machine, Order, ParamKind, Runner, State, Verdict};
use crate::plan::Plan;
use crate::player::{Controls, Keys};
use crate::setup::{Moving, Turn};
use crate::trace::{Change, Footing, LayerEntry, Legend, Node, NodeKind, Param, StateEntry, StateId, Switch};

/// A machine's reasons are its links, and then these two.
const BY_HAND: [&str; 2] = ["a goto", "a preview"];

pub(crate) type MachineRun = Run<MachineDriver>;

#[derive(Clone, Debug)]
pub(crate) struct MachineDriver {
    pub machine: Arc<Machine>,
    pub runner: Runner,
    /// Where there is a list, each step adds its verdict on every transition that it could have taken.
    pub(super) verdicts: Option<Vec<Verdict>>,
    /// What the last tick was told to do.
    orders: Vec<Order>,
}

impl MachineRun {
    /// `None` under the built-in player.
    pub fn new(plan: &Arc<Plan>) -> Option<Self> {
        let machine = plan.machine.clone()?;
        let runner = Runner::new(&machine, &**plan);
        Some(Self::with_driver(plan.clone(), MachineDriver { machine, runner, verdicts: None, orders: Vec::new() }))
    }
}

impl Driver for MachineDriver {
    const READS_STICK_AND_CAMERA: bool = true;

    fn legend(&self, plan: &Plan) -> Legend {
        let (machine, mut legend) = (&*self.machine, legend_with_keys(Keys::ALL));
        legend.is_a_machine = true;
        add_clips_and_nodes(&mut legend, plan, machine);
        let layers = machine.layers.iter().map(|layer| LayerEntry {
            name: layer.name.clone(),
            slots: 2,
            overlay: layer.above.as_ref().map(|above| above.overlay.clone()),
        });
        legend.layers = layers.collect();
        legend.states = machine.states.iter().map(|state| state_entry(machine, state)).collect();
        let arrows = machine.user_links().flat_map(|(_, link)| {
            link.sources.iter().flatten().map(|source| (StateId::new(*source), StateId::new(link.target)))
        });
        legend.arrows = arrows.collect();
        legend.params = (0..machine.params.len()).map(|index| param_entry(machine, index)).collect();
        legend.reasons =
            machine.links.iter().map(|link| link.when.text.clone()).chain(BY_HAND.map(str::to_owned)).collect();
        legend
    }

    #[inline]
    fn step(&mut self, plan: &Plan, controls: &Controls, due: &[Entry]) {
        self.orders.clear();
        self.orders.extend(due.iter().filter_map(|entry| order_of(plan, &self.machine, &entry.action)));
        self.runner.step(&self.machine, controls, &self.orders, plan, self.verdicts.as_mut());
    }

    #[inline]
    fn root(&self) -> Root {
        let Runner { ground, facts, has_restarted, .. } = &self.runner;
        Root {
            position: ground.position,
            height: facts.height,
            heading: facts.heading,
            ground_speed: ground.step.length() / self.machine.dt,
            teleport: *has_restarted,
        }
    }

    #[inline]
    fn params(&self) -> &[f64] {
        &self.runner.facts.params
    }

    #[inline]
    fn layers(&self) -> impl Iterator<Item = (StateId, &Mixer)> + Clone {
        let layers = self.runner.layers.iter().enumerate();
        layers.map(|(index, layer)| (StateId::new(self.runner.state(index)), &layer.mixer))
    }

    #[inline]
    fn has_changed(&self) -> bool {
        !self.runner.entered.is_empty() || self.runner.has_restarted
    }

    fn changes(&self, plan: &Plan) -> impl Iterator<Item = Change> {
        self.runner.entered.iter().map(|entered| change_of(plan, &self.machine, entered))
    }

    fn is_at_rest(&self) -> bool {
        self.runner.entered.is_empty() && self.orders.is_empty()
    }
}

fn order_of(plan: &Plan, machine: &Machine, action: &Action) -> Option<Order> {
    Some(match action {
        Action::Play(request) => {
            Order::Preview { clip: plan.find_clip(&request.clip).ok()?, speed: request.speed, fade: request.fade }
        }
        Action::Set(set) => Order::Set { param: machine.find_param(&set.param).ok()?, value: set.value },
        Action::Goto(goto) => Order::Goto { state: machine.find_state(&goto.state).ok()?, fade: goto.fade },
        Action::Restart => Order::Restart,
        Action::Keys(_) | Action::Yaw(_) | Action::Stick(_) => return None,
    })
}

fn change_of(plan: &Plan, machine: &Machine, entered: &Entered) -> Change {
    let states @ [from, to] = [entered.from, entered.to].map(StateId::new);
    let is_on_the_spot = is_on_the_spot(plan, machine, [entered.from, entered.to]);
    let reason = match entered.cause {
        Cause::Link(link) => link,
        Cause::Goto => machine.links.len(),
        Cause::Preview => machine.links.len() + 1,
    };
    Change {
        layer: entered.layer as u16,
        from: Some(from),
        to: Some(to),
        reason: reason as u16,
        values: [0.0; 2],
        switch: Some(Switch { states: Some(states), is_on_the_spot, ..entered.switch }),
    }
}

/// Whether both states stand still, and one of them plays a gait.
fn is_on_the_spot(plan: &Plan, machine: &Machine, states: [usize; 2]) -> bool {
    let states = states.map(|state| &machine.states[state]);
    let is_a_gait = |clip: &ClipId| plan.character.clips[machine.originals[clip.index()].index()].motion.track.is_gait;
    let stands_still = |state: &&State| {
        state.motion == Moving::None && !state.moves_by_code() && state.name != machine.states[machine.preview()].name
    };
    states.iter().all(stands_still) && states.iter().any(|state| machine.nodes[state.node].leaves.iter().any(is_a_gait))
}

fn add_clips_and_nodes(legend: &mut Legend, plan: &Plan, machine: &Machine) {
    for (clip, original) in machine.clips.iter().zip(&machine.originals) {
        add_clip(legend, clip, original.index()).duration = Some(plan.clip(*original).duration);
    }
    for node in &machine.nodes {
        // `Rest` is left out, so that a state that plays nothing shows the layers below it.
        let played = node.leaves.iter().filter(|clip| node.blend.is_some() || **clip != machine.rest);
        let shift = |clip: &ClipId| if node.leaves.len() > 1 { machine.clips[clip.index()].shift() } else { 0.0 };
        let leaves = played.map(|clip| (*clip, shift(clip))).collect();
        legend.add_node(Node { name: node.name.clone(), kind: NodeKind::Synced, leaves });
    }
    add_held_nodes(legend);
}

fn state_entry(machine: &Machine, state: &State) -> StateEntry {
    let footing = match state.motion {
        _ if state.moves_by_code() => Footing::Unknown,
        Moving::None => Footing::Still,
        Moving::Keep => Footing::Coasting,
        Moving::Root
            if matches!(state.turn, Turn::Input | Turn::Camera) || machine.nodes[state.node].blend.is_some() =>
        {
            Footing::Steered
        }
        Moving::Root => Footing::Carried,
    };
    let (name, group) = (state.name.clone(), state.group.clone());
    StateEntry { name, layer: state.layer, footing, group, keeps_unkeyed: state.keeps_unkeyed, ..StateEntry::default() }
}

fn param_entry(machine: &Machine, index: usize) -> Param {
    let param = &machine.params[index];
    let users = machine.user_links().filter(|(_, link)| link.triggers.contains(&index)).map(|(link, _)| link as u16);
    let (help, used_by) = match &param.kind {
        ParamKind::Number(_) if param.is_flag => ("True or false.".to_owned(), None),
        ParamKind::Number(_) => ("A number.".to_owned(), None),
        ParamKind::Formula(formula) => (formula.text.clone(), None),
        ParamKind::Trigger { raise, .. } => (format!("A trigger, raised by {}", raise.text), Some(users.collect())),
    };
    let range = (param.is_flag || used_by.is_some()).then_some([0.0, 1.0]);
    Param { name: param.name.clone(), help, range, threshold: None, used_by }
}
