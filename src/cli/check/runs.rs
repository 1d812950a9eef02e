//! Each run that a check is given, played and judged.

use std::path::PathBuf;

use crate::analysis::{self, Checked, Judgement};
use crate::character::Character;
use crate::cli::common::{Files, needs_models, play_game, warn, warn_of_the_setup};
use crate::error::{Error, Result};
use crate::files::file_name;
use crate::game::Game;
use crate::open::{FileKind, Opened};
use crate::origin::Origin;
use crate::sim::{Input, simulate};
use crate::trace::{Frame, Trace};

/// One run with the models and the setup that all share.
pub(crate) struct Asked {
    /// Its file's name, or `tour`.
    pub name: String,
    files: Files,
    input: Option<PathBuf>,
}

pub(crate) struct Played {
    pub origin: Origin,
    pub input: Input,
    pub trace: Trace,
    /// Such as "a tour of every transition".
    pub what: &'static str,
    pub is_the_tour: bool,
    /// The seconds that count.
    pub range: Option<[f64; 2]>,
    /// The bad line that it was read up to.
    pub failure: Option<Error>,
    pub is_cut_short: bool,
    /// The files that were read for it.
    pub inputs: Vec<PathBuf>,
}

pub(super) struct Judged {
    pub name: String,
    pub played: Played,
    judgement: Judgement,
}

impl std::ops::Deref for Judged {
    type Target = Judgement;

    fn deref(&self) -> &Judgement {
        &self.judgement
    }
}

impl Played {
    pub fn checked(&self) -> Checked<'_> {
        let Self { origin, trace, is_the_tour, is_cut_short, .. } = self;
        let ticks = self.range.map_or(0, |[from, _]| trace.clock.first_at(from))..trace.len();
        Checked { origin, trace, ticks, is_the_tour: *is_the_tour, is_cut_short: *is_cut_short }
    }
}

impl Asked {
    pub fn all(files: Files, inputs: Vec<PathBuf>) -> Vec<Self> {
        let count = |kind: FileKind| files.files.iter().filter(|path| FileKind::of(path) == kind).count();
        // One recording lends its models and its setup to the inputs beside it.
        let supplies_models = count(FileKind::Recording) == 1 && inputs.len() + count(FileKind::Script) > 0;
        let (runs, shared): (Vec<_>, Vec<_>) = files.files.iter().cloned().partition(|path| match FileKind::of(path) {
            FileKind::Model | FileKind::Setup => false,
            kind => kind != FileKind::Recording || !supplies_models,
        });
        let paths: Vec<PathBuf> = runs.iter().chain(&inputs).cloned().collect();
        let name = |path: &PathBuf| match paths.iter().filter(|other| other.file_name() == path.file_name()).count() {
            1 => file_name(path),
            _ => path.to_string_lossy().replace('\\', "/"),
        };
        let with = |more: Option<&PathBuf>| Files {
            files: more.into_iter().chain(&shared).cloned().collect(),
            ..files.clone()
        };
        let own = runs.iter().map(|path| Self { name: name(path), files: with(Some(path)), input: None });
        let all: Vec<Self> = own
            .chain(inputs.iter().map(|path| Self { name: name(path), files: with(None), input: Some(path.clone()) }))
            .collect();
        if all.is_empty() { vec![Self { name: "tour".to_owned(), files: with(None), input: None }] } else { all }
    }

    pub fn play(self) -> Result<Played> {
        let source = self.input.clone().or(self.files.files.first().cloned());
        let opened = self.files.clone().open(self.input.clone())?;
        let in_source = |error: Error| source.as_deref().into_iter().fold(error, Error::in_file);
        let (input, trace, what) = match opened.origin.game() {
            Some(game) => {
                let trace = play_game(game);
                check_something_sent(game, &trace)
                    .map_err(|error| opened.failure.clone().unwrap_or(in_source(error)))?;
                let what = match (game.is_remixed, game.is_rebuilt()) {
                    (true, _) => "the game's run, remixed",
                    _ if !trace.legend.has_snapshots => "a recorded trace",
                    (_, true) => "the game's run, with poses rebuilt from its clips",
                    _ => "the game's run",
                };
                (Input::default(), trace, what)
            }
            None => {
                let plan = opened.origin.plan().ok_or_else(|| needs_models(&opened))?;
                let input = opened.input.clone().unwrap_or_else(|| analysis::tour(plan));
                let trace = simulate(plan, &input);
                check_something_played(&plan.character, &trace, opened.range).map_err(in_source)?;
                warn_of_the_setup(plan);
                (input, trace, if opened.input.is_none() { "a tour of every transition" } else { "input" })
            }
        };
        let is_the_tour = opened.input.is_none();
        let Opened { origin, range, failure, is_cut_short, .. } = opened;
        let inputs = self.files.inputs(self.input.as_ref(), &origin);
        warn(&analysis::unknown_limits(&origin, &trace));
        Ok(Played { origin, input, trace, what, is_the_tour, range, failure, is_cut_short, inputs })
    }

    pub(super) fn judge(self) -> Result<Judged> {
        let (name, played) = (self.name.clone(), self.play()?);
        Ok(Judged { name, judgement: Judgement::with_cures(&played.checked(), &played.input), played })
    }
}

/// A run with nothing at all to look at is a mistake in the command.
fn check_something_played(character: &Character, trace: &Trace, range: Option<[f64; 2]>) -> Result<()> {
    let ticks = range.map_or(0, |[from, _]| trace.clock.first_at(from))..trace.len();
    if ticks.is_empty() {
        return Err(Error::new("the run has no tick, so nothing can be checked"));
    }
    let plays_a_clip = |frame: Frame| {
        frame
            .layers()
            .flat_map(|layer| layer.current().leaves())
            .any(|leaf| !leaf.measured(character).motion.spans.is_empty())
    };
    if !trace.frames(ticks).any(plays_a_clip) {
        if character.body.rig.clips.is_empty() && !trace.legend.is_a_machine {
            return Err(Error::new(
                "the model has no clips, so nothing can be checked; name their files too, or the folder",
            ));
        }
        if trace.legend.is_a_machine {
            return Err(Error::new("no state that the run reaches plays a clip, so nothing can be checked"));
        }
        return Err(Error::new(
            "the run plays only the rest pose, so nothing can be checked; give its clips roles, as with \
             --set roles.idle=NAME (`fadescope inspect` lists them)",
        ));
    }
    Ok(())
}

/// The same for a game's run.
fn check_something_sent(game: &Game, trace: &Trace) -> Result<()> {
    if trace.clock.between(0, trace.len() - 1) <= 0.0 {
        return Err(Error::new("no time passes in the run, so nothing can be checked"));
    }
    if game.character.is_none() && trace.legend.nodes.is_empty() && trace.legend.states.is_empty() {
        return Err(Error::new("its frames have neither `pose` nor `layers`, so nothing can be checked"));
    }
    Ok(())
}
