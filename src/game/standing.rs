//! How a game stands its model on the root, from poses that both the game and its clips give.

use glam::{Affine3A, Quat, Vec3};

use super::axes::Matched;
use super::geometry::{best_yaw, centred, sample_ticks};
use crate::character::{Character, joint_transform};
use crate::posing::Poser;
use crate::trace::{Frame, Trace};

/// A turn within this many degrees of a quarter turn is one.
const SQUARE: f32 = 4.0;
/// An offset under this share of the height is none.
const NO_OFFSET: f32 = 0.01;

pub(super) struct Standing {
    /// In degrees.
    pub yaw: f32,
    /// Of the model's origin from the root, in metres.
    pub offset: Vec3,
    /// The mean distance of the joints from the game's, over all that was sampled. In metres.
    pub miss: f32,
    /// The tick that fits best, and each node's matrix on it.
    pub witness: (usize, Vec<Affine3A>),
}

/// Whether the character has every clip that the base layer plays.
pub(crate) fn is_rebuildable(frame: Frame) -> bool {
    let mut playing = frame.base().slots().filter(|slot| slot.weight > 0.0).peekable();
    playing.peek().is_some() && playing.all(|slot| slot.leaves().all(|leaf| leaf.entry.measured.is_some()))
}

/// `None` if no sampled frame can be rebuilt. The trace's clips must be bound to the character.
pub(super) fn find(character: &Character, trace: &Trace, matched: &Matched, scale: f32) -> Option<Standing> {
    let (mut poser, mut pose) = (Poser::new(character, trace), character.body.rest_pose());
    let height = character.body.height * scale;
    let on_tick = |tick: usize| {
        let mut matrices = character.body.matrices();
        poser.rebuilt(tick, &mut pose);
        character.body.hierarchy.place(&pose, Affine3A::IDENTITY, &mut matrices);
        let pair = |&(node, joint): &(usize, usize)| {
            (Vec3::from(matrices[node].translation) * scale, joint_transform(&trace.poses[tick], joint).0)
        };
        let pairs: Vec<_> = matched.pairs.iter().map(pair).collect();
        let (about_centres, [from, to]) = centred(&pairs);
        let yaw = best_yaw(about_centres.clone());
        let yaw = Some((yaw / 90.0).round() * 90.0).filter(|square| (square - yaw).abs() <= SQUARE).unwrap_or(yaw);
        let turn = Quat::from_rotation_y(yaw.to_radians());
        let miss = about_centres.map(|(from, to)| (turn * from).distance(to)).sum::<f32>() / pairs.len() as f32;
        let offset = (to - turn * from).map(|part| if part.abs() <= NO_OFFSET * height + miss { 0.0 } else { part });
        Standing { yaw, offset, miss, witness: (tick, matrices) }
    };
    let ticks = sample_ticks(trace.poses.len()).filter(|tick| is_rebuildable(trace.frame(*tick)));
    let samples: Vec<Standing> = ticks.map(on_tick).filter(|sample| sample.miss.is_finite()).collect();
    let miss = samples.iter().map(|sample| sample.miss).sum::<f32>() / samples.len() as f32;
    // A clip's travel that the game leaves in looks like an offset, so the smaller offset is the likelier.
    let doubt = |sample: &Standing| sample.miss + 0.1 * sample.offset.length();
    samples.into_iter().min_by(|a, b| doubt(a).total_cmp(&doubt(b))).map(|best| Standing { miss, ..best })
}
