//! Two ports, a pool and a fade, for nodes with any number of leaves.

mod node;
mod playhead;

use std::sync::Arc;

use glam::DVec2;
use node::Node;
pub(crate) use node::Start;
pub use playhead::PassedEvent;
use playhead::Step;

use super::Clip;
use crate::trace::{Fade, Interrupt, SLACK};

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
    /// Those that the last step passed at a weight above 0: port 0's, then port 1's.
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

/// How a switch came out.
pub(crate) struct Switched {
    /// A hard cut has a duration of 0.
    pub fade: Fade,
    /// If a fade was still running, the weight that it had reached.
    pub interrupted_at: Option<f64>,
    /// Whether a held pose has taken the interrupted node's place.
    pub holds: bool,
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

    /// Makes a new node the current one. The very first goes on port 0 with no fade, and is no switch.
    pub fn play(&mut self, start: &Start, mut fade: Fade) -> Option<Switched> {
        if self.ports[self.current].is_none() {
            self.connect(start, DVec2::ZERO);
            return None;
        }
        let interrupted_at = (self.progress < 1.0).then_some(self.weight);
        if fade.duration <= self.dt + SLACK {
            fade.duration = 0.0;
        }
        let holds = interrupted_at.is_some() && !fade.is_inertial() && fade.interrupt != Interrupt::Restart;
        if holds {
            self.connect(&Start { leaves: &[], synced: true, speed: 1.0, time: 0.0 }, self.root_motion);
        }
        self.current = 1 - self.current;
        self.connect(start, DVec2::ZERO);
        if fade.is_inertial() {
            self.coast = Some(Coast { fade, elapsed: 0.0, excess: self.root_motion });
        } else if holds {
            // The held node keeps the whole step.
            self.coast = None;
        }
        self.fade = fade;
        self.progress = if fade.duration == 0.0 || fade.is_inertial() { 1.0 } else { 0.0 };
        self.weight = self.progress;
        Some(Switched { fade, interrupted_at, holds })
    }

    /// Replaces the current port's node, with one from the pool if that has room for just so many leaves.
    fn connect(&mut self, start: &Start, kept_motion: DVec2) {
        self.pool.extend(self.ports[self.current].take());
        let fitting = self.pool.iter().position(|node| node.leaves.len() == start.leaves.len());
        let mut node = fitting.map(|index| self.pool.swap_remove(index)).unwrap_or_default();
        node.restart(start, &self.clips, kept_motion);
        self.ports[self.current] = Some(node);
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

    pub fn pooled_nodes(&self) -> usize {
        self.pool.len()
    }

    pub fn is_fading(&self) -> bool {
        self.progress < 1.0
    }
}
