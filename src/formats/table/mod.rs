//! Any CSV trace, ours or a game's, as columns against time.
//!
//! | part | forms that are read |
//! |---|---|
//! | delimiter | a comma, a semicolon, a tab, a bar, or the one in a `sep=` line; padded or trailing too |
//! | lines that are skipped | titles, a row of units, `#` and `//` comments, blank rows and repeated headers |
//! | names | any case and spacing, as in `Port 0 Weight`. `x (m)` is `x`, but `x (cm)` is another column, `x_cm` |
//! | time column | `time`, `t`, `elapsed` and the like, in seconds unless its name or unit has `ms`, `us` or `ns` |
//! | times | numbers or `h:mm:ss.fff`, evenly spaced or not. Unix times are counted from the first row |
//! | numbers | a decimal point or comma, exponents, `True` and `False`. An empty cell, `NaN` or `Infinity` is a gap |
//! | text | `keys`, `state`, `port0_node`, `port1_node`, `events`, and any other column that is mostly words |
//!
//! What could be misread is an error: a word among numbers, a row of the wrong width, or an ambiguous `1,234`.
//! A last line that is cut short is left out. A cut in its last cell shows only if the decimals are fixed in number.

mod columns;

mod header;
mod names;
mod number;
mod rows;
#[cfg(test)]
mod tests;
mod times;
mod words;

use std::path::Path;

pub(crate) use columns::{Column, Values};

use header::Header;
use number::NumberReader;
pub(crate) use words::Words;

use crate::error::Result;
use crate::text;

/// About twenty hours of our own trace at 60 Hz.
const SIZE_LIMIT: u64 = 512 << 20;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Table {
    /// In seconds. Never decreasing, and not empty.
    pub times: Vec<f64>,
    /// Without the time column. Each has a value for every time.
    pub columns: Vec<Column>,
    pub warnings: Vec<String>,
    /// Whether its last line was cut short, and left out.
    pub is_cut_short: bool,
    /// Whether it begins with the columns of a CSV trace, whose others then mean what they do there.
    pub has_our_columns: bool,
}

impl Table {
    pub fn read(path: &Path) -> Result<Table> {
        Self::parse(text::read_text(path, SIZE_LIMIT)?).map_err(|error| error.in_file(path))
    }

    pub fn parse(whole: impl AsRef<str>) -> Result<Table> {
        let text = whole.as_ref();
        if text.contains('\r') || text.contains('\0') || text.starts_with('\u{feff}') {
            return Self::parse(text::decode(text.as_bytes())?);
        }
        let header = Header::find(text)?;
        let mut warnings = Vec::new();
        let rows = rows::read(text, &header, &mut warnings)?;
        // The text, the cells and the numbers are each about as large as the file, so only two are held at a time.
        drop(whole);
        let mut numbers = NumberReader::default();
        let times = times::read(&header, &rows, &mut numbers, &mut warnings)?;
        let mut columns = Vec::new();
        for (index, (name, cells)) in header.names.iter().zip(rows.columns).enumerate() {
            if index == header.time.index || (name.is_empty() && cells.is_blank()) {
                continue;
            }
            let name = if name.is_empty() { format!("column_{}", index + 1) } else { name.clone() };
            let (values, not_finite) = columns::read(&header, &name, &cells, &rows.lines, &mut numbers, &mut warnings)?;
            columns.push(Column { name, label: header.labels[index].clone(), values, not_finite });
        }
        numbers.check_decimal_marks(header.delimiter)?;
        Ok(Table {
            times,
            columns,
            warnings,
            is_cut_short: rows.is_cut_short,
            has_our_columns: header.has_our_columns(),
        })
    }

    /// Its warnings, each naming the file that it was read from.
    pub fn warnings_in(&self, path: &Path) -> Vec<String> {
        self.warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect()
    }

    pub fn column(&self, name: &str) -> Option<&Values> {
        self.columns.iter().find(|column| column.name == name).map(|column| &column.values)
    }

    pub fn numbers(&self, name: &str) -> Option<&[f64]> {
        if let Values::Numbers(numbers) = self.column(name)? { Some(numbers) } else { None }
    }

    pub fn words(&self, name: &str) -> Option<&Words> {
        if let Values::Text(words) = self.column(name)? { Some(words) } else { None }
    }

    /// Turns a left-handed log, such as Unity's, into a right-handed one.
    pub fn mirror(&mut self) {
        for column in &mut self.columns {
            if let ("x" | "heading", Values::Numbers(numbers)) = (column.name.as_str(), &mut column.values) {
                // Plain negation would make zeros print as -0.
                numbers.iter_mut().for_each(|number| *number = 0.0 - *number);
            }
        }
    }
}

/// Each clip and its weight, from a cell such as `Idle=0.25|Walk=0.75`. A clip's name may hold both marks.
pub(crate) fn parse_mix(cell: &str) -> impl Iterator<Item = (&str, f64)> {
    let (mut start, ends) = (0, cell.match_indices('|').map(|(end, _)| end).chain([cell.len()]));
    ends.filter_map(move |end| {
        let (clip, weight) = cell[start..end].rsplit_once('=')?;
        let weight = weight.parse().ok().filter(|weight: &f64| weight.abs() <= 1e9)?;
        start = cell.len().min(end + 1);
        Some((clip, weight))
    })
}

/// A cell of a column of numbers, unless it is empty, or so large that it is a mistake and sums would overflow.
pub(crate) fn cell(column: Option<&[f64]>, row: usize) -> Option<f64> {
    column.map(|numbers| numbers[row]).filter(|number| number.abs() <= 1e9)
}
