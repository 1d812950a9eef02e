use std::io::{
    Write, {self},
};
use std::path::PathBuf;

use clap::{Args, ValueHint};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::common::{Files, Verdict, needs_models, print, print_json, warn_of_gaps};
use crate::analysis::{
    Finding, Kind, {self},
};
use crate::character::Character;
use crate::error::{Error, Result};
use crate::sim::simulate;
use crate::text::{count, six_decimals};
use crate::trace::{Frame, Trace};

/// The ticks that one thread takes at a time.
const BLOCK: usize = 4096;
/// How many findings of a kind are listed without `--all`.
const LISTED: usize = 5;

/// List pops, foot slides and other findings, each with its cause and a setting that helps
#[derive(Args)]
#[command(after_help = "Examples:
  fadescope check hero.glb                              play a tour of every transition
  fadescope check hero.toml --input stop.keys --json    hold one case in CI
  fadescope check --set fade.interrupt=extrapolate      try a cure

Exit status: 0 no fault; 1 a pop, a foot slide or a loop seam; 2 bad usage, a bad file or nothing to check.")]
pub(super) struct Check {
    #[command(flatten)]
    files: Files,
    /// An input script (.keys) or a game's CSV log; with none, a recording's input or else the tour
    #[arg(long, value_name = "SCRIPT", value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,
    /// Print every finding as JSON, in order of time
    #[arg(long)]
    json: bool,
    /// List every finding, not only the five worst of each kind
    #[arg(long)]
    all: bool,
}

impl Check {
    pub fn run(self) -> Result<Verdict> {
        let source = self.input.clone().or(self.files.files.first().cloned());
        let opened = self.files.open(self.input)?;
        let (origin, is_tour) = (&opened.origin, opened.input.is_none());
        let plan = origin.plan().ok_or_else(|| needs_models(&opened))?;
        let trace = simulate(plan, &opened.input.unwrap_or_else(|| analysis::tour(plan)));
        check_something_played(&plan.character, &trace, opened.range)
            .map_err(|error| source.as_deref().into_iter().fold(error, Error::in_file))?;
        warn_of_gaps(plan);
        let block = |start: usize| analysis::analyse(origin, &trace, start..start + BLOCK).findings;
        let mut findings: Vec<_> = (0..trace.len()).into_par_iter().step_by(BLOCK).flat_map_iter(block).collect();
        if let Some([start, end]) = opened.range {
            findings.retain(|finding| (start..=end).contains(&trace.time(finding.tick)));
        }
        if self.json {
            findings.sort_by_key(|finding| finding.tick);
            print_json(&json!({ "findings": findings.iter().map(|one| as_json(&trace, one)).collect::<Value>() }))?;
        } else {
            findings.sort_by(Finding::worst_first);
            let played = if is_tour { "a tour of every transition" } else { "input" };
            print(|out| {
                writeln!(out, "{}: {:.1} s of {played}", origin.name(), trace.time(trace.len()))?;
                report(&trace, &findings, if self.all { usize::MAX } else { LISTED }, out)
            })?;
        }
        Ok(if findings.iter().any(|finding| finding.kind.is_fault()) { Verdict::Found } else { Verdict::Fine })
    }
}

/// A gate must not pass for want of anything to look at.
fn check_something_played(character: &Character, trace: &Trace, range: Option<[f64; 2]>) -> Result<()> {
    let ticks = range.map_or(0, |[from, _]| trace.clock.first_at(from))..trace.len();
    if ticks.is_empty() {
        return Err(Error::new("the run has no tick, so nothing can be checked"));
    }
    let plays_a_clip =
        |frame: Frame| frame.base().current().leaves().any(|leaf| !leaf.measured(character).motion.spans.is_empty());
    if !trace.frames(ticks).any(plays_a_clip) {
        return Err(Error::new(
            "the run plays only the rest pose, so nothing can be checked; give its clips roles, as with \
             --set roles.idle=NAME (`fadescope inspect` lists them)",
        ));
    }
    Ok(())
}

fn severity(kind: Kind) -> &'static str {
    if kind.is_fault() { "fault" } else { "note" }
}

/// The arguments for `--set`.
fn assignments(cure: &analysis::Cure) -> Vec<String> {
    let text =
        |value: &crate::setup::Value| value.as_str().map_or_else(|| crate::setup::plain_text(value), str::to_owned);
    cure.edits.iter().filter_map(|edit| Some(format!("{}={}", edit.key, text(edit.value.as_ref()?)))).collect()
}

fn shell_word(word: &str) -> String {
    let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "._-=".contains(letter));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn as_json(trace: &Trace, finding: &Finding) -> Value {
    json!({
        "kind": finding.kind.name(),
        "severity": severity(finding.kind),
        "tick": finding.tick,
        "time": trace.time(finding.tick),
        "value": six_decimals(finding.value),
        "unit": finding.kind.unit(),
        "joint": finding.joint,
        "cause": finding.cause.name(),
        "message": finding.message,
        "cure": finding.cure.as_ref().map(|cure| json!({ "label": cure.label, "set": assignments(cure) })),
    })
}

fn report(trace: &Trace, findings: &[Finding], listed: usize, out: &mut dyn Write) -> io::Result<()> {
    for kind in Kind::ALL {
        let group: Vec<&Finding> = findings.iter().filter(|finding| finding.kind == kind).collect();
        if group.is_empty() {
            continue;
        }
        writeln!(out, "\n{}: {}", kind.label(), count(group.len(), severity(kind)))?;
        let mut cures: Vec<&analysis::Cure> = Vec::new();
        for finding in group.iter().take(listed) {
            writeln!(out, "  {:7.2} s  {}", trace.time(finding.tick), finding.message)?;
            cures.extend(finding.cure.as_ref().filter(|cure| cures.iter().all(|known| known.label != cure.label)));
        }
        if group.len() > listed {
            writeln!(out, "             and {} more; --all lists them", group.len() - listed)?;
        }
        for cure in cures {
            let options: Vec<_> = assignments(cure).iter().map(|word| format!("--set {}", shell_word(word))).collect();
            writeln!(out, "  {}: {}", cure.label, options.join(" "))?;
        }
    }
    let faults = findings.iter().filter(|finding| finding.kind.is_fault()).count();
    writeln!(out, "\n{}, {}", count(faults, "fault"), count(findings.len() - faults, "note"))
}
