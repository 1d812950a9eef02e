use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use clap::{Args, ValueHint};
use serde_json::{Value, json};

use super::check::runs::{Asked, Played};
use super::common::{
    Files, Verdict, check_setup_output, coverage_json, engine_parser, print, print_json, settings_json,
    unless_cut_short, warn,
};
use crate::analysis::search::{self, Change, Cost, Prescription, Wishes};
use crate::analysis::{self, Engine};
use crate::error::{Error, Result};

use crate::files::{check_writable, extension, write_whole};
use crate::formats::cures;
use crate::formats::gltf::with_repaired_clips;
use crate::open::Replacing;
use crate::plan::Plan;
use crate::text::{count, six_decimals};

/// Find the changes that clear the faults: causes first, and the smoother last
#[derive(Args)]
#[command(after_help = "Examples:
  fadescope cure hero.glb -o hero.toml                   write the cures as a setup that `check` passes
  fadescope cure hero.glb --engine unity                 say how to make each change in Unity
  fadescope cure hero.glb --clips repaired.glb           write the model with its repaired clips
  fadescope cure game.capture --runtime cures.json       cure a run from your game, and tune its smoother

Exit status: 0 no fault is left; 1 one is; 2 bad usage, a bad file or nothing to cure.")]
pub(super) struct Cure {
    #[command(flatten)]
    files: Files,
    /// An input script (.keys) or a game's trace (.csv). With no run at all, the tour is played
    #[arg(long, value_name = "SCRIPT", value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write the setup with the changes made (.toml)
    #[arg(short, long, value_name = "SETUP", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// Write the model with its repaired clips
    #[arg(long, value_name = "OUT.glb", value_hint = ValueHint::FilePath)]
    clips: Option<PathBuf>,
    /// Write what the smoother in your game reads (.json)
    #[arg(long, value_name = "CURES.json", value_hint = ValueHint::FilePath)]
    runtime: Option<PathBuf>,
    /// Say how to make each change in this engine; by default, that of a game or a controller
    #[arg(long, ignore_case = true, value_parser = engine_parser())]
    engine: Option<Engine>,
    /// Leave out all that needs code
    #[arg(long, conflicts_with = "runtime")]
    values_only: bool,
    /// Clear more faults even where that makes something else worse, and say what
    #[arg(long)]
    anyway: bool,
    /// Let --clips or --runtime replace a file that fadescope did not write
    #[arg(long)]
    force: bool,
}

/// Returns what to say of it.
fn write_clips(plan: &Plan, path: &Path) -> Result<String> {
    match with_repaired_clips(plan) {
        Ok((file, names)) => {
            write_whole(path, |out| out.write_all(&file))?;
            let names = if names.is_empty() { "no clip".to_owned() } else { names.join(", ") };
            Ok(format!("Wrote {}, with {names} repaired.", path.display()))
        }
        Err(error) if plan.settings().clips.values().any(|clip| clip.close_seam || clip.plant_feet) => Err(error),
        Err(_) => Ok(format!("No clip needs repair, so {} is not written.", path.display())),
    }
}

impl Cure {
    pub fn run(mut self) -> Result<Verdict> {
        let mut runs = Asked::all(self.files.clone(), self.input.iter().cloned().collect());
        let played = runs
            .pop()
            .filter(|_| runs.is_empty())
            .ok_or_else(|| Error::new("give one run to cure, or none for the tour"))?
            .play()?;
        self.check_outputs(&played)?;
        self.engine = self.engine.or(Engine::of(&played.origin));
        let wishes = Wishes {
            values_only: self.values_only,
            ships_the_smoother: self.runtime.is_some(),
            anyway: self.anyway,
            chosen: None,
        };
        let cured = search::run(
            &played.origin,
            Some(&played.input).filter(|_| !played.is_the_tour),
            played.is_cut_short,
            &wishes,
            &AtomicBool::new(false),
        )?;

        let (mut written, mut unwritten) = (self.write(&cured)?, Ok(()));
        // The cures are told even where the model cannot be written.
        if let Some((path, plan)) = self.clips.as_ref().zip(cured.origin.clips_plan()) {
            unwritten = write_clips(plan, path).map(|said| written.insert(0, said));
        }
        match self.json {
            true => print_json(&self.as_json(&cured))?,
            false => print(|out| {
                self.report(&played, &cured, out)?;
                written.iter().try_for_each(|line| writeln!(out, "{line}"))
            })?,
        }
        unwritten?;
        unless_cut_short(played.failure, if cured.after.faults() > 0 { Verdict::Found } else { Verdict::Fine })
    }

    fn check_outputs(&self, played: &Played) -> Result<()> {
        self.output.iter().zip(played.origin.setup()).try_for_each(|(path, setup)| check_setup_output(setup, path))?;
        if let Some(path) = &self.clips {
            if extension(path) != "glb" {
                return Err(Error::new("the repaired model's name ends in .glb").in_file(path));
            }
            Replacing { is_forced: self.force, inputs: played.inputs.clone(), run: None }.check(path)?;
        }
        if let Some(path) = &self.runtime {
            if extension(path) != "json" {
                return Err(Error::new("the name of the smoother's file ends in .json").in_file(path));
            }
            Replacing { is_forced: self.force, inputs: played.inputs.clone(), run: None }
                .check_by_mark(path, cures::SIGNATURE)?;
        }
        self.output.iter().chain(&self.clips).chain(&self.runtime).try_for_each(|path| check_writable(path))
    }

    /// Returns what to say of it.
    fn write(&self, cured: &Prescription) -> Result<Vec<String>> {
        let mut said = Vec::new();
        if let Some((path, character)) = self.runtime.as_ref().zip(cured.origin.character()) {
            cures::write(character, path)?;
            said.push(format!("Wrote {}, for the smoother in your game.", path.display()));
        }

        match self.output.as_ref().zip(cured.origin.setup()) {
            Some((path, setup)) => {
                setup.save(path, &cured.origin.model_paths())?;
                let how = if cured.origin.game().is_some() {
                    " Give it with --remix to play the game's run cured."
                } else {
                    ""
                };
                said.push(format!("Wrote {}.{how}", path.display()));
            }
            None if cured.changes.is_empty() || self.engine.is_some() => {}
            None => said
                .push("-o SETUP.toml writes the setup, and --engine says how to make each change in yours.".to_owned()),
        }
        warn(&Vec::from_iter(
            cured
                .origin
                .clips_plan()
                .filter(|plan| plan.settings().foot_lock.enabled)
                .and_then(|plan| plan.unsolved_legs()),
        ));
        Ok(said)
    }

    fn how(&self, cured: &Prescription, change: &analysis::Cure) -> Option<String> {
        self.engine.map(|engine| engine.how(&cured.origin, change))
    }

    fn report(&self, played: &Played, cured: &Prescription, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}: {}\n{}", played.origin.name(), played.what, cured.coverage)?;
        cured.remix_miss.iter().try_for_each(|gap| writeln!(out, "{}", gap.words))?;
        writeln!(out)?;
        if cured.table().next().is_none() && cured.changes.is_empty() {
            return writeln!(out, "No findings, so nothing to cure.");
        }
        writeln!(out, "{:18}{:22}after", "", "before")?;
        for (kind, sides) in cured.table() {
            let [before, after] =
                sides.map(
                    |(count, worst)| {
                        if count == 0 { "0".to_owned() } else { format!("{count}, up to {}", kind.format(worst)) }
                    },
                );
            let is_unseen = sides[1].0 > 0 && cured.after.worst_fault(kind) == 0.0;
            let remark = if !kind.is_fault() {
                "  (a note)"
            } else if is_unseen {
                "  (hard to see)"
            } else {
                ""
            };
            writeln!(out, "{:18}{before:22}{after}{remark}", kind.label())?;
        }
        writeln!(out, "\n{}", count(cured.changes.len(), "change"))?;
        for Change { cure: change, gain, .. } in &cured.changes {
            writeln!(out, "  {} ({})", change.label, Cost::of(change).name())?;
            change.edits.iter().try_for_each(|edit| writeln!(out, "    {edit}"))?;
            writeln!(out, "    Gains: {gain}")?;
            if let Some((engine, how)) = self.engine.zip(self.how(cured, change)) {
                how.lines().try_for_each(|line| writeln!(out, "    In {}: {line}", engine.label()))?;
            }
        }
        let left = cured.left();
        let [was, is] = [&cured.before, &cured.after].map(|groups| count(groups.times_at_fault(), "time"));
        match left.len() {
            0 => writeln!(out, "\n0 faults left; there were {}  (like faults count once)", cured.before.faults())?,
            // What is left of one row may have several causes, so rows before and after do not compare.
            rows => writeln!(out, "\n{} left, {is} in all; before, faults came {was}", count(rows, "fault"))?,
        }
        for same in left.chunk_by(|a, b| a.1 == b.1) {
            same.iter().try_for_each(|(finding, _)| writeln!(out, "  {}", finding.message))?;
            writeln!(out, "    {}", same[0].1)?;
        }
        if let Some(harm) = &cured.refused_harm {
            writeln!(out, "--anyway clears more, but makes this worse: {harm}.")?;
        }
        cured.harm.iter().try_for_each(|harm| writeln!(out, "Worse for it: {harm}."))
    }

    fn as_json(&self, cured: &Prescription) -> Value {
        let side = |side: usize| {
            let kind = |(kind, sides): (analysis::Kind, [(usize, f64); 2])| {
                (
                    kind.name(),
                    json!({ "severity": kind.severity(), "count": sides[side].0, "worst": six_decimals(sides[side].1), "unit": kind.unit() }),
                )
            };
            cured.table().map(kind).collect::<Value>()
        };
        let changes = cured.changes.iter().map(|Change { cure: change, gain, .. }| {
            json!({ "label": change.label, "kind": Cost::of(change).name(), "settings": settings_json(&change.edits), "gain": gain, "how": self.how(cured, change) })
        });
        let left = cured.left().into_iter().map(|(one, why)| {
            json!({ "kind": one.kind.name(), "subject": one.subject, "joint": one.joint, "value": six_decimals(one.value), "message": one.message, "why": why })
        });
        json!({ "before": side(0), "after": side(1), "engine": self.engine.map(Engine::name), "changes": changes.collect::<Value>(), "left": left.collect::<Value>(), "worse": cured.harm, "coverage": coverage_json(&cured.coverage), "remix_gap": cured.remix_miss.as_ref().and_then(|gap| gap.metres.map(six_decimals)) })
    }
}
