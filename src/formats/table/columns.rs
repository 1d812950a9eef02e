//! Turning a column's cells into numbers or text.

use super::Words;
use super::header::Header;
use super::names::{NUMBER_COLUMNS, TEXT_COLUMNS};
use super::number::{self, NumberReader};
use super::rows::Cells;
use crate::error::{Error, Result};
use crate::text::{count, looks_like_formula, quoted};

const STATES: [&str; 5] = ["Idle", "Move", "Stop", "Jump", "Preview"];
const KEYS: [&str; 7] = ["W", "A", "S", "D", "Shift", "T", "Space"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column {
    /// Normalised: "Port0 Weight" is `port0_weight`.
    pub name: String,
    /// The name as the header spells it.
    pub label: String,
    pub values: Values,
    /// The rows whose cell is NaN or an infinity. They read as empty.
    pub not_finite: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Values {
    /// NaN for an empty cell.
    Numbers(Vec<f64>),
    Text(Words),
}

impl Values {
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Numbers(numbers) => numbers.iter().all(|number| number.is_nan()),
            Self::Text(words) => words.is_blank(),
        }
    }
}

/// Also gives the rows that are not finite.
pub(super) fn read(
    header: &Header,
    name: &str,
    cells: &Cells,
    lines: &[usize],
    numbers: &mut NumberReader,
    warnings: &mut Vec<String>,
) -> Result<(Values, Vec<usize>)> {
    if TEXT_COLUMNS.contains(&name) || (!NUMBER_COLUMNS.contains(&name) && is_mostly_words(cells)) {
        let values = Values::Text(Words::of(cells.iter(), |cell| read_text(header, name, cell)));
        return Ok((values, Vec::new()));
    }
    let mut values = Vec::new();
    values.try_reserve_exact(lines.len()).map_err(|_| Error::new("there is not enough memory for its numbers"))?;
    let mut first_not_finite = None;
    let mut not_finite = Vec::new();
    for (row, (cell, &line)) in cells.iter().zip(lines).enumerate() {
        values.push(match numbers.read(cell, line).or_else(|| parse_flag(cell)) {
            Some(number) if number.is_finite() => number,
            Some(_) => {
                first_not_finite.get_or_insert((line, cell));
                not_finite.push(row);
                f64::NAN
            }
            None if cell.is_empty() => f64::NAN,
            None => {
                let fix = "write a plain one such as 1234.5, or leave the cell empty";
                let error = Error::new(format!("{} is not a number; {fix}", quoted(cell)));
                return Err(error.at(format_args!("column {}", quoted(name))).at_line(line));
            }
        });
    }
    if let Some((line, cell)) = first_not_finite {
        warnings.push(format!(
            "line {line}, column {}: {} is not a finite number; {} read as empty",
            quoted(name),
            quoted(cell),
            count(not_finite.len(), "such cell")
        ));
    }
    Ok((Values::Numbers(values), not_finite))
}

fn is_mostly_words(cells: &Cells) -> bool {
    let is_word = |cell: &str| number::parse(cell).or_else(|| parse_flag(cell)).is_none() && !is_grouped_number(cell);
    cells.iter().filter(|cell| !cell.is_empty()).map(|cell| if is_word(cell) { 1 } else { -1 }).sum::<i64>() > 0
}

/// `1,234.5` is refused, but a column of them should not turn into text unnoticed.
fn is_grouped_number(cell: &str) -> bool {
    let digits = cell.trim_start_matches('-');
    let mut groups = digits.split([',', '.', '\'', '\u{a0}', '\u{202f}']);
    groups.clone().all(|group| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit()))
        && groups.nth(1).is_some_and(|second| second.len() == 3)
}

fn parse_flag(cell: &str) -> Option<f64> {
    [("true", 1.0), ("false", 0.0)]
        .into_iter()
        .find(|(word, _)| cell.eq_ignore_ascii_case(word))
        .map(|(_, value)| value)
}

fn read_text(header: &Header, column: &str, cell: &str) -> String {
    let cell = cell.strip_prefix('\'').filter(|rest| looks_like_formula(rest)).unwrap_or(cell);
    match column {
        // In a trace of ours, `idle` is a machine's state of just that name.
        "state" if !header.has_our_columns() => usual_spelling(cell, &STATES).to_owned(),
        "keys" => cell.split_whitespace().map(|key| usual_spelling(key, &KEYS)).collect::<Vec<_>>().join(" "),
        _ => cell.to_owned(),
    }
}

fn usual_spelling<'a>(word: &'a str, known: &[&'a str]) -> &'a str {
    known.iter().find(|known| known.eq_ignore_ascii_case(word)).unwrap_or(&word)
}
