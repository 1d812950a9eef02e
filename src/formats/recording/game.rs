//! A recording of a game's own run: one line of what the user added to it, and then the run as a capture.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ModelEntry;
use super::header::{FORMAT, GAME_VERSION as VERSION, Stamp};
use super::line::{damage, is_false};
use crate::error::{Error, Result};
use crate::formats::Exportable;
use crate::formats::capture::{self, Capture, Lines};
use crate::game::Game;
use crate::setup::{Edit, Key};
use crate::trace::Marker;

/// The first line may carry the models.
const LONGEST_HEADER: u64 = 2 << 30;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct GameRecording {
    format: String,
    version: u64,
    pub setup: String,
    /// Whether the take was the remix. The frames that follow are the game's own even so.
    #[serde(default, skip_serializing_if = "is_false")]
    pub remix: bool,
    /// Where the range that was saved begins, in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<f64>,
    markers: Vec<(f64, String)>,
    pub models: Vec<ModelEntry>,
}

impl GameRecording {
    /// `None` for any other file, whose own reader says what is wrong with it.
    pub fn read(path: &Path) -> Result<Option<(Self, Capture)>> {
        let mut lines = Lines::of_file(path)?;
        let Ok(Some(first)) = lines.next_within(LONGEST_HEADER) else { return Ok(None) };
        let stamp = serde_json::from_slice::<Stamp>(&first.text).ok();
        if stamp.is_none_or(|stamp| (stamp.format.as_deref(), stamp.version) != (Some(FORMAT), Some(VERSION))) {
            return Ok(None);
        }
        let damaged = |error| Error::new(damage(&error)).at_line(first.number).in_file(path);
        Ok(Some((serde_json::from_slice(&first.text).map_err(damaged)?, Capture::of_lines(lines, path)?)))
    }

    pub fn markers(&self) -> Vec<Marker> {
        let mut markers: Vec<_> = self.markers.iter().cloned().map(|(time, name)| Marker { time, name }).collect();
        markers.sort_by(|a, b| a.time.total_cmp(&b.time));
        markers
    }

    /// For a file at `path`.
    pub fn new(game: &Game, take: Exportable, ticks: &Range<usize>, path: &Path, embed: bool) -> Result<Self> {
        let kept = take.markers.iter().filter(|marker| take.trace.tick_at(marker.time) < ticks.end);
        Ok(Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            setup: game.setup.edited(&[Edit::reset(Key::new(&["models"]))])?.text(),
            remix: game.is_remixed,
            from: (ticks.start > 0).then(|| take.trace.time(ticks.start)),
            markers: kept.map(|marker| (marker.time, marker.name.clone())).collect(),
            models: game.plan.as_ref().map_or(Vec::new(), |plan| ModelEntry::list(&plan.character.models, path, embed)),
        })
    }

    /// The frames are kept from the start, so that ticks keep their numbers and a remix its past.
    pub fn write(&self, game: &Arc<Game>, take: Exportable, end: usize, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", serde_json::to_string(self)?)?;
        let reported = game.feed.trace().clone();
        capture::write_reported(Some(&game.feed.about), take, &reported, 0..end, out)
    }
}

/// Whether a recording holds a game's own run, by its first line.
pub(crate) fn holds_a_game(path: &Path) -> bool {
    let first = Lines::of_file(path).and_then(|mut lines| lines.next_within(LONGEST_HEADER)).ok().flatten();
    let stamp = first.and_then(|line| serde_json::from_slice::<Stamp>(&line.text).ok());
    stamp.is_some_and(|stamp| stamp.version == Some(VERSION))
}
