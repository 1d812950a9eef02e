//! Which nodes of a pose are worked out.

use super::LANES;
use crate::rig::Skeleton;

/// One bit for each group of nodes. The groups past the 64th go by the last bit, which is always set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Part(u64);

impl Part {
    pub const ALL: Self = Self(u64::MAX);

    /// All that it takes to place some nodes.
    pub fn placing(skeleton: &Skeleton, nodes: impl Iterator<Item = usize>) -> Self {
        let groups = nodes.flat_map(|node| skeleton.ancestry(node)).map(|node| node / LANES);
        Self(groups.fold(1 << 63, |bits, group| bits | 1 << group.min(63)))
    }

    #[inline(always)]
    pub(super) fn has(self, group: usize) -> bool {
        self.0 >> group.min(63) & 1 == 1
    }
}
