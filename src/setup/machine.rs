//! The user's own machine as it is written: in the file's order, with no name resolved and no expression parsed.

use toml_edit::Value;

use super::values::{Outcome, expected, number};
use super::{Key, Limits};

/// A list by name, in the file's order.
pub(crate) type Named<T> = Vec<(String, T)>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MachineSettings {
    pub driver: Driver,
    pub params: Named<ParamSettings>,
    pub blends: Named<BlendSettings>,
    pub layers: Named<LayerSettings>,
    pub states: Named<StateSettings>,
    /// By their tables' two names. One that holds only fade keys is not among them.
    pub transitions: Vec<([String; 2], TransitionSettings)>,
    /// The names of the tables under `[transitions]` that hold nothing.
    pub blank_transitions: Vec<[String; 2]>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ParamSettings {
    pub number: Option<f64>,
    /// Whether the number is written as true or false.
    pub is_flag: bool,
    pub formula: Option<String>,
    pub trigger: Option<String>,
    pub guess: Option<String>,
    pub keep: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct BlendSettings {
    pub by: Vec<String>,
    pub at: Named<Vec<f64>>,
    pub polar: bool,
    pub sectors: bool,
    /// Each child's own expression, in place of `by` and `at`.
    pub weights: Named<String>,
    pub normalize: bool,
    pub follow: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LayerSettings {
    pub weight: Option<String>,
    pub mask: Option<Vec<String>>,
    pub additive: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StateSettings {
    pub play: Option<String>,
    pub layer: Option<String>,
    pub speed: Option<String>,
    pub multiplier: Option<String>,
    pub looping: Option<bool>,
    pub keeps_unkeyed: bool,
    pub on_enter: Named<String>,
    pub each_tick: Named<String>,
    pub on_exit: Named<String>,
    pub turn: Turn,
    pub motion: Moving,
    /// Forward, right and up.
    pub velocity: [Option<String>; 3],
    pub group: Option<String>,
    pub place: Option<[f64; 2]>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TransitionSettings {
    pub when: Option<String>,
    pub from: Option<Vec<String>>,
    pub to: Option<String>,
    pub priority: f64,
    pub to_self: bool,
    pub interruptible: Interruptible,
    pub ordered: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Turn {
    #[default]
    None,
    Input,
    Camera,
    /// Not even a clip that turns its root turns it.
    Never,
}

/// What switches a machine's states.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Driver {
    #[default]
    Transitions,
    /// Its transitions, and a game's code, which may go from any state to any other.
    Code,
    /// The same, with the built-in player standing in for that code.
    Player,
}

impl Driver {
    pub const NAMED: [(&str, Self); 3] =
        [("transitions", Self::Transitions), ("code", Self::Code), ("player", Self::Player)];
}

/// What moves the character, unless a velocity does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Moving {
    #[default]
    Root,
    None,
    Keep,
}

/// Whose transitions are tried while a fade runs, after those from `any`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Interruptible {
    #[default]
    Destination,
    No,
    Source,
    SourceThenDestination,
    DestinationThenSource,
}

/// What a machine has that the user names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Part {
    State,
    Param,
    Blend,
    Layer,
}

impl Part {
    pub fn noun(self) -> &'static str {
        ["state", "param", "blend", "layer"][self as usize]
    }

    pub fn key(self, name: &str) -> Key {
        Key::new(&[["states", "params", "blends", "layers"][self as usize], name])
    }
}

/// What a param can be, as the window offers it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ParamType {
    Number,
    Boolean,
    Trigger,
    Expression,
}

impl ParamType {
    pub const ALL: [Self; 4] = [Self::Number, Self::Boolean, Self::Trigger, Self::Expression];

    pub fn name(self) -> &'static str {
        ["number", "boolean", "trigger", "expression"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// What a param of this type is until it is edited.
    pub fn blank(self) -> Value {
        match self {
            Self::Number => 0.into(),
            Self::Boolean => false.into(),
            Self::Trigger => Value::from_iter([("trigger", false)]),
            Self::Expression => "0".into(),
        }
    }
}

impl Turn {
    pub const NAMED: [(&str, Self); 4] =
        [("none", Self::None), ("input", Self::Input), ("camera", Self::Camera), ("never", Self::Never)];
}

impl Moving {
    pub const NAMED: [(&str, Self); 3] = [("root", Self::Root), ("none", Self::None), ("keep", Self::Keep)];
}

impl Interruptible {
    pub const NAMED: [(&str, Self); 3] = [
        ("source", Self::Source),
        ("source-then-destination", Self::SourceThenDestination),
        ("destination-then-source", Self::DestinationThenSource),
    ];
}

/// A table's keys are read together, so its entry is the last if there is one.
pub(super) fn entry<K: PartialEq, T: Default>(list: &mut Vec<(K, T)>, name: K) -> &mut T {
    if list.last().is_none_or(|(last, _)| *last != name) {
        list.push((name, T::default()));
    }
    let last = list.len() - 1;
    let (_, value) = &mut list[last];
    value
}

impl MachineSettings {
    /// A table with nothing in it is still a state, a layer or a blend.
    pub(super) fn declare(&mut self, parts: &[&str]) {
        match *parts {
            ["states", name, ..] => _ = entry(&mut self.states, name.to_owned()),
            ["layers", name, ..] => _ = entry(&mut self.layers, name.to_owned()),
            ["blends", name, ..] => _ = entry(&mut self.blends, name.to_owned()),
            ["transitions", from, to] => self.blank_transitions.push([from, to].map(str::to_owned)),
            _ => {}
        }
    }

    /// A table that means nothing without `[states]`.
    pub fn first_table(&self) -> Option<Key> {
        let named = [
            ("params", self.params.is_empty()),
            ("blends", self.blends.is_empty()),
            ("layers", self.layers.is_empty()),
        ];
        let table = named.into_iter().find(|(_, is_empty)| !is_empty).map(|(name, _)| Key::new(&[name]));
        table.or(self.transitions.first().map(|([from, to], _)| Key::new(&["transitions", from, to])))
    }
}

/// A number or a boolean, as a number.
pub(super) fn constant(value: &Value) -> Outcome<f64> {
    value.as_bool().map_or_else(|| number(value, Limits::ANY), |flag| Ok(flag.into()))
}

/// An expression's text. A number or a boolean will do for one.
pub(super) fn expression(value: &Value) -> Outcome<String> {
    match value {
        Value::String(text) => Ok(text.value().clone()),
        Value::Boolean(flag) => Ok(flag.value().to_string()),
        Value::Integer(_) | Value::Float(_) => constant(value).map(|number| number.to_string()),
        _ => Err(expected("an expression in quotes, a number, true or false", value)),
    }
}

/// One value, or a list of one or two.
pub(super) fn axes<T>(value: &Value, read: fn(&Value) -> Outcome<T>) -> Outcome<Vec<T>> {
    match value.as_array() {
        None => Ok(vec![read(value)?]),
        Some(list) if (1..=2).contains(&list.len()) => list.iter().map(read).collect(),
        Some(_) => Err(expected("one value, or [x, y]", value)),
    }
}

pub(super) fn point(value: &Value) -> Outcome<[f64; 2]> {
    axes(value, |value| number(value, Limits::ANY))?.try_into().map_err(|_| expected("[x, y]", value))
}
