//! The two-port mixer, with its nodes, pool and fades. It knows nothing of keys or states, and does no pose maths.
//!
//! Each tick it says which clips play, at what times and with what weights.

mod clip;
mod fade;
mod node;
mod playhead;
mod pool;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::DVec2;

pub(crate) use clip::ClipEvent;
pub use clip::{Clip, ClipId};
pub use fade::{Curve, Fade, Interrupt};
use node::{Node, Start, Step};
pub use node::{Port, Source};
pub use playhead::PassedEvent;
use pool::Pool;

/// The slack in comparisons of times and weights, so that 15 steps of 1/60 make a quarter of a second.
pub(crate) const SLACK: f64 = 1e-6;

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
    clips: Arc<[Clip]>,
    dt: f64,
    ports: [Option<Box<dyn Node>>; 2],
    pool: Pool,
    current: usize,
    fade: Fade,
    progress: f64,
    weight: f64,
    min_event_weight: f64,
    root_motion: DVec2,
    events: Vec<PassedEvent>,
}

impl Controller {
    /// A controller that steps `rate` times a second. A [`ClipId`] is an index into `clips`.
    pub fn new(clips: impl Into<Arc<[Clip]>>, rate: f64) -> Self {
        Self {
            clips: clips.into(),
            dt: 1.0 / rate,
            ports: [None, None],
            pool: Pool::default(),
            current: 0,
            fade: Fade::default(),
            progress: 1.0,
            weight: 1.0,
            min_event_weight: 0.0,
            root_motion: DVec2::ZERO,
            events: Vec::with_capacity(16),
        }
    }

    /// Events fire only from clips whose weight is above this.
    pub fn set_min_event_weight(&mut self, weight: f64) {
        self.min_event_weight = weight;
    }

    /// Switches to a new node. Returns `None` for the very first play, and when the current node plays this already.
    pub fn play(&mut self, play: Play) -> Option<Switch> {
        let Play { source, speed, share, mut fade, .. } = play;
        let start = Start { source, speed, share, time: fade.start, root_motion: self.root_motion };
        let Some(from) = self.ports[self.current].as_ref().map(|node| node.source()) else {
            self.connect(self.current, &start);
            return None;
        };
        if from == source && !play.refresh {
            return None;
        }
        let interrupted_at = (self.progress < 1.0).then_some(self.weight);
        if let Some(held) = interrupted_at.and(fade.interrupt.stand_in()) {
            self.connect(self.current, &Start { source: held, speed: 1.0, ..start });
        }
        self.current = 1 - self.current;
        self.connect(self.current, &start);
        if fade.duration <= self.dt + SLACK {
            fade.duration = 0.0;
        }
        self.fade = fade;
        self.progress = if fade.duration == 0.0 { 1.0 } else { 0.0 };
        self.weight = self.progress;
        Some(Switch { from, entry: self.port(self.current), fade, interrupted_at })
    }

    fn connect(&mut self, port: usize, start: &Start) {
        if let Some(node) = self.ports[port].take() {
            self.pool.release(node);
        }
        self.ports[port] = self.pool.acquire(start, &self.clips);
    }

    /// Steps the fade, then advances both nodes, at weight 0 too.
    pub fn step(&mut self) {
        if self.progress < 1.0 {
            self.progress += self.dt / self.fade.duration;
            if self.progress >= 1.0 - SLACK {
                self.progress = 1.0;
            }
            self.weight = self.fade.curve.weight(self.progress);
        }
        self.events.clear();
        self.root_motion = DVec2::ZERO;
        for port in 0..2 {
            let weight = self.weight(port);
            if let Some(node) = &mut self.ports[port] {
                let (clips, events) = (&*self.clips, &mut self.events);
                let mut step = Step { clips, dt: self.dt, port, min_event_weight: self.min_event_weight, events };
                self.root_motion += node.advance(weight, &mut step);
            }
        }
    }

    /// Sets the current node's playback rate. The outgoing node keeps its own.
    pub fn set_speed(&mut self, speed: f64) {
        if let Some(node) = &mut self.ports[self.current] {
            node.set_speed(speed);
        }
    }

    /// The current node's playback rate.
    pub fn speed(&self) -> f64 {
        self.ports[self.current].as_ref().map_or(1.0, |node| node.speed())
    }

    /// Sets the share of the current node's second clip, if it is a blend.
    pub fn set_share(&mut self, share: f64) {
        if let Some(node) = &mut self.ports[self.current] {
            node.set_share(share);
        }
    }

    /// 0 or 1.
    pub fn current_port(&self) -> usize {
        self.current
    }

    /// What port 0 or 1 holds.
    pub fn port(&self, port: usize) -> Port {
        self.ports[port].as_ref().map_or(Port::EMPTY, |node| node.describe())
    }

    /// The weight of port 0 or 1. The two sum to 1.
    pub fn weight(&self, port: usize) -> f64 {
        if port == self.current { self.weight } else { 1.0 - self.weight }
    }

    /// The last step's root motion, as `[x, z]` in the character's own space.
    pub fn root_motion(&self) -> [f64; 2] {
        self.root_motion.to_array()
    }

    /// The events that the last step passed at a weight above 0: port 0's, then port 1's.
    pub fn events(&self) -> &[PassedEvent] {
        &self.events
    }

    /// The clip with this id.
    pub fn clip(&self, id: ClipId) -> &Clip {
        &self.clips[id.index()]
    }

    /// How many released nodes wait to be used again.
    pub fn pooled_nodes(&self) -> usize {
        self.pool.len()
    }

    pub(crate) fn dt(&self) -> f64 {
        self.dt
    }
}
