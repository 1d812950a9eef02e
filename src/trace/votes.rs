//! What a frame's clips say of a foot.

use super::{Leaf, Trace};
use crate::character::Character;

/// How many held poses back to look for the clips that they were made of.
const HELD_DEPTH: usize = 6;

/// Summed by the clips' weights.
#[derive(Clone, Copy, Default)]
pub(crate) struct Vote {
    pub planted: f32,
    /// The ground's height above the model's floor, in its units.
    pub ground: f32,
}

impl Leaf<'_> {
    pub fn is_planted(&self, character: &Character, foot: usize) -> bool {
        let track = &self.measured(character).motion.track;
        track.feet[foot].planted[track.step_at(self.phase())]
    }
}

impl Vote {
    pub fn on(character: &Character, trace: &Trace, tick: usize, foot: usize) -> Self {
        let (frame, node) = (trace.frame(tick), character.feet.feet[foot].node);
        let mut vote = Self::before(character, trace, tick + 1, foot, HELD_DEPTH);
        // Where a layer has taken the leg over, the base's clips no longer say where it is.
        for (entry, layer) in trace.legend.layers.iter().zip(frame.layers()).skip(1) {
            if entry.overlay.as_ref().is_some_and(|overlay| overlay.nodes[node] && !overlay.is_additive) {
                let playing = layer.slots().filter(|slot| slot.is_held() || slot.leaves().len() > 0);
                vote.planted *= (1.0 - layer.weight() * playing.map(|slot| slot.weight).sum::<f64>()) as f32;
            }
        }
        if trace.legend.is_a_machine && (frame.y > 0.0 || frame.teleport) {
            vote.planted = 0.0;
        }
        vote
    }

    fn add(&mut self, other: Self, weight: f32) {
        self.planted += weight * other.planted;
        self.ground += weight * other.ground;
    }

    /// A held pose, and what an inertial blend has left, vote as the clips did that they were made from.
    fn before(character: &Character, trace: &Trace, tick: usize, foot: usize, depth: usize) -> Self {
        let (mut vote, last) = (Self::default(), tick.saturating_sub(1));
        let inertia = trace.inertia_at(last).filter(|_| depth > 0 && tick > 0);
        let left = inertia.map_or(0.0, |_| trace.inertia_left(last) as f32);
        if let Some((change, _)) = inertia {
            vote.add(Self::before(character, trace, trace.changes[change].0, foot, depth - 1), left);
        }
        for slot in trace.frame_before(tick).base().slots().filter(|slot| slot.weight > 0.0) {
            let weight = slot.weight as f32 * (1.0 - left);
            for leaf in slot.leaves() {
                let ground = leaf.measured(character).motion.track.feet[foot].ground - character.body.floor;
                vote.add(Self { planted: leaf.is_planted(character, foot).into(), ground }, weight * leaf.share);
            }
            if slot.is_held()
                && depth > 0
                && let Some((since, _)) = trace.last_switch(last)
            {
                vote.add(Self::before(character, trace, *since, foot, depth - 1), weight);
            }
        }
        vote
    }
}
