//! Finding which file each GUID names, in a large Unity project.

use super::files::scratch_folder;
use super::report::{self, Unit};
use super::timing;
use crate::error::{Error, Result};
use crate::setup::unity::Project;

const ASSETS: usize = 50_000;
const ASSETS_A_FOLDER: usize = 100;

/// The worst case: every asset is of a kind whose `.meta` has to be opened.
pub(super) fn measure() -> Result<()> {
    let (project, guid) = (scratch_folder()?, |asset: usize| format!("{asset:032x}"));
    for asset in 0..ASSETS {
        let folder = project.path().join(format!("Assets/{}", asset / ASSETS_A_FOLDER));
        let write = |name: String, text: String| std::fs::write(folder.join(name), text);
        std::fs::create_dir_all(&folder)
            .and_then(|()| write(format!("{asset}.anim"), String::new()))
            .and_then(|()| {
                write(format!("{asset}.anim.meta"), format!("fileFormatVersion: 2\nguid: {}\n", guid(asset)))
            })
            .map_err(|error| Error::io("write in it", &folder, &error))?;
    }
    let controller = project.path().join("Assets/Hero.controller");
    let seconds = timing::best(|| {
        let found = Project::around(&controller);
        (0..ASSETS)
            .all(|asset| found.file(&guid(asset)).is_some())
            .then_some(found)
            .ok_or_else(|| Error::new("a GUID was not found"))
    })?;
    report::against("guids: a project of 50,000 assets, each with a .meta", seconds, 2.0, Unit::Milliseconds);
    Ok(())
}
