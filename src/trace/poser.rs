//! The pose of any tick, worked out from its row.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Affine3A;

use super::{Row, Trace};
use crate::controller::{Port, Source};
use crate::pose::{Pose, blend, local_to_model};
use crate::sim::Plan;

/// A chain of held poses keeps one in this many, so a seek resolves at most this many links.
const FIRST_STRIDE: usize = 64;
/// Beyond this, every second checkpoint goes.
const CHECKPOINT_BYTES: usize = 16 << 20;

/// What a frozen or extrapolated node holds: the output before its switch, and one step earlier.
#[derive(Clone, Debug)]
struct Held {
    /// The switch's place in the trace's changes.
    change: usize,
    earlier: Pose,
    last: Pose,
}

/// Shared by the copies of one trace.
#[derive(Clone, Debug, Default)]
pub(super) struct Checkpoints(Arc<Mutex<Store>>);

#[derive(Debug, Default)]
struct Store {
    by_change: BTreeMap<usize, Held>,
    doublings: u32,
}

impl Checkpoints {
    fn lock(&self) -> MutexGuard<'_, Store> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn offer(&self, held: &Held) {
        if !held.change.is_multiple_of(FIRST_STRIDE) {
            return;
        }
        let store = &mut *self.lock();
        if store.by_change.len() * 2 * held.last.size_in_bytes() > CHECKPOINT_BYTES {
            store.doublings += 1;
            store.by_change.retain(|change, _| change.is_multiple_of(FIRST_STRIDE << store.doublings));
        }
        if held.change.is_multiple_of(FIRST_STRIDE << store.doublings) {
            store.by_change.insert(held.change, held.clone());
        }
    }
}

/// Works out poses for a trace that was run with this plan. Asking in order of ticks is fastest.
pub(crate) struct Poser<'a> {
    plan: &'a Plan,
    trace: &'a Trace,
    held: Option<Held>,
    second_clip: Pose,
    current_node: Option<Pose>,
}

impl<'a> Poser<'a> {
    pub fn new(plan: &'a Plan, trace: &'a Trace) -> Self {
        let second_clip = plan.character.body.rest_pose();
        Self { plan, trace, held: None, current_node: Some(second_clip.clone()), second_clip }
    }

    /// A buffer to write a pose into.
    pub fn blank(&self) -> Pose {
        self.second_clip.clone()
    }

    /// The mixer's output at the end of a tick.
    pub fn output(&mut self, tick: usize, pose: &mut Pose) {
        self.before(self.trace.len().min(tick + 1), pose);
    }

    /// The mixer's output at the end of the tick before.
    pub fn before(&mut self, tick: usize, pose: &mut Pose) {
        let row = self.trace.row_before(tick);
        if row.previous().source.is_held() && row.current_weight < 1.0 {
            self.resolve(tick - 1);
        }
        self.mix(row, tick.saturating_sub(1), pose);
    }

    /// The output just after a tick's switch, with no time passed. It differs from [`Self::before`] only in a pop.
    pub fn after_switch(&mut self, tick: usize, pose: &mut Pose) {
        match self.popped_to(tick) {
            Some(port) => self.node(&port, pose),
            None => self.before(tick, pose),
        }
    }

    /// The node that a tick's switch puts at full weight at once, if it does.
    pub fn popped_to(&self, tick: usize) -> Option<Port> {
        let index = self.trace.changes_in(tick..tick + 1).next()?;
        let switch = self.trace.changes[index].1.switch?;
        if switch.fade.duration == 0.0 {
            return Some(switch.entry);
        }
        let restarted = switch.interrupted_at.is_some() && !self.trace.rows[tick].previous().source.is_held();
        restarted.then(|| *self.trace.row_before(tick).current())
    }

    /// One port's pose alone. Returns false, writing nothing, if the port is empty.
    pub fn port(&mut self, tick: usize, port: usize, pose: &mut Pose) -> bool {
        let port = &self.trace.row(tick).ports[port];
        match port.source {
            Source::Empty => return false,
            _ if port.source.is_held() => {
                let tick = tick.min(self.trace.len() - 1);
                self.resolve(tick);
                self.held_pose(port, tick, pose);
            }
            _ => self.node(port, pose),
        }
        true
    }

    /// The pose of a node that plays clips.
    pub fn node(&mut self, port: &Port, pose: &mut Pose) {
        let (plan, mut first) = (self.plan, true);
        for (id, time, share) in port.layers(&plan.clips).filter(|layer| layer.2 > 0.0) {
            let (motion, phase) = (&plan.facts[id.index()].motion, plan.clip(id).phase(time));
            if std::mem::take(&mut first) {
                motion.sample(&plan.character.body, phase, pose);
            } else {
                motion.sample(&plan.character.body, phase, &mut self.second_clip);
                blend(pose, &self.second_clip, share);
            }
        }
    }

    /// Fills one matrix a node. With the identity for `space_from_character`, they are in the character's own space.
    pub fn place(&self, pose: &Pose, space_from_character: Affine3A, space_from_node: &mut [Affine3A]) {
        let space_from_model = space_from_character * self.plan.placement.character_from_model;
        local_to_model(&self.plan.character.body.rig.skeleton, pose, space_from_model, space_from_node);
    }

    /// If the row has a held node with any weight, `self.held` must be its own.
    fn mix(&mut self, row: &Row, tick: usize, pose: &mut Pose) {
        if row.current_weight >= 1.0 {
            return self.node(row.current(), pose);
        }
        if row.previous().source.is_held() {
            self.held_pose(row.previous(), tick, pose);
        } else {
            self.node(row.previous(), pose);
        }
        if let Some(mut current) = self.current_node.take() {
            self.node(row.current(), &mut current);
            blend(pose, &current, row.current_weight as f32);
            self.current_node = Some(current);
        }
    }

    fn held_pose(&self, port: &Port, tick: usize, pose: &mut Pose) {
        let Some(held) = &self.held else { return };
        let (switch_tick, change) = &self.trace.changes[held.change];
        let half_life = change.switch.map_or(0.0, |switch| switch.fade.half_life);
        if port.source == Source::Frozen || half_life == 0.0 {
            return pose.copy_from(&held.last);
        }
        // The distance covered by a velocity that halves each half-life, in steps of the last tick.
        let (elapsed, half_life) = ((tick + 1 - switch_tick) as f64, half_life * self.trace.legend.rate);
        let steps = (1.0 - libm::exp2(-elapsed / half_life)) * half_life / std::f64::consts::LN_2;
        pose.copy_from(&held.earlier);
        blend(pose, &held.last, 1.0 + steps as f32);
    }

    fn switch_before(&self, change: usize) -> Option<usize> {
        (0..change).rev().find(|&index| self.trace.changes[index].1.switch.is_some())
    }

    /// Makes `self.held` that of the last switch up to `tick`. Key mashing chains thousands, so this is a loop.
    fn resolve(&mut self, tick: usize) {
        let trace = self.trace;
        let Some(wanted) = self.switch_before(trace.changes_in(0..tick + 1).end) else { return };
        let mut chain = Vec::new();
        let mut link = Some(wanted);
        while let Some(change) = link.filter(|&change| self.held.as_ref().is_none_or(|held| held.change != change)) {
            let stored =
                change.is_multiple_of(FIRST_STRIDE).then(|| trace.checkpoints.lock().by_change.get(&change).cloned());
            if let Some(held) = stored.flatten() {
                self.held = Some(held);
                break;
            }
            chain.push(change);
            link = self
                .switch_before(change)
                .filter(|_| trace.row_before(trace.changes[change].0).previous().source.is_held());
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
        let tick = self.trace.changes[change].0.saturating_sub(1);
        self.mix(&self.trace.rows[tick], tick, &mut next.last);
        let held_since_tick = self.held.as_ref().filter(|held| self.trace.changes[held.change].0 == tick);
        if let Some(port) = self.popped_to(tick) {
            // A pop is no velocity.
            self.node(&port, &mut next.earlier);
        } else if let Some(held) = held_since_tick.filter(|_| self.trace.rows[tick].previous().source.is_held()) {
            next.earlier.copy_from(&held.last);
        } else {
            self.mix(self.trace.row_before(tick), tick.saturating_sub(1), &mut next.earlier);
        }
    }
}
