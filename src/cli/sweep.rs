use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use clap::{Args, ValueHint};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use super::common::{
    Files, Verdict, check_setup_output, engine_parser, print, print_json, settings_json, warn_of_gaps,
};
use crate::analysis::sweep::{self, Cell, Grid, Outcome, Pair, Progress};
use crate::analysis::{Cure, Engine, Kind};
use crate::error::{Error, Result};
use crate::origin::Origin;
use crate::plan::Plan;
use crate::setup::Edit;
use crate::text::{count, six_decimals};

/// Try each transition from every phase, and suggest fades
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
    /// Also print the tables that `start = "match"` reads, for porting to an engine
    #[arg(long)]
    tables: bool,
    /// Say how to make each change in this engine; Unity, if a controller is open
    #[arg(long, ignore_case = true, value_parser = engine_parser())]
    engine: Option<Engine>,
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
        self.output.iter().try_for_each(|path| check_setup_output(&plan.setup, path))?;
        let named = |names: &[String]| Pair::named(&plan, &names[0], &names[1]).map_err(|e| Error::new(e).at("--pair"));
        let asked: Vec<Pair> = self.pair.chunks_exact(2).map(named).collect::<Result<_>>()?;
        let in_detail = !asked.is_empty();
        let outcomes =
            run_with_progress(&plan, &if in_detail { asked } else { sweep::pairs(&plan) }, in_detail || self.json);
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
                report(
                    &plan,
                    &outcomes,
                    in_detail,
                    self.tables,
                    self.engine.or(Engine::of(&Origin::Simulated(plan.clone()))),
                    out,
                )?;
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

fn run_with_progress(plan: &Arc<Plan>, pairs: &[Pair], with_grids: bool) -> Vec<Outcome> {
    let progress = Progress::default();
    if !io::stderr().is_terminal() {
        return sweep::run(plan, pairs, with_grids, &progress).unwrap_or_default();
    }
    let style = ProgressStyle::with_template("Sweeping {bar:40} {percent}%");
    let bar = ProgressBar::new(1000).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let (sender, receiver) = channel();
    std::thread::scope(|scope| {
        let progress = &progress;
        scope.spawn(move || sender.send(sweep::run(plan, pairs, with_grids, progress)));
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

    let row = |(share, starts): (f64, Vec<f64>)| json!({ "walk_to_run": share, "start": starts.into_iter().map(six_decimals).collect::<Value>() });
    let table = sweep::match_table_seconds(plan, &outcome.pair);
    json!({
        "from": outcome.pair.from.name(),
        "to": outcome.pair.to.name(),
        "summary": outcome.summary,
        "caveats": outcome.caveats,
        "before": cell(&outcome.before),
        "after": cell(&outcome.after),
        "settings": settings_json(&outcome.edits),
        "grids": outcome.grids.iter().map(grid).collect::<Value>(),
        "match_table": table.map(|rows| rows.into_iter().map(row).collect::<Value>()),
    })
}

fn report(
    plan: &Arc<Plan>,
    outcomes: &[Outcome],
    in_detail: bool,
    tables: bool,
    engine: Option<Engine>,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "{}: {}", plan.character.models.name(), count(outcomes.len(), "transition"))?;
    for outcome in outcomes {
        writeln!(out, "\n{}\n  {}", outcome.pair, outcome.summary)?;
        outcome.caveats.iter().try_for_each(|caveat| writeln!(out, "  {caveat}"))?;
        outcome.edits.iter().try_for_each(|edit| writeln!(out, "    {edit}"))?;
        if let Some(engine) = engine {
            let how = engine
                .how(&Origin::Simulated(plan.clone()), &Cure { label: String::new(), edits: outcome.edits.clone() });
            how.lines().try_for_each(|line| writeln!(out, "    In {}: {line}", engine.label()))?;
        }
    }
    outcomes
        .iter()
        .filter(|_| in_detail)
        .flat_map(|outcome| &outcome.grids)
        .try_for_each(|grid| heat_map(grid, out))?;
    if !in_detail && !tables && outcomes.iter().any(|outcome| outcome.matched) {
        writeln!(out, "\n--tables prints where each matched start begins, for porting to an engine.")?;
    }
    let asked = outcomes.iter().filter(|outcome| in_detail || (tables && outcome.matched));
    asked
        .filter_map(|outcome| sweep::match_table_text(plan, &outcome.pair))
        .try_for_each(|table| write!(out, "\n{table}"))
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
