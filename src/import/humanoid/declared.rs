//! The bones that a file names itself: a VRM's map, or the avatar in an FBX file's `.meta`.

use std::collections::BTreeMap;

use super::parts::{Part, SIDES};
use super::placed::{Placed, neutral_pose};
use crate::rig::Rig;
use crate::rig::pose::reference::PlainPose;
use crate::text::words;

pub(super) const FINGERS: [&str; 5] = ["thumb", "index", "middle", "ring", "little"];
/// A finger has three of these. Only VRM 1's thumb begins with the first.
pub(super) const FINGER_JOINTS: [&str; 4] = ["metacarpal", "proximal", "intermediate", "distal"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Declared {
    /// Nodes by their bones' names, such as `left_upper_arm`. VRM and Unity use the same words.
    bones: BTreeMap<String, usize>,
    /// An avatar's, which holds whatever pose its file rests in.
    pub t_pose: Option<PlainPose>,
}

impl Declared {
    pub fn neutral_pose(&self, rig: &Rig) -> PlainPose {
        self.t_pose.clone().unwrap_or_else(|| neutral_pose(rig))
    }

    pub fn named(&self, bone: &str) -> Option<usize> {
        self.bones.get(bone).copied()
    }

    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.bones.values().copied()
    }

    pub fn add(&mut self, bone: &str, node: usize) {
        self.bones.entry(words(bone).join("_")).or_insert(node);
    }

    /// Our chest is the top of the spine.
    pub(super) fn node(&self, bone: &str) -> Option<usize> {
        self.named("upper_chest").filter(|_| bone == "chest").or(self.named(bone))
    }

    /// From the thumb to the little finger, each from its base. `None` if this hand declares no finger.
    pub(super) fn fingers(&self, side: usize) -> Option<[Vec<usize>; 5]> {
        let fingers = FINGERS.map(|finger| {
            let joints =
                FINGER_JOINTS.iter().filter_map(|joint| self.node(&format!("{}_{finger}_{joint}", SIDES[side])));
            joints.take(3).collect::<Vec<_>>()
        });
        fingers.iter().any(|finger| !finger.is_empty()).then_some(fingers)
    }

    /// The axis that its left and right legs say it faces, in degrees from +Z.
    pub fn facing(&self, rig: &Rig) -> Option<f64> {
        let [left, right] = [0, 1].map(|side| self.node(&Part::UpperLeg.name(side)));
        let (left, right, placed) = (left?, right?, Placed::of(&rig.skeleton, &neutral_pose(rig)));
        let across = (placed.at(left) - placed.at(right)).try_normalize()?;
        let axes = [(0.0, across.x), (90.0, -across.z), (180.0, -across.x), (-90.0, across.z)];
        axes.into_iter().find(|(_, agreement)| *agreement > 0.9).map(|(degrees, _)| degrees)
    }
}
