use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::{Files, Verdict, print, warn};
use crate::error::{Error, Result};
use crate::files::write_whole;
use crate::session::open::{FileKind, Opened};
use crate::sim::{Run, first_tick_at};
use crate::trace::export::{Format, Take, save};
use crate::trace::{Trace, csv};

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
    /// By extension: .csv, .fade, .json (for Perfetto), .svg or .keys; `-` is CSV on standard output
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
        let Opened { plan, input, markers, range, stored, .. } = self.files.open_or_stored(self.input)?;
        let mut input = input.ok_or_else(|| Error::new("there is no input; give --input SCRIPT or a recording"))?;
        warn(&plan.surprises());
        let stored = stored.filter(|stored| stored.models_missing).map(|stored| stored.trace);
        let length = stored.as_ref().map_or(input.ticks(plan.rate()), Trace::len);
        let ticks = match self.range[..] {
            [from, to] => {
                asked_ticks([from, to], plan.rate(), length).map_err(|cause| Error::new(cause).at("--range"))?
            }
            _ => range.map_or(0, |[from, _]| first_tick_at(from, plan.rate()).min(length))..length,
        };
        if ticks.end < length {
            input.cut(ticks.end, plan.rate());
        }
        if format == Format::Csv {
            let write = |out: &mut dyn Write| match &stored {
                Some(trace) => csv::write(trace, ticks, out),
                None => csv::stream(Run::after(plan, &input, ticks.start), &input, out),
            };
            if is_piped { print(write)? } else { write_whole(&self.output, write)? }
        } else {
            let trace = stored.unwrap_or_else(|| Trace::replay(&plan, &input).0);
            let markers: Vec<_> = markers.into_iter().filter(|marker| marker.time <= input.end).collect();
            save(
                Take { plan: &plan, input: &input, trace: &trace, markers: &markers },
                ticks,
                &self.output,
                self.embed,
            )?;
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

fn asked_ticks([from, to]: [f64; 2], rate: f64, length: usize) -> Result<Range<usize>, String> {
    if !(from >= 0.0 && from < to) {
        return Err(format!("expected FROM of 0 or more and TO after it, in seconds; found {from} and {to}"));
    }
    let ticks = first_tick_at(from, rate)..first_tick_at(to, rate).min(length);
    if ticks.is_empty() {
        return Err(format!("there is no tick from {from} to {to} s; the take lasts {:.3} s", length as f64 / rate));
    }
    Ok(ticks)
}
