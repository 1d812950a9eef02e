//! A CSV log beside a take: its trace, and the input that it logged.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::character::motion::wrap_degrees;
use crate::error::{Error, Result};
use crate::files::file_name;
use crate::formats::log::Log;
use crate::formats::script::parse_keys;
use crate::formats::table::{Table, Values};
use crate::plan::Plan;
use crate::player::{Keys, State};
use crate::sim::{Action, Driver, Input, PlayerRun};
use crate::trace::{Chunks, Clock, Trace};

/// How far off a time with two decimals can be.
const ROUNDING: f64 = 0.00501;

/// A log's heading is the replay's while it is within this many degrees. Another frame rate turns a little otherwise.
const SAME_HEADING: f64 = 5.0;

/// A log that a take is held against.
#[derive(Debug)]
pub(crate) struct OpenLog {
    pub path: PathBuf,
    /// Its clock includes the offset, and so is on the take's time axis.
    pub trace: Trace,
    pub has_keys: bool,
    logged_clock: Clock,
    offset: f64,
}

impl OpenLog {
    pub(super) fn new(path: &Path, table: &Table) -> Result<Self> {
        let trace = Log::of(table).trace_of_every_column().map_err(|error| error.in_file(path))?;
        let (has_keys, logged_clock) = (table.column("keys").is_some(), trace.clock.clone());
        Ok(Self { path: path.to_owned(), trace, has_keys, logged_clock, offset: 0.0 })
    }

    pub fn name(&self) -> String {
        file_name(&self.path)
    }

    /// The seconds that are added to the file's times.
    pub fn offset(&self) -> f64 {
        self.offset
    }

    pub fn set_offset(&mut self, offset: f64) {
        let mut clock = Clock::Stamped(Chunks::default());
        (0..self.trace.len()).for_each(|tick| clock.stamp(self.logged_time(tick) + offset));
        (self.trace.clock, self.offset) = (clock, offset);
    }

    /// A tick's time as the file has it.
    pub fn logged_time(&self, tick: usize) -> f64 {
        self.logged_clock.time(tick)
    }

    /// The times of the first and the last tick.
    pub fn span(&self) -> [f64; 2] {
        [0, self.trace.len() - 1].map(|tick| self.trace.time(tick))
    }
}

/// The input of a log that is to be played under a plan, and a warning for each thing that the replay will lack.
pub(super) fn logged_input(table: &Table, path: &Path, plan: &Arc<Plan>) -> Result<(Input, Vec<String>)> {
    let input = input_of_table(table).and_then(|input| input.check_length(plan.rate()).map(|()| input));
    let input = input.map_err(|cause| Error::new(cause).in_file(path))?;
    let lacks = what_a_replay_lacks(table, plan, &input);
    Ok((input, lacks.iter().map(|lack| format!("{}: {lack}", path.display())).collect()))
}

/// The input in a table's `keys` column, and `yaw` if it has one. The run lasts to the end of the last row's frame.
pub(super) fn input_of_table(table: &Table) -> Result<Input, String> {
    let Some(Values::Text(keys)) = table.column("keys") else {
        return Err("it has no `keys` column, so there is no input to replay".to_owned());
    };
    let yaws = match table.column("yaw") {
        Some(Values::Numbers(yaws)) => &yaws[..],
        _ => &[],
    };
    let times = on_even_frames(&table.times).unwrap_or_else(|| table.times.clone());
    let (mut input, mut held, mut yaw) = (Input::default(), Keys::NONE, 0.0);
    for (row, (time, cell)) in times.iter().zip(keys.iter()).enumerate() {
        let at_row = |column: &str, cause: String| format!("at {} s, column `{column}`: {cause}", table.times[row]);
        if let Some(&now) = yaws.get(row).filter(|now| !now.is_nan() && **now != yaw) {
            yaw =
                Some(now).filter(|now| now.abs() <= 1e9).ok_or_else(|| at_row("yaw", format!("{now} is too large")))?;
            input.push(time.max(0.0), Action::Yaw(yaw));
        }
        let now = parse_keys(cell).map_err(|cause| at_row("keys", cause))?;
        if std::mem::replace(&mut held, now) != now {
            input.push(time.max(0.0), Action::Keys(now));
        }
    }
    let last = times.last().copied().unwrap_or_default();
    let frame = times.iter().rev().find(|time| **time < last).map_or(1.0 / 60.0, |before| last - before);
    input.end = (last + frame).max(0.0);
    Ok(input)
}

/// A warning for each thing that the log shows, but whose cause it does not hold.
fn what_a_replay_lacks(table: &Table, plan: &Arc<Plan>, input: &Input) -> Vec<String> {
    let mut lacks = Vec::new();
    if let Some(Values::Text(states)) = table.column("state")
        && let Some(row) = states.iter().position(|state| state == State::Preview.name())
    {
        lacks.push(format!(
            "a clip is previewed at {:.3} s, but a CSV does not hold the request, so the replay leaves it out; \
             replay the take from its .fade or .keys",
            table.times[row]
        ));
    }
    if let (Some(Values::Numbers(headings)), None) = (table.column("heading"), table.column("yaw")) {
        let mut run = PlayerRun::new(plan);
        // A left-handed log turns the other way throughout.
        let mut fits = [true; 2];
        let parts = table.times.iter().zip(headings).find(|&(time, heading)| {
            while run.ticks as f64 <= (time * plan.rate()).round() {
                run.step(input);
            }
            for (fits, sign) in fits.iter_mut().zip([1.0, -1.0]) {
                *fits &=
                    heading.is_nan() || wrap_degrees(sign * heading - run.driver.root().heading).abs() <= SAME_HEADING;
            }
            fits == [false; 2]
        });
        lacks.extend(parts.map(|(time, _)| {
            format!(
                "the replay's heading parts from the trace's at {time:.3} s. If the camera turned, that is why: the trace has \
                 no `yaw` column; add one, or replay the take from its .fade or .keys"
            )
        }));
    }
    lacks
}

/// The exact times of a log made at a fixed whole rate. Taken as written, `0.017` would miss the tick at 1/60 s.
fn on_even_frames(times: &[f64]) -> Option<Vec<f64>> {
    let (first, last) = (times.first()?, times.last()?);
    let rate = Some(((times.len() - 1) as f64 / (last - first)).round()).filter(|rate| rate.is_normal())?;
    let first_frame = (first * rate).round();
    let exact = |(row, time): (usize, &f64)| {
        Some((first_frame + row as f64) / rate).filter(|exact| (exact - time).abs() <= ROUNDING.min(0.4 / rate))
    };
    times.iter().enumerate().map(exact).collect()
}
