//! The table by transition, as `diff` prints it.

use std::fmt;

use super::by_transition::{Row, Side, Table};

/// What a run has in the columns of a transition that it never takes.
const ABSENT: &str = "–";

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = Row::COLUMNS
            .map(|(name, _)| format!("{name} A → B"))
            .into_iter()
            .chain(["B is".to_owned(), "transition".to_owned()]);
        let lines: Vec<Vec<String>> = [heading.collect()].into_iter().chain(self.rows.iter().map(line)).collect();
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
        for line in lines.iter().filter(|_| !self.rows.is_empty()) {
            let cells: Vec<String> = line.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
            writeln!(f, "{}", cells.join("  ").trim_end())?;
        }
        write!(f, "\n{}", self.summary())
    }
}

/// The name comes last, since a game's may be very long.
fn line(row: &Row) -> Vec<String> {
    let [a, b] = row.sides.each_ref().map(|side| side.as_ref().map_or([ABSENT; 4].map(str::to_owned), Side::cells));
    let both = a.into_iter().zip(b).map(|(a, b)| match (&*a, &*b) {
        ("" | ABSENT, "" | ABSENT) => String::new(),
        _ if a == b => a,
        _ => format!("{a} → {b}"),
    });
    let (name, others) = (row.name.replace(char::is_control, " "), row.other_faults());
    let name = if others.is_empty() { name } else { format!("{name} ({})", others.join(", ")) };
    both.chain([row.standing.word().to_owned(), name]).collect()
}
