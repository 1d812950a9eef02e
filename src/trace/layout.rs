//! What a frame holds apart from its numbers. That changes seldom, so frames share it and stay a flat run of numbers.
//!
//! The numbers are the params; then for each layer its weight, and for each of its slots the weight, time and speed.
//! A node with several leaves adds their shares and, unless they share the slot's time, their times.

/// An index into the legend's nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(pub u32);

/// An index into the legend's states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StateId(pub u32);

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
    /// The slot that is fading in, or has.
    pub current: usize,
    /// `None` for a slot that is empty.
    pub slots: Vec<Option<NodeId>>,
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
