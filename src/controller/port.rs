//! What a port holds, as a game sees it.

use super::{Clip, ClipId};

/// What a node plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Source {
    /// No node is connected.
    Empty,
    /// One clip.
    Clip(ClipId),
    /// Two clips, mixed by shares that sum to 1.
    Blend {
        /// The two clips. They may be the same, and its events then fire once.
        clips: [ClipId; 2],
        /// Whether they share one normalized time.
        synced: bool,
    },
    /// The mixer's output on the tick before the switch, still.
    Frozen,
    /// That output, moving on at its last velocity, which decays.
    Extrapolated,
}

/// A node at one tick: all that is needed to work out its pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Port {
    /// What it plays.
    pub source: Source,
    /// Normalized, and never wrapped.
    pub time: f64,
    /// A blend's time for its second clip. It equals `time` while they are synced.
    pub second_time: f64,
    /// A blend's share for its second clip.
    pub share: f32,
    /// The playback rate.
    pub speed: f32,
}

impl Port {
    pub(crate) const EMPTY: Self = Self { source: Source::Empty, time: 0.0, second_time: 0.0, share: 0.0, speed: 1.0 };

    /// Each clip that it plays, with that clip's own normalized time and its share.
    /// [`Clip::phase`] turns the time into the place to sample.
    pub fn layers(&self, clips: &[Clip]) -> impl Iterator<Item = (ClipId, f64, f32)> + use<> {
        let layers = match self.source {
            Source::Clip(clip) => [Some((clip, self.time, 1.0)), None],
            Source::Blend { clips: [first, second], .. } => [
                Some((first, self.time + clips[first.index()].shift(), 1.0 - self.share)),
                Some((second, self.second_time + clips[second.index()].shift(), self.share)),
            ],
            _ => [None, None],
        };
        layers.into_iter().flatten()
    }
}
