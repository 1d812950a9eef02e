use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::{Files, Verdict};
use crate::error::{Error, Result};

#[derive(Args)]
pub(super) struct View {
    #[command(flatten)]
    files: Files,
    /// Start from the take that this input script (.keys), or a game's CSV log, plays
    #[arg(long, value_name = "SCRIPT", value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,
    /// Open paused at this time
    #[arg(long, value_name = "SECONDS")]
    at: Option<f64>,
    /// Record from launch; a .csv or .fade is appended to as it goes
    #[arg(long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    record: Option<PathBuf>,
}

impl View {
    pub fn run(self) -> Result<Verdict> {
        Err(Error::new("this build has no viewer; install with the default features, or see --help for the commands"))
    }
}
