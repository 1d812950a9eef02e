//! Poses that come as joints, put on a character's nodes.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use crate::rig::pose::Pose;
use crate::rig::{Skeleton, Transform};

/// Which joint of a captured pose drives each node.
#[derive(Clone, Debug)]
pub(crate) struct Fit {
    /// For each node, its joint and `joint_from_node`: the model's scale, and the turn to the engine's own axes.
    pub drivers: Vec<Option<(usize, Mat3A)>>,
}

/// One joint of a captured pose, which has seven numbers for each.
#[inline]
pub(crate) fn joint_transform(pose: &[f32], joint: usize) -> (Vec3, Quat) {
    (Vec3::from_slice(&pose[7 * joint..]), Quat::from_slice(&pose[7 * joint + 3..]))
}

impl Fit {
    /// Puts each driven node where its joint is. The others keep their local transforms.
    pub fn apply(
        &self,
        skeleton: &Skeleton,
        character_from_model: Affine3A,
        captured: &[f32],
        pose: &mut Pose,
        character_from_node: &mut Vec<Affine3A>,
    ) {
        character_from_node.clear();
        for (index, (node, driver)) in skeleton.nodes.iter().zip(&self.drivers).enumerate() {
            let parent = node.parent.map_or(character_from_model, |parent| character_from_node[parent]);
            let driven = driver.and_then(|(joint, joint_from_node)| {
                let (at, turn) = joint_transform(captured, joint);
                let wanted = Affine3A { matrix3: Mat3A::from_quat(turn) * joint_from_node, translation: at.into() };
                let (scale, rotation, translation) = (parent.inverse() * wanted).to_scale_rotation_translation();
                let local = Transform { translation, rotation: rotation.normalize(), scale };
                (local.translation.is_finite() && local.rotation.is_finite() && scale.is_finite()).then_some(local)
            });
            driven.inspect(|local| pose.set_local(index, *local));
            character_from_node.push(parent * driven.unwrap_or_else(|| pose.local(index)).to_affine());
        }
    }
}
