//! Opening a recording, recording to CSV, loading a model, and finding a Unity project's GUIDs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::figures::{self, Unit};
use super::inputs::{self, HOUR};
use super::options::Options;
use crate::character::Models;
use crate::error::{Error, Result};
use crate::files::write_whole;
use crate::formats::Exportable;
use crate::formats::export::save;
use crate::import;
use crate::open::Sources;
use crate::origin::Origin;
use crate::session::{Folders, Session};
use crate::setup::unity::Project;
use crate::sim::simulate;

pub(super) fn scratch_folder() -> Result<TempDir> {
    TempDir::new().map_err(|error| Error::io("write in it", &std::env::temp_dir(), &error))
}

pub(super) fn size_of_file(path: &Path) -> Result<f64> {
    std::fs::metadata(path).map(|file| file.len() as f64).map_err(|error| Error::io("read it", path, &error))
}

pub(super) fn open_recording(options: &Options) -> Result<()> {
    let (folder, plan, input) = (scratch_folder()?, options.plan()?, inputs::busy(HOUR));
    let (path, trace) = (folder.path().join("hour.fade"), simulate(&plan, &input));
    save(
        Exportable { origin: &Origin::Simulated(plan), input: &input, trace: &trace, markers: &[] },
        0..trace.len(),
        &path,
        false,
    )?;
    let sources = Sources { files: vec![path.clone()], ..Sources::default() };
    let open = || Ok(Session::new(sources.clone(), sources.open(&|_| {})?, Folders::default(), Arc::new(|| {})));
    let work = format!("open: an hour's recording, {:.1} MB", size_of_file(&path)? / 1e6);
    figures::against(&work, figures::best(open)?, 1.0, Unit::Milliseconds);
    Ok(())
}

pub(super) fn record(options: &Options, binary: &Path) -> Result<()> {
    let folder = scratch_folder()?;
    let [script, csv] = ["hour.keys", "hour.csv"].map(|name| folder.path().join(name));
    write_whole(&script, |out| out.write_all(inputs::busy(HOUR).to_script().as_bytes()))?;
    let mut command = Command::new(binary);
    command.arg("record").args(&options.model).arg("--input").arg(&script).arg("--output").arg(&csv);
    command.args(options.assignments.iter().flat_map(|assignment| ["--set", assignment]));
    let seconds = figures::best(|| match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::new(format!("`record` ended with {status}"))),
        Err(error) => Err(Error::io("run it", binary, &error)),
    })?;
    let work = format!("record: an hour to CSV, {:.1} MB", size_of_file(&csv)? / 1e6);
    figures::against(&work, seconds, 0.5, Unit::Milliseconds);
    Ok(())
}

pub(super) fn load(options: &Options) -> Result<()> {
    let path: Option<&PathBuf> = options.load.as_ref().or(options.model.as_ref());
    let import = || path.map_or_else(|| import::from_files(Models::bundled_files()), |path| import::read(path));
    let sources = Sources { files: path.into_iter().cloned().collect(), ..Sources::default() };
    let (imported, ready) = (figures::best(import)?, figures::best(|| sources.open(&|_| {}))?);
    if options.bare {
        println!("{:.2} {:.2}", imported * 1e3, ready * 1e3);
        return Ok(());
    }
    let name = sources.open(&|_| {})?.origin.name();
    figures::figure(&format!("load: {name}, read and checked"), imported, Unit::Milliseconds);
    figures::figure(&format!("load: {name}, with every clip measured"), ready, Unit::Milliseconds);
    Ok(())
}

const ASSETS: usize = 50_000;
const ASSETS_A_FOLDER: usize = 100;

/// The worst case for a large Unity project: every asset is of a kind whose `.meta` has to be opened.
pub(super) fn find_guids() -> Result<()> {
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
    let seconds = figures::best(|| {
        let found = Project::around(&controller);
        (0..ASSETS)
            .all(|asset| found.file(&guid(asset)).is_some())
            .then_some(found)
            .ok_or_else(|| Error::new("a GUID was not found"))
    })?;
    figures::against("guids: a project of 50,000 assets, each with a .meta", seconds, 2.0, Unit::Milliseconds);
    Ok(())
}
