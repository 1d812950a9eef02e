//! A take as the writers see it.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use super::recording::{Header, ModelEntry, Writer};
use crate::error::{Error, Result};
use crate::origin::Origin;
use crate::sim::{Action, Input};
use crate::trace::{Clock, Marker, Trace};

/// All that there is to save.
#[derive(Clone, Copy)]
pub(crate) struct Exportable<'a> {
    pub origin: &'a Origin,
    pub input: &'a Input,
    pub trace: &'a Trace,
    pub markers: &'a [Marker],
}

impl Exportable<'_> {
    pub(super) fn header(&self, first_tick: usize, path: &Path, embed: bool) -> Result<Header> {
        if let Some(game) = self.origin.game() {
            return Header::of_game(game, &self.origin.name(), first_tick, path, embed);
        }
        let plan = self.origin.plan().ok_or_else(|| {
            Error::new("a recording needs the models that made the run, and they are not open").in_file(path)
        })?;
        Header::new(plan, self.trace, ModelEntry::list(&plan.character.models, path, embed), first_tick)
    }

    /// The frames are kept from the start, so that ticks keep their numbers and a remix its past.
    pub(super) fn write_recording(&self, header: &Header, end: usize, out: &mut dyn Write) -> io::Result<()> {
        let input = self.input_before(end);
        let is_kept = |marker: &&Marker| end == self.trace.len() || self.tick_of(marker) < end;
        let mut writer = Writer::begin(header, out)?;
        writer.markers(&self.markers.iter().filter(is_kept).cloned().collect::<Vec<_>>(), out)?;
        // A remix is made again from the game's frames.
        let reported = self.origin.game().map(|game| game.feed.trace().clone());
        writer.run(&input, reported.as_ref().unwrap_or(self.trace), end, out)?;
        writer.entries(&input.entries, out)?;
        writer.close(reported.map_or(input.end, |reported| reported.clock.between(0, end)), out)
    }

    pub(super) fn script(&self, end: usize) -> String {
        if self.origin.game().is_some() {
            return Input::of_trace(self.trace, end).to_script();
        }
        let mut input = self.input_before(end);
        if let Some(plan) = self.origin.plan() {
            // The run skipped what names something that an edit has since removed; a script would be refused for it.
            input.entries.retain_mut(|entry| {
                if let Action::Keys(keys) = &mut entry.action {
                    *keys = keys.within(plan.known_keys());
                }
                entry.action.clone().resolve(plan).is_ok()
            });
        }
        input.to_script()
    }

    /// A whole input keeps its exact end, which matters at another rate.
    fn input_before(&self, end: usize) -> Input {
        let mut input = self.input.clone();
        if let Clock::Fixed(rate) = self.trace.clock
            && (input.ticks(rate) != end || input.entries.last().is_some_and(|last| last.time > input.end))
        {
            input.cut(end, rate);
        }
        input
    }

    fn tick_of(&self, marker: &Marker) -> usize {
        self.trace.tick_at(marker.time)
    }

    /// In order, with their ticks.
    pub(super) fn markers_in(&self, ticks: &Range<usize>) -> Vec<(usize, &str)> {
        let placed = self.markers.iter().map(|marker| (self.tick_of(marker), marker.name.as_str()));
        let mut markers: Vec<_> = placed.filter(|(tick, _)| ticks.contains(tick)).collect();
        markers.sort_by_key(|(tick, _)| *tick);
        markers
    }
}
