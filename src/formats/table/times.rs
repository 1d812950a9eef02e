//! The time column, in seconds.

use super::header::Header;
use super::number::{self, NumberReader};
use super::rows::Rows;
use crate::error::{Error, Result};
use crate::text::{quoted, six_decimals};

/// As Unix time this is the year 2001, and no game has run so long.
const CALENDAR_SECONDS: f64 = 1e9;

pub(super) fn parse(cell: &str) -> Option<f64> {
    number::parse(cell).or_else(|| parse_clock(cell))
}

pub(super) fn read(
    header: &Header,
    rows: &Rows,
    numbers: &mut NumberReader,
    warnings: &mut Vec<String>,
) -> Result<Vec<f64>> {
    let name = quoted(&header.names[header.time.index]);
    let units_per_second = header.time.units_per_second;
    let mut times: Vec<f64> = Vec::with_capacity(rows.lines.len());
    let mut previous_cell = "";
    for (cell, &line) in rows.columns[header.time.index].iter().zip(&rows.lines) {
        let fail = |cause: String| Error::new(cause).at(format_args!("column {name}")).at_line(line);
        let time = numbers.read(cell, line).map(|time| time / units_per_second.unwrap_or(1.0));
        let time = time.or_else(|| parse_clock(cell)).filter(|time| time.is_finite()).ok_or_else(|| {
            fail(match cell {
                "" => "the time is missing; fill it in or delete the line".to_owned(),
                _ => format!("{} is not a time; write a plain number such as 1.25, or delete the line", quoted(cell)),
            })
        })?;
        if time.abs() >= 100.0 * CALENDAR_SECONDS {
            return Err(fail(format!(
                "{} is too large for a time; put its unit in the column's name, as `time_ms` or `time_us`",
                quoted(cell)
            )));
        }
        if times.last().is_some_and(|&last| time < last) {
            return Err(fail(format!(
                "the time goes back from {} to {}; keep one run in a file, sorted by time",
                quoted(previous_cell),
                quoted(cell)
            )));
        }
        times.push(time);
        previous_cell = cell;
    }
    if let Some(&first) = times.first().filter(|&&first| first >= CALENDAR_SECONDS) {
        // At that size a double holds nothing finer than microseconds.
        times.iter_mut().for_each(|time| *time = six_decimals(*time - first));
        warnings.push(format!("{name} holds calendar times; they are counted from the first row"));
    }
    if units_per_second.is_none() && looks_like_milliseconds(&times) {
        warnings.push(format!(
            "{name} was read as seconds, which puts the rows seconds apart; if it is in milliseconds, name it `time_ms`"
        ));
    }
    Ok(times)
}

/// `h:mm:ss.fff`, as a C# `TimeSpan` prints. With two parts it could be minutes or hours, so that is refused.
fn parse_clock(cell: &str) -> Option<f64> {
    let (hours, rest) = cell.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':')?;
    let minutes = minutes.parse::<u8>().ok().filter(|&minutes| minutes < 60)?;
    let seconds = number::parse(seconds).filter(|seconds| (0.0..60.0).contains(seconds))?;
    Some(f64::from(hours.parse::<u16>().ok()?) * 3600.0 + f64::from(minutes) * 60.0 + seconds)
}

fn looks_like_milliseconds(times: &[f64]) -> bool {
    times.len() > 2 && 2 * times.windows(2).filter(|pair| pair[1] - pair[0] >= 2.0).count() >= times.len()
}
