//! The names that give a trace's numbers their meaning. A legend only grows, since a live game brings them late.

use std::collections::HashMap;
use std::mem::take;
use std::sync::Arc;

use super::layout::{Layout, NodeId, Placed, StateId};

/// An index into the controller's clips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClipId(pub u16);

impl ClipId {
    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ClipEntry {
    pub name: String,
    /// In seconds. For a game, it is known only from the clip itself.
    pub duration: Option<f64>,
    pub looping: bool,
    /// Its index among the character's clips, if the character has it.
    pub measured: Option<usize>,
    /// Each one's phase, and its index among the legend's event names.
    pub events: Vec<(f64, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NodeKind {
    /// It plays its leaves at the slot's time.
    Synced,
    /// Each leaf has a time of its own.
    Unsynced,
    /// It holds the output from before its switch.
    Frozen,
    /// The same, moving on and slowing down.
    Extrapolated,
    /// It holds what a game drew before its switch.
    Drawn,
}

/// What a slot can hold.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    pub name: String,
    pub kind: NodeKind,
    /// Each clip, with what is added to its time.
    pub leaves: Vec<(ClipId, f64)>,
}

impl Node {
    /// Whether it holds a pose instead of playing clips.
    #[inline]
    pub fn is_held(&self) -> bool {
        !matches!(self.kind, NodeKind::Synced | NodeKind::Unsynced)
    }

    /// How many numbers it adds to its slot's three.
    #[inline]
    pub fn extra_numbers(&self) -> usize {
        let each = if self.kind == NodeKind::Unsynced { 2 } else { 1 };
        if self.leaves.len() > 1 { each * self.leaves.len() } else { 0 }
    }
}

/// How a state moves the character over the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Footing {
    Still,
    /// By root motion, where the keys point.
    Steered,
    /// By root motion, whatever the keys do.
    Carried,
    /// At the speed that it had before.
    Coasting,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StateEntry {
    pub name: String,
    pub layer: usize,
    pub footing: Footing,
    /// The parent state that it is drawn within.
    pub group: Option<String>,
    /// What it does or, if it cannot be reached, why not.
    pub help: String,
    pub is_unreachable: bool,
    /// Whether the joints that its clips have no keys for stay as they were, and do not go to rest.
    pub keeps_unkeyed: bool,
    /// Where it is drawn, from 0 to 1 across and down, if its author says.
    pub place: Option<[f32; 2]>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LayerEntry {
    pub name: String,
    /// The most slots that it has had.
    pub slots: usize,
    /// How it goes over the layers below. With none, poses leave it out.
    pub overlay: Option<Arc<Overlay>>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Overlay {
    /// For each of the character's nodes, whether the layer moves it.
    pub nodes: Vec<bool>,
    pub is_additive: bool,
    /// Whether the turns that it adds are about the parents' axes, as against each node's own.
    pub premultiplies: bool,
}

/// What a game calls a switch, and the setting that holds its length. Either may be empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NamedSwitch {
    /// The reason that its changes give.
    pub reason: u16,
    pub name: String,
    pub setting: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Param {
    pub name: String,
    pub help: String,
    /// The values that it stays within, where they are known.
    pub range: Option<[f32; 2]>,
    /// A value at which something changes, with its name.
    pub threshold: Option<(String, f64)>,
    /// For a trigger, the reasons of the changes that use it up.
    pub used_by: Option<Vec<u16>>,
}

/// A joint of the poses that frames carry.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Joint {
    pub name: String,
    pub parent: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Legend {
    pub clips: Vec<ClipEntry>,
    /// Whether slots' and leaves' times are in seconds. Otherwise they are in laps.
    pub times_are_seconds: bool,
    pub nodes: Vec<Node>,
    pub layers: Vec<LayerEntry>,
    pub states: Vec<StateEntry>,
    /// The changes of state that are known to happen.
    pub arrows: Vec<(StateId, StateId)>,
    pub params: Vec<Param>,
    pub key_names: Vec<String>,
    /// Each has a bit for each of `key_names` that is held. The first has none.
    pub key_sets: Vec<u64>,
    /// Why changes happen. A `{}` stands for one of the change's values.
    pub reasons: Vec<String>,
    pub named_switches: Vec<NamedSwitch>,
    /// What a node is in the game's own words, such as "BlendSpace1D by speed", by its name.
    pub node_notes: HashMap<String, String>,
    pub event_names: Vec<String>,
    pub joints: Vec<Joint>,
    /// Whether the source has not said where the character is, so that its root stays at the origin.
    pub lacks_root: bool,
    /// Whether a game says that its clips move its root.
    pub has_root_motion: bool,
    /// Whether the frames are snapshots of a mixer whose rules are not known, so that nothing is known of what
    /// happened between two. Otherwise each switch comes at the start of its frame, and is made as its fade says.
    pub has_snapshots: bool,
    /// The number that exports give the first frame. It is above 0 in a trace that was saved from a range.
    pub first_tick: usize,
    /// Whether the user's own machine made the frames.
    pub is_a_machine: bool,
    /// In seconds, which is as far back as a running inertial blend need be looked for.
    pub longest_inertia: f64,
    layouts: Vec<Placed>,
    layout_ids: rustc_hash::FxHashMap<Layout, u32>,
}

impl Legend {
    /// Adds it only if it is new, since the legend may be shared.
    pub fn layout_id(self: &mut Arc<Self>, layout: &Layout) -> u32 {
        self.layout_ids.get(layout).copied().unwrap_or_else(|| Arc::make_mut(self).add_layout(layout.clone()))
    }

    /// The index of a set of held keys, which is added if it is new. Past 65,536 sets, a new one shows as no keys.
    #[cold]
    pub fn key_set_id(self: &mut Arc<Self>, held: u64) -> u16 {
        let index = self.key_sets.iter().position(|set| *set == held).unwrap_or(self.key_sets.len());
        let Ok(id) = u16::try_from(index) else { return 0 };
        if index == self.key_sets.len() {
            Arc::make_mut(self).key_sets.push(held);
        }
        id
    }

    /// Its layers, states and nodes must be in the legend already.
    pub fn add_layout(&mut self, layout: Layout) -> u32 {
        for (entry, layer) in self.layers.iter_mut().zip(&layout.layers) {
            entry.slots = entry.slots.max(layer.slots.len());
        }
        self.layouts.push(layout.placed(|node| self.node(node).extra_numbers()));
        self.layout_ids.insert(layout, self.layouts.len() as u32 - 1);
        self.layouts.len() as u32 - 1
    }

    /// Takes over another legend's names, which must begin with its own. Its nodes and layouts stay.
    pub fn take_names(&mut self, other: &Self) {
        let (nodes, layouts, layout_ids) = (take(&mut self.nodes), take(&mut self.layouts), take(&mut self.layout_ids));
        let slots: Vec<usize> = self.layers.iter().map(|layer| layer.slots).collect();
        *self = Self { nodes, layouts, layout_ids, longest_inertia: self.longest_inertia, ..other.clone() };
        self.layers.iter_mut().zip(slots).for_each(|(layer, slots)| layer.slots = layer.slots.max(slots));
    }

    #[inline]
    pub(super) fn layout(&self, id: u32) -> &Placed {
        &self.layouts[id as usize]
    }

    pub fn add_node(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId::new(self.nodes.len() - 1)
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    /// Empty for an empty slot.
    pub fn node_name(&self, id: Option<NodeId>) -> &str {
        id.map_or("", |id| &self.node(id).name)
    }

    pub fn state(&self, id: StateId) -> &StateEntry {
        &self.states[id.index()]
    }

    pub fn state_name(&self, id: Option<StateId>) -> &str {
        id.map_or("", |id| &self.state(id).name)
    }

    pub fn clip(&self, id: ClipId) -> &ClipEntry {
        &self.clips[id.index()]
    }

    pub fn find_param(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|param| param.name == name)
    }

    /// The names of the keys in one of `key_sets`.
    pub fn held_keys(&self, set: u16) -> impl Iterator<Item = &str> {
        let held = self.key_sets.get(usize::from(set)).copied().unwrap_or(0);
        let names = self.key_names.iter().take((u64::BITS - held.leading_zeros()) as usize);
        names.enumerate().filter(move |(bit, _)| held >> bit & 1 == 1).map(|(_, name)| name.as_str())
    }

    /// Such as `W Shift`.
    pub fn keys_text(&self, set: u16) -> String {
        self.held_keys(set).collect::<Vec<_>>().join(" ")
    }

    /// Each layer's index with each of its slots'.
    pub fn slots(&self) -> impl Iterator<Item = (usize, usize)> {
        self.layers.iter().enumerate().flat_map(|(layer, entry)| (0..entry.slots).map(move |slot| (layer, slot)))
    }

    /// Such as "port 1", with the name of any layer above the base.
    pub fn slot_name(&self, layer: usize, slot: usize) -> String {
        if layer == 0 { format!("port {slot}") } else { format!("{} port {slot}", self.layers[layer].name) }
    }
}
