//! The pose that a layer's clips, held poses and weights make.

use super::caches::Caches;
use super::checkpoints::{ChainStart, Held};
use super::engine::EngineMixing;
use super::keeping::kept_from;
use crate::character::Character;
use crate::rig::pose::{Part, Pose, blend};
use crate::trace::{Frame, Layer, NodeKind, SLACK, Slot, Trace};

pub(super) struct Mixing<'a> {
    character: &'a Character,
    trace: &'a Trace,
    layer: usize,
    is_additive: bool,
    /// Whether any of the layer's states has `keep_unkeyed`.
    may_keep: bool,
    held: Option<Held>,
    /// Room for the pose of a node's further leaf, and of a mixer's further slot.
    leaf_pose: Pose,
    slot_pose: Option<Pose>,
    /// For a game that sent its own clips. The base layer's mixing then stands for all layers.
    engine: Option<Box<EngineMixing<'a>>>,
}

impl<'a> Mixing<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace, layer: usize, part: Part) -> Self {
        let is_additive = trace
            .legend
            .layers
            .get(layer)
            .and_then(|layer| layer.overlay.as_ref())
            .is_some_and(|overlay| overlay.is_additive);
        let mut leaf_pose = character.body.rest_pose();
        leaf_pose.part = part;
        let engine =
            character.engine.as_ref().map(|rules| EngineMixing::new(character, rules, leaf_pose.clone()).into());
        let may_keep = layer == 0 && trace.legend.states.iter().any(|state| state.keeps_unkeyed);
        Self {
            character,
            trace,
            layer,
            is_additive,
            may_keep,
            held: None,
            slot_pose: Some(leaf_pose.clone()),
            leaf_pose,
            engine,
        }
    }

    pub fn part(&self) -> Part {
        self.leaf_pose.part
    }

    /// A buffer to write a pose into.
    pub fn blank(&self) -> Pose {
        self.leaf_pose.clone()
    }

    /// The pose at the end of the tick before. Returns how much of it there is: the base layer's is always whole, and
    /// another has the weight of its ports that play something.
    pub fn before(&mut self, tick: usize, pose: &mut Pose) -> f32 {
        self.before_at(tick, |slot| slot, pose)
    }

    /// The same weights, with each clip so many seconds further on.
    pub fn played_on(&mut self, tick: usize, seconds: f64, pose: &mut Pose) -> f32 {
        self.before_at(tick, |slot| slot.played_on(seconds), pose)
    }

    #[inline]
    fn before_at(&mut self, tick: usize, at: impl Fn(Slot<'a>) -> Slot<'a>, pose: &mut Pose) -> f32 {
        let frame = self.trace.frame_before(tick);
        if frame.layer(self.layer).slots().any(|slot| slot.weight > 0.0 && slot.is_held()) {
            self.resolve(tick.saturating_sub(1));
        }
        self.mix_at(frame, usize::MAX, tick.saturating_sub(1), at, pose)
    }

    /// The same, after any pop that the tick's switch makes.
    pub fn after_switch(&mut self, tick: usize, pose: &mut Pose) -> f32 {
        let Some(slot) = self.popped_to(tick) else { return self.before(tick, pose) };
        self.played(slot, tick, pose);
        self.cover(slot)
    }

    /// The step after the tick before, had the tick's switch not come.
    pub fn unswitched(&mut self, tick: usize, pose: &mut Pose) -> f32 {
        if self.trace.switch_on(self.layer, tick).is_none() {
            return self.before(tick + 1, pose);
        }
        let outgoing = self.trace.frame(tick).layer(self.layer).outgoing();
        self.played(outgoing, tick, pose);
        self.cover(outgoing)
    }

    fn cover(&self, slot: Slot) -> f32 {
        match self.held.as_ref().filter(|_| slot.is_held()) {
            _ if self.layer == 0 => 1.0,
            Some(held) => held.cover,
            None => (slot.leaves().len() > 0).into(),
        }
    }

    /// The node that a tick's switch puts at full weight at once, if it does.
    pub fn popped_to(&self, tick: usize) -> Option<Slot<'a>> {
        let trace = Some(self.trace).filter(|trace| !trace.legend.has_snapshots)?;
        let (switch, layer) = (trace.switch_on(self.layer, tick)?, trace.frame(tick).layer(self.layer));
        if switch.fade.is_inertial() {
            return None;
        }
        if switch.fade.duration == 0.0 {
            return Some(layer.current().rewound(switch.fade.start));
        }
        (switch.interrupted_at.is_some() && !layer.outgoing().is_held())
            .then(|| trace.frame_before(tick).layer(self.layer).current())
    }

    /// One slot's pose alone. Returns false, writing nothing, if the slot is empty.
    pub fn port(&mut self, tick: usize, slot: usize, pose: &mut Pose) -> bool {
        let (slot, tick) =
            (self.trace.frame(tick).layer(self.layer).slot(slot), tick.min(self.trace.len().saturating_sub(1)));
        if slot.is_held() {
            self.resolve(tick);
        }
        slot.node.inspect(|_| self.slot(slot, tick, pose));
        self.carry(tick, pose);
        slot.node.is_some()
    }

    /// Puts the nodes above the bones where a game drew them on a tick.
    pub fn carry(&self, tick: usize, pose: &mut Pose) {
        if let Some((engine, drawn)) = self.engine.as_ref().zip(self.trace.drawn(tick)) {
            engine.carry(drawn, pose);
        }
    }

    /// The pose of a node that plays clips. A clip that the character lacks gives the rest pose.
    pub fn node(&mut self, slot: Slot, pose: &mut Pose) {
        let body = &self.character.body;
        let mut is_first = true;
        for (index, leaf) in slot.leaves().enumerate() {
            if leaf.share <= 0.0 {
                continue;
            }
            let motion = &leaf.measured(self.character).motion;
            let sample = |pose: &mut Pose| {
                motion.sample(body, leaf.phase(), pose);
                if self.is_additive {
                    let mut reference = pose.clone();
                    motion.sample_reference(body, &mut reference);
                    pose.subtract(&reference);
                }
            };
            if std::mem::take(&mut is_first) {
                sample(pose);
            } else {
                sample(&mut self.leaf_pose);
                let is_last = index + 1 == slot.leaves().len();
                let so_far = if is_last {
                    1.0
                } else {
                    1.0 - slot.leaves().skip(index + 1).map(|later| later.share).sum::<f32>()
                };
                blend(pose, &self.leaf_pose, leaf.share / so_far.max(leaf.share));
            }
        }
        if is_first {
            pose.copy_from(&body.rest_pose);
        }
    }

    /// A node's pose on a tick, with what its state keeps of earlier ones.
    #[inline]
    fn played(&mut self, slot: Slot, tick: usize, pose: &mut Pose) {
        self.node(slot, pose);
        if !self.may_keep {
            return;
        }
        let (character, mut left) = (self.character, self.blank());
        for (earlier, nodes) in kept_from(character, self.trace, slot, tick) {
            self.node(earlier, &mut left);
            for node in nodes {
                let morphs = &character.body.rig.skeleton.nodes[node].morphs;
                pose.set_local(node, left.local(node));
                pose.morphs[morphs.clone()].copy_from_slice(&left.morphs[morphs.clone()]);
            }
        }
    }

    /// This layer alone. If it has a held node with any weight, `self.held` must be that node's.
    fn mix(&mut self, frame: Frame<'a>, tick: usize, pose: &mut Pose) -> f32 {
        self.mix_at(frame, 1, tick, |slot| slot, pose)
    }

    /// An engine mixes so many `layers`.
    #[inline]
    fn mix_at(
        &mut self,
        frame: Frame<'a>,
        layers: usize,
        tick: usize,
        at: impl Fn(Slot<'a>) -> Slot<'a>,
        pose: &mut Pose,
    ) -> f32 {
        let Some(mut engine) = self.engine.take() else {
            return self.mix_slots(frame.layer(self.layer), tick, at, pose);
        };
        let drawn = self.trace.drawn(tick);
        engine.gather(frame, layers, at);
        let held = |layer: usize, slot: Slot, pose: &mut Pose| match layer {
            0 => self.slot(slot, tick, pose),
            _ => self.drawn_before_switch(layer, tick, pose),
        };
        engine.mix(frame, drawn, held, pose);
        self.engine = Some(engine);
        1.0
    }

    /// Weights that sum to over 1 are divided by their sum. Whatever they lack of 1 goes to the rest pose.
    #[inline]
    fn mix_slots(&mut self, layer: Layer<'a>, tick: usize, at: impl Fn(Slot<'a>) -> Slot<'a>, pose: &mut Pose) -> f32 {
        let (current, count, mut sum) = (layer.current().index, layer.slots().len(), 0.0);
        let Some(mut other) = self.slot_pose.take() else { return 0.0 };
        for place in 0..count {
            // The current slot comes last.
            let slot = layer.slot(if place + 1 == count { current } else { place + usize::from(place >= current) });
            if slot.weight <= 0.0 || slot.weight.is_nan() {
                continue;
            }
            let slot = at(slot);
            let weight = slot.weight * f64::from(self.cover(slot));
            if weight == 0.0 {
                continue;
            }
            if sum == 0.0 {
                self.slot(slot, tick, pose);
            } else {
                self.slot(slot, tick, &mut other);
                blend(pose, &other, (weight / (sum + weight)) as f32);
            }
            sum += weight;
        }
        if sum < 1.0 - SLACK && self.layer == 0 {
            blend(pose, &self.character.body.rest_pose, 1.0 - sum as f32);
        }
        self.slot_pose = Some(other);
        sum as f32
    }

    #[inline]
    fn slot(&mut self, slot: Slot, tick: usize, pose: &mut Pose) {
        let Some(kind) = slot.definition().filter(|node| node.is_held()).map(|node| node.kind) else {
            return self.played(slot, tick, pose);
        };
        if kind == NodeKind::Drawn && self.character.engine.is_some() && self.trace.drawn(tick).is_some() {
            return self.drawn_before_switch(self.layer, tick, pose);
        }
        let Some(held) = &self.held else { return self.node(slot, pose) };
        let (&(switch_tick, change), clock) = (&self.trace.changes[held.change], &self.trace.clock);
        let half_life = change.switch.map_or(0.0, |switch| switch.fade.half_life);
        if kind != NodeKind::Extrapolated || half_life == 0.0 {
            return pose.copy_from(&held.last);
        }
        // The distance covered by a velocity that halves each half-life, in steps of the frame before the switch.
        let elapsed = clock.step(switch_tick) + clock.between(switch_tick, tick.max(switch_tick));
        let seconds = (1.0 - libm::exp2(-elapsed / half_life)) * half_life / std::f64::consts::LN_2;
        pose.copy_from(&held.earlier);
        blend(pose, &held.last, 1.0 + (seconds * clock.per_second(switch_tick.saturating_sub(1))) as f32);
    }

    /// What the game drew just before a layer's last switch up to a tick.
    fn drawn_before_switch(&self, layer: usize, tick: usize, pose: &mut Pose) {
        let (trace, body) = (self.trace, &self.character.body);
        let since =
            trace.switch_before(layer, trace.changes_in(0..tick + 1).end).map_or(0, |last| trace.changes[last].0);
        pose.copy_from(&body.rest_pose);
        if let Some((rules, drawn)) = self.character.engine.as_ref().zip(trace.drawn(since.saturating_sub(1))) {
            let skeleton = &body.rig.skeleton;
            (0..skeleton.nodes.len()).for_each(|node| pose.set_local(node, rules.drawn_local(skeleton, drawn, node)));
        }
    }

    /// Makes `self.held` that of the last switch up to `tick`. Key mashing chains thousands, so this is a loop.
    fn resolve(&mut self, tick: usize) {
        let (trace, layer, known) = (self.trace, self.layer, self.held.as_ref().map(|held| held.change));
        let last = trace.switch_before(layer, trace.changes_in(0..tick + 1).end);
        let Some(last) = last.filter(|last| known != Some(*last)) else { return };
        let chain = trace.memo::<Caches>().held.chain(self.part(), last, known, |change| {
            let tick = trace.changes[change].0;
            let [outgoing, sooner] =
                [tick, tick.saturating_sub(1)].map(|tick| trace.frame_before(tick).layer(layer).outgoing());
            let share = outgoing.weight.max(if sooner.is_held() { sooner.weight } else { 0.0 });
            Some((trace.switch_before(layer, change).filter(|_| outgoing.is_held())?, share))
        });
        match &chain.start {
            ChainStart::Known => {}
            ChainStart::Checkpoint(held) => self.held = Some(held.clone()),
            ChainStart::Forgotten => self.held = None,
        }
        let mut spare = None;
        for (change, is_right) in chain.in_order() {
            let mut next =
                spare.take().unwrap_or_else(|| Held { change, earlier: self.blank(), last: self.blank(), cover: 1.0 });
            self.link(change, &mut next);
            if is_right {
                trace.memo::<Caches>().held.offer(&next);
            }
            spare = self.held.replace(next);
        }
    }

    /// Works out what a switch holds, given in `self.held` what the switch before it held, if anything.
    fn link(&mut self, change: usize, next: &mut Held) {
        next.change = change;
        let (trace, tick) = (self.trace, self.trace.changes[change].0.saturating_sub(1));
        next.cover = self.mix(trace.frame(tick), tick, &mut next.last);
        // A layer that has only just come in has no earlier pose.
        next.earlier.copy_from(&next.last);
        let held_since_tick = self.held.as_ref().filter(|held| trace.changes[held.change].0 == tick);
        let follows_a_switch =
            trace.switch_before(self.layer, change).is_some_and(|earlier| trace.changes[earlier].0 == tick);
        if let Some(slot) = follows_a_switch.then(|| self.popped_to(tick)).flatten() {
            // The pose jumped on that tick. Its velocity is taken from after the jump, or the jump would be carried on.
            if self.cover(slot) > 0.0 {
                self.played(slot, tick, &mut next.earlier);
            }
        } else if let Some(held) =
            held_since_tick.filter(|held| held.cover > 0.0 && trace.frame(tick).layer(self.layer).outgoing().is_held())
        {
            next.earlier.copy_from(&held.last);
        } else {
            self.mix(trace.frame_before(tick), tick.saturating_sub(1), &mut next.earlier);
        }
    }
}
