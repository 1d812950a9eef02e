//! Which joints of a skeleton are a human's bones: as told, else as its file declares, else by name and skin weights,
//! else by shape.

mod declared;
mod joints;
mod names;
mod parts;
mod placed;
mod shape;

use std::collections::BTreeMap;

pub(crate) use declared::Declared;
use glam::Vec3;
use joints::Joints;
pub(crate) use names::other_side;
pub(crate) use parts::Part;
use parts::Parts;
pub(crate) use placed::{Placed, common_ancestor, is_below, neutral_pose};

use crate::rig::pose::reference::PlainPose;
use crate::rig::{Rig, Skeleton};

/// For a bone, the names that its joint has in any of the files.
pub(crate) type BoneNames = BTreeMap<String, Vec<String>>;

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
    /// A limb's joint, with another of its name in the same place, as in MMD's two sets of legs.
    pub doubles: Vec<(usize, usize)>,
    /// The limbs' joints that move no vertex, in a rig that has a mesh.
    pub limbs_without_skin: Vec<usize>,
    pub is_by_shape: bool,
}

impl Humanoid {
    /// `None` for a skeleton that does not stand on two legs with two arms.
    pub fn find(rig: &Rig, declared: &Declared, told: &BoneNames) -> Option<Self> {
        let skeleton = &rig.skeleton;
        let named = |name: &str| skeleton.nodes.iter().position(|node| node.name == name);
        let told = |bone: &str| told.get(bone).into_iter().flatten().find_map(|name| named(name));
        let given = |bone: &str| told(bone).or(declared.node(bone));
        let (placed, joints) = (Placed::of(skeleton, &declared.neutral_pose(rig)), Joints::of(rig));
        let complete = |(mut parts, head): (Parts, Option<usize>)| {
            for (side, part) in [0, 1].into_iter().flat_map(|side| Part::ALL.map(|part| (side, part))) {
                parts[side][part as usize] = given(&part.name(side)).or(parts[side][part as usize]);
            }
            Self::around(skeleton, &joints, parts, [given("hips"), given("chest"), given("head").or(head)])
                .filter(|found| found.stands(&placed))
        };
        let by_shape = || Some(Self { is_by_shape: true, ..complete(shape::find(skeleton, &joints, &placed)?)? });
        let mut found = complete(names::find(skeleton, &joints)).or_else(by_shape)?;
        for (side, fingers) in found.fingers.iter_mut().enumerate() {
            declared.fingers(side).into_iter().for_each(|nodes| *fingers = nodes);
        }
        found.doubles = found.find_doubles(skeleton, &placed);
        let is_bare = |node: &usize| !joints.moves_skin(*node) && rig.meshes.iter().all(|mesh| mesh.node != *node);
        let limbs = [0, 1].into_iter().flat_map(|side| Part::LIMBS.map(|part| found.limb(side, part)));
        found.limbs_without_skin = limbs.filter(|node| !rig.meshes.is_empty() && is_bare(node)).collect();
        Some(found)
    }

    /// For a rig whose rest pose need not stand. One whose names say nothing still must.
    pub fn in_any_pose(rig: &Rig) -> Option<Self> {
        let (skeleton, joints) = (&rig.skeleton, Joints::of(rig));
        let around = |(parts, head): (Parts, Option<usize>)| Self::around(skeleton, &joints, parts, [None, None, head]);
        around(names::find(skeleton, &joints)).or_else(|| {
            let placed = Placed::of(skeleton, &PlainPose::rest(skeleton));
            around(shape::find(skeleton, &joints, &placed)?).filter(|found| found.stands(&placed))
        })
    }

    fn find_doubles(&self, skeleton: &Skeleton, placed: &Placed) -> Vec<(usize, usize)> {
        let near = 0.01 * self.middle(Part::UpperLeg, placed).distance(self.middle(Part::LowerLeg, placed));
        let name = |node: usize| skeleton.nodes[node].name.as_str();
        let pairs = self.parts.iter().flatten().flatten();
        let pairs = pairs.flat_map(|node| (0..skeleton.nodes.len()).map(move |other| (*node, other)));
        pairs
            .filter(|&(node, other)| node != other && placed.at(node).distance(placed.at(other)) < near)
            .filter(|&(node, other)| names::are_alike(name(node), name(other)))
            .collect()
    }

    /// The trunk is what lies between the limbs.
    fn around(
        skeleton: &Skeleton,
        joints: &Joints,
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
        let fingers = parts.map(|side| names::fingers(skeleton, &joints.ranked, side[Part::Hand as usize]));
        let (spine, (doubles, limbs_without_skin, is_by_shape)) = (down_to(chest, hips), Default::default());
        Some(Self { hips, spine, neck, head, parts, fingers, doubles, limbs_without_skin, is_by_shape })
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

    /// Its nodes by the names of Unity's bones, which has at most three in the back and one in the neck.
    pub fn as_in_unity(&self, declared: &Declared) -> BTreeMap<String, usize> {
        let back = ["spine", "chest", "upper_chest", "neck"];
        let (spine, top) = (&self.spine, self.spine.len().saturating_sub(1));
        let nodes = match declared.named("spine") {
            Some(_) => back.map(|bone| declared.named(bone)),
            None => {
                [spine.first(), spine.get(top.div_ceil(2).max(1)), spine.last().filter(|_| top > 1), self.neck.first()]
                    .map(Option::<&usize>::copied)
            }
        };
        let mut bones: BTreeMap<String, Option<usize>> = self.bones().into_iter().collect();
        bones.extend(back.map(str::to_owned).into_iter().zip(nodes));
        for (side, fingers) in parts::SIDES.iter().zip(&self.fingers) {
            for (finger, nodes) in declared::FINGERS.iter().zip(fingers) {
                let names = declared::FINGER_JOINTS[1..].iter().map(|joint| format!("{side}_{finger}_{joint}"));
                bones.extend(names.zip(nodes.iter().copied().map(Some)));
            }
        }
        bones.into_iter().filter_map(|(bone, node)| Some((bone, node?))).collect()
    }

    /// Each bone that a setup can name, with its node.
    pub fn bones(&self) -> Vec<(String, Option<usize>)> {
        let trunk = [("hips", Some(self.hips)), ("chest", self.spine.last().copied()), ("head", self.head)];
        let sides = [0, 1].into_iter().flat_map(|side| Part::ALL.map(|part| (part.name(side), self.part(side, part))));
        trunk.into_iter().map(|(name, node)| (name.to_owned(), node)).chain(sides).collect()
    }
}
