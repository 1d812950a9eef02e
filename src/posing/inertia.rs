//! Inertial blends: what is left of the last one's difference, on top of the mix.

use super::caches::Caches;
use super::checkpoints::{ChainStart, Held};
use super::layering::Layering;
use crate::character::Character;
use crate::rig::pose::{Difference, Part, Pose, blend, swell};
use crate::trace::Trace;

struct Inertia {
    /// The output before its switch.
    held: Held,
    /// From the new node to that output, at the switch and, had nothing died away, a step later.
    differences: [Difference; 2],
}

/// The mix with its inertial blends.
pub(super) struct Blending<'a> {
    pub layers: Layering<'a>,
    trace: &'a Trace,
    inertia: Option<Inertia>,
}

impl<'a> Blending<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace, part: Part) -> Self {
        Self { layers: Layering::new(character, trace, part), trace, inertia: None }
    }

    /// The pose at the end of the tick before.
    #[inline]
    pub fn before(&mut self, tick: usize, pose: &mut Pose) {
        self.layers.stack(tick, pose, |layer, pose| layer.before(tick, pose));
        self.add_what_is_left(tick, pose);
    }

    /// The same, after any pop that the tick's switch makes.
    pub fn after_switch(&mut self, tick: usize, pose: &mut Pose) {
        self.layers.stack(tick, pose, |layer, pose| layer.after_switch(tick, pose));
        self.add_what_is_left(tick, pose);
    }

    /// As at the end of the tick before.
    #[inline]
    fn add_what_is_left(&mut self, tick: usize, pose: &mut Pose) {
        let Some((change, elapsed)) = tick.checked_sub(1).and_then(|tick| self.trace.inertia_at(tick)) else { return };
        self.resolve(change);
        let (since, change) = self.trace.changes[change];
        let Some((inertia, switch)) = self.inertia.as_ref().zip(change.switch) else { return };
        let carried = swell(elapsed, switch.fade.duration) * self.trace.clock.per_second(since);
        let [first, next] = &inertia.differences;
        pose.add([(first, (switch.fade.left_after(elapsed) - carried) as f32), (next, carried as f32)]);
    }

    /// Each blend begins from what the one before it left, and key mashing chains thousands, so this is a loop.
    fn resolve(&mut self, change: usize) {
        let (trace, known) = (self.trace, self.inertia.as_ref().map(|known| known.held.change));
        if known == Some(change) {
            return;
        }
        let chain = Caches::of(trace).inertial.chain(self.layers.base.part(), change, known, |change| {
            let still_running = |back: usize| trace.inertia_at(trace.changes[change].0.checked_sub(back)?);
            let (earlier, elapsed) = still_running(1).or_else(|| still_running(2))?;
            let fade = trace.changes[earlier].1.switch?.fade;
            Some((earlier, fade.left_after(elapsed).max(1.0 - elapsed / fade.duration)))
        });
        let blank = self.layers.base.blank();
        let at_rest = |change| Held { change, earlier: blank.clone(), last: blank.clone(), cover: 1.0 };
        match &chain.start {
            ChainStart::Known => {}
            ChainStart::Checkpoint(held) => self.begin(held.clone()),
            ChainStart::Forgotten(change) => self.begin(at_rest(*change)),
        }
        for (change, is_right) in chain.in_order() {
            let (mut held, tick) = (at_rest(change), trace.changes[change].0);
            match self.inertia.as_ref().filter(|known| trace.changes[known.held.change].0 + 1 == tick) {
                Some(known) => held.earlier.copy_from(&known.held.last),
                None => self.after_switch(tick.saturating_sub(1), &mut held.earlier),
            }
            self.before(tick, &mut held.last);
            if is_right {
                Caches::of(trace).inertial.offer(&held);
            }
            self.begin(held);
        }
    }

    fn begin(&mut self, held: Held) {
        let (tick, clock) = (self.trace.changes[held.change].0, &self.trace.clock);
        let (mut own, mut carried_on) = (self.layers.base.blank(), held.earlier.clone());
        self.layers.stack(tick, &mut own, |layer, pose| layer.entered(tick, pose));
        let first = Difference::between(&own, &held.last, None);
        blend(
            &mut carried_on,
            &held.last,
            1.0 + (clock.step(tick) * clock.per_second(tick.saturating_sub(1))).min(4.0) as f32,
        );
        self.layers.stack(tick + 1, &mut own, |layer, pose| layer.before(tick + 1, pose));
        let next = Difference::between(&own, &carried_on, Some(&first));
        self.inertia = Some(Inertia { held, differences: [first, next] });
    }
}
