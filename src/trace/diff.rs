//! Comparing two traces by time.

mod alignment;
mod events;
mod numbers;
mod report;
#[cfg(test)]
mod tests;
mod words;

use std::borrow::Cow;

use super::table::{Table, Values};
use crate::error::{Error, Result};
use alignment::{Alignment, Span};

/// Half a millimetre: above six decimals' rounding, and above what `f32` sums drift in a run of some seconds.
pub(crate) const DEFAULT_TOLERANCE: f64 = 5e-4;

/// These describe the frames rather than the run, so they mean nothing across frame rates.
const FRAME_COLUMNS: [&str; 8] = ["tick", "frame", "framecount", "frame_count", "dt", "deltatime", "delta_time", "fps"];

/// What [`diff`] found. It prints as the report.
#[derive(Clone, Debug)]
pub(crate) struct Diff {
    tolerance: f64,
    spans: [Span; 2],
    /// How far apart the starts or the ends may be, in seconds, through sampling alone.
    span_slack: f64,
    is_row_for_row: bool,
    columns: Vec<ColumnDiff>,
    /// The tick of the first difference, and the trace that it was read from.
    first_tick: Option<(f64, Side)>,
    only_in: [Vec<String>; 2],
    frame_columns_left_out: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    A,
    B,
}

#[derive(Clone, Debug)]
struct ColumnDiff {
    name: String,
    outcome: Outcome,
}

#[derive(Clone, Debug, Default)]
struct Outcome {
    first: Option<Mismatch>,
    mismatches: usize,
    /// Numbers only, and within the tolerance too.
    largest: Option<Gap>,
}

#[derive(Clone, Debug)]
struct Mismatch {
    time: f64,
    /// A's and B's, as the report shows them.
    values: [String; 2],
}

#[derive(Clone, Copy, Debug)]
struct Gap {
    size: f64,
    time: f64,
    values: [f64; 2],
}

pub(crate) fn diff(a: &Table, b: &Table, tolerance: f64) -> Result<Diff> {
    if !(tolerance >= 0.0 && tolerance.is_finite()) {
        return Err(Error::new(format!("the tolerance must be a number from 0 up, not {tolerance}")));
    }
    let alignment = Alignment::new([&a.times, &b.times])?;
    let mut columns = Vec::new();
    let mut frame_columns_left_out = Vec::new();
    for column in &a.columns {
        let Some(in_b) = b.column(&column.name) else { continue };
        let name = column.name.clone();
        if !alignment.is_row_for_row && FRAME_COLUMNS.contains(&name.as_str()) {
            frame_columns_left_out.push(name);
        } else {
            let outcome = compare(&name, [&column.values, in_b], &alignment, tolerance);
            columns.push(ColumnDiff { name, outcome });
        }
    }
    let only_in = [names_only_in(a, b), names_only_in(b, a)];
    if columns.is_empty() {
        let [in_a, in_b] = only_in.map(|names| if names.is_empty() { "no other".to_owned() } else { names.join(", ") });
        return Err(Error::new(format!(
            "the traces share no column to compare (A has {in_a}; B has {in_b}); give matching columns the same name"
        )));
    }
    let first_time = first_mismatches(&columns).first().map(|(_, mismatch)| mismatch.time);
    let first_tick = first_time.and_then(|time| {
        [(a, Side::A), (b, Side::B)].into_iter().find_map(|(table, side)| Some((tick_near(table, time)?, side)))
    });
    Ok(Diff {
        tolerance,
        spans: alignment.spans,
        span_slack: alignment.span_slack(),
        is_row_for_row: alignment.is_row_for_row,
        columns,
        first_tick,
        only_in,
        frame_columns_left_out,
    })
}

impl Diff {
    pub fn differs(&self) -> bool {
        self.starts_differ() || self.ends_differ() || self.columns.iter().any(|column| column.outcome.first.is_some())
    }

    fn starts_differ(&self) -> bool {
        (self.spans[0].start - self.spans[1].start).abs() > self.span_slack
    }

    fn ends_differ(&self) -> bool {
        (self.spans[0].end - self.spans[1].end).abs() > self.span_slack
    }
}

impl Side {
    fn index(self) -> usize {
        self as usize
    }

    fn other(self) -> Side {
        if self == Side::A { Side::B } else { Side::A }
    }

    /// This side's item and the other's, from A's and B's, or the reverse.
    fn put_first<T>(self, [first, second]: [T; 2]) -> [T; 2] {
        if self == Side::A { [first, second] } else { [second, first] }
    }
}

impl Outcome {
    fn add_mismatch(&mut self, time: f64, values: impl FnOnce() -> [String; 2]) {
        self.mismatches += 1;
        if self.first.as_ref().is_none_or(|first| time < first.time) {
            self.first = Some(Mismatch { time, values: values() });
        }
    }
}

fn compare(name: &str, values: [&Values; 2], alignment: &Alignment, tolerance: f64) -> Outcome {
    if let [Values::Numbers(a), Values::Numbers(b)] = values {
        return numbers::compare([a, b], matches!(name, "heading" | "yaw"), alignment, tolerance);
    }
    let [a, b] = values.map(as_text);
    if name == "events" && !alignment.is_row_for_row {
        events::compare([&a, &b], alignment)
    } else {
        words::compare(name, [&a, &b], alignment)
    }
}

/// A column that is text in one trace reads as numbers in the other if, say, it stayed empty there.
fn as_text(values: &Values) -> Cow<'_, [String]> {
    match values {
        Values::Text(text) => Cow::Borrowed(text),
        Values::Numbers(numbers) => {
            numbers.iter().map(|number| if number.is_nan() { String::new() } else { number.to_string() }).collect()
        }
    }
}

fn names_only_in(table: &Table, other: &Table) -> Vec<String> {
    table.columns.iter().map(|column| &column.name).filter(|name| other.column(name).is_none()).cloned().collect()
}

/// The columns that part at the earliest time at which any does.
fn first_mismatches(columns: &[ColumnDiff]) -> Vec<(&str, &Mismatch)> {
    let firsts = columns.iter().filter_map(|column| Some((column.name.as_str(), column.outcome.first.as_ref()?)));
    let earliest = firsts.clone().map(|(_, mismatch)| mismatch.time).fold(f64::INFINITY, f64::min);
    firsts.filter(|(_, mismatch)| mismatch.time == earliest).collect()
}

fn tick_near(table: &Table, time: f64) -> Option<f64> {
    let Values::Numbers(ticks) = table.column("tick")? else { return None };
    ticks.get(alignment::nearest_row(&table.times, time)).copied().filter(|tick| tick.is_finite())
}
