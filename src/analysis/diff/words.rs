//! Comparing a column of text.

use super::alignment::{self, Alignment};
use super::holes::Hole;
use super::outcome::Outcome;
use super::{events, outcome};
use crate::formats::script::parse_keys;
use crate::formats::table::Words;

pub(super) fn compare(column: &str, values: [&Words; 2], alignment: &Alignment) -> Outcome {
    let mut outcome = Outcome::default();
    for probe in &alignment.probes {
        let [own, other] = probe.side.put_first(values);
        let value = &own[probe.row];
        if !probe.against.clone().any(|row| means_the_same(column, value, &other[row])) {
            let times = &alignment.times[probe.side.other().index()][probe.against.clone()];
            let nearest = &other[probe.against.start + alignment::nearest_row(times, probe.time)];
            outcome.add_mismatch(probe.time, || probe.side.put_first([value, nearest]).map(outcome::text));
        }
    }
    outcome
}

/// Whether the other trace has a value within a hole that neither row beside it has.
pub(super) fn hides_a_value(column: &str, values: [&Words; 2], hole: &Hole) -> bool {
    let [own, other] = hole.side.put_first(values);
    let is_beside = |value: &str| [hole.row, hole.row + 1].iter().any(|&row| means_the_same(column, value, &own[row]));
    !hole.unseen.clone().all(|row| is_beside(&other[row]))
}

fn means_the_same(column: &str, a: &str, b: &str) -> bool {
    a == b || meaning(column, a) == meaning(column, b)
}

/// A cell without its letter case and, where it is a list, without its order.
fn meaning(column: &str, cell: &str) -> Vec<String> {
    let mut words: Vec<String> = match column {
        "keys" => held_keys(cell).collect(),
        "events" => events::split(cell).map(str::to_lowercase).collect(),
        _ => vec![cell.to_lowercase()],
    };
    words.sort();
    // An event that fires twice is a fault worth seeing.
    if column == "keys" {
        words.dedup();
    }
    words
}

/// Each key by the name that a replay reads it as: `Up` is `w`, and `None` is no key.
fn held_keys(cell: &str) -> impl Iterator<Item = String> {
    let words = cell.split(|c: char| c.is_whitespace() || "+|,;".contains(c));
    let name = |word: &str| parse_keys(word).map_or(word.to_owned(), |key| key.to_string()).to_lowercase();
    words.map(name).filter(|name| !name.is_empty())
}
