//! A game's run of sixty joints at 60 Hz: checking its file, holding it, and taking it over the link.

use std::io::{self, BufRead, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::figures::{self, Unit};
use super::files::{scratch_folder, size_of_file};
use super::inputs::{self, MINUTE};
use super::{HeapMeter, commands};
use crate::character::Models;
use crate::error::{Error, Result};
use crate::files::write_whole;
use crate::formats::Exportable;
use crate::formats::capture::{self, Capture};
use crate::link::{Keeping, Listener, MEMORY_BUDGET, News, Options, parse_address};
use crate::origin::Origin;
use crate::plan::Plan;
use crate::setup::Setup;
use crate::sim::simulate;

const JOINTS: usize = 60;
const CHARACTERS: usize = 16;

/// Busy input on the bundled character, whose joints are repeated under other names until there are sixty.
pub(super) fn write_capture(folder: &Path, seconds: f64, character: &str) -> Result<PathBuf> {
    let (plan, input) = (Plan::new(Models::bundled()?, Setup::default())?, inputs::busy(seconds));
    let (trace, mut written) = (simulate(&plan, &input), Vec::new());
    let take = Exportable { origin: &Origin::Simulated(plan), input: &input, trace: &trace, markers: &[] };
    capture::write(take, 0..trace.len(), &mut written).map_err(Error::new)?;
    let path = folder.join(format!("{character}-{seconds}.capture"));
    let widen = |line: io::Result<String>, out: &mut dyn Write| {
        let mut line: Value = serde_json::from_str(&line?)?;
        for field in ["rest", "pose"] {
            if let Some(numbers) = line[field].as_array() {
                line[field] = numbers.iter().cycle().take(7 * JOINTS).cloned().collect();
            }
        }
        if let Some(joints) = line["joints"].as_array() {
            let extra = (joints.len()..JOINTS)
                .map(|index| json!({ "name": format!("extra{index}"), "parent": index % joints.len() }));
            (line["joints"], line["character"]) = (joints.iter().cloned().chain(extra).collect(), character.into());
        }
        writeln!(out, "{line}")
    };
    write_whole(&path, |out| written.lines().try_for_each(|line| widen(line, out))).map(|()| path)
}

fn check(binary: &Path, path: &Path) -> Result<f64> {
    commands::seconds(binary, &[&"check", &path, &"--json"])
}

pub(super) fn measure(binary: &Path) -> Result<()> {
    let folder = scratch_folder()?;
    let minute = write_capture(folder.path(), MINUTE, "Hero")?;
    for (character, how) in [("Hero", "alone"), ("mannequin.glb", "with its model")] {
        let [short, long] = [MINUTE, 10.0 * MINUTE].map(|seconds| write_capture(folder.path(), seconds, character));
        let (long, short) = (long?, check(binary, &short?)?);
        let seconds = check(binary, &long)?;
        figures::against(
            &format!("capture: check ten minutes, {:.0} MB, {how}", size_of_file(&long)? / 1e6),
            seconds,
            1.5,
            Unit::Milliseconds,
        );
        figures::against("capture: that against one minute", seconds / short, 11.0, Unit::Ratio);
    }
    link(&std::fs::read(&minute).map_err(Error::new)?, folder.path())
}

/// Each game sends a minute as fast as it is taken, so the time says how far the link is from falling behind.
fn link(minute: &[u8], folder: &Path) -> Result<()> {
    let options = Options { address: parse_address("0").map_err(Error::new)?, origins: Vec::new() };
    let listener = Listener::start(options, Keeping::All { budget: MEMORY_BUDGET, folder: Some(folder.to_owned()) })?;
    let (address, mut feeds, mut left) = (listener.address, Vec::new(), 0);
    let seconds = figures::time(|| {
        std::thread::scope(|scope| {
            (0..CHARACTERS).for_each(|_| drop(scope.spawn(move || TcpStream::connect(address)?.write_all(minute))));
            while left < CHARACTERS
                && let Ok(news) = listener.news.recv_timeout(Duration::from_secs(120))
            {
                match news {
                    News::Joined(_, feed) => feeds.push(feed),
                    _ => left += 1,
                }
            }
        });
    });
    let taken: usize = feeds.iter().map(|feed| feed.trace().len()).sum();
    figures::against("link: a minute from each of 16 characters at once", seconds, MINUTE, Unit::Milliseconds);
    figures::against(
        "link: frames dropped",
        (CHARACTERS * (minute.lines().count() - 1) - taken) as f64,
        0.0,
        Unit::Count,
    );
    Ok(())
}

pub(super) fn memory(meter: HeapMeter) -> Result<()> {
    let folder = scratch_folder()?;
    let (path, mut read) = (write_capture(folder.path(), 10.0 * MINUTE, "Hero")?, None);
    // The meter sees one thread.
    let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(Error::new)?;
    let heap = alone.install(|| meter(&mut || read = Some(Capture::read(&path))));
    let poses = read.transpose()?.map_or(0, |capture| capture.feed.trace().len()) * JOINTS * 7 * size_of::<f32>();
    figures::against(
        "memory: a ten-minute capture against its poses as f32",
        heap.kept as f64 / poses as f64,
        1.2,
        Unit::Ratio,
    );
    figures::against("memory: the most while reading it, likewise", heap.peak as f64 / poses as f64, 1.2, Unit::Ratio);
    Ok(())
}
