//! The part of a series that is in view, at no more detail than can be seen.

use std::ops::Range;

use super::tracks::Buckets;
use crate::trace::{Series, Trace};

/// With buckets of more ticks than this, single ticks can no longer be told apart.
const MOST_TICKS_FOR_LINES: usize = 2;
/// In points. A wider band would paint where no sample is, as it would across a game's hitch.
const WIDEST_BAND: f64 = 1.75;
const ANY_SLOPE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// Ticks that are too close to tell apart. The curve takes every value from `low` to `high` between the two times.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub times: [f64; 2],
    pub low: f32,
    pub high: f32,
}

#[derive(Default)]
pub(super) struct Samples {
    /// Unbroken runs of times and values.
    pub lines: Vec<Vec<[f64; 2]>>,
    pub bands: Vec<Band>,
}

struct Sampler<'a> {
    trace: &'a Trace,
    series: Series,
    widest_band_seconds: f64,
    samples: Samples,
    /// The lowest and the highest value of the ticks that were added last.
    last_extremes: [f32; 2],
}

impl Samples {
    pub fn of(trace: &Trace, buckets: &Buckets, series: Series) -> Self {
        let widest_band_seconds = WIDEST_BAND * buckets.seconds_per_point;
        let mut sampler =
            Sampler { trace, series, widest_band_seconds, samples: Self::default(), last_extremes: [f32::NAN; 2] };
        if buckets.size <= MOST_TICKS_FOR_LINES {
            sampler.add_line(buckets.ticks.clone());
        } else {
            for (bucket, extremes) in buckets.extremes(trace, series).into_iter().enumerate() {
                sampler.add_bucket(buckets.tick(bucket)..buckets.tick(bucket + 1), extremes);
            }
        }
        sampler.samples
    }

    pub fn line(points: Vec<[f64; 2]>) -> Self {
        Self { lines: vec![points], bands: Vec::new() }
    }

    /// The lowest and the highest value. Both are NaN if there is none.
    pub fn extremes(&self) -> [f32; 2] {
        let points = self.lines.iter().flatten().map(|[_, value]| [*value as f32; 2]);
        widest(points.chain(self.bands.iter().map(|band| [band.low, band.high])))
    }
}

/// The range that covers some ranges.
pub(super) fn widest(ranges: impl Iterator<Item = [f32; 2]>) -> [f32; 2] {
    ranges.fold([f32::NAN; 2], |[lowest, highest], [low, high]| [lowest.min(low), highest.max(high)])
}

impl Sampler<'_> {
    /// The line starts from the tick before, so that it joins what is there.
    fn add_line(&mut self, ticks: Range<usize>) {
        let first = ticks.start.saturating_sub(1);
        let values = (first..).zip(self.trace.values(self.series, first..ticks.end));
        let points: Vec<[f64; 2]> = values.map(|(tick, value)| [self.trace.time(tick), value.into()]).collect();
        self.last_extremes = [points.last().map_or(f32::NAN, |[_, value]| *value as f32); 2];
        for run in points.split(|[_, value]| value.is_nan()).filter(|run| !run.is_empty()) {
            match self.samples.lines.last_mut().filter(|line| line.last() == run.first()) {
                Some(line) => line.extend(&run[1..]),
                None => self.samples.lines.push(run.to_vec()),
            }
        }
    }

    fn add_bucket(&mut self, ticks: Range<usize>, extremes @ [low, high]: [f32; 2]) {
        let times @ [from, to] = [ticks.start.saturating_sub(1), ticks.end - 1].map(|tick| self.trace.time(tick));
        if to - from > self.widest_band_seconds && low.is_finite() {
            return self.split(ticks);
        }
        // Each band reaches back to the one before it, so that a step has no gap.
        let [last_low, last_high] = std::mem::replace(&mut self.last_extremes, extremes);
        let band = Band { times, low: low.min(last_high), high: high.max(last_low) };
        match self.samples.bands.last_mut() {
            _ if low.is_nan() => {}
            Some(last) if (last.times[1], last.low, last.high) == (from, band.low, band.high) => last.times[1] = to,
            _ => self.samples.bands.push(band),
        }
    }

    fn split(&mut self, ticks: Range<usize>) {
        if ticks.len() <= MOST_TICKS_FOR_LINES {
            return self.add_line(ticks);
        }
        let half = ticks.len().next_power_of_two() / 2;
        for (start, extremes) in ticks.clone().step_by(half).zip(self.trace.extremes(self.series, ticks.clone(), half))
        {
            self.add_bucket(start..ticks.end.min(start + half), extremes);
        }
    }
}

/// Thins a line to the points that keep it within `tolerance` of every value. Most of a curve is flat or a ramp, and
/// a dashed line costs a shape for each point that it keeps.
pub(super) fn corners(points: &[[f64; 2]], tolerance: f64) -> Vec<[f64; 2]> {
    let Some(mut corner) = points.first().copied() else { return Vec::new() };
    // A line from the last corner fits all points since, if its slope is within these.
    let (mut corners, mut slopes) = (vec![corner], ANY_SLOPE);
    for &[before, [time, value]] in points.array_windows() {
        let slope = |from: [f64; 2], value: f64| (value - from[1]) / (time - from[0]);
        if time == before[0] || before[0] == corner[0] || !(slopes[0]..=slopes[1]).contains(&slope(corner, value)) {
            (corner, slopes) = (before, ANY_SLOPE);
            corners.extend(Some(corner).filter(|corner| corners.last() != Some(corner)));
        }
        slopes = [slopes[0].max(slope(corner, value - tolerance)), slopes[1].min(slope(corner, value + tolerance))];
    }
    corners.extend(points[1..].last());
    corners
}

#[cfg(test)]
mod tests {
    use super::corners;

    fn sampled(curve: impl Fn(f64) -> f64) -> Vec<[f64; 2]> {
        (0..=100).map(f64::from).map(|time| [time, curve(time)]).collect()
    }

    #[test]
    fn a_ramp_keeps_its_ends_and_a_spike_its_tip() {
        let points = sampled(|time| if time == 70.0 { 0.0 } else { ((time - 10.0) / 20.0).clamp(0.0, 1.0) });
        let times: Vec<f64> = corners(&points, 1e-3).iter().map(|point| point[0]).collect();
        assert_eq!(times, [0.0, 10.0, 30.0, 69.0, 70.0, 71.0, 100.0]);
    }

    #[test]
    fn a_slow_bend_stays_within_the_tolerance() {
        let points = sampled(|time| (time / 30.0).sin());
        let kept = corners(&points, 0.01);
        assert!(kept.len() < 20);
        for &[from, to] in kept.array_windows() {
            for [time, value] in &points[from[0] as usize..to[0] as usize] {
                let drawn = from[1] + (to[1] - from[1]) * (time - from[0]) / (to[0] - from[0]);
                assert!((drawn - value).abs() <= 0.01);
            }
        }
    }
}
