//! Clips: channels of keys, and events.

use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    MorphWeights,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

/// The keys of one property of one node.
#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// Seconds on the file's axis. Never empty, never decreasing.
    pub times: Arc<[f32]>,
    /// [`Self::width`] numbers for each key; a cubic key has three such groups: in-tangent, value, out-tangent.
    /// Step and linear rotation keys are of unit length.
    pub values: Arc<[f32]>,
}

impl Channel {
    /// 3, 4, or the length of the node's `morphs`, which is then not 0.
    pub fn width(&self) -> usize {
        let groups = if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        self.values.len() / (self.times.len() * groups)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Event {
    /// Seconds on the file's axis.
    pub time: f64,
    pub name: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Clip {
    pub name: String,
    /// In seconds: the earliest key of any channel, or where the file says that it starts. Keys may then lie outside.
    pub start: f64,
    /// The latest key, or where the file says that it ends. It equals `start` in a held pose.
    pub end: f64,
    /// At most one for each node and property.
    pub channels: Vec<Channel>,
    /// In order of time, within `start..=end`.
    pub events: Vec<Event>,
    /// Whether it loops, where its file says.
    pub looping: Option<bool>,
    /// The time of the pose that an additive layer takes from it, where that is not `start`. It may lie outside the clip.
    pub additive_reference: Option<f64>,
    /// Whether it is as a game plays it, with any root motion already taken out.
    pub is_as_played: bool,
}
