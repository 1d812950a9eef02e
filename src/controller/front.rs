//! The mixer as a game reads it.

use std::sync::Arc;

use super::mixer::{Leaf, Mixer};
use super::{Clip, ClipId, PassedEvent};

/// A mixer with two ports that swap roles at each switch. A [`Player`](crate::player::Player) drives it.
#[derive(Clone, Debug)]
pub struct Controller {
    pub(crate) mixer: Mixer,
}

/// What one of the two ports plays.
#[derive(Clone, Copy, Debug)]
pub struct Port<'a> {
    leaves: &'a [Leaf],
}

impl Controller {
    /// A controller that steps `rate` times a second. A [`ClipId`] is an index into `clips`.
    pub fn new(clips: impl Into<Arc<[Clip]>>, rate: f64) -> Self {
        Self { mixer: Mixer::new(clips.into(), 1.0 / rate) }
    }

    /// What port 0 or 1 holds.
    pub fn port(&self, port: usize) -> Port<'_> {
        Port { leaves: self.mixer.ports[port].as_ref().map_or(&[], |node| &node.leaves) }
    }

    /// The weight of port 0 or 1. The two sum to 1.
    pub fn weight(&self, port: usize) -> f64 {
        self.mixer.weight(port)
    }

    /// How far the clips travelled in the last tick, as `[x, z]` in metres in the character's own space.
    pub fn root_motion(&self) -> [f64; 2] {
        self.mixer.root_motion.to_array()
    }

    /// The events that the last tick passed at a weight above 0: port 0's, then port 1's.
    pub fn events(&self) -> &[PassedEvent] {
        &self.mixer.events
    }

    /// The clip with this id.
    pub fn clip(&self, id: ClipId) -> &Clip {
        &self.mixer.clips[id.index()]
    }
}

impl Port<'_> {
    /// Each clip that it plays, with that clip's normalized time and its share of the port's weight.
    /// [`Clip::phase`] turns the time into the place to sample. `clips` are the controller's.
    pub fn layers(&self, clips: &[Clip]) -> impl Iterator<Item = (ClipId, f64, f32)> + use<> {
        let layer = |leaf: &Leaf| {
            let shift = if self.leaves.len() > 1 { clips[leaf.clip().index()].shift() } else { 0.0 };
            (leaf.clip(), leaf.time + shift, leaf.share as f32)
        };
        // The player's nodes have one clip or two.
        [0, 1].map(|index| self.leaves.get(index).map(layer)).into_iter().flatten()
    }
}
