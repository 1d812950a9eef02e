//! Which joints of a skeleton are a human's bones: as told, else by name, else by shape.

mod names;
mod shape;

use std::collections::{BTreeMap, HashMap};

use glam::{Affine3A, Mat4, Quat, Vec3};
pub(crate) use names::other_side;

use super::Model;
use crate::rig::pose::reference::PlainPose;
use crate::rig::{Rig, Skeleton, decompose};

/// For a bone, the names that its joint has in any of the files.
pub(crate) type BoneNames = BTreeMap<String, Vec<String>>;

pub(crate) const SIDES: [&str; 2] = ["left", "right"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Shoulder,
    UpperArm,
    LowerArm,
    Hand,
    UpperLeg,
    LowerLeg,
    Foot,
    Toes,
}

impl Part {
    pub const ALL: [Self; 8] = [
        Self::Shoulder,
        Self::UpperArm,
        Self::LowerArm,
        Self::Hand,
        Self::UpperLeg,
        Self::LowerLeg,
        Self::Foot,
        Self::Toes,
    ];
    /// What every humanoid has.
    pub const LIMBS: [Self; 4] = [Self::UpperArm, Self::LowerArm, Self::UpperLeg, Self::LowerLeg];

    /// Such as `left_upper_arm`.
    pub fn name(self, side: usize) -> String {
        let part = ["shoulder", "upper_arm", "lower_arm", "hand", "upper_leg", "lower_leg", "foot", "toes"];
        format!("{}_{}", SIDES[side], part[self as usize])
    }

    /// The part at a limb bone's far end.
    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1).min(Self::ALL.len() - 1)]
    }
}

/// Left and right, by [`Part`].
type Parts = [[Option<usize>; 8]; 2];

#[derive(Clone, Debug)]
pub(crate) struct Humanoid {
    pub hips: usize,
    /// From above the hips to the chest.
    pub spine: Vec<usize>,
    pub neck: Vec<usize>,
    pub head: Option<usize>,
    parts: Parts,
    /// For each side, from the thumb to the little finger, each from its base.
    pub fingers: [[Vec<usize>; 5]; 2],
}

impl Humanoid {
    /// `None` for a skeleton that does not stand on two legs with two arms.
    pub fn find(model: &Model, told: &BoneNames) -> Option<Self> {
        let (rig, skeleton) = (&model.rig, &model.rig.skeleton);
        let named = |name: &str| skeleton.nodes.iter().position(|node| node.name == name);
        let avatar = model.meta.iter().flat_map(|meta| &meta.human_bones);
        let given = |bone: &str| {
            let in_avatar = avatar.clone().filter(|(unity_name, _)| crate::text::words(unity_name).join("_") == bone);
            told.get(bone).into_iter().flatten().chain(in_avatar.map(|(_, joint)| joint)).find_map(|name| named(name))
        };
        let (placed, joints) = (Placed::of(skeleton, &neutral_pose(rig)), joints(model));
        let complete = |(mut parts, head): (Parts, Option<usize>)| {
            for (side, part) in [0, 1].into_iter().flat_map(|side| Part::ALL.map(|part| (side, part))) {
                parts[side][part as usize] = given(&part.name(side)).or(parts[side][part as usize]);
            }
            Self::around(skeleton, &joints, parts, [given("hips"), given("chest"), given("head").or(head)])
                .filter(|found| found.stands(&placed))
        };
        complete(names::find(skeleton, &joints)).or_else(|| complete(shape::find(skeleton, &joints, &placed)?))
    }

    /// The trunk is what lies between the limbs.
    fn around(
        skeleton: &Skeleton,
        joints: &[usize],
        parts: Parts,
        [hips, chest, head]: [Option<usize>; 3],
    ) -> Option<Self> {
        let both = |part: Part| Some([parts[0][part as usize]?, parts[1][part as usize]?]);
        Part::LIMBS.into_iter().try_for_each(|part| both(part).map(drop))?;
        let hips = hips.or(common_ancestor(skeleton, &both(Part::UpperLeg)?))?;
        let fork = common_ancestor(skeleton, &both(Part::UpperArm)?)?;
        // A 3ds Max Biped hangs its shoulders from its neck.
        let chest = chest.or(skeleton.ancestry(fork).find(|node| !names::is_neck(&skeleton.nodes[*node].name)))?;
        let down_to = |end: usize, top: usize| {
            let fork = common_ancestor(skeleton, &[end, top]);
            let mut chain: Vec<usize> = skeleton.ancestry(end).take_while(|node| Some(*node) != fork).collect();
            chain.reverse();
            chain
        };
        let mut neck = head.map_or(Vec::new(), |head| down_to(head, chest));
        neck.pop();
        let fingers = parts.map(|side| names::fingers(skeleton, joints, side[Part::Hand as usize]));
        Some(Self { hips, spine: down_to(chest, hips), neck, head, parts, fingers })
    }

    fn stands(&self, placed: &Placed) -> bool {
        let middle = |part: Part| self.middle(part, placed);
        let (trunk, thigh) =
            (middle(Part::UpperArm) - middle(Part::UpperLeg), middle(Part::UpperLeg) - middle(Part::LowerLeg));
        let across = placed.at(self.limb(0, Part::UpperLeg)) - placed.at(self.limb(1, Part::UpperLeg));
        trunk.normalize_or_zero().y > 0.5
            && thigh.normalize_or_zero().y > 0.2
            && across.length() > 1e-3 * thigh.length()
    }

    pub fn part(&self, side: usize, part: Part) -> Option<usize> {
        self.parts[side][part as usize]
    }

    /// The node of a part that is among [`Part::LIMBS`].
    pub fn limb(&self, side: usize, part: Part) -> usize {
        self.part(side, part).unwrap_or(self.hips)
    }

    /// Halfway between the left and the right joint of a limb.
    pub fn middle(&self, part: Part, placed: &Placed) -> Vec3 {
        placed.at(self.limb(0, part)).midpoint(placed.at(self.limb(1, part)))
    }

    /// Each bone that a setup can name, with its node.
    pub fn bones(&self) -> Vec<(String, Option<usize>)> {
        let trunk = [("hips", Some(self.hips)), ("chest", self.spine.last().copied()), ("head", self.head)];
        let sides = [0, 1].into_iter().flat_map(|side| Part::ALL.map(|part| (part.name(side), self.part(side, part))));
        trunk.into_iter().map(|(name, node)| (name.to_owned(), node)).chain(sides).collect()
    }
}

/// The nodes that could be bones, those that move the skin first.
fn joints(model: &Model) -> Vec<usize> {
    let rig = &model.rig;
    let mut ranks = vec![1; rig.skeleton.nodes.len()];
    rig.meshes.iter().for_each(|mesh| ranks[mesh.node] = 2);
    rig.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| ranks[*joint] = 0);
    let mut joints: Vec<usize> = (0..ranks.len()).collect();
    joints.sort_by_key(|node| ranks[*node]);
    joints
}

pub(crate) fn is_below(skeleton: &Skeleton, node: usize, top: usize) -> bool {
    skeleton.ancestry(node).skip(1).take_while(|above| *above >= top).any(|above| above == top)
}

/// The lowest node that is, or is above, each of `nodes`.
pub(crate) fn common_ancestor(skeleton: &Skeleton, nodes: &[usize]) -> Option<usize> {
    let (first, rest) = nodes.split_first()?;
    rest.iter().try_fold(*first, |mut a, &other| {
        let mut b = other;
        // Parents come first, so the later of the two is never the other's ancestor.
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = skeleton.nodes[*later].parent?;
        }
        Some(a)
    })
}

/// The rest pose, with the joints turned as the skin was bound. Many exporters save any frame as the rest pose.
pub(crate) fn neutral_pose(rig: &Rig) -> PlainPose {
    let mut pose = PlainPose::rest(&rig.skeleton);
    for skin in &rig.skins {
        let bound: HashMap<usize, Affine3A> =
            skin.joints.iter().copied().zip(skin.joint_from_mesh.iter().copied()).collect();
        for (joint, joint_from_mesh) in &bound {
            let node = &rig.skeleton.nodes[*joint];
            let Some(parent_from_mesh) = node.parent.and_then(|parent| bound.get(&parent)) else { continue };
            let local = Some(*parent_from_mesh * joint_from_mesh.inverse()).filter(|local| local.is_finite());
            let Some(local) = local.map(|local| decompose(Mat4::from(local).as_dmat4())) else { continue };
            // A skin with no bind matrices has every joint in one place.
            if local.translation.length() > 1e-3 * node.rest.translation.length() && local.scale.x > 0.0 {
                pose.locals[*joint].rotation = local.rotation;
            }
        }
    }
    pose
}

/// A pose in the model's space.
pub(crate) struct Placed {
    pub matrices: Vec<Affine3A>,
    pub rotations: Vec<Quat>,
}

impl Placed {
    pub fn of(skeleton: &Skeleton, pose: &PlainPose) -> Self {
        let mut rotations: Vec<Quat> = Vec::with_capacity(pose.locals.len());
        for (node, local) in skeleton.nodes.iter().zip(&pose.locals) {
            rotations.push(node.parent.map_or(Quat::IDENTITY, |parent| rotations[parent]) * local.rotation);
        }
        Self { matrices: pose.model_from_nodes(skeleton), rotations }
    }

    pub fn at(&self, node: usize) -> Vec3 {
        self.matrices[node].translation.into()
    }
}
