//! A recording's first line.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::ModelEntry;
use super::legend::StoredLegend;
use super::line::{damage, ends_early, is_false};
use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::setup::{Edit, Key, Setup};
use crate::trace::Trace;

/// A take of the built-in player is still written as this, so that every release opens it.
const VERSION: u64 = 1;
/// That of a game's own run.
pub(super) const GAME_VERSION: u64 = 2;
/// That of a machine's take, which stores no trace.
const MACHINE_VERSION: u64 = 3;
pub(super) const FORMAT: &str = "fadescope recording";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    format: String,
    version: u64,
    /// A journal holds no trace, and never gets a closing line.
    #[serde(default, skip_serializing_if = "is_false")]
    pub journal: bool,
    /// Whether a journal's setup has edits that no setup file holds.
    #[serde(default, skip_serializing_if = "is_false")]
    pub unsaved: bool,
    /// What a journal needs to give the user's own setup back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_setup: Option<OwnSetup>,
    /// The name of the model that has the meshes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub character: Option<String>,
    /// The second at which a recording of a range starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<f64>,
    /// TOML, with every guess written in.
    setup: String,
    /// The keys of `setup` that the user did not write.
    guessed: Vec<String>,
    pub(super) legend: StoredLegend,
    pub models: Vec<ModelEntry>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct OwnSetup {
    /// With its comments, and no guesses.
    pub text: String,
    pub crlf: bool,
    /// In full.
    pub path: Option<String>,
}

/// What every version's first line has.
#[derive(Deserialize)]
pub(super) struct Stamp {
    pub format: Option<String>,
    pub version: Option<u64>,
}

impl Header {
    pub fn new(plan: &Plan, trace: &Trace, models: Vec<ModelEntry>, first_tick: usize) -> Result<Self> {
        let setup = plan.resolved_setup()?.edited(&[Edit::reset(Key::new(&["models"]))])?;
        let guesses = setup.differences(&plan.setup).into_iter().filter(|(_, [_, own])| own.is_none());
        Ok(Self {
            format: FORMAT.to_owned(),
            version: if plan.machine.is_some() { MACHINE_VERSION } else { VERSION },
            journal: false,
            unsaved: false,
            own_setup: None,
            character: None,
            from: (first_tick > 0).then(|| trace.time(first_tick)),
            setup: setup.text(),
            guessed: guesses
                .map(|(key, _)| key)
                .chain(plan.setup.pinned_guesses.clone())
                .map(|key| key.to_string())
                .collect(),
            legend: StoredLegend::of(plan, trace),
            models,
        })
    }

    pub(super) fn parse(line: &str, next_line: Option<&str>) -> Result<Self> {
        let foreign = || {
            Error::new(match next_line.is_some_and(|next| next.contains(FORMAT)) {
                true => "this stands before the recording's first line, and a recording is one JSON object a line",
                false => "this is not a fadescope recording; `fadescope record -o take.fade` makes one",
            })
        };
        // A newer file is told apart before its unknown shape is.
        let stamp: Stamp = serde_json::from_str(line).map_err(|error| match ends_early(&error, line) {
            true if next_line.is_none() && line.starts_with('{') => {
                Error::new("the recording is cut short within its first line, so nothing can be recovered")
            }
            _ if line.contains("fadescope") && line.starts_with('{') => Error::new(damage(&error)),
            _ => foreign(),
        })?;
        match (stamp.format.as_deref(), stamp.version) {
            (Some(FORMAT), Some(VERSION | MACHINE_VERSION)) => {
                serde_json::from_str(line).map_err(|error| Error::new(damage(&error)))
            }
            (Some(FORMAT), Some(newer)) if newer > MACHINE_VERSION => Err(Error::new(format!(
                "this recording is of version {newer}, from a newer fadescope; this one reads up to version {MACHINE_VERSION}"
            ))),
            (Some(FORMAT), Some(GAME_VERSION)) => {
                Err(Error::new("this recording holds a game's own run, and no input to replay"))
            }
            (Some(FORMAT), _) => Err(Error::new("this line is damaged: it has no known `version`")),
            _ => Err(foreign()),
        }
    }

    /// The setup with its guesses written in, and as its author had it.
    pub fn setups(&self) -> Result<[Setup; 2]> {
        let mut resolved = Setup::parse(&self.setup, None)?;
        resolved.pinned_guesses = self.guessed.iter().map(|key| Key::parse(key)).collect();
        let resets: Vec<Edit> = resolved.pinned_guesses.iter().cloned().map(Edit::reset).collect();
        let own = match &self.own_setup {
            Some(OwnSetup { text, crlf, .. }) => {
                let mut own = Setup::parse(text, None)?;
                own.crlf = *crlf;
                own
            }
            None => resolved.edited(&resets)?,
        };
        Ok([resolved, own])
    }

    /// The player of a version 1 recording left each root's turn in the pose.
    pub fn as_it_played(&self, plan: std::sync::Arc<Plan>) -> Result<std::sync::Arc<Plan>> {
        let turning = plan.clip_ids().map(|id| plan.clip(id)).filter(|clip| !clip.turn.is_still());
        let keys = turning.map(|clip| Key::new(&["clips", clip.name(), "bake_turn"]));
        let edits: Vec<Edit> = keys.filter(|key| !plan.setup.has(key)).map(|key| Edit::set(key, true)).collect();
        if edits.is_empty() || self.version != VERSION { Ok(plan) } else { plan.edited(&edits) }
    }

    /// The names of the clips that looped.
    pub fn looping_clips(&self) -> HashSet<&str> {
        self.legend.looping_clips().collect()
    }

    pub fn rate(&self) -> f64 {
        self.legend.rate
    }

    pub fn is_of_a_machine(&self) -> bool {
        self.version == MACHINE_VERSION
    }
}
