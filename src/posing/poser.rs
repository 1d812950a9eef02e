//! The pose of any frame, worked out only when someone looks.

use glam::Affine3A;

use super::inertia::Blending;
use super::locking::Locking;
use crate::character::Character;
use crate::rig::pose::{Part, Pose, local_to_model};
use crate::trace::{Slot, Trace};

/// Poses a character by a trace's layers. Asking in order of ticks is fastest.
pub(crate) struct Poser<'a> {
    character: &'a Character,
    trace: &'a Trace,
    blending: Blending<'a>,
    locking: Option<Locking<'a>>,
    /// Room for fitting a captured pose.
    matrices: Vec<Affine3A>,
}

impl<'a> Poser<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace) -> Self {
        Self { locking: Locking::new(character, trace), ..Self::unlocked(character, trace) }
    }

    /// One that leaves out the foot lock.
    pub fn unlocked(character: &'a Character, trace: &'a Trace) -> Self {
        Self::of_part(character, trace, Part::ALL)
    }

    /// One whose poses place the soles, and may leave out all else.
    pub fn of_legs(character: &'a Character, trace: &'a Trace) -> Self {
        let part = if trace.has_poses() { Part::ALL } else { character.legs_part() };
        Self { locking: Locking::new(character, trace), ..Self::of_part(character, trace, part) }
    }

    fn of_part(character: &'a Character, trace: &'a Trace, part: Part) -> Self {
        Self { character, trace, blending: Blending::new(character, trace, part), locking: None, matrices: Vec::new() }
    }

    pub fn is_locked(&self) -> bool {
        self.locking.is_some()
    }

    /// A buffer to write a pose into.
    pub fn blank(&self) -> Pose {
        self.blending.layers.base.blank()
    }

    /// The pose at the end of a tick: the frame's own if it carries one, and otherwise the mixer's.
    pub fn output(&mut self, tick: usize, pose: &mut Pose) {
        self.before(self.trace.len().min(tick + 1), pose);
    }

    /// The pose at the end of the tick before.
    pub fn before(&mut self, tick: usize, pose: &mut Pose) {
        self.blending.before(tick, pose);
        if let Some((fit, captured)) = self.character.fit.as_ref().zip(self.trace.poses.get(tick.saturating_sub(1))) {
            let (skeleton, placement) = (&self.character.body.rig.skeleton, &self.character.placement);
            fit.apply(skeleton, placement.character_from_model, captured, pose, &mut self.matrices);
        } else if let Some((locking, tick)) = self.locking.as_mut().zip(tick.checked_sub(1)) {
            locking.apply(tick, pose);
        }
    }

    /// What the clips and their weights make of a tick, whatever pose the frame carries.
    pub fn rebuilt(&mut self, tick: usize, pose: &mut Pose) {
        self.blending.before(self.trace.len().min(tick + 1), pose);
    }

    /// The output just after a tick's switch, with no time passed. It differs from [`Self::before`] only in a pop,
    /// which is shown without the foot lock.
    pub fn after_switch(&mut self, tick: usize, pose: &mut Pose) {
        match self.popped_to(tick) {
            Some(_) => self.blending.after_switch(tick, pose),
            None => self.before(tick, pose),
        }
    }

    /// The pose at the end of a tick, had the outgoing nodes played on alone.
    pub fn unswitched(&mut self, tick: usize, pose: &mut Pose) {
        self.blending.layers.stack(tick + 1, pose, |layer, pose| layer.unswitched(tick, pose));
    }

    /// Whether a tick's switch on one layer puts a node at full weight at once.
    pub fn pops_on(&self, layer: usize, tick: usize) -> bool {
        self.blending.layers.mixing(layer).is_some_and(|own| own.popped_to(tick).is_some())
    }

    /// The node that a tick's switch puts at full weight at once, if it does.
    pub fn popped_to(&self, tick: usize) -> Option<Slot<'a>> {
        self.blending.layers.popped_to(tick)
    }

    /// One slot's pose alone. Returns false, writing nothing, if the slot is empty.
    pub fn port(&mut self, tick: usize, slot: usize, pose: &mut Pose) -> bool {
        self.blending.layers.base.port(tick, slot, pose)
    }

    /// Fills one matrix a node. With the identity for `space_from_character`, they are in the character's own space.
    pub fn place(&self, pose: &Pose, space_from_character: Affine3A, space_from_node: &mut [Affine3A]) {
        let space_from_model = space_from_character * self.character.placement.character_from_model;
        local_to_model(&self.character.body.rig.skeleton, pose, space_from_model, space_from_node);
    }
}
