use eframe::egui::{Pos2, Rect, vec2};
use glam::camera::rh::proj::directx::perspective_infinite;
use glam::{Mat3, Mat4, Vec3};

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
