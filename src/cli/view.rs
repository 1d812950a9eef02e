use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::common::{Files, Verdict};
use super::listen::Listen;
use crate::error::{Error, Result};

#[derive(Args)]
pub(super) struct View {
    #[command(flatten)]
    files: Files,
    /// Play an input script (.keys), or a game's trace (.csv)
    #[arg(long, value_name = "SCRIPT", value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,
    /// Open paused at this time
    #[arg(long, value_name = "SECONDS")]
    at: Option<f64>,
    /// Record from launch
    #[arg(long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    record: Option<PathBuf>,
    /// Let --record replace a file that cannot be made again
    #[arg(long, requires = "record")]
    force: bool,
    #[command(flatten)]
    listen: Listen,
}

impl View {
    pub fn run(self) -> Result<Verdict> {
        if let Some(at) = self.at.filter(|at| !at.is_finite() || *at < 0.0) {
            return Err(Error::new(format!("{at} is not a time; give seconds from 0 up")).at("--at"));
        }
        self.open_window().map(|()| Verdict::Fine)
    }

    #[cfg(feature = "viewer")]
    fn open_window(self) -> Result<()> {
        use crate::{link::Listener, session::Session};

        self.record.as_deref().map(crate::formats::export::Format::of).transpose()?;
        let mut sources = self.files.clone().sources(self.input.clone());
        let others = crate::open::take_earlier_runs(&mut sources.files);
        let opened = sources.open(&|_| {})?;
        let inputs = self.files.inputs(self.input.as_ref(), &opened.origin);
        let replacing = crate::open::Replacing { is_forced: self.force, inputs, run: None };
        match &self.record {
            Some(output) if self.listen.options().is_some() => replacing.check_for_a_new_game(output)?,
            Some(output) => replacing.check(output)?,
            None => {}
        }
        let keeping = Session::keeping(&crate::viewer::folders());
        let listener = self.listen.options().map(|options| Listener::start(options, keeping)).transpose()?;
        listener.iter().for_each(super::listen::announce);
        super::common::warn(&opened.warnings);
        crate::viewer::run(crate::viewer::Launch {
            sources,
            opened,
            others,
            at: self.at,
            record: self.record,
            listener,
        })
    }

    #[cfg(not(feature = "viewer"))]
    fn open_window(self) -> Result<()> {
        Err(Error::new("this build has no viewer; install with the default features, or see --help for the commands"))
    }
}
