//! What every shader knows about a frame: the view, the lights and the stage.

use bytemuck::{Pod, Zeroable};
use eframe::egui::epaint::ViewportInPixels;
use eframe::egui::{Color32, Rect, pos2};
use eframe::egui_wgpu::ScreenDescriptor;
use glam::{DVec3, Mat3, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4, vec3};

use super::Scene;

pub(super) const SHADOW_MAP_SIDE: u32 = 768;
/// How far the shadow map reaches to each side of the target, in character heights.
const SHADOW_REACH: f32 = 1.7;
/// How far it reaches along the light, in the same unit.
const SHADOW_DEPTH_REACH: f32 = 6.0;
/// Fixed in the world, so that the shadow holds still while the camera orbits.
const TO_KEY_LIGHT: Vec3 = vec3(-0.42, 0.86, 0.29);
/// In the camera's axes, so that no side of a figure is seen in flat shade.
const TO_FILL_LIGHT: Vec3 = vec3(-0.55, 0.25, 0.8);

/// The whole pixels of a rectangle that lie on the screen.
pub(super) struct Viewport {
    pub pixels: [u32; 2],
    aspect_ratio: f32,
    /// Narrows the rectangle's clip space to those pixels, which keeps overlays in register.
    crop: Mat4,
}

impl Viewport {
    pub fn new(rect: Rect, screen: &ScreenDescriptor) -> Self {
        let ViewportInPixels { left_px, top_px, width_px, height_px, .. } =
            ViewportInPixels::from_points(&rect, screen.pixels_per_point, screen.size_in_pixels);
        let corner = |x: i32, y: i32| pos2(x as f32, y as f32) / screen.pixels_per_point;
        let visible = Rect::from_min_max(corner(left_px, top_px), corner(left_px + width_px, top_px + height_px));
        let scale = rect.size() / visible.size();
        let shift = (rect.center() - visible.center()) * 2.0 / visible.size();
        Self {
            pixels: [width_px as u32, height_px as u32],
            aspect_ratio: rect.aspect_ratio(),
            crop: Mat4::from_translation(vec3(shift.x, -shift.y, 0.0)) * Mat4::from_scale(vec3(scale.x, scale.y, 1.0)),
        }
    }
}

/// Laid out as `Frame` in `frame.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Frame {
    clip_from_stage: Mat4,
    shadow_from_stage: Mat4,
    sky: Vec4,
    ground: Vec4,
    grid: Vec4,
    eye: Vec3,
    /// The clip depth that moves a surface away from the eye by about the character's height.
    depth_of_height: f32,
    to_key_light: Vec3,
    shadow_texel: f32,
    to_fill_light: Vec3,
    ground_radius: f32,
    grid_phase: Vec2,
    grid_divisions: f32,
    shadow_map_side: f32,
}

impl Frame {
    pub fn new(scene: &Scene, viewport: &Viewport) -> Self {
        let camera = &scene.camera;
        let target = camera.target - scene.origin();
        let gamma = |color: Color32| Vec4::from(color.to_normalized_gamma_f32());
        let shadow_texel = 2.0 * SHADOW_REACH * scene.height / SHADOW_MAP_SIDE as f32;
        let clip_from_target = viewport.crop * camera.clip_from_target(viewport.aspect_ratio);
        Self {
            clip_from_stage: clip_from_target * Mat4::from_translation(-target),
            shadow_from_stage: shadow_from_target(scene, shadow_texel) * Mat4::from_translation(-target),
            sky: gamma(scene.stage.sky),
            ground: gamma(scene.stage.ground),
            grid: gamma(scene.stage.grid),
            eye: target + camera.axes().z_axis * camera.distance,
            depth_of_height: camera.near() * scene.height / camera.distance,
            to_key_light: TO_KEY_LIGHT.normalize(),
            shadow_texel,
            to_fill_light: camera.axes() * TO_FILL_LIGHT.normalize(),
            ground_radius: scene.ground_radius(),
            grid_phase: scene.origin().xz().fract_gl(),
            grid_divisions: if scene.height < 1.0 { 10.0 } else { 4.0 },
            shadow_map_side: SHADOW_MAP_SIDE as f32,
        }
    }

    /// The same frame, for drawing the shadow map.
    pub fn seen_from_light(self) -> Self {
        Self { clip_from_stage: self.shadow_from_stage, ..self }
    }
}

/// The map follows the target in steps of a whole texel, so that the edges of a shadow do not crawl.
fn shadow_from_target(scene: &Scene, texel: f32) -> Mat4 {
    let back = TO_KEY_LIGHT.normalize();
    let right = Vec3::Y.cross(back).normalize();
    let light_from_world = Mat3::from_cols(right, back.cross(right), back).transpose();
    let target: DVec3 = light_from_world.as_dmat3() * scene.camera.target.as_dvec3();
    let past_texel = (target / f64::from(texel)).fract_gl().as_vec3() * texel;
    let (side, depth) = (SHADOW_REACH * scene.height, SHADOW_DEPTH_REACH * scene.height);
    glam::camera::rh::proj::directx::orthographic(-side, side, -side, side, -depth, depth)
        * Mat4::from_translation(past_texel)
        * Mat4::from_mat3(light_from_world)
}
