//! Whether an output may replace the file that is there. Only what can be made again goes without `--force`.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::{FileKind, Sources};
use crate::error::{Error, Result};
use crate::files::{check_writable, is_among};
use crate::formats::capture::{Header, Lines};
use crate::formats::export::Format;
use crate::formats::log::Log;
use crate::formats::recording::holds_a_game;
use crate::formats::table::Table;
use crate::import::gltf::unpacked::is_written_by_us;

use crate::trace::{Frame, Trace};

/// How many bytes from a file's start show what wrote it.
const START: u64 = 4096;
/// Files keep six decimals, and a pose goes through single precision.
const ROUNDING: f64 = 1e-4;

pub(crate) struct Replacing<'a> {
    pub is_forced: bool,
    /// What the same command reads.
    pub inputs: Vec<PathBuf>,
    /// The frames of a game's run that is read from one of the inputs, and so can be exported again.
    pub run: Option<&'a Trace>,
}

impl Replacing<'_> {
    pub fn check(&self, output: &Path) -> Result<()> {
        if has_content(output) {
            check_writable(output)?;
        }
        let loss = match Format::of(output) {
            _ if self.is_forced || !has_content(output) => None,
            _ if is_among(output, &self.inputs) => Some("this file is also read"),
            Ok(Format::Glb) => (!is_written_by_us(output)).then_some("it holds a model that fadescope did not write"),
            Ok(Format::Csv | Format::Capture | Format::Recording) => (!is_simulated(output)
                && !self.has_all_of(output))
            .then_some("it holds a run that cannot be made again"),
            other => other
                .ok()
                .and_then(Format::mark)
                .is_none_or(|mark| !start_of(output).contains(mark))
                .then_some("fadescope did not write it"),
        };
        loss.map_or(Ok(()), |loss| Err(refusal(loss, output)))
    }

    /// For a kind of file that says `mark` near its start.
    pub fn check_by_mark(&self, output: &Path, mark: &str) -> Result<()> {
        let is_ours = self.is_forced || !has_content(output) || start_of(output).contains(mark);
        if is_ours { Ok(()) } else { Err(refusal("fadescope did not write it", output)) }
    }

    /// For a game that is yet to be played. What is there may be all that was kept of the last one.
    pub fn check_for_a_new_game(&self, output: &Path) -> Result<()> {
        if self.is_forced || !has_content(output) { Ok(()) } else { Err(refusal("it may hold an earlier run", output)) }
    }

    /// Whether a file is only an export of the run that is read, or of a part of it.
    fn has_all_of(&self, file: &Path) -> bool {
        let is_a_part = |run: &Trace| {
            let opened = Sources { files: vec![file.to_owned()], ..Sources::default() }.open(&|_| {}).ok()?;
            let part = opened.origin.game()?.feed.trace().clone();
            let is_in_the_run = |tick: usize| {
                let mut same_time =
                    run.clock.first_at(part.time(tick) - ROUNDING)..run.clock.first_at(part.time(tick) + ROUNDING);
                same_time.any(|other| is_the_same_frame([(&part, tick), (run, other)]))
            };
            Some(opened.markers.is_empty() && opened.failure.is_none() && (0..part.len()).all(is_in_the_run))
        };
        self.run.and_then(is_a_part).unwrap_or(false)
    }
}

fn refusal(loss: &str, output: &Path) -> Error {
    Error::new(format!("{loss}; give the output another name, or replace it with --force")).in_file(output)
}

fn has_content(path: &Path) -> bool {
    std::fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0)
}

fn start_of(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = std::fs::File::open(path).and_then(|file| file.take(START).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Whether our own mixer made a run, from an input or as a remix.
fn is_simulated(path: &Path) -> bool {
    match FileKind::of(path) {
        FileKind::Recording => start_of(path).contains("fadescope recording") && !holds_a_game(path),
        FileKind::Capture => {
            let first = Lines::of_file(path).and_then(|mut lines| lines.next()).ok().flatten();
            first.and_then(|line| Header::parse(&line.text).ok()).is_some_and(|header| header.about.is_simulated())
        }
        // A recording that was stopped at once has no second row to show its rate.
        _ => Some(start_of(path)).is_some_and(|start| {
            let whole_lines = start.rsplit_once('\n').map_or("", |(lines, _)| lines);
            let is_bare = whole_lines.lines().count() <= 2
                && start.starts_with("tick,")
                && whole_lines.contains(",inertial_blend,");
            (is_bare && !whole_lines.contains("port0_seconds"))
                || Table::parse(whole_lines).is_ok_and(|table| Log::of(&table).is_simulated())
        }),
    }
}

fn is_the_same_frame([(a, a_tick), (b, b_tick)]: [(&Trace, usize); 2]) -> bool {
    let is_near = |a: f64, b: f64| (a - b).abs() <= ROUNDING;
    let weight_of = |frame: Frame, clip: &str| -> f64 {
        let slots = frame.layers().flat_map(|layer| layer.slots());
        slots
            .flat_map(|slot| {
                slot.leaves()
                    .filter(|leaf| leaf.entry.name == clip)
                    .map(move |leaf| slot.weight * f64::from(leaf.share))
            })
            .sum()
    };
    let (one, other) = (a.frame(a_tick), b.frame(b_tick));
    let poses = a.poses.get(a_tick).zip(b.poses.get(b_tick)).filter(|_| a.legend.joints == b.legend.joints);
    let positions = |pose: &'_ [f32]| {
        pose.chunks(7).flat_map(|joint| [joint[0], joint[1], joint[2]]).map(f64::from).collect::<Vec<_>>()
    };
    is_near(one.x, other.x)
        && is_near(one.z, other.z)
        && (b.has_poses() || !a.has_poses())
        && a.legend.clips.iter().all(|clip| is_near(weight_of(one, &clip.name), weight_of(other, &clip.name)))
        && poses.is_none_or(|(a, b)| positions(a).into_iter().zip(positions(b)).all(|(a, b)| is_near(a, b)))
}
