//! How a model stands in the character's space.

use glam::{Affine3A, DVec2, Quat, Vec3};

use crate::character::motion::{Body, Motion, heading_of, turned};
/// A walk further than this many degrees from every axis says nothing clear about the facing.
const FACING_TOLERANCE: f64 = 25.0;

/// From the model's own space to the character's: metres, facing +Z, standing on y = 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub scale: f64,
    /// The heading that the model was authored with, in degrees.
    pub facing: f64,
    pub character_from_model: Affine3A,
    /// The height of the ground. It is 0 unless a game keeps its root elsewhere, as in the middle of a capsule.
    pub floor: f32,
}

impl Placement {
    pub fn new(body: &Body, scale: f64, facing: f64) -> Self {
        let character_from_model = Affine3A::from_scale_rotation_translation(
            Vec3::splat(scale as f32),
            Quat::from_rotation_y(-facing.to_radians() as f32),
            Vec3::Y * (-body.floor * scale as f32),
        );
        Self { scale, facing, character_from_model, floor: 0.0 }
    }

    pub fn guess_scale(body: &Body) -> f64 {
        let height = f64::from(body.height);
        if (0.3..=10.0).contains(&height) {
            return 1.0;
        }
        let powers = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6];
        let miss = |scale: &f64| (height * scale / 1.5).ln().abs();
        powers.into_iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(1.0)
    }

    pub fn guess_facing<'a>(gaits: impl Iterator<Item = &'a Motion>) -> f64 {
        let heading = gaits.map(Motion::velocity).find(|direction| *direction != DVec2::ZERO).map_or(0.0, heading_of);
        let axis = (heading / 90.0).round() * 90.0;
        if (heading - axis).abs() <= FACING_TOLERANCE {
            crate::character::motion::wrap_degrees(axis) + 0.0
        } else {
            0.0
        }
    }

    /// The model's forward direction, in its own space.
    pub fn forward(&self) -> DVec2 {
        turned(DVec2::Y, self.facing)
    }

    /// A ground vector of the model's, in the character's space.
    pub fn place(&self, vector: DVec2) -> DVec2 {
        turned(vector, -self.facing) * self.scale
    }
}
