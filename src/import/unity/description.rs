//! A `.meta` file's description of its avatar: which joints are its bones, their ranges, and its T-pose.

use std::collections::HashMap;

use glam::{Quat, Vec3};

use super::Yaml;
use super::muscles::Range;
use crate::error::Result;
use crate::import::humanoid::{Declared, Placed, is_below};
use crate::rig::pose::reference::PlainPose;
use crate::rig::{Rig, unit_rotation};
use crate::text::quoted;

/// The cosine of the angle within which two directions are the same.
const ALIKE: f32 = 0.95;

#[derive(Clone, Debug, Default)]
pub(crate) struct Description {
    /// Unity's name for a bone, such as `LeftUpperLeg`, with the joint's.
    bones: Vec<(String, String)>,
    /// For the bones whose Muscle Settings were changed, by axis.
    pub(super) ranges: Vec<(String, [Range; 3])>,
    /// Each joint's position and rotation in the T-pose, in its parent's space.
    t_pose: HashMap<String, (Vec3, Quat)>,
}

/// Unity's space is the model's with X mirrored.
pub(super) fn position_from_unity(position: Vec3) -> Vec3 {
    position.with_x(-position.x)
}

pub(super) fn rotation_from_unity(turn: Quat) -> Quat {
    Quat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w)
}

fn numbers(vector: &Yaml) -> Result<[f32; 4]> {
    let [x, y, z, w] = ["x", "y", "z", "w"].map(|part| vector.number(part, 0.0).map(|number| number as f32));
    Ok([x?, y?, z?, w?])
}

impl Description {
    pub(super) fn read(fields: &Yaml) -> Result<Self> {
        let mut description = Self::default();
        for bone in fields["human"].items() {
            let (name, limit) = (bone["humanName"].text(), &bone["limit"]);
            description.bones.push((name.to_owned(), bone["boneName"].text().to_owned()));
            if limit.flag("modified") {
                let end = |end: &str| {
                    numbers(&limit[end]).map_err(|error| error.at(format_args!("{end} of {}", quoted(name))))
                };
                let (min, max) = (end("min")?, end("max")?);
                description.ranges.push((name.to_owned(), [0, 1, 2].map(|axis| [min[axis], max[axis]])));
            }
        }
        for joint in fields["skeleton"].items() {
            let name = joint["name"].text();
            // Unity writes NaN for a node that is scaled to nothing, which is no bone.
            let (Ok(position), Ok(rotation)) = (numbers(&joint["position"]), numbers(&joint["rotation"])) else {
                continue;
            };
            let rotation = rotation_from_unity(unit_rotation(rotation).unwrap_or(Quat::IDENTITY));
            description
                .t_pose
                .entry(name.to_owned())
                .or_insert((position_from_unity(Vec3::from_slice(&position)), rotation));
        }
        Ok(description)
    }

    /// `unit` is what the rig's top nodes are scaled by.
    pub(in crate::import) fn declare(&self, rig: &Rig, unit: f32) -> Declared {
        let nodes: HashMap<&str, usize> =
            rig.skeleton.nodes.iter().enumerate().rev().map(|(index, node)| (node.name.as_str(), index)).collect();
        let mut declared = Declared::default();
        for (bone, joint) in &self.bones {
            nodes.get(joint.as_str()).into_iter().for_each(|node| declared.add(bone, *node));
        }
        declared.t_pose = self.t_pose_of(rig, &declared, unit);
        declared
    }

    /// `None` unless it suits the rig: an avatar may be copied from a file with other joint axes, or have its own baked.
    fn t_pose_of(&self, rig: &Rig, declared: &Declared, unit: f32) -> Option<PlainPose> {
        let (skeleton, own) = (&rig.skeleton, declared.neutral_pose(rig));
        let given = |node: usize| self.t_pose.get(&skeleton.nodes[node].name);
        let [hips, hip, knee, ankle, shoulder, elbow] =
            ["hips", "left_upper_leg", "left_lower_leg", "left_foot", "left_upper_arm", "left_lower_arm"]
                .map(|bone| declared.named(bone));
        let (hips, hip, knee, ankle, shoulder) = (hips?, hip?, knee?, ankle?, shoulder?);
        for node in [knee, elbow?] {
            (given(node)?.0.try_normalize()?.dot(own.locals[node].translation.try_normalize()?) > ALIKE)
                .then_some(())?;
        }
        let mut pose = own.clone();
        for node in declared.nodes().flat_map(|node| skeleton.ancestry(node)) {
            given(node).into_iter().for_each(|(_, rotation)| pose.locals[node].rotation = *rotation);
        }
        // A file that rests in a frame of its clip has its hips anywhere, so it gets the avatar's, scaled to its legs.
        // One that stands by itself knows better than the avatar of another figure does.
        let is_turned = |node: usize| pose.locals[node].rotation.dot(own.locals[node].rotation).abs() < 0.999;
        let size_at = |node: usize| Some(own.locals[node].translation.length() / given(node)?.0.length());
        let size = size_at(knee)?;
        if (size_at(ankle)? / size - 1.0).abs() < 0.002 || skeleton.ancestry(ankle).any(is_turned) {
            for node in skeleton.ancestry(hips) {
                let scale = size * if skeleton.nodes[node].parent.is_none() { unit } else { 1.0 };
                given(node).into_iter().for_each(|(position, _)| pose.locals[node].translation = *position * scale);
            }
        }
        let placed = Placed::of(skeleton, &pose);
        let rises = |from: usize, to: usize| (placed.at(to) - placed.at(from)).normalize_or_zero().y > 0.7;
        (is_below(skeleton, ankle, hips) && rises(ankle, hip) && rises(hip, shoulder)).then_some(pose)
    }
}
