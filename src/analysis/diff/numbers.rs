//! Comparing a column of numbers.

use super::alignment::{Alignment, Probe};
use super::outcome;
use super::outcome::{Gap, Outcome};

/// Keeps a difference of exactly the tolerance, in decimals, from failing in binary.
const BINARY_SLACK: f64 = 1e-11;
/// Straight lines only approximate a curve beside a jump, so their spread is widened by this share.
const CURVE_MARGIN: f64 = 0.25;

pub(super) fn compare(
    values: [&[f64]; 2],
    not_finite: [&[usize]; 2],
    is_angle: bool,
    alignment: &Alignment,
    tolerance: f64,
) -> Outcome {
    let mut outcome = Outcome::default();
    for probe in &alignment.probes {
        let [own, other] = probe.side.put_first(values);
        // NaN and infinity match nothing, not even each other.
        let [own_bad, other_bad] = probe.side.put_first(not_finite);
        let is_bad = [
            own_bad.binary_search(&probe.row).is_ok(),
            probe.against.clone().all(|row| other_bad.binary_search(&row).is_ok()),
        ];
        if is_bad.contains(&true) {
            let shown = |index: usize, value: f64| {
                if is_bad[index] { "no finite number".to_owned() } else { outcome::number(value) }
            };
            outcome.add_mismatch(probe.time, || {
                probe.side.put_first([shown(0, own[probe.row]), shown(1, other[probe.against.start])])
            });
            continue;
        }
        let curve = Curve { times: alignment.times[probe.side.other().index()], values: other, is_angle };
        let value = own[probe.row];
        let nearest = curve.nearest_to(value, probe, alignment.rounding);
        let (size, time) = (curve.distance(value, nearest), probe.time);
        let values = probe.side.put_first([value, nearest]);
        if size > tolerance + BINARY_SLACK {
            outcome.add_mismatch(time, || values.map(outcome::number));
        }
        if size.is_finite() && size > outcome.largest.map_or(0.0, |gap| gap.size + BINARY_SLACK) {
            outcome.largest = Some(Gap { size, time, values: Some(values) });
        }
    }
    outcome
}

struct Curve<'a> {
    times: &'a [f64],
    values: &'a [f64],
    is_angle: bool,
}

impl Curve<'_> {
    /// Of the values that this curve could have at the probe's time, the nearest to `value`. A neighbouring row's
    /// own value counts, for discrete columns and for a game that logs between its fixed steps.
    fn nearest_to(&self, value: f64, probe: &Probe, rounding: f64) -> f64 {
        let interpolated =
            probe.interpolate_from.and_then(|row| self.nearest_between(value, row, probe.time, rounding));
        let candidates = self.values[probe.against.clone()].iter().copied().chain(interpolated);
        candidates.min_by(|&a, &b| self.distance(value, a).total_cmp(&self.distance(value, b))).unwrap_or(f64::NAN)
    }

    /// Between two rows the curve lies among three lines: the one that joins them, and the lines through the rows
    /// on each side, carried on. On a steady slope all three agree; at a corner or a jump they span what is unknown.
    fn nearest_between(&self, value: f64, row: usize, time: f64, rounding: f64) -> Option<f64> {
        let next = row + 1;
        let base = [self.values[row], self.values[next]].into_iter().find(|value| !value.is_nan())?;
        let line = |through: usize, slope: Option<f64>| {
            // With no slope to go by, as at the trace's ends, the row's value holds.
            let slope = slope.unwrap_or_default();
            let middle = self.change(base, self.values[through]) + slope * (time - self.times[through]);
            [middle - slope * rounding, middle + slope * rounding]
        };
        let slope_before = row.checked_sub(1).and_then(|earlier| self.slope(earlier));
        let lines = [line(row, self.slope(row)), line(row, slope_before), line(next, self.slope(next))];
        let low = lines.into_iter().flatten().fold(f64::INFINITY, f64::min);
        let high = lines.into_iter().flatten().fold(f64::NEG_INFINITY, f64::max);
        let margin = (high - low) * CURVE_MARGIN;
        let nearest = base + self.change(base, value).max(low - margin).min(high + margin);
        (!value.is_nan() && nearest.is_finite()).then_some(nearest)
    }

    fn slope(&self, row: usize) -> Option<f64> {
        let change = self.change(self.values[row], *self.values.get(row + 1)?);
        Some(change / (self.times[row + 1] - self.times[row])).filter(|slope| slope.is_finite())
    }

    fn change(&self, from: f64, to: f64) -> f64 {
        let change = to - from;
        if self.is_angle { change - 360.0 * (change / 360.0).round() } else { change }
    }

    /// Infinite between a number and an empty cell.
    fn distance(&self, a: f64, b: f64) -> f64 {
        match (a.is_nan(), b.is_nan()) {
            (true, true) => 0.0,
            (false, false) => self.change(a, b).abs(),
            _ => f64::INFINITY,
        }
    }
}
