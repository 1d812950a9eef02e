//! Showing the games that connect, each as a take of its own.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use super::{Folders, Level, Session, Visit};
use crate::game::{Feed, Game};
use crate::link::{DEFAULT_PORT, Guest, Keeping, Listener, MEMORY_BUDGET, News, Options};
use crate::origin::Origin;

impl Session {
    pub fn keeping(folders: &Folders) -> Keeping {
        Keeping::All { budget: MEMORY_BUDGET, folder: folders.journals.clone() }
    }

    pub fn listen_with(&mut self, listener: Listener) {
        listener.wake_with(self.waker.clone());
        self.notices.warn(listener.warning());
        self.link.listener = Some(listener);
    }

    /// On the usual port. The takes stay when it stops.
    pub fn toggle_listening(&mut self) {
        if self.link.listener.take().is_none() {
            let options =
                Options { address: SocketAddr::new(Ipv4Addr::LOCALHOST.into(), DEFAULT_PORT), origins: Vec::new() };
            let listener = self.notices.report(Listener::start(options, Self::keeping(&self.disk.folders)));
            listener.into_iter().for_each(|listener| self.listen_with(listener));
        }
    }

    pub fn is_waiting_for_a_game(&self) -> bool {
        self.link.listener.is_some() && self.link.visits.is_empty() && self.origin().game().is_none()
    }

    /// The place in the list of the visit that the take is of.
    pub fn shown_visit(&self) -> Option<usize> {
        self.link.visit_of(&self.origin().game()?.feed)
    }

    pub(super) fn keep_visits_markers(&mut self) {
        if let Some(shown) = self.shown_visit() {
            self.link.visits[shown].markers.clone_from(&self.take.markers);
        }
    }

    /// Makes a visit the take, with the models and the setup that are open.
    pub fn show_visit(&mut self, index: usize) {
        let Some(visit) = self.link.visits.get(index) else { return };
        let Some(feed) = visit.feed.clone() else { return self.open(Vec::from_iter(visit.guest.path())) };
        let (markers, models) =
            (visit.markers.clone(), self.origin().models().filter(|models| !models.files.is_empty()).cloned());
        let game = Game::new(feed, models, self.origin().setup().cloned().unwrap_or_default());
        let Some(game) = self.notices.report(game) else { return };
        let mut take = self.take.of_another_run(Origin::Captured(game));
        take.markers = markers;
        // The list keeps a visit, so only another kind of take needs a step of undo.
        if self.shown_visit().is_some() {
            self.select(None);
            self.swap_take(take);
            self.history.forget_markers();
        } else {
            self.replace_take("show the game", take);
        }
        self.log = None;
        self.compare_with_the_last_run();
        self.go_live();
        self.notices.list(self.origin().surprises());
    }

    /// Takes in the link's news, and the frames that have come.
    pub(super) fn follow_games(&mut self) {
        let news: Vec<News> = self.link.listener.iter().flat_map(|listener| listener.news.try_iter()).collect();
        for news in news {
            match news {
                News::Joined(guest, feed) => self.welcome(guest, feed),
                News::Left(_, Some(error)) => self.notices.add(Level::Error, error),
                News::Left(_, None) => {}
                News::Warning(warning) => self.notices.add(Level::Warning, warning),
            }
        }
        self.link.join_games();
        let Some(game) = self.origin().game().cloned() else { return };
        if game.is_outgrown()
            && let Ok(origin) = self.origin().with_setup(game.setup.clone())
        {
            self.swap_origin(origin);
        }
        let (replays, input) = self.replays();
        replays.for_each(|replay| replay.catch_up(input));
        // A game that starts again may connect before its old connection is seen to end.
        if let Some(shown) = self.shown_visit().filter(|_| self.playhead.is_live() && !game.feed.is_open()) {
            let successor = self.link.visits.iter().rposition(|visit| visit.is_open() && visit.name == game.feed.name);
            successor.filter(|index| *index > shown).into_iter().for_each(|index| self.show_visit(index));
        }
    }

    pub(super) fn welcome(&mut self, guest: Arc<Guest>, feed: Arc<Feed>) {
        let name = feed.name.clone();
        // Someone who has rewound is looking at something.
        let is_wanted = match self.shown_visit() {
            Some(shown) => self.playhead.is_live() && !self.link.visits[shown].is_open(),
            None => self.link.visits.is_empty(),
        };
        self.link.visits.push(Visit { guest, name: name.clone(), feed: Some(feed), markers: Vec::new(), game: None });
        if is_wanted {
            self.show_visit(self.link.visits.len() - 1);
        } else {
            self.notices.add(Level::Info, format!("{name} has connected. Choose it in the list at the top."));
        }
        if let Some(path) = self.link.record_first.take() {
            let started = self.record_from_launch(&path);
            self.notices.report(started);
        }
        self.link.make_room(self.shown_visit());
    }
}
