//! Pops as a player sees them: from the poses of consecutive frames, with no knowledge of what happened between.

use glam::Vec3;

use super::joints::{longest, skin};
use crate::character::Character;
use crate::trace::{Poser, Trace};
/// How far a joint's step on a tick is from any velocity between those of the ticks before and after, in metres.
/// A lasting change of velocity is within that range, and so is not counted.
pub(crate) fn jump_at(character: &Character, trace: &Trace, tick: usize) -> f64 {
    let mut poser = Poser::new(character, trace);
    let mut pose = poser.blank();
    let ticks = [tick.saturating_sub(2), tick.saturating_sub(1), tick, tick + 1];
    let [earlier, before, now, next] = ticks.map(|tick| {
        poser.output(tick, &mut pose);
        skin(character, &pose)
    });
    let jump = |node: usize| {
        let [last, coming] = [before[node] - earlier[node], next[node] - now[node]];
        (node, beyond(now[node] - before[node], [last, coming]))
    };
    longest((0..now.len()).map(jump)).1
}

/// From the nearest point of a segment to `point`.
pub(super) fn beyond(point: Vec3, [a, b]: [Vec3; 2]) -> Vec3 {
    let along = (point - a).dot(b - a) / (b - a).length_squared().max(f32::MIN_POSITIVE);
    point - a.lerp(b, along.clamp(0.0, 1.0))
}
