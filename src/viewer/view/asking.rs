//! What a path is being asked for, and how far the asking has got.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::error::Result;
use crate::files::{extension, file_name};
use crate::formats::export::Format;
use crate::session::{Beside, Session, Task};
use crate::share::Sighting;
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    Open,
    OpenFolder,
    AddClips,
    Beside(Beside),
    SaveSetup,
    SaveClips,
    SaveCures,
    Export { format: Format, embed: bool },
    Picture,
    Page { holds_mesh: bool },
    Finding,
}

impl Purpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open | Self::OpenFolder => "Open",
            Self::AddClips => "Add clips",
            Self::Beside(Beside::Character) => "Add characters",
            Self::Beside(_) => "Compare",
            Self::SaveSetup => "Save setup",
            Self::SaveClips => "Save repaired clips",
            Self::SaveCures => "Save the smoother's file",
            Self::Export { .. } | Self::Picture => "Export",
            Self::Page { .. } | Self::Finding => "Share",
        }
    }

    /// None if it reads files.
    pub fn extension(self) -> Option<&'static str> {
        match self {
            Self::Open | Self::OpenFolder | Self::AddClips | Self::Beside(_) => None,
            Self::SaveSetup => Some("toml"),
            Self::SaveClips => Some("glb"),
            Self::SaveCures => Some("json"),
            Self::Export { format, .. } => Some(format.extension()),
            Self::Picture => Some("png"),
            Self::Page { .. } => Some("html"),
            Self::Finding => Some("gif"),
        }
    }

    pub fn suggested_name(self, session: &Session) -> String {
        let name = session.setup_path().map_or_else(|| session.origin().name(), file_name);
        let stem = Path::new(&name.replace(['/', '\\', ':'], "_")).with_extension("");
        // A model's own name would replace it.
        let suffix = match self {
            Self::SaveClips => "-repaired",
            Self::SaveCures => "-cures",
            Self::Export { .. } if session.origin().is_remixed() => "-remix",
            Self::Export { format: Format::Glb, .. } => "-take",
            _ => "",
        };
        self.extension().map_or(String::new(), |extension| format!("{}{suffix}.{extension}", stem.display()))
    }

    pub fn pick(self, name: &str) -> Option<Vec<PathBuf>> {
        let dialog = rfd::FileDialog::new().set_title(self.title());
        let readable = [
            "fbx",
            "glb",
            "gltf",
            "vrm",
            "vrma",
            "bvh",
            "anim",
            "controller",
            "overrideController",
            "prefab",
            "toml",
            "fade",
            "capture",
            "keys",
            "csv",
            "tsv",
            "txt",
            "log",
        ];
        match self.extension() {
            Some(extension) => Some(vec![dialog.add_filter(extension, &[extension]).set_file_name(name).save_file()?]),
            None if self == Self::OpenFolder => dialog.pick_folder().map(|folder| vec![folder]),
            // macOS merges all filters into one and takes `*` literally, so any filter would hide the other files.
            None if cfg!(target_os = "macos") => dialog.pick_files(),
            None if self == Self::AddClips => dialog.add_filter("Models and clips", &readable[..5]).pick_files(),
            None => dialog.add_filter("fadescope's files", &readable).add_filter("All files", &["*"]).pick_files(),
        }
    }

    /// Adds the extension to `hero` or `hero.v2`. An export goes by whichever format's it has.
    pub fn completed(self, path: PathBuf) -> PathBuf {
        let names_a_format = matches!(self, Self::Export { .. }) && Format::of(&path).is_ok();
        match self.extension().filter(|wanted| *wanted != extension(&path) && !names_a_format) {
            Some(wanted) => path.with_added_extension(wanted),
            None => path,
        }
    }

    /// The file that a system dialog's choice would replace, if the dialog asked about another name.
    pub fn replaces_unasked(self, picked: &Path) -> Option<PathBuf> {
        Some(self.completed(picked.to_owned())).filter(|path| path != picked && path.exists())
    }
}

#[derive(Default)]
pub(crate) enum Step {
    #[default]
    None,
    Asked(Purpose),
    Picking(Purpose, Instant, Task<Option<Vec<PathBuf>>>),
    Typing(Purpose, String),
    /// Waits some frames for the menu and the dialog to be gone from the picture.
    Posing(PathBuf, u8),
    Shooting(Task<Option<Result<PathBuf>>>),
}

#[derive(Default)]
pub(crate) struct Dialogs {
    pub step: Step,
    /// Whether the system has been found to have no dialog.
    pub typed: bool,
    /// What [`Purpose::Finding`] is about. The take may be another by the time that the file has a name.
    pub shared: Option<Sighting>,
}

impl Dialogs {
    pub fn ask(&mut self, purpose: Purpose) {
        if !matches!(self.step, Step::Picking(..)) {
            self.step = Step::Asked(purpose);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Format, Purpose};

    #[test]
    fn an_added_extension_never_replaces_a_file_unasked() {
        let folder = tempfile::tempdir().unwrap();
        let export = Purpose::Export { format: Format::Csv, embed: false };
        for (purpose, picked, file) in [
            (Purpose::SaveSetup, "hero", "hero.toml"),
            (Purpose::SaveSetup, "a.v2", "a.v2.toml"),
            (export, "hero", "hero.csv"),
        ] {
            let [picked, file] = [picked, file].map(|name| folder.path().join(name));
            assert_eq!(purpose.replaces_unasked(&picked), None);
            std::fs::write(&file, "mine").unwrap();
            assert_eq!((purpose.replaces_unasked(&file), purpose.replaces_unasked(&picked)), (None, Some(file)));
        }
    }
}
