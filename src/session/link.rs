//! The listener, and the list of the games that have connected to it.

use std::path::PathBuf;
use std::sync::Arc;

use super::disk;
use crate::game::Feed;
use crate::link::{Guest, Listener, MEMORY_BUDGET};
use crate::trace::Marker;

/// Beyond so many, the oldest takes that have ended leave the list. Their files stay.
const MOST_VISITS: usize = 200;

#[derive(Default)]
pub(crate) struct Link {
    pub listener: Option<Listener>,
    /// In the order they came.
    pub visits: Vec<Visit>,
    /// Where to record the first game to.
    pub(super) record_first: Option<PathBuf>,
    /// The files of the visits that have left the list.
    spools: Vec<PathBuf>,
}

/// One connection's run.
pub(crate) struct Visit {
    pub guest: Arc<Guest>,
    pub name: String,
    /// `None` once it has made room for newer ones, and is on disk alone.
    pub feed: Option<Arc<Feed>>,
    pub(super) markers: Vec<Marker>,
}

impl Visit {
    pub fn is_open(&self) -> bool {
        self.feed.as_ref().is_some_and(|feed| feed.is_open())
    }
}

impl Link {
    /// The place in the list of the visit that sends a feed.
    pub(super) fn visit_of(&self, feed: &Arc<Feed>) -> Option<usize> {
        self.visits.iter().rposition(|visit| visit.feed.as_ref().is_some_and(|sent| Arc::ptr_eq(sent, feed)))
    }

    /// Leaves half the budget for what is to come, by keeping the oldest takes on disk alone.
    pub(super) fn make_room(&mut self, shown: Option<usize>) {
        let visits = &mut self.visits;
        let mut bytes: usize =
            visits.iter().filter(|visit| visit.feed.is_some()).map(|visit| visit.guest.bytes()).sum();
        for (index, visit) in visits.iter_mut().enumerate() {
            if bytes > MEMORY_BUDGET / 2 && Some(index) != shown && !visit.is_open() && visit.guest.path().is_some() {
                bytes -= visit.feed.take().map_or(0, |_| visit.guest.bytes());
            }
        }
        let oldest = (0..visits.len()).find(|index| Some(*index) != shown && !visits[*index].is_open());
        if let Some(oldest) = oldest.filter(|_| visits.len() > MOST_VISITS) {
            self.spools.extend(visits.remove(oldest).guest.path());
        }
    }

    /// Ends every connection, and leaves each game's file among the recent takes.
    pub(super) fn close(&mut self) {
        let Self { listener, visits, spools, .. } = std::mem::take(self);
        drop(listener);
        // A run that outgrew the memory was promised its file by name.
        let whole = visits.into_iter().filter(|visit| !visit.guest.has_overflowed());
        let paths: Vec<PathBuf> = whole.filter_map(|visit| visit.guest.path()).chain(spools).collect();
        paths.iter().for_each(|path| drop(disk::keep(path)));
    }
}
