//! Chains of held poses. Each is made from the one before, so a seek must know where it may begin.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::rig::pose::{Part, Pose};

/// A chain keeps one held pose in this many.
const FIRST_STRIDE: usize = 64;
/// Beyond this, every second checkpoint goes.
const CHECKPOINT_BYTES: usize = 16 << 20;
/// A pose is forgotten once the shares that the links have kept of it multiply to this. A carried velocity dies away
/// only as their square root, which is then at the last digit of an `f32`.
const FORGOTTEN: f64 = 1e-14;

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

/// The switches whose held poses are to be worked out.
pub(super) struct Chain {
    pub start: ChainStart,
    /// Their places in the trace's changes, the latest first.
    pub links: Vec<usize>,
}

pub(super) enum ChainStart {
    /// The first link needs nothing, or only what the caller knows.
    Known,
    Checkpoint(Held),
    /// What came before the first link no longer shows in the last, so any pose will do for it.
    Forgotten,
}

impl Chain {
    /// The links from the earliest on, each with whether it comes out right, and so may be kept.
    pub fn in_order(&self) -> impl Iterator<Item = (usize, bool)> {
        let right = if matches!(self.start, ChainStart::Forgotten) { FIRST_STRIDE } else { usize::MAX };
        self.links.iter().enumerate().rev().map(move |(age, change)| (*change, age < right))
    }
}

#[derive(Default)]
pub(super) struct Checkpoints(Mutex<Store>);

#[derive(Debug, Default)]
struct Store {
    by_change: BTreeMap<(usize, Part), Held>,
    doublings: u32,
}

impl Checkpoints {
    /// Walks back from `last`. `earlier` gives the switch that one is made from, and the share that it keeps of it.
    pub fn chain(
        &self,
        part: Part,
        last: usize,
        known: Option<usize>,
        earlier: impl Fn(usize) -> Option<(usize, f64)>,
    ) -> Chain {
        let (mut links, mut left, mut next) = (Vec::new(), 1.0, Some((last, 1.0)));
        while let Some((change, share)) = next.filter(|next| known != Some(next.0)) {
            if let Some(held) = self.get(change, part) {
                return Chain { start: ChainStart::Checkpoint(held), links };
            }
            // The latest stride may be kept, so the forgetting is done before it.
            left *= if links.len() < FIRST_STRIDE { 1.0 } else { share };
            if left < FORGOTTEN {
                return Chain { start: ChainStart::Forgotten, links };
            }
            links.push(change);
            next = earlier(change);
        }
        Chain { start: ChainStart::Known, links }
    }

    fn get(&self, change: usize, part: Part) -> Option<Held> {
        change.is_multiple_of(FIRST_STRIDE).then(|| self.0.lock().by_change.get(&(change, part)).cloned())?
    }

    pub fn offer(&self, held: &Held) {
        if !held.change.is_multiple_of(FIRST_STRIDE) {
            return;
        }
        let store = &mut *self.0.lock();
        if store.by_change.len() * 2 * held.last.size_in_bytes() > CHECKPOINT_BYTES {
            store.doublings += 1;
            store.by_change.retain(|(change, _), _| change.is_multiple_of(FIRST_STRIDE << store.doublings));
        }
        if held.change.is_multiple_of(FIRST_STRIDE << store.doublings) {
            store.by_change.insert((held.change, held.last.part), held.clone());
        }
    }
}
