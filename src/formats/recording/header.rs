//! A recording's first line.

use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::ModelEntry;
use super::legend::StoredLegend;
use super::line::{damage, damaged, ends_early, is_false};
use crate::error::{Error, Result};
use crate::formats::capture;
use crate::game::Game;
use crate::plan::Plan;
use crate::setup::{Edit, Key, Setup};
use crate::trace::Trace;

pub(super) const VERSION: u64 = 4;
pub(super) const FORMAT: &str = "fadescope recording";

/// Versions 1 and 3 have these fields too, with another legend.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    format: String,
    pub(super) version: u64,
    /// A journal holds no trace, and never gets a closing line.
    #[serde(default, skip_serializing_if = "is_false")]
    pub journal: bool,
    /// Whether a journal's setup has edits that no setup file holds.
    #[serde(default, skip_serializing_if = "is_false")]
    pub unsaved: bool,
    /// What a journal needs to give the user's setup back as it was typed.
    #[serde(rename = "own_setup", skip_serializing_if = "Option::is_none")]
    pub user_setup: Option<UserSetup>,
    /// The name of the model that has the meshes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub character: Option<String>,
    /// The second at which a recording of a range starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<f64>,
    /// TOML, with every guess written in.
    pub(super) setup: String,
    /// The keys of `setup` that the user did not write.
    guessed: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) game: Option<GameFacts>,
    /// Left as text, since its shape depends on the version.
    pub(super) legend: Box<RawValue>,
    pub models: Vec<ModelEntry>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct UserSetup {
    /// The setup's text, with its comments and no guesses.
    pub text: String,
    pub crlf: bool,
    /// The setup file's absolute path.
    pub path: Option<String>,
}

/// What only the recording of a game's run has.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct GameFacts {
    /// Whether the take was the remix. The stored trace is the game's even so.
    #[serde(default, skip_serializing_if = "is_false")]
    pub remix: bool,
    /// The source, the character, the joints and the bind pose, as a capture's first line has them.
    pub capture: serde_json::Value,
    /// The clips, the meshes and the tree, as a capture's lines have them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assets: Vec<Box<RawValue>>,
}

/// What tells the first lines of all versions apart.
#[derive(Deserialize)]
pub(super) struct Stamp {
    pub format: Option<String>,
    pub version: Option<u64>,
    game: Option<IgnoredAny>,
}

impl Stamp {
    /// Version 2 was for games alone.
    pub fn holds_a_game(&self) -> bool {
        let is_a_game = self.version == Some(2) || (self.version == Some(VERSION) && self.game.is_some());
        is_a_game && self.format.as_deref() == Some(FORMAT)
    }
}

impl Header {
    /// For a take that can be replayed, saved from `first_tick` on.
    pub fn new(plan: &Plan, trace: &Trace, models: Vec<ModelEntry>, first_tick: usize) -> Result<Self> {
        let setup = without_models(&plan.resolved_setup()?)?;
        let guesses = setup.differences(&plan.setup).into_iter().filter(|(_, [_, written])| written.is_none());
        let guessed = guesses.map(|(key, _)| key).chain(plan.setup.pinned_guesses.clone());
        let guessed = guessed.map(|key| key.to_string()).collect();
        Ok(Self { guessed, ..Self::plain(&setup, trace, models, first_tick)? })
    }

    /// For a game's run, in a file at `path`. `name` is what the take calls its character.
    pub fn of_game(game: &Game, name: &str, first_tick: usize, path: &Path, embed: bool) -> Result<Self> {
        let shown = game.plan.as_ref().map(|plan| &plan.character.models);
        let lender = game.models.as_ref().filter(|models| !models.files.is_empty());
        let models = if game.is_complete() { lender } else { shown };
        let models = models.map_or(Vec::new(), |models| ModelEntry::list(models, path, embed));
        let assets =
            capture::asset_lines(&game.feed.assets()).map(|line| to_raw_value(&line)).collect::<Result<_, _>>();
        let capture = capture::reported_header(Some(&game.feed.about), name);
        let facts = GameFacts { remix: game.is_remixed, capture, assets: assets.map_err(Error::new)? };
        let reported = game.feed.trace().clone();
        Ok(Self { game: Some(facts), ..Self::plain(&without_models(&game.setup)?, &reported, models, first_tick)? })
    }

    fn plain(setup: &Setup, trace: &Trace, models: Vec<ModelEntry>, first_tick: usize) -> Result<Self> {
        Ok(Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            journal: false,
            unsaved: false,
            user_setup: None,
            character: None,
            from: (first_tick > 0).then(|| trace.time(first_tick)),
            setup: setup.text(),
            guessed: Vec::new(),
            game: None,
            legend: to_raw_value(&StoredLegend::of(trace)).map_err(Error::new)?,
            models,
        })
    }

    /// The first line of a recording that has an input.
    pub(super) fn parse(line: &str, next_line: Option<&str>) -> Result<Self> {
        let foreign = || {
            Error::new(match next_line.is_some_and(|next| next.contains(FORMAT)) {
                true => "this stands before the recording's first line, and a recording is one JSON object a line",
                false => "this is not a fadescope recording; `fadescope record -o take.fade` makes one",
            })
        };
        // A newer file is told apart before its unknown shape is.
        let stamp: Stamp = serde_json::from_str(line).map_err(|error| match ends_early(&error, line.as_bytes()) {
            true if next_line.is_none() && line.starts_with('{') => {
                Error::new("the recording is cut short within its first line, so nothing can be recovered")
            }
            _ if line.contains("fadescope") && line.starts_with('{') => damage(&error),
            _ => foreign(),
        })?;
        match (stamp.format.as_deref(), stamp.version) {
            _ if stamp.holds_a_game() => {
                Err(Error::new("this recording holds a game's own run, and no input to replay"))
            }
            (Some(FORMAT), Some(1..=VERSION)) => serde_json::from_str(line).map_err(|error| damage(&error)),
            (Some(FORMAT), Some(newer)) if newer > VERSION => Err(Error::new(format!(
                "this recording is of version {newer}, from a newer fadescope; this one reads up to version {VERSION}"
            ))),
            (Some(FORMAT), _) => Err(damaged("it has no known `version`")),
            _ => Err(foreign()),
        }
    }

    /// The setup with its guesses written in, and as its author had it.
    pub fn setups(&self) -> Result<[Setup; 2]> {
        let mut resolved = Setup::parse(&self.setup, None)?;
        resolved.pinned_guesses = self.guessed.iter().map(|key| Key::parse(key)).collect();
        let resets: Vec<Edit> = resolved.pinned_guesses.iter().cloned().map(Edit::reset).collect();
        let written = match &self.user_setup {
            Some(UserSetup { text, crlf, .. }) => {
                let mut written = Setup::parse(text, None)?;
                written.crlf = *crlf;
                written
            }
            None => resolved.edited(&resets)?,
        };
        Ok([resolved, written])
    }
}

/// A recording lists its models apart from its setup.
fn without_models(setup: &Setup) -> Result<Setup> {
    setup.edited(&[Edit::reset(Key::new(&["models"]))])
}
