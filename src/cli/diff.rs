use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueHint};

use super::check::runs::{Asked, Played};
use super::common::{Files, Verdict, print, warn};
use crate::analysis::Judgement;
use crate::analysis::diff::by_transition;
use crate::analysis::diff::{DEFAULT_TOLERANCE, Poses, diff};
use crate::character::Character;
use crate::error::{Error, Result};
use crate::files::extension;
use crate::formats::csv;
use crate::formats::table::Table;
use crate::open::{FileKind, Sources, is_a_run};
use crate::trace::Trace;

/// Compare two runs: say where they part, or how each transition has changed
#[derive(Args)]
#[command(after_help = "Examples:
  fadescope diff before.fade after.fade
  fadescope diff ours.csv unity_log.csv --left-handed --tolerance 0.01
  fadescope diff before.capture after.capture --by-transition

Exit status: 0 the same; 1 different or, by transition, B is worse; 2 bad usage or a bad file.")]
pub(super) struct Diff {
    /// A recording (.fade, .capture) or a trace (.csv)
    #[arg(value_hint = ValueHint::FilePath)]
    a: PathBuf,
    /// Another
    #[arg(value_hint = ValueHint::FilePath)]
    b: PathBuf,
    /// Models and a setup for both runs, as check takes them
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath, requires = "by_transition")]
    shared: Vec<PathBuf>,
    /// Compare each transition's fade, pops and slides, whenever it comes
    #[arg(long, conflicts_with_all = ["tolerance", "left_handed"])]
    by_transition: bool,
    /// The largest difference allowed between two numbers, in each column's own unit
    #[arg(long, value_name = "X", default_value_t = DEFAULT_TOLERANCE, allow_negative_numbers = true)]
    tolerance: f64,
    /// Negate B's x and heading, for a trace from Unity
    #[arg(long)]
    left_handed: bool,
    /// Replay each recording with a setting changed, such as fade.duration=0.1; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
}

struct Compared {
    table: Table,
    /// What a recording or a capture has besides its columns.
    run: Option<Run>,
}

struct Run {
    trace: Trace,
    /// The character that was simulated. Poses that are rebuilt for a game are no part of its run.
    character: Option<Arc<Character>>,
    first_tick: usize,
}

impl Compared {
    fn poses(&self) -> Option<Poses<'_>> {
        let Run { trace, character, first_tick } = self.run.as_ref()?;
        Poses::new(trace, character.as_deref(), *first_tick)
    }
}

impl Diff {
    pub fn run(self) -> Result<Verdict> {
        if self.by_transition {
            return self.compare_transitions();
        }
        if !self.assignments.is_empty() && [&self.a, &self.b].iter().all(|path| !is_a_run(path)) {
            warn(&["--set changes nothing here: only a recording can be replayed".to_owned()]);
        }
        let (a, mut b) = (self.read(&self.a)?, self.read(&self.b)?);
        if self.left_handed {
            b.table.mirror();
        }
        let poses = a.poses().zip(b.poses()).filter(|_| !self.left_handed);
        let report = diff(&a.table, &b.table, poses.map(Into::into), self.tolerance)?;
        print(|out| writeln!(out, "{report}"))?;
        Ok(if report.differs() { Verdict::Found } else { Verdict::Fine })
    }

    fn compare_transitions(&self) -> Result<Verdict> {
        if let Some(run) =
            self.shared.iter().find(|path| !matches!(FileKind::of(path), FileKind::Model | FileKind::Setup))
        {
            return Err(Error::new("only two runs are compared; after them come models and a setup").in_file(run));
        }
        let played = [self.play(&self.a)?, self.play(&self.b)?];
        let checked = played.each_ref().map(Played::checked);
        let judged = checked.each_ref().map(Judgement::without_cures);
        let table = by_transition::Table::between([0, 1].map(|side| by_transition::Run {
            trace: checked[side].trace,
            start: checked[side].ticks.start,
            groups: &judged[side].groups,
            hidden: &judged[side].coverage.hidden,
        }));
        let [a, b] = judged.each_ref().map(|run| &run.coverage);
        print(|out| writeln!(out, "A is {}. {a}\nB is {}. {b}\n\n{table}", self.a.display(), self.b.display()))?;
        Ok(if table.is_worse() { Verdict::Found } else { Verdict::Fine })
    }

    /// As `check` plays it.
    fn play(&self, path: &Path) -> Result<Played> {
        let files = [&[path.to_owned()], &self.shared[..]].concat();
        let files = Files { files, assignments: self.assignments.clone(), remix: false };
        let played = Asked::all(files, Vec::new()).remove(0).play()?;
        played.failure.clone().map_or(Ok(played), Err)
    }

    fn read(&self, path: &Path) -> Result<Compared> {
        let compared = match extension(path).as_str() {
            _ if is_a_run(path) => self.recorded(path)?,
            "glb" | "gltf" | "vrm" | "vrma" | "fbx" | "bvh" | "toml" | "keys" | "json" | "svg" => {
                return Err(Error::new(
                    "this is neither a recording nor a trace; give a .fade, a .capture or a .csv, as `record` makes",
                )
                .in_file(path));
            }
            _ => Compared { table: Table::read(path)?, run: None },
        };
        warn(&compared.table.warnings_in(path));
        Ok(compared)
    }

    /// The run as it was recorded, unless a setting is changed. It goes through CSV, to have exactly its columns.
    fn recorded(&self, path: &Path) -> Result<Compared> {
        let sources =
            Sources { files: vec![path.to_owned()], assignments: self.assignments.clone(), ..Sources::default() };
        let opened = sources.open(&|_| {})?;
        warn(&opened.warnings);
        opened.failure.map_or(Ok(()), Err)?;
        let (trace, character) = match opened.stored.filter(|_| self.assignments.is_empty()) {
            Some(stored) => (stored, None),
            None => (
                opened.origin.trace(&opened.input.unwrap_or_default()),
                opened.origin.plan().map(|plan| plan.character.clone()),
            ),
        };
        let ticks = opened.range.map_or(0, |[from, _]| trace.clock.first_at(from))..trace.len();
        if ticks.is_empty() {
            return Err(Error::new("the recording has no ticks to compare").in_file(path));
        }
        let mut text = Vec::new();
        csv::write(&trace, ticks.clone(), &mut text).map_err(Error::new)?;
        let table = Table::parse(String::from_utf8(text).map_err(Error::new)?).map_err(|error| error.in_file(path))?;
        Ok(Compared { table, run: Some(Run { trace, character, first_tick: ticks.start }) })
    }
}
