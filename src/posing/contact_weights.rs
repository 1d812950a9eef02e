//! What a frame's clips say of each foot.

use crate::character::motion::Track;
use crate::character::{Character, MeasuredClip};
use crate::trace::{Leaf, Trace};

/// How many held poses back to look for the clips that they were made of.
const HELD_DEPTH: usize = 6;
/// The frames are read once for this many feet.
const AT_ONCE: usize = 2;

/// Summed by the clips' weights.
#[derive(Clone, Copy, Default)]
pub(crate) struct ContactWeight {
    pub planted: f32,
    /// The ground's height above the model's floor, in its units.
    pub ground: f32,
}

impl Leaf<'_> {
    /// The character's clip that it plays. For one that the character lacks, that is the rest pose.
    #[inline]
    pub fn measured<'c>(&self, character: &'c Character) -> &'c MeasuredClip {
        &character.clips[self.entry.measured.unwrap_or(character.clips.len() - 1)]
    }

    pub fn is_planted(&self, character: &Character, foot: usize) -> bool {
        let track = &self.measured(character).motion.track;
        track.feet[foot].planted[self.step_in(track)]
    }

    /// A loop that is at its very end has begun its next lap, whichever way its time was rounded.
    #[inline]
    fn step_in(&self, track: &Track) -> usize {
        let phase = self.phase();
        if phase > 1.0 - 1e-5 && self.entry.looping { 0 } else { track.step_at(phase) }
    }
}

impl ContactWeight {
    /// Makes `contacts` those of a tick, one for each foot.
    pub fn count(character: &Character, trace: &Trace, tick: usize, contacts: &mut Vec<Self>) {
        let (frame, feet) = (trace.frame(tick), &character.feet.feet);
        contacts.clear();
        for first in (0..feet.len()).step_by(AT_ONCE) {
            contacts.extend(Self::before(character, trace, tick + 1, first, HELD_DEPTH));
        }
        contacts.truncate(feet.len());
        // Where a layer has taken the leg over, the base's clips no longer say where it is.
        for (index, entry) in trace.legend.layers.iter().enumerate().skip(1) {
            let Some(overlay) = entry.overlay.as_ref().filter(|overlay| !overlay.is_additive) else { continue };
            let layer = frame.layer(index);
            let playing = layer.slots().filter(|slot| slot.is_held() || slot.leaves().len() > 0);
            let left = (1.0 - layer.weight() * playing.map(|slot| slot.weight).sum::<f64>()) as f32;
            contacts
                .iter_mut()
                .zip(feet)
                .filter(|(_, foot)| overlay.nodes[foot.node])
                .for_each(|(contact, _)| contact.planted *= left);
        }
        // A simulated root is at 0 on the ground. A game's may be on any floor.
        if !trace.legend.has_snapshots && (frame.y > 0.0 || frame.teleport) {
            contacts.iter_mut().for_each(|contact| contact.planted = 0.0);
        }
    }

    /// The weights of the feet from `first` on. A held pose, and what an inertial blend has left, count as the clips did that
    /// they were made from.
    fn before(character: &Character, trace: &Trace, tick: usize, first: usize, depth: usize) -> [Self; AT_ONCE] {
        let (mut contacts, last) = ([Self::default(); AT_ONCE], tick.saturating_sub(1));
        let mut add = |others: [Self; AT_ONCE], weight: f32| {
            for (contact, other) in contacts.iter_mut().zip(others) {
                contact.planted += weight * other.planted;
                contact.ground += weight * other.ground;
            }
        };
        let mut left = 0.0;
        if let Some((change, elapsed)) = trace.inertia_at(last).filter(|_| depth > 0 && tick > 0) {
            let (since, change) = &trace.changes[change];
            left = change.switch.as_ref().map_or(0.0, |switch| switch.fade.left_after(elapsed) as f32);
            add(Self::before(character, trace, *since, first, depth - 1), left);
        }
        for slot in trace.frame_before(tick).base().slots() {
            if slot.weight <= 0.0 {
                continue;
            }
            let weight = slot.weight as f32 * (1.0 - left);
            for leaf in slot.leaves() {
                let track = &leaf.measured(character).motion.track;
                let step = leaf.step_in(track);
                let mut of_leaf = [Self::default(); AT_ONCE];
                for (contact, foot) in of_leaf.iter_mut().zip(&track.feet[first..]) {
                    *contact = Self { planted: foot.planted[step].into(), ground: foot.ground - character.body.floor };
                }
                add(of_leaf, weight * leaf.share);
            }
            if slot.is_held()
                && depth > 0
                && let Some((since, _)) = trace.last_switch(last)
            {
                add(Self::before(character, trace, *since, first, depth - 1), weight);
            }
        }
        contacts
    }
}
