//! What frozen and extrapolated nodes hold, kept now and then so that a long chain of them is quick to seek in.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::pose::Pose;
/// A chain of held poses keeps one in this many, so a seek resolves at most this many links.
const FIRST_STRIDE: usize = 64;
/// Beyond this, every second checkpoint goes.
const CHECKPOINT_BYTES: usize = 16 << 20;

/// What a frozen or extrapolated node holds: the output before its switch, and one step earlier.
#[derive(Clone, Debug)]
pub(super) struct Held {
    /// The switch's place in the trace's changes.
    pub change: usize,
    pub earlier: Pose,
    pub last: Pose,
    /// For a layer above the base, the weight of the ports that played something.
    pub cover: f32,
}

/// Shared by the copies of one trace.
#[derive(Clone, Debug, Default)]
pub(super) struct Checkpoints(Arc<Mutex<Store>>);

#[derive(Debug, Default)]
struct Store {
    by_change: BTreeMap<usize, Held>,
    doublings: u32,
}

impl Checkpoints {
    fn lock(&self) -> MutexGuard<'_, Store> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, change: usize) -> Option<Held> {
        change.is_multiple_of(FIRST_STRIDE).then(|| self.lock().by_change.get(&change).cloned())?
    }

    pub fn offer(&self, held: &Held) {
        if !held.change.is_multiple_of(FIRST_STRIDE) {
            return;
        }
        let store = &mut *self.lock();
        if store.by_change.len() * 2 * held.last.size_in_bytes() > CHECKPOINT_BYTES {
            store.doublings += 1;
            store.by_change.retain(|change, _| change.is_multiple_of(FIRST_STRIDE << store.doublings));
        }
        if held.change.is_multiple_of(FIRST_STRIDE << store.doublings) {
            store.by_change.insert(held.change, held.clone());
        }
    }
}
