//! What to draw in one frame, and the camera that sees it.

use std::sync::Arc;

use eframe::egui::{Color32, Pos2, Rect, vec2};
use glam::camera::rh::proj::directx::perspective_infinite;
use glam::{Affine3A, Mat3, Mat4, Vec2, Vec3};

use super::Drawable;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Look {
    /// In the model's own materials.
    Solid,
    /// Opaque and lit, in one colour.
    Tinted(Color32),
    /// See-through by the colour's alpha, and without a shadow. An opaque figure in the same place hides it.
    Ghost(Color32),
}

#[derive(Clone, Debug)]
pub(crate) struct Figure {
    /// One matrix for each node of the rig, with scale, facing and position applied.
    pub world_from_node: Vec<Affine3A>,
    /// The weight of each of the rig's morph targets.
    pub morphs: Vec<f32>,
    pub look: Look,
}

/// A flat mark on the ground. Points are (x, z), and all sizes are in metres.
#[derive(Clone, Debug)]
pub(crate) enum Mark {
    Line {
        points: Vec<Vec2>,
        width: f32,
        color: Color32,
    },
    Footprint {
        /// The middle of the sole.
        at: Vec2,
        /// Degrees: 0 is +Z and 90 is +X.
        heading: f32,
        length: f32,
        color: Color32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stage {
    pub sky: Color32,
    pub ground: Color32,
    /// The lines a metre apart. The finer ones are fainter.
    pub grid: Color32,
}

#[derive(Clone)]
pub(crate) struct Scene {
    pub drawable: Arc<Drawable>,
    pub camera: Camera,
    /// The character's height, which sizes the shadow and the fade of the grid.
    pub height: f32,
    pub figures: Vec<Figure>,
    /// The nodes whose meshes are left out.
    pub hidden: Vec<usize>,
    /// Later marks cover earlier ones.
    pub marks: Vec<Mark>,
    pub stage: Stage,
}

impl Scene {
    /// Where stage space has its origin in the world.
    pub(super) fn origin(&self) -> Vec3 {
        self.camera.target.with_y(0.0)
    }

    /// How far from the origin the ground has faded into the sky.
    pub(super) fn ground_radius(&self) -> f32 {
        (self.height * 8.0).max(self.camera.distance * 2.5)
    }
}

const VERTICAL_FIELD_OF_VIEW: f32 = 35.0_f32.to_radians();

/// A camera that orbits its target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    pub target: Vec3,
    /// Degrees. At 0 it looks along +Z, at 90 along +X.
    pub yaw: f32,
    /// Degrees. Positive looks down.
    pub pitch: f32,
    pub distance: f32,
}

impl Camera {
    /// Where a point of the world appears, which may be outside the viewport. `None` behind the eye.
    pub fn project(&self, viewport: Rect, point: Vec3) -> Option<Pos2> {
        let clip = self.clip_from_target(viewport.aspect_ratio()) * (point - self.target).extend(1.0);
        let position = viewport.center() + vec2(clip.x, -clip.y) / clip.w * viewport.size() / 2.0;
        (clip.w > 0.0 && position.is_finite()).then_some(position)
    }

    /// The columns point right, up and back from the target to the eye.
    pub(super) fn axes(&self) -> Mat3 {
        Mat3::from_rotation_y((self.yaw + 180.0).to_radians()) * Mat3::from_rotation_x(-self.pitch.to_radians())
    }

    pub(super) fn near(&self) -> f32 {
        (self.distance * 0.04).max(1e-4)
    }

    /// For points given relative to the target.
    pub(super) fn clip_from_target(&self, aspect_ratio: f32) -> Mat4 {
        perspective_infinite(VERTICAL_FIELD_OF_VIEW, aspect_ratio, self.near())
            * Mat4::from_translation(Vec3::NEG_Z * self.distance)
            * Mat4::from_mat3(self.axes().transpose())
    }
}
