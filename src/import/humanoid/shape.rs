//! A human's bones in a skeleton whose names say nothing. It must rest in a T or an A pose.

use glam::Vec3;

use super::joints::Joints;
use super::parts::{Part, Parts};
use super::placed::{Placed, common_ancestor, is_below};
use crate::rig::Skeleton;

/// A limb has at least a hip, a knee and an ankle.
const LEAST_JOINTS: usize = 3;

/// Returns the limbs' nodes, and the head's.
pub(super) fn find(skeleton: &Skeleton, joints: &Joints, placed: &Placed) -> Option<(Parts, Option<usize>)> {
    // Cameras, meshes and most handles hang near the top.
    let is_deep = |node: &usize| skeleton.ancestry(*node).nth(LEAST_JOINTS).is_some();
    let mut deep: Vec<usize> = joints.ranked.iter().copied().filter(is_deep).collect();
    if deep.iter().any(|node| joints.moves_skin(*node)) {
        let mut children = vec![0; skeleton.nodes.len()];
        skeleton.nodes.iter().filter_map(|node| node.parent).for_each(|parent| children[parent] += 1);
        // The tip of a limb has no skin, and still shows where the limb points.
        let is_tip =
            |node: usize| skeleton.nodes[node].parent.is_some_and(|it| children[it] == 1 && joints.moves_skin(it));
        deep.retain(|node| joints.moves_skin(*node) || is_tip(*node));
    }
    let furthest = |score: &dyn Fn(Vec3) -> f32| {
        deep.iter().copied().max_by(|a, b| score(placed.at(*a)).total_cmp(&score(placed.at(*b))).then(a.cmp(b)))
    };
    let ends = |axis: Vec3| Some([furthest(&|at| at.dot(axis))?, furthest(&|at| -at.dot(axis))?]);
    let width = |axis: Vec3| ends(axis).map_or(0.0, |[a, b]| (placed.at(a) - placed.at(b)).dot(axis));
    let across = if width(Vec3::X) >= width(Vec3::Z) { Vec3::X } else { Vec3::Z };
    let hands = ends(across)?;
    let chest = common_ancestor(skeleton, &hands)?;
    let centre = placed.at(chest);
    let lowest = |sign: f32| furthest(&|at| if (at - centre).dot(across) * sign > 0.0 { -at.y } else { f32::MIN });
    let feet = [lowest(1.0)?, lowest(-1.0)?];
    let hips = common_ancestor(skeleton, &feet)?;

    let chain = |end: usize, top: usize| {
        let mut chain: Vec<usize> = skeleton.ancestry(end).take_while(|node| *node != top).collect();
        chain.reverse();
        chain
    };
    let mut parts = Parts::default();
    for (side, found) in parts.iter_mut().enumerate() {
        let (arm, leg) = (chain(hands[side], chest), chain(feet[side], hips));
        let (shoulder, hip) = (longest_pair(&arm, placed)?, longest_pair(&leg, placed)?);
        let arm =
            [shoulder.checked_sub(1), Some(shoulder), Some(shoulder + 1), Some(shoulder + 2)].map(|at| Some(arm[at?]));
        found[..4].copy_from_slice(&arm);
        found[4..].copy_from_slice(&[0, 1, 2, 3].map(|step| leg.get(hip + step).copied()));
    }
    if parts[0][Part::UpperArm as usize] == parts[0][Part::UpperLeg as usize] {
        return None;
    }
    // Toes point ahead.
    let toes = placed.at(feet[0]) - placed.at(parts[0][Part::Foot as usize]?);
    if toes.dot(across.cross(Vec3::Y)) < 0.0 {
        parts.swap(0, 1);
    }
    let top = furthest(&|at| at.y - (at - centre).dot(across).abs())?;
    let neck = if is_below(skeleton, top, chest) { chain(top, chest) } else { Vec::new() };
    Some((parts, neck.get(1).or(neck.first()).copied()))
}

/// Where the two longest bones in a row begin.
fn longest_pair(chain: &[usize], placed: &Placed) -> Option<usize> {
    let length = |at: usize| placed.at(chain[at]).distance(placed.at(chain[at + 1]));
    let score = |at: &usize| length(*at) * length(at + 1);
    (0..chain.len().checked_sub(LEAST_JOINTS - 1)?).max_by(|a, b| score(a).total_cmp(&score(b)))
}
