//! How a clip's last pose compares with its first.

use glam::{Affine3A, Vec3};

use super::{Body, Feet, Motion};
use crate::rig::pose::local_to_model;

/// A clip that ends further than this share of the height from where it began was never meant to loop.
const WIDE_OPEN: f32 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ends {
    /// Whether it ends in quite another pose, as a death does.
    pub are_far_apart: bool,
    /// How far the body has turned about +Y, in degrees.
    pub turn: f32,
}

impl Ends {
    pub(super) fn measure(body: &Body, feet: &Feet, motion: &Motion) -> Self {
        let mut pose = body.rest_pose();
        let [first, last] = [0.0, 1.0].map(|phase| {
            let mut matrices = body.matrices();
            motion.sample(body, phase, &mut pose);
            local_to_model(&body.rig.skeleton, &pose, Affine3A::IDENTITY, &mut matrices);
            matrices
        });
        let nodes = || (0..first.len()).filter(|&node| body.shapes[node]);
        let are_far_apart =
            nodes().any(|node| first[node].translation.distance(last[node].translation) > WIDE_OPEN * body.height);
        let hips = nodes().rfind(|&node| super::root::carries_all(body, feet, node));
        let turn = hips.map(|hips| {
            let ahead = (last[hips].matrix3 * first[hips].matrix3.inverse()) * Vec3::Z;
            ahead.x.atan2(ahead.z).to_degrees()
        });
        Self { are_far_apart, turn: turn.filter(|turn| turn.is_finite()).unwrap_or(0.0) }
    }
}
