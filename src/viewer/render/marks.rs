//! Triangles for the marks on the ground.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use eframe::egui::Color32;
use glam::{Vec2, Vec3Swizzles, vec2};

use super::{Mark, Scene};

const MAX_VERTICES: usize = 1 << 21;
const OVAL_CORNERS: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct MarkVertex {
    position: Vec2,
    color: [u8; 4],
}

/// A triangle list in stage space, of the marks near enough to be seen.
pub(super) fn triangles(scene: &Scene) -> Vec<MarkVertex> {
    let origin = scene.origin().xz();
    let mut mesh = MarkMesh { vertices: Vec::new(), radius: scene.ground_radius() };
    for mark in &scene.marks {
        match *mark {
            Mark::Line { ref points, width, color } => mesh.line(points.iter().map(|&p| p - origin), width, color),
            Mark::Footprint { at, heading, length, color } => mesh.footprint(at - origin, heading, length, color),
        }
    }
    mesh.vertices
}

struct MarkMesh {
    vertices: Vec<MarkVertex>,
    radius: f32,
}

impl MarkMesh {
    fn triangle(&mut self, corners: [Vec2; 3], color: Color32) {
        if self.vertices.len() < MAX_VERTICES && corners.iter().all(|corner| corner.is_finite()) {
            self.vertices.extend(corners.map(|position| MarkVertex { position, color: color.to_array() }));
        }
    }

    /// One mitred ribbon, so that a see-through line is no darker at its joins.
    fn line(&mut self, points: impl Iterator<Item = Vec2>, width: f32, color: Color32) {
        let mut points: Vec<Vec2> = points.filter(|point| point.is_finite()).collect();
        // The direction between points this close is noise.
        points.dedup_by(|next, kept| next.distance(*kept) <= width / 2.0);
        let side = |segment: usize| (points[segment + 1] - points[segment]).normalize_or_zero().perp();
        for (segment, &[from, to]) in points.array_windows().enumerate() {
            if from.length() > self.radius + from.distance(to) {
                continue;
            }
            let mitre = |neighbour: usize| {
                let (this_side, next_side) = (side(segment), side(neighbour));
                let is_hairpin = this_side.dot(next_side) < -0.5;
                width / 2.0
                    * if is_hairpin { this_side } else { (this_side + next_side) / (1.0 + this_side.dot(next_side)) }
            };
            let (start, end) = (mitre(segment.saturating_sub(1)), mitre((segment + 1).min(points.len() - 2)));
            self.triangle([from - start, from + start, to + end], color);
            self.triangle([from - start, to + end, to - end], color);
        }
    }

    /// A sole and a smaller heel, which show the heading.
    fn footprint(&mut self, at: Vec2, heading: f32, length: f32, color: Color32) {
        if at.length() > self.radius + length {
            return;
        }
        let forward = Vec2::from(heading.to_radians().sin_cos()) * length;
        for (middle, radii) in [(0.17, vec2(0.33, 0.19)), (-0.35, vec2(0.15, 0.14))] {
            let centre = at + forward * middle;
            let rim = |corner: usize| {
                centre + forward.rotate(Vec2::from_angle(TAU * corner as f32 / OVAL_CORNERS as f32) * radii)
            };
            for corner in 0..OVAL_CORNERS {
                self.triangle([centre, rim(corner), rim((corner + 1) % OVAL_CORNERS)], color);
            }
        }
    }
}
