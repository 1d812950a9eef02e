use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueHint};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::common::{Files, Verdict, needs_models, print, print_json, warn_of_gaps};
use super::common::{play_game, unless_cut_short, warn};
use crate::analysis::{self, Finding, Kind};
use crate::character::Character;
use crate::error::{Error, Result};
use crate::game::Game;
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
  fadescope check game.capture hero.glb                 judge a run from your game
  fadescope check --set fade.interrupt=extrapolate      try a cure

Exit status: 0 no fault; 1 a pop, a foot slide, a loop seam or weights under 1; 2 bad usage, a bad file or nothing to check.")]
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
    /// Judge a game's run as our own mixer plays it again; --set of a fade does so too
    #[arg(long)]
    remix: bool,
}

impl Check {
    pub fn run(self) -> Result<Verdict> {
        let source = self.input.clone().or(self.files.files.first().cloned());
        let opened = Files { remix: self.remix, ..self.files }.open(self.input)?;
        let (origin, is_tour) = (&opened.origin, opened.input.is_none());
        let in_source = |error: Error| source.as_deref().into_iter().fold(error, Error::in_file);
        let trace = match origin.game() {
            Some(game) => {
                let trace = play_game(game);
                check_something_sent(game, &trace)
                    .map_err(|error| opened.failure.clone().unwrap_or(in_source(error)))?;
                trace
            }
            None => {
                let plan = origin.plan().ok_or_else(|| needs_models(&opened))?;
                let trace = simulate(plan, &opened.input.unwrap_or_else(|| analysis::tour(plan)));
                check_something_played(&plan.character, &trace, opened.range).map_err(in_source)?;
                warn_of_gaps(plan);
                trace
            }
        };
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
            let played = match origin.game() {
                Some(game) if game.is_remixed => "the game's run, remixed",
                Some(game) if game.is_rebuilt() => "the game's run, with poses rebuilt from its clips",
                Some(_) => "the game's run",
                None if is_tour => "a tour of every transition",
                None => "input",
            };
            print(|out| {
                writeln!(out, "{}: {:.1} s of {played}", origin.name(), trace.clock.between(0, trace.len()))?;
                report(&trace, &findings, if self.all { usize::MAX } else { LISTED }, out)
            })?;
        }
        let has_faults = findings.iter().any(|finding| finding.kind.is_fault());
        unless_cut_short(opened.failure, if has_faults { Verdict::Found } else { Verdict::Fine })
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

/// The same for a game's run. It also says what the run does not let a check see.
fn check_something_sent(game: &Game, trace: &Trace) -> Result<()> {
    if trace.clock.between(0, trace.len() - 1) <= 0.0 {
        return Err(Error::new("no time passes in the run, so nothing can be checked"));
    }
    let gap = match &game.character {
        None if trace.legend.nodes.is_empty() && trace.legend.states.is_empty() => {
            return Err(Error::new("its frames have neither `pose` nor `layers`, so nothing can be checked"));
        }
        None => "the run has no poses, so pops and foot slides are not measured; open the game's model with it",
        Some(character) if character.feet.feet.is_empty() => {
            "no feet were found, so foot slides are not measured; set character.feet"
        }
        Some(_) if trace.legend.lacks_root => "the run has no root, so foot slides are not measured",
        Some(_) => return Ok(()),
    };
    warn(&[gap.to_owned()]);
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
