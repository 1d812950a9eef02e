//! The hip and the knee above each foot.

use glam::{Affine3A, Vec3};

use super::{Body, Feet};
use crate::rig::{Channel, Property};
use crate::runtime::{self, Ankle, Link};

/// A bone shorter than this share of the other is no part of a leg.
const SHORTEST_BONE: f32 = 0.25;
/// How many clips, and how many poses of each, show which way a knee bends.
const CLIPS_SAMPLED: usize = 12;
const POSES_SAMPLED: usize = 6;

#[derive(Clone, Debug)]
pub(crate) struct Leg {
    pub hip: usize,
    pub knee: usize,
    pub foot: usize,
    pub ankle: Ankle,
    /// Where the leg ends, in the foot's space.
    pub end: Vec3,
    /// The axis about which the knee bends, in its parent's space.
    pub hinge: Vec3,
    /// Thigh plus shin, in the model's units.
    pub length: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Legs {
    /// A leg for each foot. `None` where there is no knee to bend.
    pub legs: Vec<Option<Leg>>,
}

impl Leg {
    /// The hip, the knee and the end.
    pub fn joints(&self, space_from_node: &[Affine3A]) -> [Vec3; 3] {
        let [hip, knee] = [self.hip, self.knee].map(|node| space_from_node[node].translation.into());
        [hip, knee, space_from_node[self.foot].transform_point3(self.end)]
    }

    /// `others` has the knees of the other legs, as far as they are known.
    fn find(body: &Body, feet: &Feet, index: usize, others: &[usize]) -> Option<Self> {
        let (skeleton, mesh) = (&body.rig.skeleton, feet.feet[index].node);
        let is_under = |node: usize, top: usize| skeleton.ancestry(node).any(|above| above == top);
        // A rigid foot is a mesh under its bone, and it is the bone that must move.
        let is_its_bone = |node: &usize| {
            !body.carries_body(*node)
                && body.surface.iter().all(|(_, mover)| *mover == mesh || !is_under(*mover, *node))
        };

        let foot =
            skeleton.nodes[mesh].parent.filter(|parent| body.is_rigid[mesh] && is_its_bone(parent)).unwrap_or(mesh);

        let is_limb = |node: &usize| {
            !body.carries_body(*node)
                && !others.iter().any(|knee| is_under(*knee, *node))
                && !feet.feet.iter().any(|other| other.node != mesh && is_under(other.node, *node))
        };
        let fit = |lowest: usize, ankle: Ankle, end: Vec3| {
            let limb: Vec<usize> = skeleton.ancestry(lowest).take_while(is_limb).collect();
            let pairs = limb
                .iter()
                .enumerate()
                .flat_map(|(place, knee)| limb[place + 1..].iter().map(move |hip| (*hip, *knee)));
            let legs = pairs.map(|(hip, knee)| {
                let leg = Self { hip, knee, foot, ankle, end, hinge: Vec3::ZERO, length: 0.0 };
                let [hip, knee, end] = leg.joints(&body.stance);
                let (thigh, shin) = (hip.distance(knee), knee.distance(end));
                (thigh.min(shin), Self { length: thigh + shin, ..leg })
            });
            let (shorter, leg) = legs.max_by(|(a, _), (b, _)| a.total_cmp(b))?;
            (shorter > SHORTEST_BONE * (leg.length - shorter)).then_some(leg)
        };
        let stiff = || {
            let sole = &feet.points[feet.feet[index].points.clone()];
            let centre = sole.iter().map(|point| point.position(&body.stance, 1.0)).sum::<Vec3>() / sole.len() as f32;
            fit(foot, Ankle::Stiff, body.stance[foot].inverse().transform_point3(centre)).filter(|leg| leg.knee == foot)
        };
        let loose = || {
            let ankle = Vec3::from(body.stance[foot].translation);
            let is_foot: Vec<bool> =
                (0..skeleton.nodes.len()).map(|node| feet.feet.iter().any(|one| is_under(node, one.node))).collect();
            let others = body.surface.iter().filter(|(_, node)| !is_foot[*node]);
            let (_, shin) =
                others.min_by(|(a, _), (b, _)| a.distance_squared(ankle).total_cmp(&b.distance_squared(ankle)))?;
            let is_a_leg =
                |leg: &Self| !is_under(foot, leg.hip) && leg.joints(&body.stance).is_sorted_by(|a, b| a.y > b.y);
            fit(*shin, Ankle::Loose, Vec3::ZERO).filter(is_a_leg)
        };
        fit(skeleton.nodes[foot].parent?, Ankle::Joined, Vec3::ZERO).or_else(stiff).or_else(loose)
    }

    /// Adds the way that the knee is bent in a pose to `hinge`.
    fn learn(&mut self, body: &Body, model_from_node: &[Affine3A]) {
        let parent = body.rig.skeleton.nodes[self.knee].parent.unwrap_or(self.hip);
        let parent_from_model = model_from_node[parent].inverse();
        let [hip, knee, end] = self.joints(model_from_node).map(|joint| parent_from_model.transform_point3(joint));
        self.hinge += (knee - hip).normalize_or_zero().cross((end - knee).normalize_or_zero());
    }
}

impl Legs {
    /// `forward` is the way that a knee points if no clip bends it.
    pub fn find(body: &Body, feet: &Feet, forward: glam::DVec2) -> Self {
        // Feet that hang from an IK rig do not show where the legs part, but their knees do.
        let all = || 0..feet.feet.len();
        let knees: Vec<_> = all().map(|foot| Leg::find(body, feet, foot, &[]).map(|leg| leg.knee)).collect();
        let others =
            |foot: usize| Vec::from_iter(all().filter(|other| *other != foot).filter_map(|other| knees[other]));
        let mut legs: Vec<_> = all().map(|foot| Leg::find(body, feet, foot, &others(foot))).collect();
        let (mut pose, mut matrices) = (body.rest_pose(), body.matrices());
        for leg in legs.iter_mut().flatten() {
            matrices[leg.knee].translation +=
                glam::Vec3A::new(forward.x as f32, 0.0, forward.y as f32) * 0.05 * leg.length;
            leg.learn(body, &matrices);
        }
        for (index, clip) in
            body.rig.clips.iter().enumerate().step_by(body.rig.clips.len().div_ceil(CLIPS_SAMPLED).max(1))
        {
            for sample in 0..POSES_SAMPLED {
                body.sample(
                    index,
                    clip.start + (clip.end - clip.start) * sample as f64 / POSES_SAMPLED as f64,
                    &mut pose,
                );
                body.hierarchy.place(&pose, Affine3A::IDENTITY, &mut matrices);
                legs.iter_mut().flatten().for_each(|leg| leg.learn(body, &matrices));
            }
        }
        legs.iter_mut().flatten().for_each(|leg| leg.hinge = leg.hinge.normalize_or(Vec3::X));
        Self { legs }
    }

    /// Those that have a knee, as the runtime takes them, and the node that is their base.
    pub fn to_bend(
        &self,
        body: &Body,
        feet: &Feet,
        character_from_model: Affine3A,
    ) -> Option<(runtime::Legs, Option<usize>)> {
        let (skeleton, scale) = (&body.rig.skeleton, character_from_model.y_axis.length());
        let leg = |(leg, foot): (&Option<Leg>, &super::feet::Foot)| {
            let &Leg { hip, knee, foot: top, ankle, end, hinge, .. } = leg.as_ref()?;
            let sole = feet.points[foot.points.clone()].iter().map(|point| point.for_the_runtime(scale)).collect();
            Some(runtime::Leg { hip, knee, foot: top, ankle, end, hinge, sole })
        };
        let legs: Vec<_> = self.legs.iter().zip(&feet.feet).filter_map(leg).collect();
        let ends = legs.iter().flat_map(|leg| leg.sole.iter().map(|point| point.joint).chain([leg.knee, leg.foot]));
        let mut joints: Vec<usize> = ends.flat_map(|joint| skeleton.ancestry(joint)).collect();
        joints.sort_unstable();
        joints.dedup();
        // An engine's skeleton may begin anywhere in the line of nodes that stand still above the legs.
        let is_above_all = |node: usize| {
            joints.iter().filter(|joint| **joint > node).all(|joint| skeleton.ancestry(*joint).any(|up| up == node))
                && legs.iter().all(|leg| leg.hip > node)
        };
        let still = joints.iter().take_while(|node| is_above_all(**node) && !is_animated(body, **node)).count();
        let base = still.checked_sub(1).map(|last| joints[last]);
        let link = |&joint: &usize| Link { joint, parent: skeleton.nodes[joint].parent.filter(|up| Some(*up) != base) };
        let character_from_base = character_from_model * base.map_or(Affine3A::IDENTITY, |base| body.stance[base]);
        let chain = joints[still..].iter().map(link).collect();
        (!legs.is_empty()).then_some((runtime::Legs { character_from_base, chain, legs }, base))
    }
}

/// Whether any clip takes a node from its rest pose. Exporters key many that they do not.
fn is_animated(body: &Body, node: usize) -> bool {
    let rest = body.rig.skeleton.nodes[node].rest;
    let moves = |channel: &Channel| {
        let differs = |rest: &[f32]| channel.values.iter().zip(rest.iter().cycle()).any(|(a, b)| (a - b).abs() > 1e-4);
        match channel.property {
            Property::Translation => differs(&rest.translation.to_array()),
            Property::Rotation => differs(&rest.rotation.to_array()) && differs(&(-rest.rotation).to_array()),
            Property::Scale => differs(&rest.scale.to_array()),
            Property::MorphWeights => false,
        }
    };
    body.rig.clips.iter().flat_map(|clip| &clip.channels).any(|channel| channel.node == node && moves(channel))
}
