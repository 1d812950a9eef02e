//! What posing remembers of a trace, so that a seek need not follow it from the take's start. Its copies share it.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::checkpoints::Checkpoints;
use crate::character::{Character, Smoothing};
use crate::rig::pose::PoseList;
use crate::runtime::{Cures, Smoother};

/// The smoother's poses are kept in stretches of so many ticks.
pub(super) const STRETCH: usize = 64;

#[derive(Default)]
pub(super) struct Caches {
    pub held: Checkpoints,
    smoothed: Mutex<Option<Arc<Kept>>>,
}

impl Caches {
    /// Forgets the stretches of any other settings.
    pub fn smoothed(&self, character: &Character) -> Arc<Kept> {
        let known = &mut *self.smoothed.lock();
        known.take_if(|known| known.settings != character.smoothing);
        let new = || {
            let (cures, base) = character.cures();
            Arc::new(Kept { settings: character.smoothing, cures, base, recent: Mutex::default() })
        };
        known.get_or_insert_with(new).clone()
    }
}

pub(super) struct Stretch {
    pub poses: PoseList,
    /// As it is after the last of those.
    pub smoother: Smoother,
}

pub(super) type SharedStretch = Arc<Mutex<Stretch>>;

/// The stretches of one trace, under some settings.
pub(super) struct Kept {
    settings: Smoothing,
    pub cures: Cures,
    pub base: Option<usize>,
    recent: Mutex<Recent>,
}

#[derive(Default)]
struct Recent {
    /// By their numbers, each with the count of requests when it was last asked for.
    stretches: BTreeMap<usize, (SharedStretch, u64)>,
    requests: u64,
}

impl Kept {
    pub fn get(&self, number: usize) -> Option<SharedStretch> {
        let Recent { stretches, requests } = &mut *self.recent.lock();
        *requests += 1;
        let (stretch, asked) = stretches.get_mut(&number)?;
        *asked = *requests;
        Some(stretch.clone())
    }

    /// Returns another thread's, if that was first. They are alike.
    pub fn begin(&self, number: usize, stretch: Stretch, most: usize) -> SharedStretch {
        let Recent { stretches, requests } = &mut *self.recent.lock();
        let stalest = || stretches.iter().min_by_key(|(_, (_, asked))| *asked).map(|(number, _)| *number);
        if let Some(stalest) = (stretches.len() >= most).then(stalest).flatten() {
            stretches.remove(&stalest);
        }
        let new = || (Arc::new(Mutex::new(stretch)), *requests);
        stretches.entry(number).or_insert_with(new).0.clone()
    }
}
