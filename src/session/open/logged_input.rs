//! The input that a CSV trace logged.

use crate::player::Keys;
use crate::sim::{Action, Input, parse_keys};
use crate::trace::table::{Table, Values};

/// How far off a time with two decimals can be.
const ROUNDING: f64 = 0.00501;

/// From its `keys` column, and `yaw` if it has one. The run lasts to the end of the last row's frame.
pub(crate) fn input_of_table(table: &Table) -> Result<Input, String> {
    let Some(Values::Text(keys)) = table.column("keys") else {
        return Err("it has no `keys` column, so there is no input to replay".to_owned());
    };
    let yaws = match table.column("yaw") {
        Some(Values::Numbers(yaws)) => &yaws[..],
        _ => &[],
    };
    let times = on_even_frames(&table.times).unwrap_or_else(|| table.times.clone());
    let (mut input, mut held, mut yaw) = (Input::default(), Keys::NONE, 0.0);
    for (row, (time, cell)) in times.iter().zip(keys).enumerate() {
        let at_row = |column: &str, cause: String| format!("at {} s, column `{column}`: {cause}", table.times[row]);
        if let Some(&now) = yaws.get(row).filter(|now| !now.is_nan() && **now != yaw) {
            yaw =
                Some(now).filter(|now| now.abs() <= 1e9).ok_or_else(|| at_row("yaw", format!("{now} is too large")))?;
            input.push(time.max(0.0), Action::Yaw(yaw));
        }
        let now = parse_keys(cell).map_err(|cause| at_row("keys", cause))?;
        if std::mem::replace(&mut held, now) != now {
            input.push(time.max(0.0), Action::Keys(now));
        }
    }
    let last = times.last().copied().unwrap_or_default();
    let frame = times.iter().rev().find(|time| **time < last).map_or(1.0 / 60.0, |before| last - before);
    input.end = (last + frame).max(0.0);
    Ok(input)
}

/// The exact times of a log made at a fixed whole rate. Taken as written, `0.017` would miss the tick at 1/60 s.
fn on_even_frames(times: &[f64]) -> Option<Vec<f64>> {
    let (first, last) = (times.first()?, times.last()?);
    let rate = Some(((times.len() - 1) as f64 / (last - first)).round()).filter(|rate| rate.is_normal())?;
    let first_frame = (first * rate).round();
    let exact = |(row, time): (usize, &f64)| {
        Some((first_frame + row as f64) / rate).filter(|exact| (exact - time).abs() <= ROUNDING.min(0.4 / rate))
    };
    times.iter().enumerate().map(exact).collect()
}
