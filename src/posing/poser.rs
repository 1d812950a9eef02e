//! The pose of any frame, worked out only when someone looks.

use std::ops::Range;

use glam::Affine3A;

use super::caches::STRETCH;
use super::layering::Layering;
use super::smoothing::Smoothed;
use crate::character::{Character, MeasuredClip};
use crate::rig::pose::{Difference, Part, Pose};
use crate::trace::{Leaf, Slot, Trace};

impl Leaf<'_> {
    /// The character's clip that it plays. For one that the character lacks, that is the rest pose.
    #[inline]
    pub fn measured<'c>(&self, character: &'c Character) -> &'c MeasuredClip {
        &character.clips[self.entry.measured.unwrap_or(character.clips.len() - 1)]
    }
}

/// Poses a character by a trace's layers. Asking in order of ticks is fastest.
pub(crate) struct Poser<'a> {
    character: &'a Character,
    trace: &'a Trace,
    layers: Layering<'a>,
    /// Made when it is first needed.
    smoothed: Option<Box<Smoothed<'a>>>,
    /// Room for fitting a captured pose.
    matrices: Vec<Affine3A>,
}

impl<'a> Poser<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace) -> Self {
        Self::of_part(character, trace, Part::ALL)
    }

    /// One whose poses place the soles, and may leave out all else.
    pub fn of_legs(character: &'a Character, trace: &'a Trace) -> Self {
        let part = if trace.has_poses() { Part::ALL } else { character.legs_part() };
        Self::of_part(character, trace, part)
    }

    fn of_part(character: &'a Character, trace: &'a Trace, part: Part) -> Self {
        Self { character, trace, layers: Layering::new(character, trace, part), smoothed: None, matrices: Vec::new() }
    }

    /// A buffer to write a pose into.
    pub fn blank(&self) -> Pose {
        self.layers.base.blank()
    }

    /// The pose at the end of a tick: the frame's own if it carries one, and otherwise the mixer's.
    pub fn output(&mut self, tick: usize, pose: &mut Pose) {
        self.before(self.trace.len().min(tick + 1), pose);
    }

    /// The pose at the end of the tick before.
    pub fn before(&mut self, tick: usize, pose: &mut Pose) {
        if let Some(tick) = tick.checked_sub(1).filter(|tick| self.is_smoothed(*tick)) {
            return self
                .smoothed
                .get_or_insert_with(|| Smoothed::new(self.character, self.trace).into())
                .pose(tick, pose);
        }
        self.mixed_before(tick, pose);
        if let Some((fit, captured)) = self.character.fit.as_ref().zip(self.trace.poses.get(tick.saturating_sub(1))) {
            let (skeleton, placement) = (&self.character.body.rig.skeleton, &self.character.placement);
            fit.apply(skeleton, placement.character_from_model, captured, pose, &mut self.matrices);
        }
    }

    /// Has the smoother work out some ticks before they are asked for.
    pub fn smooth(&mut self, ticks: Range<usize>) {
        let (mut pose, end) = (self.blank(), ticks.end.min(self.trace.len()));
        (ticks.start..end).step_by(STRETCH).chain(end.checked_sub(1)).for_each(|tick| self.output(tick, &mut pose));
    }

    /// Whether the smoother may change a tick's pose. It never changes one that a game drew.
    pub fn is_smoothed(&self, tick: usize) -> bool {
        !self.trace.has_poses() && (self.character.smoothing.is_on() || self.trace.inertia_at(tick).is_some())
    }

    fn mixed_before(&mut self, tick: usize, pose: &mut Pose) {
        self.layers.stack(tick, pose, |layer, pose| layer.before(tick, pose));
    }

    /// What the clips and their weights make of a tick, whatever pose the frame carries, and before the smoother.
    pub fn rebuilt(&mut self, tick: usize, pose: &mut Pose) {
        self.mixed_before(self.trace.len().min(tick + 1), pose);
    }

    /// What the clips would make of a tick so many seconds later, if no weight moved.
    pub fn played_on(&mut self, tick: usize, seconds: f64, pose: &mut Pose) {
        self.layers.stack(tick + 1, pose, |layer, pose| layer.played_on(tick + 1, seconds, pose));
    }

    /// Puts the nodes above the bones, which a game's scripts move, where they were on a tick.
    pub fn carry(&self, tick: usize, pose: &mut Pose) {
        self.layers.base.carry(tick, pose);
    }

    /// The output just after a tick's switch, with no time passed. It differs from [`Self::before`] only in a pop.
    pub fn after_switch(&mut self, tick: usize, pose: &mut Pose) {
        if self.popped_to(tick).is_none() {
            return self.before(tick, pose);
        }
        self.layers.stack(tick, pose, |layer, pose| layer.after_switch(tick, pose));
        self.smooth_as_before(tick, pose);
    }

    /// The pose at the end of a tick, had the outgoing nodes played on alone.
    pub fn unswitched(&mut self, tick: usize, pose: &mut Pose) {
        self.layers.stack(tick + 1, pose, |layer, pose| layer.unswitched(tick, pose));
        self.smooth_as_before(tick, pose);
    }

    /// Adds what the smoother added at the end of the tick before.
    fn smooth_as_before(&mut self, tick: usize, pose: &mut Pose) {
        if tick > 0 && self.is_smoothed(tick - 1) {
            let [mut mixed, mut drawn] = [self.blank(), self.blank()];
            self.mixed_before(tick, &mut mixed);
            self.before(tick, &mut drawn);
            pose.add([(&Difference::between(&mixed, &drawn), 1.0)]);
        }
    }

    /// Whether a tick's switch on one layer puts a node at full weight at once, and nothing hides that.
    pub fn pops_on(&self, layer: usize, tick: usize) -> bool {
        self.shows_pops(tick) && self.layers.mixing(layer).is_some_and(|own| own.popped_to(tick).is_some())
    }

    /// The node that a tick's switch puts at full weight at once, if it does and nothing hides that.
    pub fn popped_to(&self, tick: usize) -> Option<Slot<'a>> {
        self.layers.popped_to(tick).filter(|_| self.shows_pops(tick))
    }

    fn shows_pops(&self, tick: usize) -> bool {
        let is_blended = self.trace.inertia_at(tick).is_some_and(|(change, _)| self.trace.changes[change].0 == tick);
        let pops = self.character.smoothing.pops;
        !(is_blended || (pops.enabled && pops.duration > self.trace.clock.step(tick)))
    }

    /// One slot's pose alone. Returns false, writing nothing, if the slot is empty.
    pub fn port(&mut self, tick: usize, slot: usize, pose: &mut Pose) -> bool {
        self.layers.base.port(tick, slot, pose)
    }

    /// Fills one matrix a node. With the identity for `space_from_character`, they are in the character's own space.
    pub fn place(&self, pose: &Pose, space_from_character: Affine3A, space_from_node: &mut [Affine3A]) {
        let space_from_model = space_from_character * self.character.placement.character_from_model;
        self.character.body.hierarchy.place(pose, space_from_model, space_from_node);
    }
}
