//! `adapter`: the files that go into a game, which the binary carries.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, ValueHint};

use super::common::{Verdict, print};
use crate::error::{Error, Result};
use crate::files::{folder_of, write_whole};

/// A game's folder is likely to have a `README.md` of its own.
const README: &str = "README.fadescope.md";

/// Write an engine's adapter, smoother and README into a folder of your game
#[derive(Args)]
#[command(after_help = "Example:\n  fadescope adapter godot my-game/addons/fadescope")]
pub(super) struct Adapter {
    #[arg(ignore_case = true)]
    engine: Engine,
    /// It is made if need be. No file in it is replaced
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    folder: PathBuf,
}

/// The engines that have an adapter.
#[derive(Clone, Copy, ValueEnum)]
enum Engine {
    Godot,
    #[value(aliases = ["threejs", "three.js"])]
    Three,
    Bevy,
    Unity,
}

/// Each of these files of a folder, as its name and its text. `within` is where they go.
macro_rules! carried {
    ($folder:literal: $($name:literal),+) => { carried!($folder within "": $($name),+) };
    ($folder:literal within $place:literal: $($name:literal),+) => {
        vec![$((concat!($place, $name), include_str!(concat!("../../", $folder, "/", $name)))),+]
    };
}

impl Engine {
    fn files(self) -> Vec<(&'static str, &'static str)> {
        match self {
            Self::Godot => carried!("adapters/godot": "fadescope_capture.gd", "fadescope_smoother.gd", "README.md"),
            Self::Three => carried!("adapters/three": "fadescope.js", "fadescope-smoother.js", "README.md"),
            Self::Bevy => [
                carried!("adapters/bevy": "fadescope.rs", "smoother.rs", "README.md"),
                carried!("src/runtime" within "runtime/":
                    "mod.rs", "contact.rs", "foot.rs", "glide.rs", "inertializer.rs", "lag.rs", "legs.rs", "lock.rs", "watch.rs"),
            ]
            .concat(),
            Self::Unity => carried!("adapters/unity": "FadescopeCapture.cs", "FadescopeSmoother.cs", "README.md"),
        }
    }
}

impl Adapter {
    /// Writes nothing unless all can be written, so that no game is left with the files of two versions.
    pub fn run(self) -> Result<Verdict> {
        let path = |name| self.folder.join(if name == "README.md" { README } else { name });
        let files = self.engine.files().into_iter().map(|(name, text)| (path(name), text));
        let files = files.map(|(path, text)| Ok((is_there(&path, text)?, path, text))).collect::<Result<Vec<_>>>()?;
        for (is_there, path, text) in files {
            if !is_there {
                let folder = folder_of(&path);
                fs::create_dir_all(folder).map_err(|error| Error::io("make the folder", folder, &error))?;
                write_whole(&path, |out| out.write_all(text.as_bytes()))?;
            }
            print(|out| writeln!(out, "{} {}", if is_there { "Up to date:" } else { "Wrote" }, path.display()))?;
        }
        Ok(Verdict::Fine)
    }
}

/// Whether a file already has this text, with whatever line ends. Anything else in its place is an error.
fn is_there(path: &Path, text: &str) -> Result<bool> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(Error::io("write it", path, &error)),
        Ok(_) if path.is_file() && fs::read_to_string(path).is_ok_and(|old| old.lines().eq(text.lines())) => Ok(true),
        Ok(_) => Err(Error::new(
            "it exists and differs, so nothing was written; move it away to get this version, or choose another folder",
        )
        .in_file(path)),
    }
}
