//! Two ports, a pool and a fade, for nodes with any number of leaves.

mod node;
mod playhead;

use std::sync::Arc;

use glam::DVec2;
use node::Node;
pub(crate) use node::{Leaf, Playing, Start};
pub use playhead::PassedEvent;
use playhead::Step;

use super::Clip;
use crate::trace::{Fade, Interrupt, NodeId, SLACK, Switch};

#[derive(Clone, Debug)]
pub(crate) struct Mixer {
    pub clips: Arc<[Clip]>,
    pub dt: f64,
    pub min_event_weight: f64,
    /// Its layer's weight, which its events' weights include.
    pub gain: f64,
    pub ports: [Option<Node>; 2],
    pub current: usize,
    /// What the last step put out, in the character's own space.
    pub root_motion: DVec2,
    /// The events that the last step passed at a weight above 0: port 0's, then port 1's.
    pub events: Vec<PassedEvent>,
    /// Released nodes, kept so that steady play allocates nothing.
    pool: Vec<Node>,
    fade: Fade,
    progress: f64,
    /// Weight of the current port; the other has 1 minus this.
    weight: f64,
    coast: Option<Coast>,
    has_turning_clips: bool,
}

/// What an inertial blend has left of the root's old step.
#[derive(Clone, Debug)]
struct Coast {
    fade: Fade,
    elapsed: f64,
    /// The old step, less the new node's first once that is known.
    excess: DVec2,
}

impl Mixer {
    pub fn new(clips: Arc<[Clip]>, dt: f64) -> Self {
        let (ports, root_motion, pool, fade) = Default::default();
        let events = Vec::with_capacity(16);
        Self {
            has_turning_clips: clips.iter().any(|clip| !clip.turn.is_still()),
            clips,
            dt,
            min_event_weight: 0.0,
            gain: 1.0,
            ports,
            current: 0,
            root_motion,
            events,
            pool,
            fade,
            progress: 1.0,
            weight: 1.0,
            coast: None,
        }
    }

    /// Makes a new node the current one, at the time that the fade starts it at. The very first goes on port 0 with no
    /// fade, and is no switch.
    pub fn play(&mut self, start: &Start, mut fade: Fade) -> Option<Switch> {
        let Some(from) = self.node(self.current) else {
            self.connect(start, fade.start);
            return None;
        };
        let interrupted_at = (self.progress < 1.0).then_some(self.weight);
        if fade.duration <= self.dt + SLACK {
            fade.duration = 0.0;
        }
        let holds = interrupted_at.is_some() && !fade.is_inertial() && fade.interrupt != Interrupt::Restart;
        if holds {
            let mut node = self.recycle(0);
            let playing = if fade.interrupt == Interrupt::Freeze { Playing::Frozen } else { Playing::Extrapolated };
            node.hold(playing, self.root_motion);
            self.ports[self.current] = Some(node);
        }
        self.current = 1 - self.current;
        self.connect(start, fade.start);
        if fade.is_inertial() {
            self.coast = Some(Coast { fade, elapsed: 0.0, excess: self.root_motion });
        } else if holds {
            // The held node keeps the whole step.
            self.coast = None;
        }
        self.fade = fade;
        self.progress = if fade.duration == 0.0 || fade.is_inertial() { 1.0 } else { 0.0 };
        self.weight = self.progress;
        Some(Switch::new(Some(from), start.node, fade, interrupted_at))
    }

    fn connect(&mut self, start: &Start, time: f64) {
        let mut node = self.recycle(start.leaves.len());
        node.restart(start, time, &self.clips);
        self.ports[self.current] = Some(node);
    }

    /// Releases the current port's node, and takes one from the pool if that has room for just so many leaves.
    fn recycle(&mut self, leaves: usize) -> Node {
        self.pool.extend(self.ports[self.current].take());
        let fitting = self.pool.iter().position(|node| node.leaves.len() == leaves);
        fitting.map(|index| self.pool.swap_remove(index)).unwrap_or_default()
    }

    /// Sets the current node's playback rate and, if it is a blend, its shares. The outgoing node keeps what it has.
    #[inline]
    pub fn steer(&mut self, speed: f64, shares: impl IntoIterator<Item = f64>) {
        let Some(node) = &mut self.ports[self.current] else { return };
        node.speed = speed;
        if node.leaves.len() > 1 {
            node.leaves.iter_mut().zip(shares).for_each(|(leaf, share)| leaf.share = share);
        }
    }

    /// Steps the fade, then advances both nodes, at weight 0 too.
    #[inline]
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
                self.root_motion += node.advance(weight * self.gain, &mut step);
            }
        }
        if let Some(coast) = &mut self.coast {
            if coast.elapsed == 0.0 {
                coast.excess -= self.root_motion;
            }
            coast.elapsed += self.dt;
            self.root_motion += coast.excess * coast.fade.left_after(coast.elapsed);
            self.coast.take_if(|coast| coast.elapsed >= coast.fade.duration);
        }
    }

    /// A heading, in degrees, after the turn that the clips' roots made in the last step.
    #[inline]
    pub fn turned(&self, heading: f64) -> f64 {
        if !self.has_turning_clips {
            return heading;
        }
        (0..2).fold(heading, |heading, port| {
            self.ports[port].as_ref().map_or(heading, |node| node.turned(heading, self.weight(port), &self.clips))
        })
    }

    #[inline]
    pub fn weight(&self, port: usize) -> f64 {
        if port == self.current { self.weight } else { 1.0 - self.weight }
    }

    /// The driver's number for a port's node. `None` for a port that is empty or holds a pose.
    #[inline]
    pub fn node(&self, port: usize) -> Option<NodeId> {
        if let Playing::Node(node) = self.ports[port].as_ref()?.playing { Some(node) } else { None }
    }

    /// The normalized time of a port's first leaf, or 0.
    #[inline]
    pub fn time(&self, port: usize) -> f64 {
        self.ports[port].as_ref().and_then(|node| node.leaves.first()).map_or(0.0, |leaf| leaf.time)
    }

    /// The current node's playback rate.
    pub fn speed(&self) -> f64 {
        self.ports[self.current].as_ref().map_or(1.0, |node| node.speed)
    }

    pub fn pooled_nodes(&self) -> usize {
        self.pool.len()
    }

    pub fn is_fading(&self) -> bool {
        self.progress < 1.0
    }
}
