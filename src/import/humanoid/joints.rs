//! The nodes that could be bones, and how much skin each one moves.

use crate::rig::Rig;

pub(super) struct Joints {
    /// Every node, the likeliest first: a skin's joints by how much of it they move, and last those that carry a mesh.
    pub ranked: Vec<usize>,
    /// For each node, the vertices' weights on it and on all below it.
    weights: Vec<f64>,
}

impl Joints {
    pub fn of(rig: &Rig) -> Self {
        let nodes = &rig.skeleton.nodes;
        let (mut ranks, mut weights) = (vec![1; nodes.len()], vec![0.0; nodes.len()]);
        for mesh in &rig.meshes {
            ranks[mesh.node] = 2;
            for primitive in mesh.primitives.iter() {
                if let Some(skin) = mesh.skin.filter(|_| !primitive.influences.is_empty()) {
                    for influence in &primitive.influences {
                        weights[rig.skins[skin].joints[influence.joint as usize]] += f64::from(influence.weight);
                    }
                } else if let Some(parent) = nodes[mesh.node].parent {
                    weights[parent] += primitive.positions.len() as f64;
                }
            }
        }
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                weights[parent] += weights[index];
            }
        }
        rig.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| ranks[*joint] = 0);
        let mut ranked: Vec<usize> = (0..nodes.len()).collect();
        ranked.sort_by(|a, b| ranks[*a].cmp(&ranks[*b]).then(weights[*b].total_cmp(&weights[*a])));
        Self { ranked, weights }
    }

    pub fn moves_skin(&self, node: usize) -> bool {
        self.weights[node] > 0.0
    }
}
