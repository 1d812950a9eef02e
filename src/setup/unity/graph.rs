//! A controller as Unity means it, with only what its layers reach.

use glam::DVec2;

use crate::import::unity::Reference;

#[derive(Debug, Default)]
pub(super) struct Controller {
    pub params: Vec<Param>,
    pub layers: Vec<Layer>,
    pub trees: Vec<Tree>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ParamKind {
    Float,
    Int,
    Bool,
    Trigger,
}

#[derive(Debug)]
pub(super) struct Param {
    pub name: String,
    pub kind: ParamKind,
    pub default: f64,
}

#[derive(Debug, Default)]
pub(super) struct Layer {
    pub name: String,
    pub weight: f64,
    pub is_additive: bool,
    pub mask: Option<Reference>,
    /// The first is the layer's top machine, which holds the others.
    pub machines: Vec<Machine>,
    pub states: Vec<State>,
}

#[derive(Debug, Default)]
pub(super) struct Machine {
    pub id: i64,
    pub name: String,
    pub parent: Option<usize>,
    pub default: Option<Target>,
    pub entries: Vec<Transition>,
    pub from_any: Vec<Transition>,
    /// Where its Exit leads.
    pub exits: Vec<Transition>,
}

#[derive(Debug)]
pub(super) struct State {
    pub id: i64,
    pub name: String,
    pub machine: usize,
    pub motion: Option<Motion>,
    pub playback: Playback,
    pub speed_param: Option<String>,
    pub writes_defaults: bool,
    /// Where it is drawn on its machine's page.
    pub place: Option<DVec2>,
    pub transitions: Vec<Transition>,
    /// What it does in Unity and will not do here.
    pub losses: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Playback {
    /// Below 0, it plays backward.
    pub speed: f64,
    pub mirror: bool,
    pub cycle_offset: f64,
}

impl Playback {
    pub const PLAIN: Self = Self { speed: 1.0, mirror: false, cycle_offset: 0.0 };

    pub fn within(self, outer: Self) -> Self {
        let (speed, mirror) = (self.speed * outer.speed, self.mirror != outer.mirror);
        Self { speed, mirror, cycle_offset: self.cycle_offset + outer.cycle_offset }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Motion {
    Clip(Reference),
    /// An index into the controller's trees.
    Tree(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TreeKind {
    Line,
    SimpleDirectional,
    FreeformDirectional,
    FreeformCartesian,
    Direct,
}

#[derive(Debug)]
pub(super) struct Tree {
    pub name: String,
    pub kind: TreeKind,
    /// One or two, or each child's in a direct tree.
    pub params: Vec<String>,
    /// Whether a direct tree's weights are divided by their sum.
    pub normalizes: bool,
    pub children: Vec<Child>,
}

#[derive(Debug)]
pub(super) struct Child {
    pub motion: Option<Motion>,
    /// A number for each of the tree's axes. A direct tree has none.
    pub at: Vec<f64>,
    pub playback: Playback,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Target {
    State(i64),
    Machine(i64),
    Exit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Test {
    If,
    IfNot,
    Greater,
    Less,
    Equals,
    NotEqual,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Condition {
    pub param: String,
    pub test: Test,
    pub threshold: f64,
}

#[derive(Debug)]
pub(super) struct Transition {
    pub target: Option<Target>,
    pub conditions: Vec<Condition>,
    /// It is muted, or another from the same place is solo.
    pub is_off: bool,
    pub exit_time: Option<f64>,
    /// Unity keeps this while Has Exit Time is off.
    pub written_exit_time: f64,
    /// In seconds if it is fixed, else in laps of the source.
    pub duration: f64,
    pub is_fixed: bool,
    pub offset: f64,
    /// Unity's number for whose transitions may interrupt it.
    pub interruption: usize,
    pub is_ordered: bool,
    pub to_self: bool,
}

impl Controller {
    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.layers.iter().flat_map(|layer| &layer.states)
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let machines = self.layers.iter().flat_map(|layer| &layer.machines);
        let of_machines = machines.flat_map(|machine| [&machine.entries, &machine.from_any, &machine.exits]);
        of_machines.chain(self.states().map(|state| &state.transitions)).flatten().flat_map(|one| &one.conditions)
    }

    pub fn clips(&self) -> impl Iterator<Item = &Reference> {
        let children = self.trees.iter().flat_map(|tree| &tree.children).map(|child| &child.motion);
        self.states().map(|state| &state.motion).chain(children).filter_map(|motion| match motion {
            Some(Motion::Clip(clip)) => Some(clip),
            _ => None,
        })
    }
}
