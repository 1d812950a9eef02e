//! What the commands share: opening files, and printing.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};

use crate::analysis::{Coverage, Engine};
use crate::error::{Error, Result};
use crate::files::{absolute, extension};
use crate::game::{Follower, Game};
use crate::open::{Opened, Sources};
use crate::origin::Origin;
use crate::plan::Plan;
use crate::setup::Role;
use crate::setup::Setup;
use crate::setup::{Edit, Value, plain_text};
use crate::text::six_decimals;
use crate::trace::Trace;

/// What every command opens.
#[derive(Args, Clone)]
pub(super) struct Files {
    /// Models (.glb, .gltf, .vrm, .vrma, .fbx, .bvh, or a folder of them), one setup (.toml, or a Unity .controller) and one recording (.fade, .capture) or game's trace (.csv); with none, the bundled character
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub files: Vec<PathBuf>,
    /// Change a setting, such as fade.duration=0.1; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub assignments: Vec<String>,
    #[arg(skip)]
    pub remix: bool,
}

impl Files {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.assignments.is_empty() && !self.remix
    }

    /// Every file that a command has read, once they are open.
    pub fn inputs(&self, input: Option<&PathBuf>, origin: &Origin) -> Vec<PathBuf> {
        self.files.iter().chain(input).cloned().chain(origin.model_paths()).collect()
    }

    pub fn sources(self, input: Option<PathBuf>) -> Sources {
        Sources { files: self.files, assignments: self.assignments, input, remix: self.remix }
    }

    /// Opens them for a command that simulates or measures the models.
    pub fn plan(self) -> Result<Arc<Plan>> {
        let opened = self.open(None)?;
        opened.origin.clips_plan().cloned().ok_or_else(|| needs_models(&opened))
    }

    /// Also prints the warnings that are not the models' own.
    pub fn open(self, input: Option<PathBuf>) -> Result<Opened> {
        let opened = self.sources(input).open(&|_| {})?;
        warn(&opened.warnings);
        if let Some(log) = &opened.log {
            return Err(Error::new(
                "to be judged as a game's run, a trace stands alone and needs clips with their weights and times, as in \
                 port0_node, port0_weight and port0_time; to replay its keys, give it as --input",
            )
            .in_file(&log.path));
        }
        Ok(opened)
    }
}

pub(super) fn engine_parser() -> impl TypedValueParser<Value = Engine> {
    PossibleValuesParser::new(
        Engine::ALL.map(|engine| clap::builder::PossibleValue::new(engine.name()).alias(engine.label())),
    )
    .try_map(|name| Engine::named(&name).ok_or("no such engine"))
}

/// How a command that ran to its end came out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Fine,
    /// A difference or a fault.
    Found,
}

pub(super) fn warn(warnings: &[String]) {
    for warning in warnings {
        let _ = writeln!(io::stderr(), "warning: {warning}");
    }
}

/// Says what a run of this plan will not do.
pub(super) fn warn_of_the_setup(plan: &Plan) {
    warn(&plan.surprises());
    let missing = [(Role::Idle, plan.bound(Role::Idle).is_none()), (Role::Walk, plan.roles.no_gait)];
    missing
        .into_iter()
        .filter(|(_, is_missing)| *is_missing && plan.machine.is_none())
        .for_each(|(role, _)| warn(&[plan.explain_role(role)]));
}

/// Says what a run of this plan will not do, and what a sweep cannot see.
pub(super) fn warn_of_gaps(plan: &Plan) {
    warn_of_the_setup(plan);
    if plan.character.feet.feet.is_empty() && !plan.setup.declares_no_feet() {
        warn(&["no feet were found, so foot slides are not measured; set character.feet".to_owned()]);
    }
}

/// Writes to standard output. A reader that stops early, as `head` does, is no error.
pub(super) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn print_json(value: &serde_json::Value) -> Result<()> {
    print(|out| writeln!(out, "{value:#}"))
}

pub(super) fn needs_models(opened: &Opened) -> Error {
    let error = Error::new("this command needs the recording's models; name them after it");
    opened.recording.as_deref().into_iter().fold(error, Error::in_file)
}

/// A command does what it can with the frames before a bad line, and then fails.
pub(super) fn unless_cut_short(failure: Option<Error>, verdict: Verdict) -> Result<Verdict> {
    failure.map_or(Ok(verdict), Err)
}

/// The frames of a game's run or of its remix. Says what they lack, and how true a remix is.
pub(super) fn play_game(game: &Arc<Game>) -> Trace {
    let (trace, follower) = Follower::new(game);
    warn(&game.warnings());
    if let Some(miss) = game.is_remixed.then(|| game.miss(follower.reported())).flatten() {
        let _ = writeln!(io::stderr(), "{}", miss.in_words(follower.reported()));
    }
    trace
}

/// The arguments for `--set`.
pub(super) fn assignments(edits: &[Edit]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| plain_text(value), str::to_owned);
    edits.iter().filter_map(|edit| Some(format!("{}={}", edit.key, text(edit.value.as_ref()?)))).collect()
}

/// The `--set` options, as they are typed in a shell.
pub(super) fn set_options(edits: &[Edit]) -> String {
    let option = |word: &String| match word.chars().all(|letter| letter.is_alphanumeric() || "._-=".contains(letter)) {
        true => format!("--set {word}"),
        false => format!("--set '{}'", word.replace('\'', r"'\''")),
    };
    assignments(edits).iter().map(option).collect::<Vec<_>>().join(" ")
}

/// Only the setup that was opened may be replaced: any other file holds work that would be lost.
pub(super) fn check_setup_output(setup: &Setup, path: &Path) -> Result<()> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| absolute(path));
    let is_the_opened = setup.path.as_deref().is_some_and(|opened| real(opened) == real(path));
    let cause = if extension(path) != "toml" {
        "a setup's name ends in .toml"
    } else if !is_the_opened && std::fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0) {
        "it exists and is not the setup that was opened; give it as a FILE too to update it, or choose another name"
    } else {
        return Ok(());
    };
    Err(Error::new(cause).in_file(path))
}

pub(super) fn coverage_json(coverage: &Coverage) -> serde_json::Value {
    serde_json::json!({
        "seconds": six_decimals(coverage.seconds),
        "seconds_for_pops": six_decimals(coverage.seconds_for_pops),
        "seconds_for_foot_slides": six_decimals(coverage.seconds_for_slides),
        "transitions_taken": coverage.transitions_taken,
        "transitions": coverage.transitions,
    })
}

/// Each key with its new value.
pub(super) fn settings_json(edits: &[Edit]) -> serde_json::Value {
    let json = |value: &Value| {
        value.as_str().map(serde_json::Value::from).or_else(|| serde_json::from_str(&plain_text(value)).ok())
    };
    edits.iter().map(|edit| (edit.key.to_string(), edit.value.as_ref().and_then(json))).collect()
}
