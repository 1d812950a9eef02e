//! Matching events between traces with different frames, where each is logged on whichever frame came next.

use std::collections::BTreeMap;

use super::alignment::Alignment;
use super::outcome;
use super::outcome::{Outcome, Side};
use crate::formats::table::Words;

struct Occurrence<'a> {
    name: &'a str,
    time: f64,
    previous_frame: f64,
    next_frame: f64,
}

pub(super) fn split(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('|').map(str::trim).filter(|event| !event.is_empty())
}

pub(super) fn compare(cells: [&Words; 2], alignment: &Alignment) -> Outcome {
    let mut by_name: BTreeMap<String, [Vec<Occurrence>; 2]> = BTreeMap::new();
    for (side, (cells, times)) in cells.into_iter().zip(alignment.times).enumerate() {
        for (row, (cell, &time)) in cells.iter().zip(times).enumerate() {
            let (previous_frame, next_frame) = (times[row.saturating_sub(1)], *times.get(row + 1).unwrap_or(&time));
            for name in split(cell) {
                let occurrence = Occurrence { name, time, previous_frame, next_frame };
                by_name.entry(name.to_lowercase()).or_default()[side].push(occurrence);
            }
        }
    }
    let mut outcome = Outcome::default();
    for (side, event) in by_name.values().flat_map(|[a, b]| unmatched(a, b, alignment)) {
        // The other trace cannot have logged what may have happened before it began or after it ended.
        let (span, slack) = (alignment.spans[side.other().index()], alignment.slack(event.time));
        if event.previous_frame >= span.start - slack && event.time <= span.end + slack {
            outcome
                .add_mismatch(event.time, || side.put_first([outcome::text(event.name), "no such event".to_owned()]));
        }
    }
    outcome
}

fn unmatched<'a>(
    mut a: &'a [Occurrence<'a>],
    mut b: &'a [Occurrence<'a>],
    alignment: &Alignment,
) -> Vec<(Side, &'a Occurrence<'a>)> {
    let is_beside = |event: &Occurrence, time: f64| {
        let slack = alignment.slack(time);
        (event.previous_frame - slack..=event.next_frame + slack).contains(&time)
    };
    let mut left = Vec::new();
    while let ([in_a, later_a @ ..], [in_b, later_b @ ..]) = (a, b) {
        if is_beside(in_a, in_b.time) || is_beside(in_b, in_a.time) {
            (a, b) = (later_a, later_b);
        } else if in_a.time < in_b.time {
            left.push((Side::A, in_a));
            a = later_a;
        } else {
            left.push((Side::B, in_b));
            b = later_b;
        }
    }
    left.extend(a.iter().map(|event| (Side::A, event)).chain(b.iter().map(|event| (Side::B, event))));
    left
}
