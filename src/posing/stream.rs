//! What the smoother is given on each tick of a trace: just what a game would give it.

use glam::Affine3A;

use super::layering::Layering;
use crate::character::Character;
use crate::rig::Transform;
use crate::rig::pose::{Part, Pose};
use crate::runtime::{Frame, Play};
use crate::trace::Trace;

pub(crate) struct Stream<'a> {
    character: &'a Character,
    trace: &'a Trace,
    /// The node that is the smoother's base.
    base: Option<usize>,
    layers: Layering<'a>,
    mixed: Pose,
    joints: Vec<Transform>,
    plays: Vec<Play>,
}

impl<'a> Stream<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace, base: Option<usize>) -> Self {
        let layers = Layering::new(character, trace, Part::ALL);
        Self { character, trace, base, mixed: layers.base.blank(), layers, joints: Vec::new(), plays: Vec::new() }
    }

    /// A tick's frame, with the mixer's joints and morph weights. With no tick, it is the moment before the first.
    pub fn at(&mut self, tick: Option<usize>) -> (Frame<'_>, &mut [Transform], &mut [f32]) {
        let (character, trace, next) = (self.character, self.trace, tick.map_or(0, |tick| tick + 1));
        let (frame, skeleton) = (trace.frame_before(next), &character.body.rig.skeleton);
        self.layers.stack(next, &mut self.mixed, |layer, pose| layer.before(next, pose));
        self.mixed.unpack(skeleton.nodes.len(), &mut self.joints);

        self.plays.clear();
        for (index, layer) in frame.layers().enumerate() {
            for slot in layer.slots().filter(|slot| slot.weight != 0.0) {
                let (id, weight) = ((index << 48 | slot.index << 32) as u64, (layer.weight() * slot.weight) as f32);
                self.plays.extend(slot.is_held().then_some(Play { id, weight, ..Play::default() }));
                self.plays.extend(slot.leaves().map(|leaf| {
                    let length = leaf.entry.duration.unwrap_or(1.0);
                    let is_seamless = leaf.entry.looping && !leaf.measured(character).motion.ends.has_a_seam;
                    Play {
                        id: id + 1 + leaf.clip.index() as u64,
                        time: (leaf.phase() * length) as f32,
                        lap: if is_seamless { length as f32 } else { 0.0 },
                        weight: weight * leaf.share,
                    }
                }));
            }
        }

        let above = self.base.into_iter().flat_map(|base| skeleton.ancestry(base));
        let model_from_base = above.fold(Affine3A::IDENTITY, |below, node| self.joints[node].to_affine() * below);
        let (turn, _) = frame.turn_and_position();
        let base = Affine3A::from_quat(turn) * character.placement.character_from_model * model_from_base;
        let ground = tick.map(|tick| trace.ground(tick)).unwrap_or_default();
        let blend = tick.and_then(|tick| {
            trace.inertia_at(tick).map(|(change, _)| &trace.changes[change]).filter(|(since, _)| *since == tick)
        });
        let frame = Frame {
            seconds: tick.map_or(0.0, |tick| trace.clock.step(tick) as f32),
            plays: &self.plays,
            blend: blend.and_then(|(_, change)| Some(change.switch?.fade.duration as f32)),
            base_axes: base.matrix3,
            base_origin: glam::DVec3::new(frame.x, frame.y.into(), frame.z) + base.translation.as_dvec3(),
            ground_velocity: ground.velocity,
            is_grounded: ground.is_grounded,
        };
        (frame, &mut self.joints, &mut self.mixed.morphs)
    }
}
