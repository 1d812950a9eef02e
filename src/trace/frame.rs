//! One frame, as it is read: a root, the input, params and layers; a layer's slots; a slot's leaves.

use glam::{Affine3A, Quat, Vec3};

use super::layout::{LayerLayout, Layout, NodeId, Numbers, Placed, PlacedLayer, Seat, StateId};
use super::legend::{ClipEntry, ClipId, Footing, Legend, Node, NodeKind};
use crate::character::motion::whole_laps;

/// In laps.
const END_SLACK: f64 = 1e-3;

static NO_LAYER: PlacedLayer =
    PlacedLayer { state: None, current: 0, has_weight: true, start: 0, slots: Vec::new(), seats: Vec::new() };

/// What every frame has, whatever its layout.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Head {
    /// The character's place, in metres.
    pub x: f64,
    pub z: f64,
    pub y: f32,
    /// In degrees about +Y: 0 faces +Z, and 90 faces +X.
    pub heading: f64,
    /// In metres a second.
    pub ground_speed: f32,
    /// In degrees.
    pub camera_yaw: f32,
    /// An index into the legend's key sets.
    pub keys: u16,
    /// How many released nodes wait in the mixer's pool.
    pub pooled_nodes: u8,
    /// Whether the game moved the character on purpose, so that nothing is measured across this frame.
    pub teleport: bool,
    /// As the legend numbered it.
    pub layout: u32,
    /// Where its numbers begin in their chunk. The trace sets it.
    pub start: u32,
}

impl Head {
    pub fn turn_and_position(&self) -> (Quat, Vec3) {
        (Quat::from_rotation_y(self.heading.to_radians() as f32), Vec3::new(self.x as f32, self.y, self.z as f32))
    }

    pub fn world_from_character(&self) -> Affine3A {
        let (turn, position) = self.turn_and_position();
        Affine3A::from_rotation_translation(turn, position)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub head: &'a Head,
    pub legend: &'a Legend,
    /// They may go on past this frame's own.
    pub(super) numbers: &'a [f64],
}

impl std::ops::Deref for Frame<'_> {
    type Target = Head;

    fn deref(&self) -> &Head {
        self.head
    }
}

impl<'a> Frame<'a> {
    /// A frame that is in no trace.
    pub fn new(legend: &'a Legend, head: &'a Head, numbers: &'a Numbers) -> Self {
        Self { head, legend, numbers: &numbers.0 }
    }

    #[inline]
    fn shape(self) -> &'a Placed {
        self.legend.layout(self.head.layout)
    }

    /// What it holds apart from its numbers.
    pub fn to_layout(self) -> Layout {
        let layer = |layer: &PlacedLayer| LayerLayout {
            state: layer.state,
            has_weight: layer.has_weight,
            current: layer.current,
            slots: layer.slots.iter().map(|(node, _)| *node).collect(),
            seats: layer.seats.clone(),
        };
        Layout { params: self.shape().params, layers: self.shape().layers.iter().map(layer).collect() }
    }

    /// Those that have been given so far.
    #[inline]
    pub fn params(self) -> &'a [f64] {
        &self.numbers[..self.shape().params]
    }

    /// NaN before the param was first given.
    #[inline]
    pub fn param(self, index: usize) -> f64 {
        self.params().get(index).copied().unwrap_or(f64::NAN)
    }

    /// One that the frame lacks has no state and no slots.
    #[inline(always)]
    pub fn layer(self, index: usize) -> Layer<'a> {
        let (legend, shape) = (self.legend, self.shape());
        let Some(layout) = shape.layers.get(index) else { return Layer { legend, layout: &NO_LAYER, numbers: &[0.0] } };
        Layer { legend, layout, numbers: &self.numbers[layout.start..] }
    }

    #[inline(always)]
    pub fn base(self) -> Layer<'a> {
        self.layer(0)
    }

    pub fn layers(self) -> impl Iterator<Item = Layer<'a>> {
        (0..self.shape().layers.len()).map(move |index| self.layer(index))
    }

    pub fn held_keys(self) -> impl Iterator<Item = &'a str> {
        self.legend.held_keys(self.head.keys)
    }
}

/// One mixer, and the state that drives it.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    legend: &'a Legend,
    layout: &'a PlacedLayer,
    numbers: &'a [f64],
}

impl<'a> Layer<'a> {
    #[inline]
    pub fn weight(self) -> f64 {
        if self.layout.has_weight { self.numbers[0] } else { 1.0 }
    }

    #[inline]
    pub fn state(self) -> Option<StateId> {
        self.layout.state
    }

    /// Empty where there is no state.
    pub fn state_name(self) -> &'a str {
        self.legend.state_name(self.state())
    }

    #[inline]
    pub fn footing(self) -> Footing {
        self.state().map_or(Footing::Unknown, |state| self.legend.state(state).footing)
    }

    /// One that the layer lacks is empty.
    #[inline(always)]
    pub fn slot(self, index: usize) -> Slot<'a> {
        let (legend, slots) = (self.legend, &self.layout.slots);
        let (node, numbers) = match slots.get(index) {
            Some(&(node, start)) => (node, &self.numbers[start..]),
            None => (None, &[0.0, 0.0, 1.0][..]),
        };
        Slot {
            index,
            node,
            weight: numbers[0],
            time: numbers[1],
            speed: numbers[2],
            legend,
            extra: &numbers[3..],
            rewound_by: None,
        }
    }

    #[inline(always)]
    pub fn slots(self) -> impl DoubleEndedIterator<Item = Slot<'a>> + ExactSizeIterator + Clone {
        (0..self.layout.slots.len()).map(move |index| self.slot(index))
    }

    pub fn seat(self, slot: usize) -> Option<Seat> {
        self.layout.seats.get(slot).copied()
    }

    /// The slot that is fading in, or has.
    #[inline(always)]
    pub fn current(self) -> Slot<'a> {
        self.slot(self.layout.current)
    }

    /// The heaviest of the other slots.
    #[inline]
    pub fn outgoing(self) -> Slot<'a> {
        let others = (0..self.layout.slots.len()).filter(|index| *index != self.layout.current);
        others
            .map(|index| self.slot(index))
            .max_by(|a, b| a.weight.total_cmp(&b.weight))
            .unwrap_or_else(|| self.slot(usize::MAX))
    }
}

/// One port of a mixer.
#[derive(Clone, Copy)]
pub(crate) struct Slot<'a> {
    pub index: usize,
    pub node: Option<NodeId>,
    /// Within its layer, and as the source gave it: a layer's need not sum to 1.
    pub weight: f64,
    /// In laps that are never wrapped, unless the legend says seconds.
    pub time: f64,
    /// The playback rate.
    pub speed: f64,
    legend: &'a Legend,
    extra: &'a [f64],
    /// What was added to `time`, if it was set.
    rewound_by: Option<f64>,
}

impl<'a> Slot<'a> {
    /// Empty for an empty slot.
    pub fn name(self) -> &'a str {
        self.legend.node_name(self.node)
    }

    #[inline]
    pub fn definition(self) -> Option<&'a Node> {
        self.node.map(|id| self.legend.node(id))
    }

    /// Whether it holds a pose instead of playing clips.
    #[inline]
    pub fn is_held(self) -> bool {
        self.definition().is_some_and(Node::is_held)
    }

    /// How far the node is through its lap, from 0 to 1.
    pub fn phase(self) -> f64 {
        self.lead().map_or(0.0, |leaf| Leaf { shift: 0.0, ..leaf }.phase())
    }

    /// Whether it is a game's blend, whose clips each have their own seconds while they have a share.
    pub fn has_own_seconds(self) -> bool {
        self.legend.times_are_seconds && self.definition().is_some_and(|node| node.kind == NodeKind::Unsynced)
    }

    /// The place among the leaves of the one whose time is the slot's: the heaviest of a game's blend, or else the first.
    pub fn lead_index(self) -> usize {
        let blend = self.definition().filter(|node| node.leaves.len() > 1 && self.has_own_seconds());
        let shares = self.extra[..blend.map_or(0, |node| node.leaves.len())].iter().map(|share| *share as f32);
        shares.enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(0, |(index, _)| index)
    }

    pub fn lead(self) -> Option<Leaf<'a>> {
        self.leaves().nth(self.lead_index())
    }

    /// The same node at another time, as when it began. A game's blend keeps its leaves' times apart.
    pub fn rewound(self, time: f64) -> Self {
        Self { time, rewound_by: Some(self.rewound_by.unwrap_or(0.0) + time - self.time), ..self }
    }

    /// The same node so many seconds later, at its playback rate.
    pub fn played_on(self, seconds: f64) -> Self {
        let lap = self.lead().and_then(|leaf| leaf.entry.duration).filter(|lap| *lap > 0.0);
        let unit = lap.filter(|_| !self.legend.times_are_seconds).unwrap_or(1.0);
        self.rewound(self.time + self.speed * seconds / unit)
    }

    #[inline(always)]
    pub fn leaves(self) -> impl ExactSizeIterator<Item = Leaf<'a>> + Clone {
        let (leaves, kind) =
            self.definition().map_or((&[][..], NodeKind::Synced), |node| (&node.leaves[..], node.kind));
        let (is_blend, is_in_seconds) = (leaves.len() > 1, self.legend.times_are_seconds);
        let has_own_times = is_blend && kind == NodeKind::Unsynced && (is_in_seconds || self.rewound_by.is_none());
        leaves.iter().enumerate().map(
            #[inline(always)]
            move |(index, &(clip, shift))| {
                let entry = self.legend.clip(clip);
                let time = if has_own_times {
                    self.extra[leaves.len() + index] + self.rewound_by.unwrap_or(0.0)
                } else if is_in_seconds && index > 0 {
                    // A blend's seconds are those of its first clip, and the others keep in step with that one.
                    let laps = entry.duration.zip(self.legend.clip(leaves[0].0).duration);
                    laps.map_or(self.time, |(lap, first_lap)| self.time * lap / first_lap)
                } else {
                    self.time
                };
                Leaf {
                    clip,
                    share: if is_blend { self.extra[index] as f32 } else { 1.0 },
                    time,
                    shift,
                    entry,
                    is_in_seconds,
                }
            },
        )
    }
}

/// One clip within a node.
#[derive(Clone, Copy)]
pub(crate) struct Leaf<'a> {
    pub clip: ClipId,
    /// The shares of a node's leaves sum to 1.
    pub share: f32,
    /// As a slot's, and before the node's shift.
    pub time: f64,
    pub entry: &'a ClipEntry,
    shift: f64,
    is_in_seconds: bool,
}

impl Leaf<'_> {
    /// How many times over the clip has played. It is 0 where the clip's length is not known.
    #[inline]
    pub fn laps(&self) -> f64 {
        if self.is_in_seconds {
            self.entry.duration.map_or(0.0, |duration| self.time / duration + self.shift)
        } else {
            self.time + self.shift
        }
    }

    /// Where the clip is sampled, from 0 to 1.
    #[inline]
    pub fn phase(&self) -> f64 {
        let laps = self.laps();
        if self.is_in_seconds {
            // A game that holds a clip's last pose gives its length as the time, rounded.
            let is_within = (0.0..=1.0 + END_SLACK).contains(&laps);
            return if self.entry.looping && !is_within { laps.rem_euclid(1.0) } else { laps.clamp(0.0, 1.0) };
        }
        if self.entry.looping { laps - whole_laps(laps) } else { laps.clamp(0.0, 1.0) }
    }

    /// From the clip's start.
    pub fn seconds(&self) -> f64 {
        let lap = self.entry.duration.unwrap_or(1.0);
        if self.is_in_seconds { self.time + self.shift * lap } else { self.phase() * lap }
    }
}
