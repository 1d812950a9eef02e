//! The pose that a layer's clips, held poses and weights make.

use super::checkpoints::Held;
use super::{Layer, NodeKind, SLACK, Slot, Trace};
use crate::character::Character;
use crate::pose::{Pose, blend};

pub(super) struct Mixing<'a> {
    character: &'a Character,
    trace: &'a Trace,
    held: Option<Held>,
    /// Room for the pose of a node's further leaf, and of a mixer's further slot.
    leaf_pose: Pose,
    slot_pose: Option<Pose>,
}

impl<'a> Mixing<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace) -> Self {
        let leaf_pose = character.body.rest_pose();
        Self { character, trace, held: None, slot_pose: Some(leaf_pose.clone()), leaf_pose }
    }

    /// A buffer to write a pose into.
    pub fn blank(&self) -> Pose {
        self.leaf_pose.clone()
    }

    /// The pose at the end of the tick before.
    pub fn before(&mut self, tick: usize, pose: &mut Pose) {
        let layer = self.trace.frame_before(tick).base();
        if layer.slots().any(|slot| slot.weight > 0.0 && slot.is_held()) {
            self.resolve(tick.saturating_sub(1));
        }
        self.mix(layer, tick.saturating_sub(1), pose);
    }

    /// The nodes that an inertial switch on this tick brings in, as they are before its step.
    pub fn entered(&mut self, tick: usize, start: f64, pose: &mut Pose) {
        let clock = &self.trace.clock;
        let earlier = |slot: &Slot| if clock.is_stamped() { slot.time - slot.speed * clock.step(tick) } else { start };
        self.mix_at(self.trace.frame(tick).base(), tick, |slot| slot.rewound(earlier(&slot)), pose);
    }

    /// The node that a tick's switch puts at full weight at once, if it does.
    pub fn popped_to(&self, tick: usize) -> Option<Slot<'a>> {
        let trace = Some(self.trace).filter(|trace| !trace.clock.is_stamped())?;
        let switch = trace
            .switch_before(trace.changes_in(0..tick + 1).end)
            .map(|index| &trace.changes[index])
            .filter(|change| change.0 == tick)?
            .1
            .switch?;
        let layer = trace.frame(tick).base();
        if switch.fade.is_inertial() {
            return None;
        }
        if switch.fade.duration == 0.0 {
            return Some(layer.current().rewound(switch.fade.start));
        }
        (switch.interrupted_at.is_some() && !layer.outgoing().is_held())
            .then(|| trace.frame_before(tick).base().current())
    }

    /// One slot's pose alone. Returns false, writing nothing, if the slot is empty.
    pub fn port(&mut self, tick: usize, slot: usize, pose: &mut Pose) -> bool {
        let (slot, tick) = (self.trace.frame(tick).base().slot(slot), tick.min(self.trace.len().saturating_sub(1)));
        if slot.is_held() {
            self.resolve(tick);
        }
        slot.node.inspect(|_| self.slot(slot, tick, pose)).is_some()
    }

    /// The pose of a node that plays clips. A clip that the character lacks gives the rest pose.
    pub fn node(&mut self, slot: Slot, pose: &mut Pose) {
        let body = &self.character.body;
        let mut is_first = true;
        for (index, leaf) in slot.leaves().enumerate().filter(|(_, leaf)| leaf.share > 0.0) {
            let motion = &leaf.measured(self.character).motion;
            if std::mem::take(&mut is_first) {
                motion.sample(body, leaf.phase(), pose);
            } else {
                motion.sample(body, leaf.phase(), &mut self.leaf_pose);
                let so_far = 1.0 - slot.leaves().skip(index + 1).map(|later| later.share).sum::<f32>();
                blend(pose, &self.leaf_pose, leaf.share / so_far.max(leaf.share));
            }
        }
        if is_first {
            pose.copy_from(&body.rest_pose);
        }
    }

    /// Weights that sum to over 1 are divided by their sum. Whatever they lack of 1 goes to the rest pose.
    /// If the layer has a held node with any weight, `self.held` must be that node's.
    fn mix(&mut self, layer: Layer, tick: usize, pose: &mut Pose) {
        self.mix_at(layer, tick, |slot| slot, pose);
    }

    #[inline]
    fn mix_at(&mut self, layer: Layer, tick: usize, at: impl Fn(Slot) -> Slot, pose: &mut Pose) {
        let (current, mut sum) = (layer.current(), 0.0);
        let Some(mut other) = self.slot_pose.take() else { return };
        for slot in layer
            .slots()
            .filter(|slot| slot.index != current.index)
            .chain([current])
            .filter(|slot| slot.weight > 0.0)
            .map(at)
        {
            if sum == 0.0 {
                self.slot(slot, tick, pose);
            } else {
                self.slot(slot, tick, &mut other);
                blend(pose, &other, (slot.weight / (sum + slot.weight)) as f32);
            }
            sum += slot.weight;
        }
        if sum < 1.0 - SLACK {
            blend(pose, &self.character.body.rest_pose, 1.0 - sum as f32);
        }
        self.slot_pose = Some(other);
    }

    #[inline]
    fn slot(&mut self, slot: Slot, tick: usize, pose: &mut Pose) {
        let Some(held) = self.held.as_ref().filter(|_| slot.is_held()) else { return self.node(slot, pose) };
        let (&(switch_tick, change), clock) = (&self.trace.changes[held.change], &self.trace.clock);
        let half_life = change.switch.map_or(0.0, |switch| switch.fade.half_life);
        if slot.definition().is_some_and(|node| node.kind == NodeKind::Frozen) || half_life == 0.0 {
            return pose.copy_from(&held.last);
        }
        // The distance covered by a velocity that halves each half-life, in steps of the frame before the switch.
        let elapsed = clock.step(switch_tick) + clock.between(switch_tick, tick.max(switch_tick));
        let seconds = (1.0 - libm::exp2(-elapsed / half_life)) * half_life / std::f64::consts::LN_2;
        pose.copy_from(&held.earlier);
        blend(pose, &held.last, 1.0 + (seconds * clock.per_second(switch_tick.saturating_sub(1))) as f32);
    }

    /// Makes `self.held` that of the last switch up to `tick`. Key mashing chains thousands, so this is a loop.
    fn resolve(&mut self, tick: usize) {
        let trace = self.trace;
        let mut chain = Vec::new();
        let mut link = trace.switch_before(trace.changes_in(0..tick + 1).end);
        while let Some(change) = link.filter(|&change| self.held.as_ref().is_none_or(|held| held.change != change)) {
            if let Some(held) = trace.checkpoints.get(change) {
                self.held = Some(held);
                break;
            }
            chain.push(change);
            link = trace
                .switch_before(change)
                .filter(|_| trace.frame_before(trace.changes[change].0).base().outgoing().is_held());
        }
        let mut spare = None;
        for change in chain.into_iter().rev() {
            let mut next = spare.take().unwrap_or_else(|| Held { change, earlier: self.blank(), last: self.blank() });
            self.link(change, &mut next);
            trace.checkpoints.offer(&next);
            spare = self.held.replace(next);
        }
    }

    /// Works out what a switch holds, given in `self.held` what the switch before it held, if anything.
    fn link(&mut self, change: usize, next: &mut Held) {
        next.change = change;
        let (trace, tick) = (self.trace, self.trace.changes[change].0.saturating_sub(1));
        self.mix(trace.frame(tick).base(), tick, &mut next.last);
        let held_since_tick = self.held.as_ref().filter(|held| trace.changes[held.change].0 == tick);
        let follows_a_switch = trace.switch_before(change).is_some_and(|earlier| trace.changes[earlier].0 == tick);
        if let Some(slot) = follows_a_switch.then(|| self.popped_to(tick)).flatten() {
            // The pose jumped on that tick. Its velocity is taken from after the jump, or the jump would be carried on.
            self.node(slot, &mut next.earlier);
        } else if let Some(held) = held_since_tick.filter(|_| trace.frame(tick).base().outgoing().is_held()) {
            next.earlier.copy_from(&held.last);
        } else {
            self.mix(trace.frame_before(tick).base(), tick.saturating_sub(1), &mut next.earlier);
        }
    }
}
