//! A few points of the skin that stand for all of it.

use glam::{Affine3A, Vec3};

/// Each is a node, and a place in that node's own space. They are in order of their nodes.
#[derive(Debug, Default)]
pub(crate) struct Landmarks(pub Vec<(usize, Vec3)>);

impl Landmarks {
    /// The furthest vertices of each node, in fourteen directions. With no mesh, each node's origin.
    pub(super) fn outermost(stance: &[Affine3A], surface: &[(Vec3, usize)]) -> Self {
        let corners = (0..8).map(|bits: i32| Vec3::from_array([0, 1, 2].map(|axis| (bits >> axis & 1) as f32 - 0.5)));
        let directions: Vec<Vec3> = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain(corners).collect();
        Self::choose(stance, surface, |vertices| {
            directions.iter().map(|way| furthest(vertices, |vertex| vertex.dot(*way))).collect()
        })
    }

    /// Two for each node, for what looks at every frame: its tip, and the vertex that a twist about that moves most.
    pub(super) fn sparse(stance: &[Affine3A], surface: &[(Vec3, usize)]) -> Self {
        Self::choose(stance, surface, |vertices| {
            let tip = furthest(vertices, Vec3::length_squared);
            vec![tip, furthest(vertices, |vertex| vertex.cross(tip).length_squared())]
        })
    }

    /// `pick` is given one node's vertices, about its origin and along the model's axes.
    fn choose(stance: &[Affine3A], surface: &[(Vec3, usize)], pick: impl Fn(&[Vec3]) -> Vec<Vec3>) -> Self {
        let mut by_node = vec![Vec::new(); stance.len()];
        surface.iter().for_each(|&(at, node)| by_node[node].push(at - Vec3::from(stance[node].translation)));
        let mut all = Vec::new();
        for (node, vertices) in by_node.iter().enumerate().filter(|(_, vertices)| !vertices.is_empty()) {
            let (node_from_model, first) = (stance[node].matrix3.inverse(), all.len());
            for vertex in pick(vertices) {
                let landmark =
                    (node, Some(node_from_model * vertex).filter(|local| local.is_finite()).unwrap_or(Vec3::ZERO));
                all.extend((!all[first..].contains(&landmark)).then_some(landmark));
            }
        }
        Self(all)
    }

    pub fn place(&self, space_from_node: &[Affine3A]) -> Vec<Vec3> {
        self.0.iter().map(|(node, local)| space_from_node[*node].transform_point3(*local)).collect()
    }

    pub fn node(&self, landmark: usize) -> usize {
        self.0.get(landmark).map_or(0, |landmark| landmark.0)
    }
}

fn furthest(vertices: &[Vec3], reach: impl Fn(Vec3) -> f32) -> Vec3 {
    vertices.iter().copied().max_by(|a, b| reach(*a).total_cmp(&reach(*b))).unwrap_or_default()
}
