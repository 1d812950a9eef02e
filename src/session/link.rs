//! The listener, and the list of the games that have connected to it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::disk;
use crate::game::Feed;
use crate::link::{Guest, Listener, MEMORY_BUDGET};
use crate::trace::Marker;

/// Beyond so many, the oldest takes that have ended leave the list. Their files stay.
const MOST_VISITS: usize = 200;
/// A game that starts again may connect before its old connection is seen to end, but not so many seconds before.
const OVERLAP: f64 = 0.5;
/// Frames come in batches, so clocks that seem this near, in seconds, are one.
const SAME_CLOCK: f64 = 0.2;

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
    /// The number of its game's first connection, and the seconds that put its times on that one's clock.
    pub(super) game: Option<(usize, f64)>,
}

impl Visit {
    pub(super) fn offset(&self) -> f64 {
        self.game.map_or(0.0, |(_, offset)| offset)
    }

    /// The times of its first and its latest frame, while it is sending.
    fn span(&self) -> Option<[f64; 2]> {
        let trace = self.feed.as_ref().filter(|feed| feed.is_open())?.trace();
        Some([trace.time(0), trace.time(trace.len().checked_sub(1)?)])
    }

    fn is_beside(&self, other: &Self) -> bool {
        self.game.zip(other.game).is_some_and(|((own, _), (theirs, _))| own == theirs)
    }

    pub fn is_open(&self) -> bool {
        self.feed.as_ref().is_some_and(|feed| feed.is_open())
    }
}

impl Link {
    /// The place in the list of the visit that sends a feed.
    pub fn visit_of(&self, feed: &Arc<Feed>) -> Option<usize> {
        self.visits.iter().rposition(|visit| visit.feed.as_ref().is_some_and(|sent| Arc::ptr_eq(sent, feed)))
    }

    /// Characters that send at once are of one game. Each one's clock may have begun when it spawned.
    pub(super) fn join_games(&mut self) {
        for index in 0..self.visits.len() {
            let new = self.visits[index].game.is_none().then(|| self.visits[index].span()).flatten();
            let Some([_, now]) = new.filter(|[first, now]| now - first >= OVERLAP) else { continue };
            let mut playing = self.visits.iter().filter_map(|other| Some((other.game?, other.span()?)));
            let joined = playing.next().map(|((game, offset), [_, theirs])| {
                (game, offset + if (theirs - now).abs() < SAME_CLOCK { 0.0 } else { theirs - now })
            });
            self.visits[index].game = joined.or(Some((self.visits[index].guest.number, 0.0)));
        }
    }

    /// The places in the list of all the characters of a visit's game, with names that tell namesakes apart.
    pub(super) fn cast(&self, visit: usize) -> Vec<(usize, String)> {
        let mut namesakes = HashMap::new();
        let cast = self.visits.iter().enumerate().filter(|(_, other)| other.is_beside(&self.visits[visit]));
        cast.map(|(index, Visit { name, .. })| {
            match *namesakes.entry(name).and_modify(|count| *count += 1).or_insert(1) {
                1 => (index, name.clone()),
                number => (index, format!("{name} {number}")),
            }
        })
        .collect()
    }

    /// The same character's last run, from before its game was started again.
    pub(super) fn run_before(&self, visit: usize) -> Option<&Visit> {
        let own = &self.visits[visit];
        self.visits[..visit].iter().rfind(|other| other.name == own.name && !other.is_open() && !other.is_beside(own))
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
