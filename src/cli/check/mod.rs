mod gate;
mod html;
mod json;
mod junit;
pub(super) mod runs;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use gate::Gate;
use runs::{Asked, Judged};

use super::common::{Files, Verdict, print, print_json};
use crate::analysis::baseline::Accepted;
use crate::error::{Error, Result};
use crate::files::{check_writable, extension, write_whole};
use crate::share::page;
use crate::text::count;

/// List pops, foot slides and other findings, with their causes and cures
#[derive(Args)]
#[command(after_help = "Examples:
  fadescope check hero.glb                               play a tour of every transition
  fadescope check game.capture hero.glb                  judge a run from your game
  fadescope check --set fade.interrupt=extrapolate       try a cure
  fadescope check hero.glb --html report.html            write a page that shows each finding
  fadescope check hero.toml *.keys --accept known.toml   accept today's faults,
  fadescope check hero.toml *.keys --baseline known.toml --junit report.xml   and fail only on new ones

Exit status: 0 no fault, or none that is new; 1 a fault; 2 bad usage, a bad file or nothing to check.")]
pub(super) struct Check {
    #[command(flatten)]
    files: Files,
    /// An input script (.keys) or a game's trace (.csv); may be repeated. With no run at all, the tour is played
    #[arg(long, value_name = "SCRIPT", value_hint = ValueHint::FilePath)]
    input: Vec<PathBuf>,
    /// Print every finding as JSON, in order of time, and their groups
    #[arg(long)]
    json: bool,
    /// List every finding, not only the worst of each group
    #[arg(long)]
    all: bool,
    /// Judge a game's run as our own mixer plays it again; --set of a fade does so too
    #[arg(long)]
    remix: bool,
    /// Write the present faults to this file, and pass
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    accept: Option<PathBuf>,
    /// Fail only on a fault that is not in this file, or has grown
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "accept")]
    baseline: Option<PathBuf>,
    /// Also write the outcome as JUnit XML
    #[arg(long, value_name = "OUT.xml", value_hint = ValueHint::FilePath)]
    junit: Option<PathBuf>,
    /// Also write a web page that plays each finding in 3D. It holds the character's mesh
    #[arg(long, value_name = "OUT.html", value_hint = ValueHint::FilePath)]
    html: Option<PathBuf>,
    /// Leave the mesh out of the page, which then shows a stick figure
    #[arg(long, requires = "html")]
    no_mesh: bool,
}

impl Check {
    pub fn run(self) -> Result<Verdict> {
        if let Some(path) = self.junit.as_deref().filter(|path| extension(path) != "xml") {
            return Err(Error::new("a JUnit report's name ends in .xml").in_file(path));
        }
        self.junit.iter().chain(&self.accept).try_for_each(|path| check_writable(path))?;
        self.html.as_deref().map(page::check_output).transpose()?;
        // Reading what is there first keeps its other runs, and refuses to replace any other kind of file.
        let has_text = |path: &&Path| std::fs::metadata(path).is_ok_and(|file| file.len() > 0);
        let mut gate =
            Gate(self.baseline.as_deref().or(self.accept.as_deref().filter(has_text)).map(Accepted::read).transpose()?);
        let asked = Asked::all(Files { remix: self.remix, ..self.files.clone() }, self.input.clone());
        let runs: Vec<(String, Result<Judged>)> =
            asked.into_iter().map(|run| (run.name.clone(), run.judge())).collect();
        let judged: Vec<&Judged> = runs.iter().filter_map(|run| run.1.as_ref().ok()).collect();
        let errors = runs.iter().filter_map(|run| run.1.as_ref().map_or_else(Some, |run| run.played.failure.as_ref()));
        let mut errors: Vec<Error> = errors.cloned().collect();
        errors.dedup();

        if let Some(path) = self.accept.as_deref().filter(|_| errors.is_empty()) {
            let accepted = gate.0.get_or_insert_default();
            judged.iter().for_each(|run| accepted.accept(&run.name, &run.groups, &run.coverage));
            accepted.write(path)?;
        }
        let baseline = gate.0.iter().filter(|_| self.baseline.is_some());
        let not_given = baseline.flat_map(Accepted::runs).filter(|known| runs.iter().all(|(name, _)| name != known));
        let not_given: Vec<&str> = not_given.collect();
        self.junit.iter().try_for_each(|path| write_whole(path, |out| junit::report(&runs, &gate, &not_given, out)))?;
        self.html.iter().try_for_each(|path| html::report(&judged, &errors, &gate, !self.no_mesh).save(path))?;
        match self.json {
            _ if judged.is_empty() => {}
            true => print_json(&json::report(&judged, &gate, &not_given))?,
            false => print(|out| {
                self.report(&judged, runs.len(), &gate, out)?;
                not_given
                    .iter()
                    .try_for_each(|run| writeln!(out, "Not checked: the baseline's run `{run}` was not given."))
            })?,
        }
        let last = errors.pop();
        errors.iter().for_each(|error| _ = writeln!(io::stderr(), "error: {error}"));
        last.map_or(
            Ok(if judged.iter().any(|run| gate.failures(run) > 0) { Verdict::Found } else { Verdict::Fine }),
            Err,
        )
    }

    fn report(&self, judged: &[&Judged], asked: usize, gate: &Gate, out: &mut dyn Write) -> io::Result<()> {
        if asked == 1 {
            return text::report(judged[0], gate, self.all, out);
        }
        for run in judged {
            writeln!(out, "== {}", run.name)?;
            text::report(run, gate, self.all, out)?;
            writeln!(out)?;
        }
        writeln!(
            out,
            "{} of {} passed",
            judged.iter().filter(|run| gate.failures(run) == 0 && run.played.failure.is_none()).count(),
            count(asked, "run")
        )
    }
}
