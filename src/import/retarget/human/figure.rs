//! One humanoid, measured in its neutral pose.

use glam::{Quat, Vec3};

use crate::import::Model;
use crate::import::humanoid::{BoneNames, Humanoid, Part, Placed, is_below};
use crate::rig::pose::reference::PlainPose;
use crate::rig::pose::skin::for_each_vertex;
use crate::rig::{Rig, Skeleton};

/// For each foot, the floor under its ankle and under its ball.
pub(super) type Soles = [[Point; 2]; 2];

/// A point that moves with a node.
#[derive(Clone, Copy)]
pub(super) struct Point {
    node: usize,
    local: Vec3,
}

impl Point {
    pub fn on(node: usize, at: Vec3, placed: &Placed) -> Self {
        Self { node, local: placed.matrices[node].inverse().transform_point3(at) }
    }

    pub fn at(self, placed: &Placed) -> Vec3 {
        placed.matrices[self.node].transform_point3(self.local)
    }
}

pub(super) struct Figure<'a> {
    rig: &'a Rig,
    pub skeleton: &'a Skeleton,
    pub bones: Humanoid,
    pub neutral: PlainPose,
    pub placed: Placed,
}

impl<'a> Figure<'a> {
    pub fn of(model: &'a Model, told: &BoneNames) -> Option<Self> {
        let (skeleton, neutral) = (&model.rig.skeleton, model.declared.neutral_pose(&model.rig));
        Some(Self {
            rig: &model.rig,
            skeleton,
            bones: Humanoid::find(&model.rig, &model.declared, told)?,
            placed: Placed::of(skeleton, &neutral),
            neutral,
        })
    }

    /// The far end of a limb's bone: the next joint, else its furthest child, else as far again as the bone above.
    pub fn end(&self, side: usize, part: Part) -> Point {
        let (node, at) = (self.bones.limb(side, part), |node: usize| self.placed.at(node));
        if let Some(next) = self.bones.part(side, part.next()) {
            return Point { node: next, local: Vec3::ZERO };
        }
        let above = at(node) - at(self.bones.limb(side, Part::ALL[part as usize - 1]));
        let children =
            (node..self.skeleton.nodes.len()).filter(|child| self.skeleton.nodes[*child].parent == Some(node));
        let offsets =
            children.map(|child| at(child) - at(node)).filter(|offset| offset.length() > 0.3 * above.length());
        Point::on(
            node,
            at(node) + offsets.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(above),
            &self.placed,
        )
    }

    pub fn bone(&self, side: usize, part: Part) -> Vec3 {
        self.end(side, part).at(&self.placed) - self.placed.at(self.bones.limb(side, part))
    }

    /// From hip to ankle.
    pub fn leg_length(&self) -> f32 {
        [0, 1]
            .iter()
            .map(|&side| self.bone(side, Part::UpperLeg).length() + self.bone(side, Part::LowerLeg).length())
            .sum::<f32>()
            / 2.0
    }

    /// The lengths that make its proportions.
    pub fn lengths(&self) -> Vec<f32> {
        let across = |part| self.placed.at(self.bones.limb(0, part)).distance(self.placed.at(self.bones.limb(1, part)));
        let limbs = Part::LIMBS.map(|part| self.bone(0, part).length());
        limbs.into_iter().chain([across(Part::UpperLeg)]).collect()
    }

    /// The angle about Y from +Z to where the hips face.
    pub fn heading(&self, placed: &Placed) -> f32 {
        let [left, right] = [0, 1].map(|side| placed.at(self.bones.limb(side, Part::UpperLeg)));
        libm::atan2f(right.z - left.z, left.x - right.x)
    }

    fn ankle_heights(&self) -> [f32; 2] {
        [0, 1].map(|side| self.end(side, Part::LowerLeg).at(&self.placed).y)
    }

    /// The floor is at y = 0, unless the feet hang well below that.
    pub fn floor(&self) -> f32 {
        let (leg, toes) = (self.leg_length(), self.bones.part(0, Part::Toes).map(|toes| self.placed.at(toes).y));
        let lowest = self.ankle_heights().into_iter().chain(toes).fold(f32::MAX, f32::min);
        if lowest < -0.1 * leg { lowest - 0.03 * leg } else { 0.0 }
    }

    /// The ankles' height above the floor. `None` if the neutral pose has a foot in the air.
    pub fn ankle_height(&self) -> Option<f32> {
        let ([left, right], leg) = (self.ankle_heights().map(|y| y - self.floor()), self.leg_length());
        ((left - right).abs() < 0.02 * leg && left < 0.6 * leg).then_some(left.max(0.0))
    }

    pub fn soles(&self, ankle_height: f32) -> Soles {
        [0, 1].map(|side| {
            let foot = self.bones.part(side, Part::Foot).unwrap_or(self.bones.limb(side, Part::LowerLeg));
            let ankle = self.end(side, Part::LowerLeg).at(&self.placed);
            let ball = self.bones.part(side, Part::Toes).map_or(ankle, |toes| self.placed.at(toes));
            [ankle, ball].map(|at| Point::on(foot, at.with_y(ankle.y - ankle_height), &self.placed))
        })
    }

    /// How far a foot reaches ahead of its ankle: by its skin, and by its toes' joint.
    pub fn foot_lengths(&self) -> [Option<f32>; 2] {
        let Some(foot) = self.bones.part(0, Part::Foot) else { return [None; 2] };
        let ahead = Quat::from_rotation_y(self.heading(&self.placed)) * Vec3::Z;
        let (reach, mut tip) = (|at: Vec3| (at - self.placed.at(foot)).dot(ahead), 0.0f32);
        for_each_vertex(self.rig, &self.placed.matrices, &self.neutral.morphs, |at, node| {
            if node == foot || is_below(self.skeleton, node, foot) {
                tip = tip.max(reach(at));
            }
        });
        let ball = self.bones.part(0, Part::Toes).map(|toes| reach(self.placed.at(toes)));
        [Some(tip), ball].map(|length| length.filter(|length| *length > 0.0))
    }
}
