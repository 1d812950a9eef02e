use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::{Files, Verdict, print};
use crate::error::{Error, Result};
use crate::sim::Run;
use crate::trace::csv;

/// Run an input with no window or GPU, and save the trace
#[derive(Args)]
#[command(after_help = "Examples:
  fadescope record hero.glb --input stop.keys -o stop.csv
  fadescope record take.fade --set fade.duration=0.1 -o faster.svg")]
pub(super) struct Record {
    #[command(flatten)]
    files: Files,
    /// An input script (.keys) or a game's CSV log; a recording brings its own input
    #[arg(long, value_name = "SCRIPT", value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,
    /// By extension: .csv, .fade, .json (for Perfetto), .svg or .keys; `-` is CSV on standard output
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: PathBuf,
}

impl Record {
    pub fn run(self) -> Result<Verdict> {
        let opened = self.files.open(self.input)?;
        let input = opened.input.ok_or_else(|| Error::new("there is no input; give --input SCRIPT or a recording"))?;
        let write = |out: &mut dyn std::io::Write| csv::stream(Run::new(opened.plan), &input, out);
        if self.output.as_os_str() == "-" {
            print(write)?
        } else {
            crate::files::write_whole(&self.output, write)?
        }
        Ok(Verdict::Fine)
    }
}
