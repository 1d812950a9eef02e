use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use clap::{Args, ValueHint};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use super::common::{Files, Verdict, print, print_json, warn_of_gaps};
use crate::analysis::Kind;
use crate::analysis::sweep::{self, Cell, Grid, Outcome, Pair, Progress};
use crate::error::{Error, Result};
use crate::files::{absolute, extension};
use crate::plan::Plan;
use crate::setup::{Edit, Setup};
use crate::text::{count, six_decimals};

/// Try each transition from every phase against a range of fades, and suggest settings
#[derive(Args)]
#[command(after_help = "Examples:
  fadescope sweep hero.glb -o hero.toml     write the suggestions as a new setup
  fadescope sweep hero.toml -o hero.toml    update a setup, keeping its comments
  fadescope sweep --pair move run_stop      one transition, with its grids and its match table")]
pub(super) struct Sweep {
    #[command(flatten)]
    files: Files,
    /// Sweep only this pair of clips or roles, where `move` is the walk/run blend; may be repeated
    #[arg(long, num_args = 2, value_names = ["FROM", "TO"])]
    pair: Vec<String>,
    /// Print JSON, with every cell
    #[arg(long)]
    json: bool,
    /// Write the setup with the suggestions applied (.toml)
    #[arg(short, long, value_name = "SETUP", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
}

impl Sweep {
    pub fn run(self) -> Result<Verdict> {
        let plan = self.files.plan()?;
        self.output.iter().try_for_each(|path| check_output(&plan.setup, path))?;
        let named = |names: &[String]| Pair::named(&plan, &names[0], &names[1]).map_err(|e| Error::new(e).at("--pair"));
        let asked: Vec<Pair> = self.pair.chunks_exact(2).map(named).collect::<Result<_>>()?;
        let in_detail = !asked.is_empty();
        let outcomes = run_with_progress(&plan, &if in_detail { asked } else { sweep::pairs(&plan) });
        if outcomes.is_empty() {
            return Err(Error::new("the player has no transition to sweep; give its clips roles, or name a --pair"));
        }
        if let Some(outcome) = outcomes.iter().find(|outcome| in_detail && outcome.grids.is_empty()) {
            return Err(Error::new(format!("no input makes {} under this setup", outcome.pair)).at("--pair"));
        }
        warn_of_gaps(&plan);
        let edits: Vec<Edit> = outcomes.iter().flat_map(|outcome| outcome.edits.clone()).collect();
        if let Some(path) = &self.output {
            plan.setup.edited(&edits)?.save(path, &plan.character.models.paths())?;
        }
        if self.json {
            print_json(&json!({ "transitions": outcomes.iter().map(|one| as_json(&plan, one)).collect::<Value>() }))?;
        } else {
            print(|out| {
                report(&plan, &outcomes, in_detail, out)?;
                match (&self.output, count(edits.len(), "setting")) {
                    (Some(path), settings) => writeln!(out, "\nWrote {}, with {settings} changed.", path.display()),
                    (None, _) if edits.is_empty() => writeln!(out, "\nNothing to change."),
                    (None, settings) => writeln!(out, "\n{settings} to change; -o SETUP.toml writes the setup."),
                }
            })?;
        }
        Ok(Verdict::Fine)
    }
}

/// Only the setup that was swept may be replaced: any other file holds work that would be lost.
fn check_output(setup: &Setup, path: &Path) -> Result<()> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| absolute(path));
    let is_own = setup.path.as_deref().is_some_and(|own| real(own) == real(path));
    let cause = if extension(path) != "toml" {
        "a setup's name ends in .toml"
    } else if !is_own && std::fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0) {
        "it exists and is not the setup being swept; give it as a FILE too to update it, or choose another name"
    } else {
        return Ok(());
    };
    Err(Error::new(cause).in_file(path))
}

fn run_with_progress(plan: &Arc<Plan>, pairs: &[Pair]) -> Vec<Outcome> {
    let progress = Progress::default();
    if !io::stderr().is_terminal() {
        return sweep::run(plan, pairs, &progress).unwrap_or_default();
    }
    let style = ProgressStyle::with_template("Sweeping {bar:40} {percent}%");
    let bar = ProgressBar::new(1000).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let (sender, receiver) = channel();
    std::thread::scope(|scope| {
        let progress = &progress;
        scope.spawn(move || sender.send(sweep::run(plan, pairs, progress)));
        loop {
            match receiver.recv_timeout(Duration::from_millis(100)) {
                Err(RecvTimeoutError::Timeout) => bar.set_position((progress.fraction() * 1000.0) as u64),
                ended => {
                    bar.finish_and_clear();
                    return ended.ok().flatten().unwrap_or_default();
                }
            }
        }
    })
}

fn as_json(plan: &Plan, outcome: &Outcome) -> Value {
    let cell = |cell: &Cell| json!({ "foot_slide": six_decimals(cell.foot_slide), "jolt": six_decimals(cell.jolt), "pop": six_decimals(cell.pop) });
    let grid = |grid: &Grid| {
        let cells: Value = grid.cells.iter().map(|row| row.iter().map(cell).collect::<Value>()).collect();
        json!({ "matched": grid.matched, "phases": grid.phases, "durations": grid.durations, "cells": cells })
    };
    let setting = |edit: &Edit| {
        let value = edit.value.as_ref();
        let value = value.and_then(|value| value.as_float().map(Value::from).or(value.as_str().map(Value::from)));
        (edit.key.to_string(), value.unwrap_or_default())
    };
    let row = |(share, starts): (f64, Vec<f64>)| json!({ "walk_to_run": share, "start": starts.into_iter().map(six_decimals).collect::<Value>() });
    let table = sweep::match_table_seconds(plan, &outcome.pair);
    json!({
        "from": outcome.pair.from.name(),
        "to": outcome.pair.to.name(),
        "summary": outcome.summary,
        "before": cell(&outcome.before),
        "after": cell(&outcome.after),
        "settings": outcome.edits.iter().map(setting).collect::<serde_json::Map<_, _>>(),
        "grids": outcome.grids.iter().map(grid).collect::<Value>(),
        "match_table": table.map(|rows| rows.into_iter().map(row).collect::<Value>()),
    })
}

fn report(plan: &Plan, outcomes: &[Outcome], in_detail: bool, out: &mut dyn Write) -> io::Result<()> {
    // The tables are long, so they go first and leave the suggestions on the screen.
    for outcome in outcomes.iter().filter(|outcome| in_detail || outcome.matched) {
        sweep::match_table_text(plan, &outcome.pair).iter().try_for_each(|table| writeln!(out, "{table}"))?;
    }
    writeln!(out, "{}: {}", plan.character.models.name(), count(outcomes.len(), "transition"))?;
    for outcome in outcomes {
        writeln!(out, "\n{}\n  {}", outcome.pair, outcome.summary)?;
        outcome.edits.iter().try_for_each(|edit| writeln!(out, "    {edit}"))?;
        outcome.grids.iter().filter(|_| in_detail).try_for_each(|grid| heat_map(grid, out))?;
    }
    Ok(())
}

fn heat_map(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    let start = if grid.matched { "matched" } else { "not matched" };
    write!(out, "\n  Foot slide in cm, by the phase of {} in %; start {start}\n    fade", grid.pair.from)?;
    grid.phases.iter().try_for_each(|phase| write!(out, " {:3.0}", phase * 100.0))?;
    writeln!(out, "  worst jolt")?;
    for (duration, cells) in grid.durations.iter().zip(&grid.cells) {
        write!(out, "  {duration:.2} s")?;
        cells.iter().try_for_each(|cell| write!(out, " {:3.0}", cell.foot_slide * 100.0))?;
        writeln!(out, "  {:>10}", Kind::Jolt.format(Cell::worst(cells).jolt))?;
    }
    Ok(())
}
