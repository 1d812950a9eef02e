//! A machine with every name resolved and every expression parsed.

use std::sync::Arc;

use super::blend::{Blend, Child};
use super::expression::{Expression, Term};
use super::facts::Variable;
use crate::controller::{Clip, ClipId};
use crate::player::Keys;
use crate::setup::{Driver, FadeRules, Interruptible, Key, Moving, Timing, Turn};
use crate::trace::Overlay;

#[derive(Debug)]
pub(crate) struct Machine {
    pub params: Vec<Param>,
    pub blends: Vec<Blend>,
    /// The base layer is first.
    pub layers: Vec<Layer>,
    /// The user's states, and then the one that plays previews.
    pub states: Vec<State>,
    /// The transitions that have a condition, and then the ways back from a state that was chosen by hand.
    pub links: Vec<Link>,
    pub driver: Driver,
    /// A node for each of the character's clips, in their order, and then the others that states play.
    pub nodes: Vec<Node>,
    /// The character's clips, then those that a state or a blend plays in another way.
    pub clips: Arc<[Clip]>,
    /// For each of `clips`, the character's clip that it is.
    pub originals: Vec<ClipId>,
    /// The clip that holds the rest pose.
    pub rest: ClipId,
    /// For each of `clips`, each event's bit in an expression, or 0.
    pub event_bits: Vec<Vec<u64>>,
    /// The fades between states, for a switch that no transition makes.
    pub fades: FadeRules<usize>,
    pub dt: f64,
    pub rotate_speed: f64,
    pub min_event_weight: f64,
}

#[derive(Debug)]
pub(crate) struct Param {
    pub name: String,
    pub kind: ParamKind,
    /// Whether it is a number that was declared as true or false.
    pub is_flag: bool,
    /// Whether its expression only stands in for a game's code, which could give it any value.
    pub is_guessed: bool,
}

#[derive(Debug)]
pub(crate) enum ParamKind {
    Number(f64),
    Formula(Expression),
    Trigger { raise: Expression, keep: Option<f64> },
}

#[derive(Debug)]
pub(crate) struct Layer {
    pub name: String,
    pub first_state: usize,
    /// `None` for the base.
    pub above: Option<Above>,
}

/// How a layer goes over those below it.
#[derive(Debug)]
pub(crate) struct Above {
    pub weight: Expression,
    pub overlay: Arc<Overlay>,
}

/// A param, with what it becomes.
#[derive(Debug)]
pub(crate) struct Assignment {
    pub param: usize,
    pub value: Expression,
}

#[derive(Debug, Default)]
pub(crate) struct State {
    pub name: String,
    pub layer: usize,
    pub group: Option<String>,
    pub place: Option<[f64; 2]>,
    /// Whether it plays one of the built-in player's parts.
    pub has_a_part: bool,
    pub node: usize,
    pub keeps_unkeyed: bool,
    pub speed: Option<Expression>,
    pub multiplier: Option<Expression>,
    pub on_enter: Vec<Assignment>,
    pub each_tick: Vec<Assignment>,
    pub on_exit: Vec<Assignment>,
    pub turn: Turn,
    pub motion: Moving,
    /// The speeds forward, right and up. Any of them replaces `motion`.
    pub velocity: [Option<Expression>; 3],
    /// Its links, in the order in which they are tried.
    pub exits: Vec<usize>,
    /// Those of them that read more than params, and so may come true while no param changes.
    pub timely_exits: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub name: String,
    pub blend: Option<usize>,
    /// Indices into the machine's clips, in the order of first mention.
    pub leaves: Vec<ClipId>,
    pub loops: bool,
}

#[derive(Debug)]
pub(crate) struct Link {
    pub table: Key,
    /// `None` for any state of its target's layer.
    pub sources: Option<Vec<usize>>,
    pub target: usize,
    pub when: Expression,
    /// The triggers that taking it clears.
    pub triggers: Vec<usize>,
    pub priority: f64,
    pub to_self: bool,
    pub interruptible: Interruptible,
    pub ordered: bool,
    pub timing: Timing,
    pub author: Author,
}

/// Where a link comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Author {
    Setup,
    /// The built-in player, between two of its parts.
    Player,
    /// The built-in player, from a state that has no part.
    PlayerReturning,
    PreviewEnding,
}

impl Author {
    pub fn is_the_player(self) -> bool {
        matches!(self, Self::Player | Self::PlayerReturning)
    }

    /// Whether its links are drawn, and a tour must take them.
    pub fn is_shown(self) -> bool {
        matches!(self, Self::Setup | Self::Player)
    }
}

impl Param {
    /// Whether it keeps a value that it is set to.
    pub fn can_be_set(&self) -> bool {
        self.is_guessed || matches!(self.kind, ParamKind::Number(_))
    }
}

impl State {
    pub fn moves_by_code(&self) -> bool {
        self.velocity.iter().any(Option::is_some)
    }

    pub fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        self.on_enter.iter().chain(&self.each_tick).chain(&self.on_exit)
    }
}

impl Machine {
    pub fn preview(&self) -> usize {
        self.states.len() - 1
    }

    /// The links that the user wrote or had the player make, with their indices.
    pub fn user_links(&self) -> impl Iterator<Item = (usize, &Link)> + Clone {
        self.links.iter().enumerate().filter(|(_, link)| link.author.is_shown())
    }

    /// Whether a game's code may go from any state to any other.
    pub fn is_switched_by_code(&self) -> bool {
        self.driver != Driver::Transitions
    }

    pub fn plays_nothing(&self, state: &State) -> bool {
        self.nodes[state.node].leaves == [self.rest]
    }

    pub fn user_states(&self) -> &[State] {
        &self.states[..self.preview()]
    }

    pub fn find_state(&self, name: &str) -> Result<usize, String> {
        super::names::position(self.user_states().iter().map(|state| state.name.as_str()), name, "state")
    }

    pub fn find_param(&self, name: &str) -> Result<usize, String> {
        super::names::position(self.params.iter().map(|param| param.name.as_str()), name, "param")
    }

    /// The table that has the last word on a switch, and its fade, whether or not a transition made it.
    pub fn settings_of(&self, link: Option<&Link>, from: usize, to: usize) -> (Key, Timing) {
        let by_hand = || {
            (Key::new(&["transitions", &self.states[from].name, &self.states[to].name]), self.fades.timing(from, to))
        };
        link.map_or_else(by_hand, |link| (link.table.clone(), link.timing))
    }

    /// Such as "any → Hurt".
    pub fn link_name(&self, link: &Link) -> String {
        let names = |sources: &Vec<usize>| {
            sources.iter().map(|state| self.states[*state].name.as_str()).collect::<Vec<_>>().join(", ")
        };
        format!("{} → {}", link.sources.as_ref().map_or("any".to_owned(), names), self.states[link.target].name)
    }

    /// The blend within a node's blend that gives it a clip, if that does not name the clip itself.
    pub fn inner_blend(&self, node: usize, clip: ClipId) -> Option<&str> {
        let (outer, clip) = (self.nodes.get(node)?.blend?, Child::Clip(self.originals[clip.index()]));
        let mut blends = vec![outer];
        while let Some(blend) = blends.pop() {
            let children = self.blends[blend].children.iter().map(|child| child.plays);
            if children.clone().any(|child| child == clip) {
                return (blend != outer).then_some(&self.blends[blend].name);
            }
            blends
                .extend(children.filter_map(|child| if let Child::Blend(inner) = child { Some(inner) } else { None }));
        }
        None
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let params = self.params.iter().filter_map(|param| match &param.kind {
            ParamKind::Number(_) => None,
            ParamKind::Formula(formula) | ParamKind::Trigger { raise: formula, .. } => Some(formula),
        });
        let states = self.states.iter().flat_map(|state| {
            state
                .assignments()
                .map(|assignment| &assignment.value)
                .chain(&state.speed)
                .chain(&state.multiplier)
                .chain(state.velocity.iter().flatten())
        });
        let layers = self.layers.iter().filter_map(|layer| Some(&layer.above.as_ref()?.weight));
        params
            .chain(states)
            .chain(layers)
            .chain(self.blends.iter().flat_map(Blend::expressions))
            .chain(self.user_links().map(|(_, link)| &link.when))
    }

    /// All keys that its expressions read.
    pub fn keys(&self) -> Keys {
        self.expressions().flat_map(|expression| &expression.terms).fold(Keys::NONE, |keys, term| keys | term.keys())
    }
}

impl Term {
    /// The keys that it reads directly, and not through a param.
    pub fn keys(&self) -> Keys {
        match *self {
            Self::Held(key) | Self::Pressed(key) | Self::Released(key) | Self::Since(key) => key,
            Self::Variable(Variable::Moving) => Keys::W,
            Self::Variable(Variable::Vertical) => Keys::W | Keys::S,
            Self::Variable(Variable::Horizontal) => Keys::A | Keys::D,
            _ => Keys::NONE,
        }
    }
}
