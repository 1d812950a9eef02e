//! A node with any number of leaves: none for a held pose, one for a clip, more for a blend.

use glam::DVec2;

use super::playhead::{Playhead, Step};
use crate::character::motion::wrap_degrees;
use crate::controller::Clip;
use crate::trace::ClipId;

/// What a new node plays.
pub(crate) struct Start<'a> {
    /// Each clip with its share. The shares sum to 1.
    pub leaves: &'a [(ClipId, f64)],
    /// Whether the leaves share one normalized time.
    pub synced: bool,
    pub speed: f64,
    /// Normalized.
    pub time: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Leaf {
    playhead: Playhead,
    /// Normalized, and before the shift.
    pub time: f64,
    /// What `time` was before the last step.
    earlier: f64,
    shift: f64,
    pub share: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub leaves: Vec<Leaf>,
    pub speed: f64,
    synced: bool,
    /// The step that the game gives it, in place of its clips' travel.
    pub own_motion: Option<DVec2>,
    /// A node with no leaves goes on giving this root motion.
    kept_motion: DVec2,
}

impl Node {
    /// Replaces everything that the node held.
    pub(super) fn restart(&mut self, start: &Start, clips: &[Clip], kept_motion: DVec2) {
        (self.speed, self.synced, self.kept_motion) = (start.speed, start.synced, kept_motion);
        self.own_motion = None;
        self.leaves.clear();
        self.leaves.extend(start.leaves.iter().map(|&(id, share)| {
            let clip = &clips[id.index()];
            let shift = if start.leaves.len() > 1 { clip.shift() } else { 0.0 };
            Leaf {
                playhead: Playhead::new(id, clip, start.time + shift),
                time: start.time,
                earlier: start.time,
                shift,
                share,
            }
        }));
    }

    /// Returns the tick's root motion, times `weight`.
    #[inline]
    pub(super) fn advance(&mut self, weight: f64, step: &mut Step) -> DVec2 {
        let clips = step.clips;
        let duration_of = |leaf: &Leaf| clips[leaf.playhead.clip.index()].duration;
        let mean_duration: f64 = self.leaves.iter().map(|leaf| leaf.share * duration_of(leaf)).sum();
        let mut root_motion = self.kept_motion * weight;
        for leaf in &mut self.leaves {
            leaf.earlier = leaf.time;
            leaf.time += step.dt * self.speed / if self.synced { mean_duration } else { duration_of(leaf) };
            root_motion += leaf.playhead.advance_to(leaf.time + leaf.shift, weight * leaf.share, step);
        }
        self.own_motion.map_or(root_motion, |own| own * weight)
    }

    /// A heading after the turn that the node's clips made in the last step, times `weight`.
    pub(super) fn turned(&self, mut heading: f64, weight: f64, clips: &[Clip]) -> f64 {
        for leaf in &self.leaves {
            let clip = &clips[leaf.playhead.clip.index()];
            let [from, to] = [leaf.earlier, leaf.time].map(|time| clip.turn.at(time + leaf.shift, clip.looping).x);
            if from != to {
                heading = wrap_degrees(heading + (to - from) * leaf.share * weight);
            }
        }
        heading
    }
}
