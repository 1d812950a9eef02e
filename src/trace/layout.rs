//! What a frame holds apart from its numbers. That changes seldom, so frames share it and stay a flat run of numbers.
//!
//! The numbers are the params; then for each layer any weight, and for each of its slots the weight, time and speed.
//! A node with several leaves adds their shares and, unless they share the slot's time, their times.

use std::num::NonZeroU32;

/// An index that takes no more room when it is optional, since a trace may hold a great many.
macro_rules! index {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    };
}

index! {
    /// Into the legend's nodes.
    NodeId
}

index! {
    /// Into the legend's states.
    StateId
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    /// How many of the legend's params there were by then.
    pub params: usize,
    /// In the legend's order. The first is the base.
    pub layers: Vec<LayerLayout>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct LayerLayout {
    pub state: Option<StateId>,
    /// Without a weight of its own, it has 1.
    pub has_weight: bool,
    /// The slot that is fading in, or has.
    pub current: usize,
    /// `None` for a slot that is empty.
    pub slots: Vec<Option<NodeId>>,
    /// One for each slot, or none if the source does not say.
    pub seats: Vec<Seat>,
}

/// Where a slot is in a game's own tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Seat {
    /// Its place in the order in which the engine applies clips.
    pub order: u16,
    /// A bit for each layer that takes no weight from it.
    pub spared_by: u32,
}

/// A layout with the place of each of its parts among a frame's numbers.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Placed {
    pub params: usize,
    pub layers: Vec<PlacedLayer>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct PlacedLayer {
    pub state: Option<StateId>,
    pub current: usize,
    pub has_weight: bool,
    /// Where its numbers begin.
    pub start: usize,
    /// Each slot's node, and where its weight is, counted from there.
    pub slots: Vec<(Option<NodeId>, usize)>,
    pub seats: Vec<Seat>,
}

impl Layout {
    /// `extra` says how many numbers a node adds to its slot's three.
    pub(super) fn placed(&self, extra: impl Fn(NodeId) -> usize) -> Placed {
        let mut next = self.params;
        let mut take = |count: usize| {
            next += count;
            next - count
        };
        let layers = self.layers.iter().map(|layer| {
            let start = take(layer.has_weight.into());
            let slots = layer.slots.iter().map(|&node| (node, take(3 + node.map_or(0, &extra)) - start)).collect();
            let &LayerLayout { state, current, has_weight, .. } = layer;
            PlacedLayer { state, current, has_weight, start, slots, seats: layer.seats.clone() }
        });
        Placed { params: self.params, layers: layers.collect() }
    }
}

/// A frame's numbers, written in the order above.
#[derive(Clone, Debug, Default)]
pub(crate) struct Numbers(pub(super) Vec<f64>);

impl Numbers {
    #[inline]
    pub fn begin(&mut self, params: &[f64]) {
        self.0.clear();
        self.0.extend_from_slice(params);
    }

    #[inline]
    pub fn layer(&mut self, weight: f64) {
        self.0.push(weight);
    }

    #[inline]
    pub fn slot(&mut self, weight: f64, time: f64, speed: f64) {
        self.0.extend_from_slice(&[weight, time, speed]);
    }

    /// The shares, or the times, of the last slot's leaves.
    #[inline]
    pub fn leaves(&mut self, numbers: &[f64]) {
        self.0.extend_from_slice(numbers);
    }
}
