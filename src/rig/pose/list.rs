//! Many poses of one skeleton, end to end in memory.

use super::{Group, Pose};
use crate::rig::Transform;

pub(crate) struct PoseList {
    groups: Vec<Group>,
    morphs: Vec<f32>,
    len: usize,
}

impl PoseList {
    /// An empty one, with room for so many poses like this.
    pub fn with_room(like: &Pose, poses: usize) -> Self {
        let (groups, morphs) = (poses * like.groups.len(), poses * like.morphs.len());
        Self { groups: Vec::with_capacity(groups), morphs: Vec::with_capacity(morphs), len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds a pose as [`Pose::unpack`] gives it.
    pub fn push(&mut self, locals: &[Transform], morphs: &[f32]) {
        Group::pack_all(locals, &mut self.groups);
        self.morphs.extend_from_slice(morphs);
        self.len += 1;
    }

    pub fn copy_to(&self, index: usize, pose: &mut Pose) {
        let (groups, morphs) = (pose.groups.len(), pose.morphs.len());
        pose.fill(&self.groups[index * groups..][..groups], &self.morphs[index * morphs..][..morphs]);
    }
}
