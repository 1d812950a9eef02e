use eframe::egui::{Color32, IconData, Vec2, vec2};

use super::theme::DARK;
use crate::controller::Curve;

const SIZE: u32 = 128;

/// The two ports' weights, crossing.
pub(super) fn draw() -> IconData {
    let weight = |step: u8| {
        let x = f32::from(step) / 100.0;
        vec2(0.16 + 0.68 * x, 0.26 + 0.48 * Curve::Smoothstep.weight(f64::from(x) * 1.4 - 0.2) as f32)
    };
    let curve: Vec<Vec2> = (0..=100).map(weight).collect();
    let cover = |outside: f32| (0.5 - outside * SIZE as f32).clamp(0.0, 1.0);
    let pixel = |index: u32| {
        let at = (vec2((index % SIZE) as f32, (index / SIZE) as f32) + Vec2::splat(0.5)) / SIZE as f32;
        let stroke = |at: Vec2| cover(curve.iter().map(|point| (*point - at).length()).fold(1.0, f32::min) - 0.05);
        let tile = cover(((at - Vec2::splat(0.5)).abs() - Vec2::splat(0.28)).max(Vec2::ZERO).length() - 0.2);
        let color = Color32::from_rgb(30, 33, 39).lerp_to_gamma(DARK.port(0), stroke(at));
        let [r, g, b, _] = color.lerp_to_gamma(DARK.port(1), stroke(vec2(at.x, 1.0 - at.y))).to_array();
        [r, g, b, (tile * 255.0) as u8]
    };
    IconData { rgba: (0..SIZE * SIZE).flat_map(pixel).collect(), width: SIZE, height: SIZE }
}
