//! Comparing a column of text.

use super::alignment::{self, Alignment};
use super::{Outcome, events, report};

pub(super) fn compare(column: &str, values: [&[String]; 2], alignment: &Alignment) -> Outcome {
    let mut outcome = Outcome::default();
    for probe in &alignment.probes {
        let [own, other] = probe.side.put_first(values);
        let (value, candidates) = (&own[probe.row], &other[probe.against.clone()]);
        if candidates.contains(value) {
            continue;
        }
        let meaning_here = meaning(column, value);
        if candidates.iter().all(|candidate| meaning(column, candidate) != meaning_here) {
            let times = &alignment.times[probe.side.other().index()][probe.against.clone()];
            let nearest = &candidates[alignment::nearest_row(times, probe.time)];
            outcome.add_mismatch(probe.time, || probe.side.put_first([value, nearest]).map(|text| report::text(text)));
        }
    }
    outcome
}

/// A cell without its letter case and, where it is a list, without its order.
fn meaning(column: &str, cell: &str) -> Vec<String> {
    let mut words: Vec<String> = match column {
        "keys" => held_keys(cell).map(str::to_lowercase).collect(),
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

fn held_keys(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(|c: char| c.is_whitespace() || "+|,;".contains(c)).filter(|key| !matches!(*key, "" | "-"))
}
