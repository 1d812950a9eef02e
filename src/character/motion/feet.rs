//! The feet, and the points on their soles.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Affine3A, Vec3, Vec3A};

use super::Body;

/// A node is part of a foot if its surface comes within this share of the height from the floor.
const SOLE_BAND: f32 = 0.04;
/// That share for a bare skeleton, whose ankles are above the ground.
const JOINT_BAND: f32 = 0.1;
const MAX_NODES_A_FOOT: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Foot {
    /// The topmost node of the foot.
    pub node: usize,
    /// The foot's stretch of [`Feet::points`].
    pub points: Range<usize>,
}

/// A place on a sole that can touch the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SolePoint {
    pub node: usize,
    local: Vec3A,
    /// How far above the ground it is when it stands: 0 on a mesh, more for a bare joint.
    lift: f32,
}

impl SolePoint {
    /// `scale` is the size of a model's unit in that space.
    pub fn position(&self, space_from_node: &[Affine3A], scale: f32) -> Vec3 {
        self.position_aligned(space_from_node, scale).into()
    }

    pub(super) fn for_the_runtime(&self, scale: f32) -> crate::runtime::SolePoint {
        crate::runtime::SolePoint { joint: self.node, at: self.local.into(), lift: self.lift * scale }
    }

    #[inline]
    pub fn position_aligned(&self, space_from_node: &[Affine3A], scale: f32) -> Vec3A {
        space_from_node[self.node].transform_point3a(self.local) - Vec3A::Y * (self.lift * scale)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Feet {
    pub feet: Vec<Foot>,
    pub points: Vec<SolePoint>,
}

impl Feet {
    /// The ankle of each leg that reaches the floor. Fewer than two are no feet.
    pub fn guess(body: &Body) -> Vec<usize> {
        super::limbs::feet(body, band(body))
    }

    /// Finds the heel, toe and edges of the sole under each of `nodes`.
    pub fn at(body: &Body, nodes: &[usize]) -> Self {
        let mut feet = Self::default();
        for &top in nodes {
            let first = feet.points.len();
            feet.points.extend(sole_points(body, top));
            feet.feet.push(Foot { node: top, points: first..feet.points.len() });
        }
        feet
    }
}

fn band(body: &Body) -> f32 {
    body.height * if body.has_mesh() { SOLE_BAND } else { JOINT_BAND }
}

fn sole_points(body: &Body, top: usize) -> Vec<SolePoint> {
    let mut in_foot = vec![false; body.stance.len()];
    for (index, node) in body.rig.skeleton.nodes.iter().enumerate() {
        in_foot[index] = index == top || node.parent.is_some_and(|parent| in_foot[parent]);
    }
    let surface = || body.surface.iter().filter(|(_, node)| in_foot[*node]);
    let ceiling = surface().map(|(position, _)| position.y).fold(f32::INFINITY, f32::min) + band(body);
    let mut by_node: BTreeMap<usize, Vec<Vec3>> = BTreeMap::new();
    for &(position, node) in surface().filter(|(position, _)| position.y <= ceiling) {
        by_node.entry(node).or_default().push(position);
    }
    let bare = |node: usize| SolePoint { node, local: Vec3A::ZERO, lift: body.stance[node].translation.y - body.floor };

    let mut points: Vec<SolePoint> = Vec::new();
    for (node, vertices) in by_node.into_iter().take(MAX_NODES_A_FOOT) {
        // What touches first when the foot is flat, and when it is tipped each way.
        for tilt in [Vec3::ZERO, Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X] {
            let down = tilt * 0.5 - Vec3::Y;
            let Some(vertex) = vertices.iter().max_by(|a, b| a.dot(down).total_cmp(&b.dot(down))) else { continue };
            let local = body.stance[node].inverse().transform_point3a((*vertex).into());
            let point =
                if body.has_mesh() && local.is_finite() { SolePoint { node, local, lift: 0.0 } } else { bare(node) };
            if !points.contains(&point) {
                points.push(point);
            }
        }
    }
    if points.is_empty() { vec![bare(top)] } else { points }
}
