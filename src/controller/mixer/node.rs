//! A node with any number of leaves: none for a held pose, one for a clip, more for a blend.

use glam::DVec2;

use super::playhead::{Playhead, Step};
use crate::character::motion::wrap_degrees;
use crate::controller::Clip;
use crate::trace::{ClipId, NodeId};

/// What a new node plays.
pub(crate) struct Start<'a> {
    /// The driver's number for it, which is its place in the legend.
    pub node: NodeId,
    /// Each clip with its share. The shares sum to 1.
    pub leaves: &'a [(ClipId, f64)],
    /// Whether the leaves share one normalized time.
    pub synced: bool,
    pub speed: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Playing {
    /// The clips of one of the driver's nodes.
    Node(NodeId),
    /// The mixer's output on the tick before the switch, still.
    #[default]
    Frozen,
    /// That output, moving on at its last velocity, which decays.
    Extrapolated,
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
    pub playing: Playing,
    pub leaves: Vec<Leaf>,
    pub speed: f64,
    pub synced: bool,
    /// Whether it blends a clip with itself. The first leaf then plays for both, so that events fire once.
    is_one_clip_twice: bool,
    /// Whether `kept_motion` takes the place of its clips' travel. An `Option` would be slow: the unset bytes of a
    /// `None` get multiplied too, and may be a subnormal number.
    is_scripted: bool,
    /// The root motion of each step, for a node with no leaves or one that the game moves.
    kept_motion: DVec2,
}

impl Leaf {
    pub fn clip(&self) -> ClipId {
        self.playhead.clip
    }
}

impl Node {
    /// Makes it a node with no leaves, which goes on giving `root_motion`.
    pub(super) fn hold(&mut self, playing: Playing, root_motion: DVec2) {
        self.leaves.clear();
        let leaves = std::mem::take(&mut self.leaves);
        *self = Self { playing, leaves, speed: 1.0, kept_motion: root_motion, ..Self::default() };
    }

    /// Replaces everything that the node held. `time` is normalized.
    pub(super) fn restart(&mut self, start: &Start, time: f64, clips: &[Clip]) {
        self.hold(Playing::Node(start.node), DVec2::ZERO);
        (self.speed, self.synced) = (start.speed, start.synced);
        self.is_one_clip_twice = matches!(start.leaves, [(first, _), (second, _)] if first == second);
        self.leaves.extend(start.leaves.iter().map(|&(id, share)| {
            let clip = &clips[id.index()];
            let shift = if start.leaves.len() > 1 { clip.shift() } else { 0.0 };
            Leaf { playhead: Playhead::new(id, clip, time + shift), time, earlier: time, shift, share }
        }));
    }

    /// Returns the tick's root motion, times `weight`.
    #[inline]
    pub(super) fn advance(&mut self, weight: f64, step: &mut Step) -> DVec2 {
        let clips = step.clips;
        let duration_of = |leaf: &Leaf| clips[leaf.playhead.clip.index()].duration;
        let is_one_clip_twice = self.is_one_clip_twice;
        let share_of = |index: usize, leaf: &Leaf| if is_one_clip_twice { f64::from(index == 0) } else { leaf.share };
        let leaves = self.leaves.iter().enumerate();
        let mean_duration: f64 = leaves.map(|(index, leaf)| share_of(index, leaf) * duration_of(leaf)).sum();
        let mut root_motion = self.kept_motion * weight;
        for (index, leaf) in self.leaves.iter_mut().enumerate() {
            let weight = weight * share_of(index, leaf);
            leaf.earlier = leaf.time;
            leaf.time += step.dt * self.speed / if self.synced { mean_duration } else { duration_of(leaf) };
            root_motion += leaf.playhead.advance_to(leaf.time + leaf.shift, weight, step);
        }
        if self.is_scripted { self.kept_motion * weight } else { root_motion }
    }

    /// Gives it the step that the game makes, in place of its clips' travel.
    pub fn script(&mut self, step: DVec2) {
        (self.is_scripted, self.kept_motion) = (true, step);
    }

    /// A heading after the turn that the node's clips made in the last step, times `weight`.
    pub(super) fn turned(&self, mut heading: f64, weight: f64, clips: &[Clip]) -> f64 {
        for leaf in &self.leaves {
            let clip = &clips[leaf.playhead.clip.index()];
            if clip.turn.is_still() {
                continue;
            }
            let [from, to] = [leaf.earlier, leaf.time].map(|time| clip.turn.at(time + leaf.shift, clip.looping).x);
            if from != to {
                heading = wrap_degrees(heading + (to - from) * leaf.share * weight);
            }
        }
        heading
    }
}
