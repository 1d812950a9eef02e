//! Smooth skinned surfaces, made by joining rings of points.

use glam::{DVec2, DVec3, dvec2, dvec3};

use crate::curve::Curve;
use crate::math::{cosine, ease, lerp, sine};
use crate::skeleton::Joint;

/// The two joints that move a vertex, and the second one's share.
#[derive(Clone, Copy)]
pub struct Binding {
    pub joints: [Joint; 2],
    pub share: f64,
}

impl Binding {
    pub fn rigid(joint: Joint) -> Self {
        Self { joints: [joint; 2], share: 0.0 }
    }

    /// Hands over from one joint to the next as `x` passes through `range`.
    pub fn across(joints: [Joint; 2], range: [f64; 2], x: f64) -> Self {
        Self { joints, share: ease(range[0], range[1], x) }
    }
}

/// Rings with equal numbers of points. A ring whose points all coincide closes the surface.
///
/// Seen from the later rings, each ring runs anticlockwise around the outside.
#[derive(Clone)]
pub struct Surface {
    pub rings: Vec<Vec<DVec3>>,
}

/// `sides` points around a shape that is a unit circle at `squareness` 2, and nears a square above that.
pub fn outline(sides: usize, squareness: f64) -> impl Iterator<Item = DVec2> {
    let bulge = move |x: f64| libm::pow(x.abs(), 2.0 / squareness).copysign(x);
    (0..sides).map(move |i| i as f64 / sides as f64).map(move |turn| dvec2(bulge(sine(turn)), bulge(cosine(turn))))
}

impl Surface {
    /// Level rings from rows of (y, half width, half depth, z of the centre), bottom first.
    pub fn stack(sides: usize, squareness: f64, rows: &[[f64; 4]]) -> Self {
        let ring = |&[y, width, depth, z]: &[f64; 4]| {
            outline(sides, squareness).map(|p| dvec3(width * p.x, y, z + depth * p.y)).collect()
        };
        Self { rings: rows.iter().map(ring).collect() }
    }

    /// Like [`Self::stack`], but with `count` rings along a smooth profile through the rows, and a dome of the given
    /// height below and above.
    pub fn capsule(sides: usize, count: usize, domes: [f64; 2], rows: &[[f64; 4]]) -> Self {
        let last = rows.len() - 1;
        let profile = [0, 1, 2, 3].map(|column| {
            Curve::new(rows.iter().enumerate().map(|(i, row)| (i as f64, row[column])))
                .with_slopes(rows[1][column] - rows[0][column], rows[last][column] - rows[last - 1][column])
        });
        let dome = |[y, width, depth, z]: [f64; 4], height: f64| {
            [[y + 0.7 * height, 0.72 * width, 0.72 * depth, z], [y + height, 0.0, 0.0, z]]
        };
        let shaft = (0..count).map(|i| lerp(0.0, last as f64, i as f64 / (count - 1) as f64));
        let all: Vec<_> = (dome(rows[0], -domes[0]).into_iter().rev())
            .chain(shaft.map(|row| profile.each_ref().map(|curve| curve.at(row))))
            .chain(dome(rows[last], domes[1]))
            .collect();
        Self::stack(sides, 2.0, &all)
    }

    /// A ball about the origin.
    pub fn ball(sides: usize, radius: f64) -> Self {
        let bands = sides / 2;
        let row = |i: usize| {
            let turn = i as f64 / bands as f64 / 2.0;
            [-radius * cosine(turn), radius * sine(turn), radius * sine(turn), 0.0]
        };
        Self::stack(sides, 2.0, &(0..=bands).map(row).collect::<Vec<_>>())
    }

    pub fn map(mut self, change: impl Fn(DVec3) -> DVec3) -> Self {
        self.rings.iter_mut().flatten().for_each(|point| *point = change(*point));
        self
    }

    /// The mirror image across x = 0, still facing outward.
    pub fn mirrored(mut self) -> Self {
        self.rings.iter_mut().for_each(|ring| ring.reverse());
        self.map(|point| point.with_x(-point.x))
    }
}

/// The triangles of one material.
#[derive(Default)]
pub struct Mesh {
    pub positions: Vec<DVec3>,
    pub bindings: Vec<Binding>,
    pub triangles: Vec<[usize; 3]>,
}

impl Mesh {
    pub fn add(&mut self, surface: &Surface, bind: impl Fn(DVec3) -> Binding) {
        let mut below: Vec<usize> = Vec::new();
        for ring in &surface.rings {
            // A closing ring is one vertex, so that it gets one normal.
            let closes = ring.iter().all(|point| point.distance(ring[0]) < 1e-9);
            let points = if closes { &ring[..1] } else { ring };
            let above: Vec<usize> = (0..ring.len()).map(|i| self.positions.len() + i % points.len()).collect();
            self.positions.extend(points);
            self.bindings.extend(points.iter().map(|&point| bind(point)));
            for i in 0..below.len() {
                let next = (i + 1) % below.len();
                let quad = [[below[i], below[next], above[next]], [below[i], above[next], above[i]]];
                self.triangles.extend(quad.into_iter().filter(|[a, b, c]| a != b && b != c));
            }
            below = above;
        }
    }

    /// Vertex normals, with faces weighted by their corner angles so that the quads' diagonals do not show.
    pub fn normals(&self) -> Vec<DVec3> {
        let mut normals = vec![DVec3::ZERO; self.positions.len()];
        for &[a, b, c] in &self.triangles {
            for [corner, next, previous] in [[a, b, c], [b, c, a], [c, a, b]] {
                let [u, v] = [next, previous].map(|i| self.positions[i] - self.positions[corner]);
                let face = u.cross(v);
                normals[corner] += face.normalize() * libm::atan2(face.length(), u.dot(v));
            }
        }
        normals.into_iter().map(DVec3::normalize).collect()
    }
}
