//! Finding the header among titles and comments, and with it the delimiter.

use std::collections::HashSet;

use super::names::{self, TimeColumn};
use super::{number, rows, times};
use crate::error::{Error, Result};
use crate::formats::csv::FIRST_COLUMNS;
use crate::text::quoted;

const DELIMITERS: [u8; 4] = *b",;\t|";
const LINES_SEARCHED: usize = 1000;

pub(super) struct Header {
    /// Normalised. An unnamed column has an empty name.
    pub names: Vec<String>,
    /// The same names, as they were written.
    pub labels: Vec<String>,
    pub time: TimeColumn,
    pub delimiter: u8,
    pub line: usize,
    /// The byte offset and the line number at which the rows begin.
    pub body_offset: usize,
    pub body_line: usize,
}

impl Header {
    /// The header is the last line that names a time column before the first row, since a title may name one too.
    pub fn find(text: &str) -> Result<Header> {
        let mut delimiters = DELIMITERS.to_vec();
        let mut found: Option<Header> = None;
        let mut offset = 0;
        for (line, content) in (1..=LINES_SEARCHED).zip(text.split_inclusive('\n')) {
            offset += content.len();
            if let Some(delimiter) = declared_delimiter(content) {
                delimiters = vec![delimiter];
                continue;
            }
            if let Some(header) = &mut found {
                let cells = split(content, header.delimiter);
                if cells.get(header.time.index).is_some_and(|cell| times::parse(cell).is_some()) {
                    break;
                }
                if line == header.line + 1 && header.take_units(&cells) {
                    (header.body_offset, header.body_line) = (offset, line + 1);
                    continue;
                }
                if rows::starts_comment(content) || cells.iter().any(|cell| number::parse(cell).is_some()) {
                    continue;
                }
            }
            let readings = delimiters.iter().filter_map(|&delimiter| Self::from_line(content, delimiter, line, offset));
            found = readings.max_by_key(|header| header.names.len()).or(found);
        }
        let header = found.ok_or_else(|| no_header(text))?;
        header.check_names_differ()?;
        Ok(header)
    }

    fn from_line(content: &str, delimiter: u8, line: usize, body_offset: usize) -> Option<Header> {
        let labels = split(content, delimiter);
        let names: Vec<String> = labels.iter().map(|name| names::normalise(name)).collect();
        names.iter().filter(|name| !name.is_empty()).nth(1)?;
        let time = names::time_column(&names)?;
        Some(Header { names, labels, time, delimiter, line, body_offset, body_line: line + 1 })
    }

    /// Whether these cells are a row of units. If so, it may give the time's unit.
    fn take_units(&mut self, cells: &[String]) -> bool {
        let Some(cell) = cells.get(self.time.index) else { return false };
        let (unit, named) = (names::units_per_second(cell), self.time.units_per_second);
        let fits = if unit.is_some() { named.is_none() || named == unit } else { cell == "-" };
        let is_units = fits && cells.iter().all(|cell| number::parse(cell).is_none());
        if is_units {
            self.time.units_per_second = named.or(unit);
        }
        is_units
    }

    fn check_names_differ(&self) -> Result<()> {
        let mut seen = HashSet::new();
        match self.names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
            Some(name) => {
                Err(Error::new(format!("two columns are named {}; rename one", quoted(name))).at_line(self.line))
            }
            None => Ok(()),
        }
    }

    pub fn has_our_columns(&self) -> bool {
        self.names.iter().take(FIRST_COLUMNS.split(',').count()).eq(FIRST_COLUMNS.split(','))
    }

    /// A row needs this many cells. Some writers leave off the empty ones at the end.
    pub fn least_cells(&self) -> usize {
        self.names
            .iter()
            .rposition(|name| !name.is_empty() && !["events", "inertial_blend", "half_life"].contains(&name.as_str()))
            .map_or(0, |last| last + 1)
    }

    pub fn is_repeated_by(&self, record: &csv::StringRecord) -> bool {
        let same = |index: usize| names::normalise(record.get(index).unwrap_or_default()) == self.names[index];
        same(self.time.index) && (0..self.names.len()).all(same)
    }
}

/// Excel's `sep=;` line.
fn declared_delimiter(line: &str) -> Option<u8> {
    match line.trim_start_matches([' ', '"']).as_bytes() {
        [s, e, p, b'=', delimiter, ..] if [*s, *e, *p].eq_ignore_ascii_case(b"sep") => {
            (delimiter.is_ascii() && !delimiter.is_ascii_alphanumeric() && !b"\"\n".contains(delimiter))
                .then_some(*delimiter)
        }
        _ => None,
    }
}

fn split(line: &str, delimiter: u8) -> Vec<String> {
    let record = rows::csv_reader(line, delimiter).into_records().next().and_then(|record| record.ok());
    record.iter().flatten().map(|cell| rows::unpad(cell).to_owned()).collect()
}

fn no_header(text: &str) -> Error {
    let width = |line: &str| line.bytes().filter(|byte| DELIMITERS.contains(byte)).count();
    let lines = (1..=LINES_SEARCHED).zip(text.lines()).filter(|(_, line)| line.contains(char::is_alphanumeric));
    match lines.min_by_key(|(_, line)| std::cmp::Reverse(width(line))) {
        None => Error::new("the file is empty; a trace needs a header line and at least one row"),
        Some((number, line)) if width(line) == 0 => Error::new(format!(
            "{} is not a header; it needs `time` and another column, with commas, semicolons or tabs between",
            quoted(line)
        ))
        .at_line(number),
        Some((number, line)) => Error::new(format!(
            "there is no time column in {}; name one `time` (in seconds) or `time_ms` in a header line",
            quoted(line)
        ))
        .at_line(number),
    }
}
