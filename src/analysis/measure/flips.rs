//! A joint that a blend flips, as the shorter way between two of its clips changes side.

use super::JumpCause;
use crate::character::Character;
use crate::game::is_rebuildable;
use crate::posing::Poser;
use crate::rig::pose::Pose;
use crate::trace::{Frame, Slot, Trace};

/// A joint has flipped if it turns by this many degrees more than any of its clips turns it.
const FLIP: f32 = 12.0;
/// Two poses are at most 180° apart, and a blend of their quaternions is a little faster than even in its middle.
const WHOLE_BLEND: f32 = 230.0;

fn degrees(agreement: f32) -> f32 {
    2.0 * libm::acosf(agreement.min(1.0)).to_degrees()
}

fn is_mixed(frame: Frame) -> bool {
    let layer = frame.base();
    let parts = |slot: Slot| usize::from(slot.is_held()) + slot.leaves().filter(|leaf| leaf.share > 0.0).count();
    layer.slots().filter(|slot| slot.weight > 0.0).map(parts).sum::<usize>() > 1
}

pub(super) struct Flips<'a> {
    character: &'a Character,
    trace: &'a Trace,
    /// Room for the mix on two ticks, and for one of its clips.
    mixed: [Pose; 2],
    alone: [Pose; 2],
    /// Room for each node's least agreement in any clip.
    in_clips: Vec<f32>,
}

impl<'a> Flips<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace) -> Self {
        let room = || [(); 2].map(|()| character.body.rest_pose());
        Self { character, trace, mixed: room(), alone: room(), in_clips: vec![1.0; character.body.shapes.len()] }
    }

    /// The joint that the mix turns much further between two ticks than its clips and their weights do.
    pub fn between(&mut self, poser: &mut Poser, ticks: [usize; 2]) -> Option<JumpCause> {
        let (character, body, frames) =
            (self.character, &self.character.body, ticks.map(|tick| self.trace.frame(tick)));
        if !frames.iter().all(|frame| is_mixed(*frame) && is_rebuildable(*frame)) {
            return None;
        }
        ticks.iter().zip(&mut self.mixed).for_each(|(tick, pose)| poser.rebuilt(*tick, pose));
        let ([was, is], [from_pose, to_pose]) = (&self.mixed, &mut self.alone);
        if degrees(is.least_agreement(was)) <= FLIP {
            return None;
        }
        self.in_clips.fill(1.0);
        let layers = || frames[0].layers().zip(frames[1].layers());
        let mut turnover: f64 = layers().map(|(was, is)| (is.weight() - was.weight()).abs()).sum();
        let shown = layers().filter(|(was, is)| was.weight().max(is.weight()) > 0.0);
        let slots = shown.flat_map(|(was, is)| is.slots().map(move |slot| (was.slot(slot.index), slot)));
        for (before, slot) in slots.filter(|(_, slot)| slot.weight > 0.0) {
            let had = if before.node == slot.node { before.weight } else { 0.0 };
            turnover += (slot.weight - had).max(0.0);
            for (from, to) in before.leaves().zip(slot.leaves()).filter(|_| had > 0.0) {
                turnover += f64::from((to.share - from.share).max(0.0));
                to.measured(character).motion.sample(body, from.phase(), from_pose);
                to.measured(character).motion.sample(body, to.phase(), to_pose);
                self.in_clips
                    .iter_mut()
                    .zip(to_pose.agreement(from_pose))
                    .for_each(|(least, one)| *least = least.min(one));
            }
        }
        let explained = FLIP + WHOLE_BLEND * turnover as f32;
        let turns = is.agreement(was).zip(&self.in_clips).enumerate().filter(|(node, _)| body.shapes[*node]);
        turns
            .map(|(node, (mixed, in_clips))| (node, degrees(mixed), degrees(mixed) - degrees(*in_clips)))
            .filter(|(.., excess)| *excess > explained)
            .max_by(|(.., a), (.., b)| a.total_cmp(b))
            .map(|(node, degrees, _)| JumpCause::Flip { node, degrees })
    }
}
