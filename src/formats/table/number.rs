//! Numbers with a decimal point or a decimal comma.

use crate::error::{Error, Result};
use crate::text::quoted;

/// Also takes `NaN` and `Infinity`, which the caller must deal with.
pub(super) fn parse(cell: &str) -> Option<f64> {
    if cell.is_empty() {
        return None;
    }
    cell.parse().ok().or_else(|| cell.replace(',', ".").replace('\u{2212}', "-").replace('∞', "inf").parse().ok())
}

/// Reads a file's numbers, and gathers the evidence on whether `1,234` is about one or about a thousand.
#[derive(Default)]
pub(super) struct NumberReader {
    point: MarkUse,
    comma: MarkUse,
}

#[derive(Default)]
struct MarkUse {
    is_surely_decimal: bool,
    /// The first line and cell in which the mark could group thousands.
    doubtful: Option<(usize, String)>,
}

impl NumberReader {
    pub fn read(&mut self, cell: &str, line: usize) -> Option<f64> {
        let number = parse(cell)?;
        if let Some(at) = cell.bytes().position(|byte| byte == b'.' || byte == b',') {
            let mark = if cell.as_bytes()[at] == b'.' { &mut self.point } else { &mut self.comma };
            if !could_group_thousands(&cell[..at], &cell[at + 1..]) {
                mark.is_surely_decimal = true;
            } else if mark.doubtful.is_none() {
                mark.doubtful = Some((line, cell.to_owned()));
            }
        }
        Some(number)
    }

    /// Fails if a mark was read as a decimal one that the rest of the file does not bear out.
    pub fn check_decimal_marks(&self, delimiter: u8) -> Result<()> {
        // Spreadsheets use semicolons where the comma is the decimal mark.
        let expects_comma = delimiter == b';';
        for (mark, other, is_expected) in
            [(&self.point, &self.comma, !expects_comma), (&self.comma, &self.point, expects_comma)]
        {
            if let Some((line, cell)) = &mark.doubtful
                && (other.is_surely_decimal || !(mark.is_surely_decimal || is_expected))
            {
                return Err(Error::new(format!(
                    "{} could be {} or {}; use one decimal mark throughout and no thousands separators, \
                     with commas between the cells if the mark is a point, else semicolons",
                    quoted(cell),
                    cell.replace(',', "."),
                    cell.replace(['.', ','], "")
                ))
                .at_line(*line));
            }
        }
        Ok(())
    }
}

fn could_group_thousands(before: &str, after: &str) -> bool {
    if after.len() != 3 || !after.bytes().all(|byte| byte.is_ascii_digit()) {
        return false;
    }
    let digits = before.trim_start_matches(['+', '-', '\u{2212}']);
    (1..=3).contains(&digits.len()) && !digits.starts_with('0')
}
