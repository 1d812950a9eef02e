use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::common::{Files, Verdict, print, warn};
use crate::error::{Error, Result};
use crate::files::write_whole;
use crate::formats::export::{Format, save};
use crate::formats::{Exportable, csv};
use crate::open::{FileKind, Opened};
use crate::trace::Clock;

/// Run an input with no window or GPU, and save the trace
#[derive(Args)]
#[command(after_help = "Examples:
  fadescope record hero.glb --input stop.keys -o stop.csv
  fadescope record hero.toml --input stop.keys --embed -o bug.fade
  fadescope record take.fade --set fade.duration=0.1 --range 2 4.5 -o faster.svg")]
pub(super) struct Record {
    #[command(flatten)]
    files: Files,
    /// An input script (.keys) or a game's CSV log; a recording brings its own input
    #[arg(long, value_name = "SCRIPT", value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,
    /// By extension: .csv, .fade, .json (for Perfetto), .svg, .keys or .capture; `-` is CSV on standard output
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
    /// Put the models inside the recording (.fade), so that it replays anywhere
    #[arg(long)]
    embed: bool,
    /// Save only these seconds; a .fade or .keys still keeps the input from the start
    #[arg(long, num_args = 2, value_names = ["FROM", "TO"], allow_negative_numbers = true, action = clap::ArgAction::Set)]
    range: Vec<f64>,
}

impl Record {
    pub fn run(self) -> Result<Verdict> {
        let is_piped = self.output.as_os_str() == "-";
        let format = if is_piped { Format::Csv } else { Format::of(&self.output)? };
        self.check_output(format)?;
        let Opened { origin, input, markers, range, .. } = self.files.open(self.input)?;
        let mut input = input.ok_or_else(|| Error::new("there is no input; give --input SCRIPT or a recording"))?;
        warn(&origin.surprises());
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
        let trace = &origin.play(&input).0;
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
        Ok(Verdict::Fine)
    }

    fn check_output(&self, format: Format) -> Result<()> {
        if self.embed && format != Format::Recording {
            return Err(Error::new("only a recording (.fade) can carry the models").at("--embed"));
        }
        // A recording may be saved over itself. A game's log or a commented script would be lost.
        let mut sources =
            self.files.files.iter().chain(&self.input).filter(|path| FileKind::of(path) != FileKind::Recording);
        match self.output.canonicalize() {
            Ok(output) if sources.any(|source| source.canonicalize().is_ok_and(|source| source == output)) => {
                Err(Error::new("this file is also read; give the output another name").in_file(&self.output))
            }
            _ => Ok(()),
        }
    }
}

fn asked_ticks([from, to]: [f64; 2], clock: &Clock, length: usize) -> Result<Range<usize>, String> {
    if !(from >= 0.0 && from < to) {
        return Err(format!("expected FROM of 0 or more and TO after it, in seconds; found {from} and {to}"));
    }
    let ticks = clock.first_at(from)..clock.first_at(to).min(length);
    if ticks.is_empty() {
        return Err(format!("there is no tick from {from} to {to} s; the take lasts {:.3} s", clock.time(length)));
    }
    Ok(ticks)
}
