//! Comparing two traces: by time here, and by transition in `by_transition.rs`.
//!
//! By time, the columns that both have are compared, and `pose` is the furthest that a joint is from its namesake.
//! Angles wrap at 360. Text ignores case, and the order of keys and events. An empty cell matches only an empty cell.
//!
//! Runs with the same frames are compared row for row. Otherwise a number must lie on the line between the finer trace's
//! rows, with as much slack at a bend as those leave unknown, and text may be a frame off. So across frame rates, a
//! switch that is under a frame late, or a spike between rows, can go unseen.

mod alignment;
pub(crate) mod by_transition;
mod events;
mod holes;
mod numbers;
mod outcome;
mod poses;
mod report;
mod table_text;
#[cfg(test)]
mod tests;
mod words;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

use alignment::Alignment;
use holes::Hole;
pub(crate) use poses::Poses;

use super::diff::outcome::{ColumnDiff, Outcome, Side};
use super::diff::report::{Diff, first_mismatches};
use crate::error::{Error, Result};
use crate::formats::table::{Column, Table, Values, Words, parse_mix};

/// Half a millimetre: above six decimals' rounding, and above what `f32` sums drift in a run of some seconds.
pub(crate) const DEFAULT_TOLERANCE: f64 = 5e-4;

/// These describe the frames rather than the run, so they mean nothing across frame rates.
const FRAME_COLUMNS: [&str; 11] = [
    "teleport",
    "inertial_blend",
    "half_life",
    "tick",
    "frame",
    "framecount",
    "frame_count",
    "dt",
    "deltatime",
    "delta_time",
    "fps",
];

pub(crate) fn diff(a: &Table, b: &Table, poses: Option<[Poses; 2]>, tolerance: f64) -> Result<Diff> {
    if !(tolerance >= 0.0 && tolerance.is_finite()) {
        return Err(Error::new(format!("the tolerance must be a number from 0 up, not {tolerance}")));
    }
    let alignment = Alignment::new([&a.times, &b.times])?;
    let mut holes = holes::find(&alignment);
    let in_b: HashMap<&str, &Column> = b.columns.iter().map(|column| (column.name.as_str(), column)).collect();
    let shared: Vec<[&Column; 2]> =
        a.columns.iter().filter_map(|own| Some([own, in_b.get(own.name.as_str())?])).collect();
    let only_in = [names_only_in(a, b), names_only_in(b, a)];
    check_something_to_compare(&shared, &only_in)?;
    let (mut columns, mut frame_columns_left_out) = (Vec::new(), Vec::new());
    for pair in shared {
        let name = pair[0].name.clone();
        if !alignment.is_row_for_row && FRAME_COLUMNS.contains(&name.as_str()) {
            frame_columns_left_out.push(name);
        } else {
            columns.push(ColumnDiff { name, outcome: compare(pair, &alignment, &mut holes, tolerance) });
        }
    }
    let of_poses = poses.and_then(|poses| poses::compare(poses, &alignment, tolerance));
    columns.extend(of_poses.map(|outcome| ColumnDiff { name: "pose".to_owned(), outcome }));
    let first_time = first_mismatches(&columns).first().map(|(_, mismatch)| mismatch.time);
    let first_tick = first_time.and_then(|time| {
        [(a, Side::A), (b, Side::B)].into_iter().find_map(|(table, side)| Some((tick_near(table, time)?, side)))
    });
    Ok(Diff {
        tolerance,
        spans: alignment.spans,
        span_slack: alignment.span_slack(),
        is_row_for_row: alignment.is_row_for_row,
        rows_compared: alignment.probes.len(),
        holes,
        columns,
        first_tick,
        only_in,
        frame_columns_left_out,
    })
}

/// Two frame counters agree whatever the runs did, and so do two empty columns.
fn check_something_to_compare(shared: &[[&Column; 2]], only_in: &[Vec<String>; 2]) -> Result<()> {
    let has_values = |column: &&Column| !column.values.is_blank() || !column.not_finite.is_empty();
    if shared.iter().any(|pair| !FRAME_COLUMNS.contains(&pair[0].name.as_str()) && pair.iter().any(has_values)) {
        return Ok(());
    }
    let [in_a, in_b] =
        only_in.each_ref().map(|names| if names.is_empty() { "no other".to_owned() } else { names.join(", ") });
    let but = match shared.iter().map(|pair| pair[0].name.as_str()).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => names,
        names => format!(" but for frame counters and empty ones: {names}"),
    };
    Err(Error::new(format!(
        "the traces share no column to compare{but} (A has {in_a}; B has {in_b}); give matching columns the same name"
    )))
}

fn compare(pair: [&Column; 2], alignment: &Alignment, holes: &mut [Hole], tolerance: f64) -> Outcome {
    let (name, values) = (pair[0].name.as_str(), pair.map(|column| &column.values));
    if let [Values::Numbers(a), Values::Numbers(b)] = values {
        let not_finite = pair.map(|column| &column.not_finite[..]);
        return numbers::compare([a, b], not_finite, matches!(name, "heading" | "yaw"), alignment, tolerance);
    }
    let [a, b] = values.map(as_text);
    if name == "mix" || name.starts_with("mix_") {
        return compare_mixes([&a, &b], alignment, tolerance);
    }
    if name == "events" && !alignment.is_row_for_row {
        return events::compare([&a, &b], alignment);
    }
    for hole in holes {
        hole.counts = hole.counts || words::hides_a_value(name, [&a, &b], hole);
    }
    words::compare(name, [&a, &b], alignment)
}

/// Each clip's weight is compared as a number. The outcome is that of the clip that parts first, or else furthest.
fn compare_mixes(mixes: [&Words; 2], alignment: &Alignment, tolerance: f64) -> Outcome {
    let clips: BTreeSet<&str> =
        mixes.iter().flat_map(|mixes| mixes.distinct()).flat_map(parse_mix).map(|(clip, _)| clip).collect();
    let of_clip = |clip: &str| {
        let weight = |mix: &str| parse_mix(mix).find(|(name, _)| *name == clip).map_or(0.0, |(_, weight)| weight);
        let [a, b] = mixes.map(|mixes| mixes.iter().map(weight).collect::<Vec<_>>());
        let mut outcome = numbers::compare([&a, &b], [&[], &[]], false, alignment, tolerance);
        outcome
            .first
            .iter_mut()
            .flat_map(|first| &mut first.values)
            .for_each(|weight| *weight = format!("{clip}={weight}"));
        outcome
    };
    let rank = |outcome: &Outcome| {
        [outcome.first.as_ref().map_or(f64::INFINITY, |first| first.time), -outcome.largest.map_or(0.0, |gap| gap.size)]
    };
    clips
        .into_iter()
        .map(of_clip)
        .reduce(|best, next| if rank(&next) < rank(&best) { next } else { best })
        .unwrap_or_default()
}

/// A column that is text in one trace reads as numbers in the other if, say, it stayed empty there.
fn as_text(values: &Values) -> Cow<'_, Words> {
    match values {
        Values::Text(text) => Cow::Borrowed(text),
        Values::Numbers(numbers) => {
            let text = |number: &f64| if number.is_nan() { String::new() } else { number.to_string() };
            Cow::Owned(numbers.iter().map(text).collect::<Vec<_>>()[..].into())
        }
    }
}

fn names_only_in(table: &Table, other: &Table) -> Vec<String> {
    let others: HashSet<&String> = other.columns.iter().map(|column| &column.name).collect();
    table.columns.iter().map(|column| &column.name).filter(|name| !others.contains(name)).cloned().collect()
}

fn tick_near(table: &Table, time: f64) -> Option<f64> {
    let Values::Numbers(ticks) = table.column("tick")? else { return None };
    ticks.get(alignment::nearest_row(&table.times, time)).copied().filter(|tick| tick.is_finite())
}
