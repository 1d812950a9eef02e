use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::common::{Verdict, print, warn};
use crate::character::Models;
use crate::error::{Error, Result};
use crate::files::{extension, write_whole};
use crate::plan::Plan;
use crate::setup::Setup;
use crate::setup::unity::{is_asset, is_folder, translate};

/// Translate a Unity controller, prefab or folder into a setup
#[derive(Args)]
#[command(after_help = "Example:\n  fadescope import Assets/Hero/Hero.controller -o hero.toml")]
pub(super) struct Import {
    /// A .controller, .overrideController or .prefab where it lies in its project, a folder of .anim files, or the project's folder
    #[arg(value_hint = ValueHint::AnyPath)]
    source: PathBuf,
    /// The character; if left out, it is looked for in the project
    #[arg(value_name = "MODEL", value_hint = ValueHint::FilePath)]
    models: Vec<PathBuf>,
    /// The setup to write (.toml); standard output if left out
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// Replace the setup if it exists, and lose any changes in it
    #[arg(long)]
    force: bool,
}

impl Import {
    pub fn run(self) -> Result<Verdict> {
        if !is_asset(&self.source) && !is_folder(&self.source) {
            let cause =
                "expected a .controller, an .overrideController, a .prefab, a folder of .anim files or a Unity project";
            return Err(Error::new(cause).in_file(&self.source));
        }
        let output = self.output.as_deref().filter(|path| *path != Path::new("-"));
        output.map_or(Ok(()), |path| self.check_output(path))?;
        let home = output.unwrap_or(Path::new("setup.toml"));
        let translation = translate(&self.source, &self.models, home)?;
        for guess in &translation.guesses {
            let _ = writeln!(io::stderr(), "{guess}");
        }
        warn(translation.obstacle.as_slice());
        warn(&translation.warnings);
        if let Err(error) = opens(&translation.text, home) {
            warn(&[format!("the setup needs an edit before it opens: {error}")]);
        }
        let write = |out: &mut dyn Write| out.write_all(translation.text.as_bytes());
        output.map_or_else(|| print(write), |path| write_whole(path, write)).map(|()| Verdict::Fine)
    }

    fn check_output(&self, path: &Path) -> Result<()> {
        let cause = if extension(path) != "toml" {
            "a setup's name ends in .toml"
        } else if !self.force && std::fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0) {
            "it exists; choose another name, or replace it with --force"
        } else {
            return Ok(());
        };
        Err(Error::new(cause).in_file(path))
    }
}

/// A controller may be larger than a machine can be.
fn opens(text: &str, home: &Path) -> Result<()> {
    let setup = Setup::parse(text, Some(home))?;
    Plan::new(Models::read(&setup.model_paths(), &|_| {})?, setup).map(drop)
}
