//! The mixer as a game sees it, with nodes of one clip or two.

use std::sync::Arc;

use super::mixer::{Mixer, Start, Switched};
use super::{Clip, ClipId, Fade, Interrupt, PassedEvent, Port, Source};

/// The arguments of [`Controller::play`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// A clip or a blend.
    pub source: Source,
    /// The playback rate.
    pub speed: f64,
    /// A blend's second clip has this share, and its first the rest.
    pub share: f64,
    /// Whether to start again if the current node already plays `source`.
    pub refresh: bool,
    /// How to get there.
    pub fade: Fade,
}

impl Play {
    /// Plays `source` at speed 1, with the default fade.
    pub fn new(source: Source) -> Self {
        Self { source, speed: 1.0, share: 0.0, refresh: false, fade: Fade::default() }
    }
}

/// What [`Controller::play`] did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Switch {
    /// What the current node played until now.
    pub from: Source,
    /// The new node, before its first step.
    pub entry: Port,
    /// The fade that began. A hard cut has a duration of 0.
    pub fade: Fade,
    /// If a fade was still running, the weight that it had reached.
    pub interrupted_at: Option<f64>,
}

/// A mixer with two ports that swap roles at each switch.
#[derive(Debug)]
pub struct Controller {
    pub(crate) mixer: Mixer,
    /// What each port plays, and a blend's share for its second clip.
    playing: [(Source, f64); 2],
}

/// A node's clips with their shares, and how many there are. A clip that is named twice has all in its first place.
fn leaves_of(source: Source, share: f64) -> ([(ClipId, f64); 2], usize) {
    match source {
        Source::Clip(clip) => ([(clip, 1.0); 2], 1),
        Source::Blend { clips: [first, second], .. } if first == second => ([(first, 1.0), (second, 0.0)], 2),
        Source::Blend { clips: [first, second], .. } => ([(first, 1.0 - share), (second, share)], 2),
        _ => ([(ClipId(0), 0.0); 2], 0),
    }
}

impl Controller {
    /// A controller that steps `rate` times a second. A [`ClipId`] is an index into `clips`.
    pub fn new(clips: impl Into<Arc<[Clip]>>, rate: f64) -> Self {
        Self { mixer: Mixer::new(clips.into(), 1.0 / rate), playing: [(Source::Empty, 0.0); 2] }
    }

    /// Events fire only from clips whose weight is above this.
    pub fn set_min_event_weight(&mut self, weight: f64) {
        self.mixer.min_event_weight = weight;
    }

    /// Switches to a new node. Returns `None` for the very first play, and when the current node plays this already.
    pub fn play(&mut self, play: Play) -> Option<Switch> {
        let (Play { source, speed, share, fade, .. }, from) = (play, self.playing[self.mixer.current].0);
        if from == source && !play.refresh {
            return None;
        }
        let (leaves, count) = leaves_of(source, share);
        let synced = !matches!(source, Source::Blend { synced: false, .. });
        let start =
            Start { leaves: &leaves[..count], synced, speed: if count > 0 { speed } else { 1.0 }, time: fade.start };
        let switched = self.mixer.play(&start, fade);
        let current = self.mixer.current;
        self.playing[current] = (source, if count == 2 { share } else { 0.0 });
        let Switched { fade, interrupted_at, holds } = switched?;
        if holds {
            let held = if fade.interrupt == Interrupt::Freeze { Source::Frozen } else { Source::Extrapolated };
            self.playing[1 - current] = (held, 0.0);
        }
        Some(Switch { from, entry: self.port(current), fade, interrupted_at })
    }

    /// Steps the fade, then advances both nodes, at weight 0 too.
    #[inline]
    pub fn step(&mut self) {
        self.mixer.step();
    }

    /// Sets the current node's playback rate. The outgoing node keeps its own.
    pub fn set_speed(&mut self, speed: f64) {
        if let Some(node) = self.mixer.ports[self.mixer.current].as_mut().filter(|node| !node.leaves.is_empty()) {
            node.speed = speed;
        }
    }

    /// The current node's playback rate.
    pub fn speed(&self) -> f64 {
        self.mixer.ports[self.mixer.current].as_ref().map_or(1.0, |node| node.speed)
    }

    /// Sets the share of the current node's second clip, if it is a blend.
    pub fn set_share(&mut self, share: f64) {
        let current = self.mixer.current;
        if let (Some(node), (source @ Source::Blend { .. }, own)) =
            (&mut self.mixer.ports[current], &mut self.playing[current])
        {
            *own = share;
            node.leaves.iter_mut().zip(leaves_of(*source, share).0).for_each(|(leaf, (_, share))| leaf.share = share);
        }
    }

    /// 0 or 1.
    pub fn current_port(&self) -> usize {
        self.mixer.current
    }

    /// What port 0 or 1 holds.
    #[inline]
    pub fn port(&self, port: usize) -> Port {
        let (Some(node), (source, share)) = (&self.mixer.ports[port], self.playing[port]) else { return Port::EMPTY };
        let [time, second_time] = [0, 1].map(|leaf| node.leaves.get(leaf).map_or(0.0, |leaf| leaf.time));
        Port { source, time, second_time, share: share as f32, speed: node.speed as f32 }
    }

    /// The weight of port 0 or 1. The two sum to 1.
    pub fn weight(&self, port: usize) -> f64 {
        self.mixer.weight(port)
    }

    /// The last step's root motion, as `[x, z]` in the character's own space.
    pub fn root_motion(&self) -> [f64; 2] {
        self.mixer.root_motion.to_array()
    }

    /// The events that the last step passed at a weight above 0: port 0's, then port 1's.
    pub fn events(&self) -> &[PassedEvent] {
        &self.mixer.events
    }

    /// The clip with this id.
    pub fn clip(&self, id: ClipId) -> &Clip {
        &self.mixer.clips[id.index()]
    }

    /// How many released nodes wait to be used again.
    pub fn pooled_nodes(&self) -> usize {
        self.mixer.pooled_nodes()
    }

    pub(crate) fn dt(&self) -> f64 {
        self.mixer.dt
    }

    /// Gives the current node a step of the game's own for its root motion.
    pub(crate) fn set_own_motion(&mut self, step: glam::DVec2) {
        if let Some(node) = &mut self.mixer.ports[self.mixer.current] {
            node.own_motion = Some(step);
        }
    }
}
