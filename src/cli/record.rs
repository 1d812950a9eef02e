use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::common::{Files, Verdict, print, warn};
use super::common::{play_game, unless_cut_short};
use super::listen::{self, Listen};
use crate::error::{Error, Result};
use crate::files::check_writable;

use crate::files::write_whole;
use crate::formats::export::{Format, save};
use crate::formats::{Exportable, csv};
use crate::open::Sources;
use crate::open::{FileKind, Opened, Replacing};
use crate::origin::Origin;
use crate::trace::Clock;

/// Run an input with no window or GPU, and save it as a trace, a recording or an export
#[derive(Args)]
#[command(after_help = "Examples:
  fadescope record hero.glb --input stop.keys -o stop.csv
  fadescope record hero.toml --input stop.keys --embed -o bug.fade
  fadescope record take.fade --set fade.duration=0.1 --range 2 4.5 -o faster.svg
  fadescope record --listen -o game.capture
  fadescope record game.capture hero.glb --remix --set fade.duration=0.3 -o cured.capture")]
pub(super) struct Record {
    #[command(flatten)]
    files: Files,
    /// An input script (.keys) or a game's trace (.csv); a recording brings its own input
    #[arg(long, value_name = "SCRIPT", value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,
    /// By extension: .csv, .fade, .json (for Perfetto), .svg, .keys, .capture or .glb (baked into the model); `-` is CSV on standard output
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Put the models inside the recording (.fade), so that it replays anywhere
    #[arg(long)]
    embed: bool,
    /// Save only these seconds; a .fade or .keys still keeps the input from the start
    #[arg(long, num_args = 2, value_names = ["FROM", "TO"], allow_negative_numbers = true, action = clap::ArgAction::Set)]
    range: Vec<f64>,
    /// Play a game's switches again through our own mixer; --set of a fade does so too
    #[arg(long)]
    remix: bool,
    /// Replace OUT even if it cannot be made again: a game's run, a model, a typed script, or a file that is read
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    listen: Listen,
}

impl Record {
    pub fn run(mut self) -> Result<Verdict> {
        self.files.remix = self.remix;
        let Some(options) = self.listen.options() else { return self.save() };
        let format = if self.output.as_os_str() == "-" {
            Format::Csv
        } else {
            Format::of(&self.output).and_then(|format| check_writable(&self.output).map(|()| format))?
        };
        self.check_output(format)?;
        Replacing { is_forced: self.force, inputs: Vec::new(), run: None }.check_for_a_new_game(&self.output)?;
        let is_as_sent = format == Format::Capture && self.range.is_empty() && self.files.is_empty();
        // A bad file is refused now, and not after the game has been played.
        let sources = Sources { remix: false, ..self.files.clone().sources(self.input.clone()) };
        if sources.input.is_some()
            || sources.files.iter().any(|path| !matches!(FileKind::of(path), FileKind::Model | FileKind::Setup))
        {
            return Err(Error::new("the run comes from the game, so give only models and a setup").at("--listen"));
        }
        sources.models_and_setup(&|_| {})?;
        let spool = if is_as_sent { self.output.clone() } else { listen::spool_beside(&self.output)? };

        let failure = listen::record_first(options, &spool)
            .inspect_err(|_| drop((!is_as_sent).then(|| std::fs::remove_file(&spool))))?;
        if !is_as_sent {
            self.files.files.push(spool.clone());
            self.save()
                .map_err(|error| error.and(format_args!("The game's frames are kept in {}", spool.display())))?;
            let _ = std::fs::remove_file(spool);
        }
        unless_cut_short(failure, Verdict::Fine)
    }

    fn save(self) -> Result<Verdict> {
        let is_piped = self.output.as_os_str() == "-";
        let format = if is_piped { Format::Csv } else { Format::of(&self.output)? };
        self.check_output(format)?;
        let Opened { origin, input, markers, range, failure, .. } = self.files.clone().open(self.input.clone())?;
        let (inputs, reported) =
            (self.files.inputs(self.input.as_ref(), &origin), origin.game().map(|game| game.feed.trace().clone()));
        let replacing = Replacing { is_forced: self.force || is_piped, inputs, run: reported.as_ref() };
        // A CSV does not say that it is a remix, but one that is the same as this remix is no loss.
        replacing.check(&self.output).or_else(|_| {
            Replacing { run: origin.game().map(|_| origin.trace(&Default::default())).as_ref(), ..replacing }
                .check(&self.output)
        })?;
        let mut input = input
            .or(origin.game().map(|_| Default::default()))
            .ok_or_else(|| Error::new("there is no input; give --input SCRIPT, a recording or --listen"))?;
        origin.plan().inspect(|plan| warn(&plan.surprises()));
        let asked = |clock: &Clock, length: usize| match self.range[..] {
            [from, to] => asked_ticks([from, to], clock, length).map_err(|cause| Error::new(cause).at("--range")),
            _ => Ok(range.map_or(0, |[from, _]| clock.first_at(from).min(length))..length),
        };
        let write = |write: &dyn Fn(&mut dyn Write) -> std::io::Result<()>| {
            if is_piped { print(write) } else { write_whole(&self.output, write) }
        };
        if let Some(plan) = origin.plan() {
            let (rate, length) = (plan.rate(), input.ticks(plan.rate()));
            let ticks = asked(&Clock::Fixed(rate), length)?;
            if ticks.end < length {
                input.cut(ticks.end, rate);
            }
            if format == Format::Csv {
                return write(&|out| csv::stream(plan, &input, ticks.start, out)).map(|()| Verdict::Fine);
            }
        }
        let trace = &if let Origin::Captured(game) = &origin { play_game(game) } else { origin.trace(&input) };
        let ticks = asked(&trace.clock, trace.len())?;
        let markers: Vec<_> =
            markers.into_iter().filter(|marker| marker.time <= trace.time(ticks.end).max(input.end)).collect();
        match format {
            Format::Csv => write(&|out| csv::write(trace, ticks.clone(), out))?,
            _ => save(
                Exportable { origin: &origin, input: &input, trace, markers: &markers },
                ticks,
                &self.output,
                self.embed,
            )?,
        }
        unless_cut_short(failure, Verdict::Fine)
    }

    fn check_output(&self, format: Format) -> Result<()> {
        if self.embed && format != Format::Recording {
            return Err(Error::new("only a recording (.fade) can carry the models").at("--embed"));
        }
        Ok(())
    }
}

fn asked_ticks([from, to]: [f64; 2], clock: &Clock, length: usize) -> Result<Range<usize>, String> {
    if !(from >= clock.time(0).min(0.0) && from < to) {
        return Err(format!("expected FROM of 0 or more and TO after it, in seconds; found {from} and {to}"));
    }
    let ticks = clock.first_at(from)..clock.first_at(to).min(length);
    if ticks.is_empty() {
        return Err(format!("there is no tick from {from} to {to} s; the take lasts {}", extent(clock, length)));
    }
    Ok(ticks)
}

fn extent(clock: &Clock, length: usize) -> String {
    let (start, end) = (clock.time(0), clock.time(length));
    if start == 0.0 { format!("{end:.3} s") } else { format!("from {start:.3} to {end:.3} s") }
}
