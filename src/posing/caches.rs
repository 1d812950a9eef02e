//! What posing remembers of a trace, so that a seek need not follow it from the take's start: checkpoints of held
//! poses, and the foot lock in stretches of ticks.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::checkpoints::Checkpoints;
use crate::character::{FootLock, Holds};
use crate::trace::Trace;

/// In ticks.
const STRETCH: usize = 512;
/// Each begins this many ticks before a multiple of that. Findings are worked out from such multiples, and look back a
/// second, which then costs no further stretch.
const LEAD: usize = 64;

#[derive(Default)]
pub(super) struct Caches {
    pub held: Checkpoints,
    pub inertial: Checkpoints,
    pub stretches: Stretches,
}

impl Caches {
    /// The copies of one trace share them.
    pub fn of(trace: &Trace) -> &Self {
        trace.memo()
    }
}

pub(super) fn stretch_of(tick: usize) -> usize {
    (tick + LEAD) / STRETCH
}

pub(super) fn start_of(stretch: usize) -> usize {
    (stretch * STRETCH).saturating_sub(LEAD)
}

pub(super) type SharedHolds = Arc<Mutex<Holds>>;

/// The stretches that have been begun.
#[derive(Default)]
pub(super) struct Stretches(Mutex<Begun>);

#[derive(Debug, Default)]
struct Begun {
    lock: Option<Arc<FootLock>>,
    holds: HashMap<usize, SharedHolds>,
}

impl Stretches {
    /// Forgets those of another lock.
    pub fn get(&self, lock: &Arc<FootLock>, stretch: usize) -> Option<SharedHolds> {
        let begun = &mut *self.0.lock();
        if !begun.lock.as_ref().is_some_and(|own| Arc::ptr_eq(own, lock)) {
            *begun = Begun { lock: Some(lock.clone()), holds: HashMap::new() };
        }
        begun.holds.get(&stretch).cloned()
    }

    /// Returns another thread's, if that was first. They are alike.
    pub fn keep(&self, stretch: usize, holds: Holds) -> SharedHolds {
        let begun = &mut *self.0.lock();
        begun.holds.entry(stretch).or_insert_with(|| Arc::new(Mutex::new(holds))).clone()
    }
}
