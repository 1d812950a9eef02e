//! A game's other characters, on the take's timeline.

use std::sync::Arc;

use super::others::Companion;
use super::{Level, Replay, Session};
use crate::game::Game;
use crate::origin::Origin;
use crate::sim::Input;

/// More tracks would leave the weights no room.
const MOST_CHARACTERS: usize = 6;

impl Session {
    /// The characters that have a track or could have one, each with whether it has.
    pub fn other_characters(&self) -> Vec<(String, bool)> {
        let shown = self.shown_visit();
        let live = shown.into_iter().flat_map(|shown| self.link.cast(shown)).filter(|(index, _)| Some(*index) != shown);
        let from_files =
            self.others.characters.iter().filter(|one| one.take_number.is_some()).map(|one| one.name.clone());
        let names = live.map(|(_, name)| name).chain(from_files);
        names.map(|name| (name.clone(), self.others.characters.iter().any(|one| one.name == name))).collect()
    }

    pub fn show_character(&mut self, name: &str, is_shown: bool) {
        self.others.wanted.retain(|wanted| wanted != name);
        self.others.characters.retain(|one| one.name != name);
        if let Some(shown) = self.shown_visit().filter(|_| is_shown) {
            // The take's own character gets a track when another becomes the take.
            let own = self.link.cast(shown).into_iter().filter(|(index, _)| *index == shown).map(|(_, name)| name);
            self.others.wanted.extend(own.chain([name.to_owned()]));
        }
    }

    /// One from a file keeps its own clock.
    pub(super) fn add_character(&mut self, replay: Replay) {
        let name = replay.origin.name();
        if self.others.characters.len() >= MOST_CHARACTERS {
            return self.notices.add(
                Level::Warning,
                format!("{name} is left out: the timeline has room for {MOST_CHARACTERS} others"),
            );
        }
        let is_free = |name: &String| self.others.characters.iter().all(|one| one.name != *name);
        let numbered = (2..).map(|number| format!("{name} {number}"));
        let name = [name.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        self.others.characters.push(Companion { name, replay, offset: 0.0, take_number: Some(self.take_number) });
    }

    pub(super) fn keep_up_the_characters(&mut self) {
        let (mut known, take_number) = (std::mem::take(&mut self.others.characters), self.take_number);
        let mut characters: Vec<_> = known.extract_if(.., |one| one.take_number == Some(take_number)).collect();
        let shown = self.shown_visit().filter(|_| !self.others.wanted.is_empty());
        let cast = shown.map_or(Vec::new(), |shown| self.link.cast(shown));
        for (index, name) in
            cast.into_iter().filter(|(index, name)| Some(*index) != shown && self.others.wanted.contains(name))
        {
            let Some(feed) = self.link.visits[index].feed.as_ref().filter(|_| characters.len() < MOST_CHARACTERS)
            else {
                continue;
            };
            let is_current = |one: &Companion| {
                one.replay.origin.game().is_some_and(|game| Arc::ptr_eq(&game.feed, feed) && !game.is_outgrown())
            };
            let kept = known.iter().position(is_current).map(|place| known.swap_remove(place).replay);
            let new = || {
                Some(Replay::new(
                    Origin::Captured(Game::new(feed.clone(), None, Default::default()).ok()?),
                    &Input::default(),
                ))
            };
            let offset = shown.map_or(0.0, |shown| self.link.visits[index].offset() - self.link.visits[shown].offset());
            characters.extend(kept.or_else(new).map(|replay| Companion { name, replay, offset, take_number: None }));
        }
        for Companion { replay, offset, .. } in &mut characters {
            replay.follower.iter_mut().for_each(|follower| follower.catch_up(&mut replay.trace));
            replay.analyse(self.playhead.time - *offset, replay.origin.is_being_sent(), &self.waker);
        }
        self.others.characters = characters;
    }
}
