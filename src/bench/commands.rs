//! The real command on large inputs: machines of many states and layers, and long runs.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};

use super::captures::write_capture;
use super::figures::{self, Unit};
use super::files::scratch_folder;
use super::inputs::{self, HOUR, MINUTE};
use crate::error::{Error, Result};
use crate::files::write_whole;
use crate::machine::samples::{hub, ring};

/// What ten times the states, or the layers, may cost.
const TENFOLD: f64 = 12.0;

/// The seconds that a command takes. That it finds faults or differences is no failure.
pub(super) fn seconds(binary: &Path, arguments: &[&dyn AsRef<OsStr>]) -> Result<f64> {
    let mut command = Command::new(binary);
    command.args(arguments).stdout(Stdio::null());
    figures::best(|| match command.output() {
        Ok(output) if output.status.code().is_some_and(|code| code < 2) => Ok(()),
        Ok(output) => Err(Error::new(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)))),
        Err(error) => Err(Error::io("run it", binary, &error)),
    })
}

pub(super) fn scale(binary: &Path) -> Result<()> {
    let folder = scratch_folder()?;
    let setup = folder.path().join("machine.toml");
    for (shape, machine) in [("hub", hub as fn(usize, usize) -> String), ("ring", ring)] {
        for (command, limit) in [("check", 3.0), ("sweep", 2.0), ("cure", 3.0)] {
            let with = |states: usize, layers: usize| {
                write_whole(&setup, |out| out.write_all(machine(states, layers).as_bytes()))?;
                seconds(binary, &[&command, &setup])
            };
            let (small, medium, large, layered) = (with(4, 1)?, with(40, 1)?, with(400, 1)?, with(4, 10)?);
            figures::against(&format!("scale: {command} a {shape} of 40 states"), medium, limit, Unit::Milliseconds);
            for (work, ratio) in [
                ("that against 4 states", medium / small),
                ("400 states against 40", large / medium),
                ("10 layers against 1, of 4 states each", layered / small),
            ] {
                figures::against(&format!("scale: {work}"), ratio, TENFOLD, Unit::Ratio);
            }
        }
    }
    Ok(())
}

/// The commands that take longest on a long run.
pub(super) fn long_runs(binary: &Path) -> Result<()> {
    let folder = scratch_folder()?;
    let [script, before, after, page, out] =
        ["hour.keys", "before.fade", "after.fade", "page.html", "out.capture"].map(|name| folder.path().join(name));
    let game = write_capture(folder.path(), 5.0 * MINUTE, "mannequin.glb")?;
    write_whole(&script, |out| out.write_all(inputs::busy(HOUR).to_script().as_bytes()))?;
    seconds(binary, &[&"record", &"--input", &script, &"-o", &before])?;
    seconds(binary, &[&"record", &before, &"--set", &"fade.duration=0.2", &"-o", &after])?;
    let works: [(&str, &[&dyn AsRef<OsStr>]); _] = [
        ("cure five minutes of a game", &[&"cure", &game]),
        ("check those, with a page to share", &[&"check", &game, &"--html", &page]),
        ("diff two busy hours", &[&"diff", &before, &after]),
        ("the same by transition", &[&"diff", &before, &after, &"--by-transition"]),
        ("record a busy hour as a capture", &[&"record", &before, &"-o", &out]),
    ];
    works.into_iter().try_for_each(|(work, arguments)| {
        let seconds = seconds(binary, arguments)?;
        figures::against(&format!("long: {work}"), seconds, 3.0, Unit::Milliseconds);
        Ok(())
    })
}
