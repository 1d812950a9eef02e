//! Any CSV trace, ours or a game's, as columns against time.

mod columns;
mod game_log;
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
pub(crate) use game_log::GameLog;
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
            columns.push(columns::read(name, &cells, &rows.lines, &mut numbers, &mut warnings)?);
        }
        numbers.check_decimal_marks(header.delimiter)?;
        Ok(Table { times, columns, warnings })
    }

    /// Its warnings, each naming the file that it was read from.
    pub fn warnings_in(&self, path: &Path) -> Vec<String> {
        self.warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect()
    }

    pub fn column(&self, name: &str) -> Option<&Values> {
        self.columns.iter().find(|column| column.name == name).map(|column| &column.values)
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
