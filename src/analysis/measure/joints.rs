//! A pose as points, and how far they move.

use glam::{Affine3A, Vec3};

use crate::character::Character;
use crate::posing::Poser;
use crate::rig::pose::Pose;
use crate::rig::pose::skin::for_each_vertex;
use crate::trace::Trace;

/// Each node's origin, in the character's space.
pub(crate) fn origins(character: &Character, pose: &Pose) -> Vec<Vec3> {
    let body = &character.body;
    let mut matrices: Vec<Affine3A> = body.matrices();
    body.hierarchy.place(pose, character.placement.character_from_model, &mut matrices);
    matrices.iter().map(|matrix| matrix.translation.into()).collect()
}

/// Each of the body's landmarks, in the character's space.
pub(crate) fn skin(character: &Character, pose: &Pose) -> Vec<Vec3> {
    let (body, mut matrices) = (&character.body, character.body.matrices());
    body.hierarchy.place(pose, character.placement.character_from_model, &mut matrices);
    body.landmarks().place(&matrices)
}

/// The node whose skin moves furthest between two poses, how far, and from where to where.
pub(crate) fn furthest_skin(character: &Character, poses: [&Pose; 2]) -> (usize, f64, [Vec3; 2]) {
    let [from, to] = poses.map(|pose| skin(character, pose));
    let (landmark, distance) = longest(from.iter().zip(&to).map(|(from, to)| to - from).enumerate());
    let place = [from, to].map(|points| points.get(landmark).copied().unwrap_or_default());
    let by_joints = (character.body.landmarks().node(landmark), distance, place);
    furthest_morphed(character, poses).filter(|(_, morphed, _)| *morphed > distance).unwrap_or(by_joints)
}

/// The same for what morph targets alone move, which may be any vertex.
fn furthest_morphed(character: &Character, [from, to]: [&Pose; 2]) -> Option<(usize, f64, [Vec3; 2])> {
    from.morphs.iter().zip(&to.morphs).find(|(from, to)| (*from - *to).abs() > 0.01)?;
    let (rig, mut matrices) = (&character.body.rig, character.body.matrices());
    character.body.hierarchy.place(to, character.placement.character_from_model, &mut matrices);
    let [before, after] = [from, to].map(|pose| {
        let mut vertices = Vec::new();
        for_each_vertex(rig, &matrices, &pose.morphs, |at, node| vertices.push((at, node)));
        vertices
    });
    let (vertex, distance) = longest(before.iter().zip(&after).map(|((from, _), (to, _))| to - from).enumerate());
    let ((from, node), (to, _)) = (before.get(vertex)?, after[vertex]);
    Some((*node, distance, [*from, to]))
}

/// The node with the longest vector, and that length. A parent wins a tie.
pub(crate) fn longest(vectors: impl DoubleEndedIterator<Item = (usize, Vec3)>) -> (usize, f64) {
    let lengths = vectors.map(|(node, vector)| (node, vector.length())).filter(|(_, length)| length.is_finite());
    lengths.rev().max_by(|(_, a), (_, b)| a.total_cmp(b)).map_or((0, 0.0), |(node, length)| (node, length.into()))
}

/// The nodes that shape the character: no cameras, lights or IK handles.
pub(crate) fn joints(character: &Character) -> impl DoubleEndedIterator<Item = usize> {
    let shapes = &character.body.shapes;
    (0..shapes.len()).filter(|&node| shapes[node])
}

/// A pop as a player sees it: how far a joint's step is from any between those of the ticks before and after, in metres.
/// A lasting change of velocity is within that range, and so is not counted.
pub(crate) fn jump_at(character: &Character, trace: &Trace, tick: usize) -> f64 {
    jump_of(character, trace, tick, Poser::output)
}

/// The same for the poses that `pose_of` gives.
pub(super) fn jump_of<'a>(
    character: &'a Character,
    trace: &'a Trace,
    tick: usize,
    pose_of: fn(&mut Poser<'a>, usize, &mut Pose),
) -> f64 {
    let mut poser = Poser::new(character, trace);
    let mut pose = poser.blank();
    let ticks = [tick.saturating_sub(2), tick.saturating_sub(1), tick, tick + 1];
    let [earlier, before, now, next] = ticks.map(|tick| {
        pose_of(&mut poser, tick, &mut pose);
        skin(character, &pose)
    });
    let jump = |node: usize| {
        let [last, coming] = [before[node] - earlier[node], next[node] - now[node]];
        (node, beyond(now[node] - before[node], [last, coming]))
    };
    let (_, distance) = longest((0..now.len()).map(jump));
    distance
}

/// The vector from the nearest point of a segment to `point`.
pub(super) fn beyond(point: Vec3, [a, b]: [Vec3; 2]) -> Vec3 {
    let along = (point - a).dot(b - a) / (b - a).length_squared().max(f32::MIN_POSITIVE);
    point - a.lerp(b, along.clamp(0.0, 1.0))
}
