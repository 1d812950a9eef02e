//! The nodes of a pose as points.

use glam::{Affine3A, Vec3};

use crate::character::Character;
use crate::rig::pose::{Pose, local_to_model};

/// Each node's origin, in the character's own space.
pub(crate) fn origins(character: &Character, pose: &Pose) -> Vec<Vec3> {
    let body = &character.body;
    let mut matrices: Vec<Affine3A> = body.matrices();
    local_to_model(&body.rig.skeleton, pose, character.placement.character_from_model, &mut matrices);
    matrices.iter().map(|matrix| matrix.translation.into()).collect()
}

/// Each of the body's landmarks, in the character's own space.
pub(crate) fn skin(character: &Character, pose: &Pose) -> Vec<Vec3> {
    let (body, mut matrices) = (&character.body, character.body.matrices());
    local_to_model(&body.rig.skeleton, pose, character.placement.character_from_model, &mut matrices);
    body.landmarks().place(&matrices)
}

/// The node whose skin moves furthest between two poses, how far, and from where to where.
pub(crate) fn furthest_skin(character: &Character, poses: [&Pose; 2]) -> (usize, f64, [Vec3; 2]) {
    let [from, to] = poses.map(|pose| skin(character, pose));
    let (landmark, distance) = longest(from.iter().zip(&to).map(|(from, to)| to - from).enumerate());
    let place = [from, to].map(|points| points.get(landmark).copied().unwrap_or_default());
    (character.body.landmarks().node(landmark), distance, place)
}

/// The node with the longest vector, and that length. Of equals, the parent.
pub(crate) fn longest(vectors: impl DoubleEndedIterator<Item = (usize, Vec3)>) -> (usize, f64) {
    let lengths = vectors.map(|(node, vector)| (node, vector.length())).filter(|(_, length)| length.is_finite());
    lengths.rev().max_by(|a, b| a.1.total_cmp(&b.1)).map_or((0, 0.0), |(node, length)| (node, length.into()))
}

/// The nodes that shape the character: no cameras, lights or IK handles.
pub(crate) fn joints(character: &Character) -> impl DoubleEndedIterator<Item = usize> {
    let shapes = &character.body.shapes;
    (0..shapes.len()).filter(|&node| shapes[node])
}
