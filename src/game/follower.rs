//! Keeping a take's trace up with a game's feed.

use std::sync::{Arc, Weak};

use super::Game;

use super::remix::Remixer;
use crate::trace::{Legend, Trace};

#[derive(Debug)]
pub(crate) struct Follower {
    game: Arc<Game>,
    /// The game's own frames so far, bound to the character.
    reported: Trace,
    /// The feed's legend that `reported` was bound from. A weak reference lets the feed change it without a copy.
    bound_from: Weak<Legend>,
    remixer: Option<Remixer>,
    is_complete: bool,
}

impl Follower {
    /// With the frames so far: the game's own, or their remix.
    pub fn new(game: &Arc<Game>) -> (Trace, Self) {
        let reported = game.feed.trace().emptied();
        let remixer = game.is_remixed.then(Remixer::default);
        let mut trace = reported.clone();
        let mut follower = Self { game: game.clone(), reported, bound_from: Weak::new(), remixer, is_complete: false };
        follower.catch_up(&mut trace);
        (trace, follower)
    }

    /// Adds to `trace` what has come since.
    pub fn catch_up(&mut self, trace: &mut Trace) {
        let is_last = !self.game.feed.is_open();
        if std::mem::replace(&mut self.is_complete, is_last)
            || (!is_last && self.game.feed.trace().len() == self.reported.len())
        {
            return;
        }
        let fresh = self.game.feed.trace().clone();
        let is_bound = self.bound_from.as_ptr() == Arc::as_ptr(&fresh.legend);
        let legend = if is_bound { self.reported.legend.clone() } else { self.game.bound_legend(&fresh.legend) };
        self.bound_from = Arc::downgrade(&fresh.legend);
        self.reported = fresh.with_legend(legend);
        match &mut self.remixer {
            Some(remixer) => remixer.catch_up(&self.game, &self.reported, is_last, trace),
            None => *trace = self.reported.clone(),
        }
    }

    pub fn reported(&self) -> &Trace {
        &self.reported
    }
}
