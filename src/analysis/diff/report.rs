//! The report that `fadescope diff` prints.

use std::fmt::{self, Display, Formatter};

use super::alignment::Span;
use super::holes::Hole;
use super::outcome::{ColumnDiff, Gap, Mismatch, Outcome, Side, number};
use crate::text::count;

const HOLES_LISTED: usize = 3;

/// What a comparison found. It prints as the report.
#[derive(Clone, Debug)]
pub(crate) struct Diff {
    pub(super) tolerance: f64,
    pub(super) spans: [Span; 2],
    /// How far apart the starts or the ends may be, in seconds, through sampling alone.
    pub(super) span_slack: f64,
    pub(super) is_row_for_row: bool,
    pub(super) rows_compared: usize,
    pub(super) holes: Vec<Hole>,
    pub(super) columns: Vec<ColumnDiff>,
    /// The tick of the first difference, and the trace that it was read from.
    pub(super) first_tick: Option<(f64, Side)>,
    pub(super) only_in: [Vec<String>; 2],
    pub(super) frame_columns_left_out: Vec<String>,
}

impl Diff {
    pub fn differs(&self) -> bool {
        self.starts_differ()
            || self.ends_differ()
            || self.holes.iter().any(|hole| hole.counts)
            || self.columns.iter().any(|column| column.outcome.first.is_some())
    }

    pub(super) fn starts_differ(&self) -> bool {
        (self.spans[0].start - self.spans[1].start).abs() > self.span_slack
    }

    pub(super) fn ends_differ(&self) -> bool {
        (self.spans[0].end - self.spans[1].end).abs() > self.span_slack
    }
}

/// The columns that part at the earliest time at which any does.
pub(super) fn first_mismatches(columns: &[ColumnDiff]) -> Vec<(&str, &Mismatch)> {
    let firsts = columns.iter().filter_map(|column| Some((column.name.as_str(), column.outcome.first.as_ref()?)));
    let earliest = firsts.clone().map(|(_, mismatch)| mismatch.time).fold(f64::INFINITY, f64::min);
    firsts.filter(|(_, mismatch)| mismatch.time == earliest).collect()
}

impl Display for Diff {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_verdict(f)?;
        writeln!(f)?;
        self.write_columns(f)?;
        writeln!(f)?;
        self.write_scope(f)
    }
}

impl Diff {
    fn write_verdict(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let tolerance = self.tolerance;
        let firsts = first_mismatches(&self.columns);
        if let Some((_, first)) = firsts.first() {
            write!(f, "The traces differ, first at {:.6} s", first.time)?;
            match self.first_tick {
                Some((tick, _)) if self.is_row_for_row => write!(f, " (tick {tick})")?,
                Some((tick, side)) => write!(f, " (tick {tick} of {side:?})")?,
                None => {}
            }
            writeln!(f, ":")?;
            for (name, mismatch) in firsts {
                writeln!(f, "  {name}: A has {}, B has {}", mismatch.values[0], mismatch.values[1])?;
            }
        } else if self.holes.iter().any(|hole| hole.counts) {
            writeln!(f, "The traces differ: rows are missing. Where both have rows, they agree within {tolerance}.")?;
        } else if self.differs() {
            writeln!(f, "The traces differ in length. Where both have rows, they agree within {tolerance}.")?;
        } else {
            writeln!(f, "The traces are the same, within {tolerance}.")?;
        }
        let [a, b] = self.spans;
        if self.starts_differ() {
            let late = if a.start > b.start { "A" } else { "B" };
            writeln!(
                f,
                "{late} starts {} s later, at {:.6} s.",
                number((a.start - b.start).abs()),
                a.start.max(b.start)
            )?;
        }
        if self.ends_differ() {
            let short = if a.end < b.end { "A" } else { "B" };
            let missing = number((a.end - b.end).abs());
            writeln!(f, "{short} is shorter: it ends {missing} s earlier, at {:.6} s.", a.end.min(b.end))?;
        }
        let mut holes: Vec<&Hole> = self.holes.iter().collect();
        holes.sort_by_key(|hole| !hole.counts);
        for Hole { side, seconds: [from, to], unseen, .. } in holes.iter().take(HOLES_LISTED) {
            let (rows, other) = (count(unseen.len(), "row"), side.other());
            writeln!(f, "{side:?} has no rows from {from:.6} to {to:.6} s, so {rows} of {other:?} went unchecked.")?;
        }
        if holes.len() > HOLES_LISTED {
            writeln!(f, "There are {} more such holes.", holes.len() - HOLES_LISTED)?;
        }
        Ok(())
    }

    fn write_columns(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Largest difference in each column (* marks those that differ):")?;
        let width = self.columns.iter().map(|column| column.name.chars().count()).max().unwrap_or_default().min(40);
        for column in &self.columns {
            let mark = if column.outcome.first.is_some() { '*' } else { ' ' };
            writeln!(f, "{mark} {:width$}  {}", column.name, self.summary(&column.outcome))?;
        }
        Ok(())
    }

    fn summary(&self, outcome: &Outcome) -> String {
        let describe = |gap: Gap| {
            let values =
                gap.values.map(|values| values.map(number)).map_or(String::new(), |[a, b]| format!(" (A {a}, B {b})"));
            format!("{} at {:.6} s{values}", number(gap.size), gap.time)
        };
        let Some(first) = &outcome.first else { return outcome.largest.map_or("none".to_owned(), describe) };
        let extent = format!("{} from {:.6} s", count(outcome.mismatches, "time"), first.time);
        match outcome.largest.filter(|gap| gap.size > self.tolerance) {
            Some(gap) => format!("{}; differs {extent}", describe(gap)),
            None => format!("differs {extent} (A {}, B {})", first.values[0], first.values[1]),
        }
    }

    /// Ends without a line break, as anything displayed does.
    fn write_scope(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for (side, span) in ["A", "B"].into_iter().zip(self.spans) {
            lines.push(format!("{side} has {} from {:.6} to {:.6} s.", count(span.rows, "row"), span.start, span.end));
        }
        let names: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
        let how = if self.is_row_for_row { "row for row" } else { "between rows, as their frames differ" };
        lines.push(format!(
            "Compared {}, {how}, in {}: {}",
            count(self.rows_compared, "row"),
            count(names.len(), "column"),
            names.join(", ")
        ));
        for (reason, names) in [
            ("tied to the frame rate", &self.frame_columns_left_out),
            ("only in A", &self.only_in[0]),
            ("only in B", &self.only_in[1]),
        ] {
            if !names.is_empty() {
                lines.push(format!("Not compared, {reason}: {}", names.join(", ")));
            }
        }
        f.write_str(&lines.join("\n"))
    }
}
