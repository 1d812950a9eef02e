//! Finding the feet: whatever the character stands on.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Affine3A, Vec3};

use super::Body;

/// A node is part of a foot if its surface comes within this share of the height from the floor.
const SOLE_BAND: f32 = 0.04;
/// The same for a bare skeleton, whose ankles are above the ground.
const JOINT_BAND: f32 = 0.1;
const MAX_FEET: usize = 8;
const MAX_NODES_A_FOOT: usize = 6;
const FOOT_WORDS: [&str; 9] = ["foot", "toe", "paw", "hoof", "ankle", "hand", "ball", "脚", "足"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Foot {
    /// The topmost node of the foot.
    pub node: usize,
    /// Its stretch of [`Feet::points`].
    pub points: Range<usize>,
}

/// A place on a sole that can touch the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SolePoint {
    node: usize,
    local: Vec3,
    /// How far above the ground it is when it stands: 0 on a mesh, more for a bare joint.
    lift: f32,
}

impl SolePoint {
    /// `scale` is that of the space against the model.
    pub fn position(&self, space_from_node: &[Affine3A], scale: f32) -> Vec3 {
        space_from_node[self.node].transform_point3(self.local) - Vec3::Y * (self.lift * scale)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Feet {
    pub feet: Vec<Foot>,
    pub points: Vec<SolePoint>,
}

impl Feet {
    /// The topmost node of each limb that reaches the floor. Fewer than two are no feet.
    pub fn guess(body: &Body) -> Vec<usize> {
        let skeleton = &body.rig.skeleton;
        let ceiling = body.floor + band(body);
        let mut low = vec![false; skeleton.nodes.len()];
        for &(position, node) in &body.surface {
            // A robe that hangs from the hips reaches the floor too.
            low[node] |= position.y <= ceiling && !body.carries_body(node);
        }
        let mut limb_of: Vec<Option<usize>> = Vec::with_capacity(low.len());
        let mut named = BTreeMap::new();
        for (index, node) in skeleton.nodes.iter().enumerate() {
            limb_of.push(node.parent.and_then(|parent| limb_of[parent]).or(low[index].then_some(index)));
            if let Some(limb) = limb_of[index] {
                let name = node.name.to_lowercase();
                *named.entry(limb).or_default() |= FOOT_WORDS.iter().any(|word| name.contains(word));
            }
        }
        // Names only settle which of the limbs are feet, as against a tail, a cape or a staff.
        let by_name = named.values().filter(|is_foot: &&bool| **is_foot).count() >= 2;
        let limbs: Vec<usize> = named.into_iter().filter(|limb| limb.1 || !by_name).map(|limb| limb.0).collect();
        if (2..=MAX_FEET).contains(&limbs.len()) { limbs } else { Vec::new() }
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
    let bare = |node: usize| SolePoint { node, local: Vec3::ZERO, lift: body.stance[node].translation.y - body.floor };

    let mut points: Vec<SolePoint> = Vec::new();
    for (node, vertices) in by_node.into_iter().take(MAX_NODES_A_FOOT) {
        // What touches first when the foot is flat, and when it is tipped each way.
        for tilt in [Vec3::ZERO, Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X] {
            let down = tilt * 0.5 - Vec3::Y;
            let Some(vertex) = vertices.iter().max_by(|a, b| a.dot(down).total_cmp(&b.dot(down))) else { continue };
            let local = body.stance[node].inverse().transform_point3(*vertex);
            let point =
                if body.has_mesh() && local.is_finite() { SolePoint { node, local, lift: 0.0 } } else { bare(node) };
            if !points.contains(&point) {
                points.push(point);
            }
        }
    }
    if points.is_empty() { vec![bare(top)] } else { points }
}
