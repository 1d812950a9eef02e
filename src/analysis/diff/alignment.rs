//! Which rows of one trace to hold against which rows of the other.

use std::ops::Range;

use super::outcome::Side;
use crate::error::{Error, Result};

/// Two times written with six decimals can be this far apart and still be the same.
const SIX_DECIMALS: f64 = 1.01e-6;

/// Clocks that are meant to tick alike drift apart by less than this share of the time: Unity 6's fixed step is
/// 2822399/141120000 s, not 0.02, and a `float` that sums steps is further off. 59.94 Hz against 60 is ten times this.
const DRIFT: f64 = 1e-4;
/// Drift up to this share counts however many frames it adds up to.
const SLIGHT_DRIFT: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub start: f64,
    pub end: f64,
    pub rows: usize,
}

pub(super) struct Alignment<'a> {
    pub times: [&'a [f64]; 2],
    pub spans: [Span; 2],
    /// Whether the traces have the same frames wherever they overlap.
    pub is_row_for_row: bool,
    pub probes: Vec<Probe>,
    /// How far a time may be off for having fewer than six decimals.
    pub rounding: f64,
}

/// One row, and the rows of the other trace that it is held against.
pub(super) struct Probe {
    pub side: Side,
    pub row: usize,
    pub time: f64,
    /// The other trace's rows at this time, or else on both sides of it. Never empty.
    pub against: Range<usize>,
    /// The other trace's last row before this time, when a value must be interpolated from it and the next.
    pub interpolate_from: Option<usize>,
}

impl<'a> Alignment<'a> {
    pub fn new(times: [&'a [f64]; 2]) -> Result<Self> {
        let [Some(a), Some(b)] = times.map(span) else { return Err(Error::new("a trace has no rows")) };
        let rounding = rounding_error(times[0]).max(rounding_error(times[1]));
        let mut alignment = Self { times, spans: [a, b], is_row_for_row: true, probes: Vec::new(), rounding };
        let start = a.start.max(b.start);
        if start > a.end.min(b.end) + alignment.slack(start) {
            return Err(Error::new(format!(
                "the traces share no time: A runs from {:.3} to {:.3} s and B from {:.3} to {:.3} s; \
                 count time from the start of the run in both",
                a.start, a.end, b.start, b.end
            )));
        }
        alignment.probes = alignment.pair_rows(start).unwrap_or_else(|| {
            alignment.is_row_for_row = false;
            let probes_of = |side: Side| (0..times[side.index()].len()).map(move |row| (side, row));
            probes_of(Side::A).chain(probes_of(Side::B)).filter_map(|(side, row)| alignment.probe(side, row)).collect()
        });
        if alignment.probes.is_empty() {
            return Err(Error::new("no row of one trace is near enough in time to a row of the other to be compared"));
        }
        Ok(alignment)
    }

    /// How far apart two times near `time` may be and still count as the same.
    pub fn slack(&self, time: f64) -> f64 {
        self.rounding + SIX_DECIMALS + time.abs() * f64::from(f32::EPSILON)
    }

    /// A log at another rate starts and ends up to a frame away, and one of its longer frames at that.
    pub fn span_slack(&self) -> f64 {
        // Not the longest, or one hitch would excuse a missing second.
        let frame = self.times.map(|times| frame_at_rank(times, 0.9));
        1.5 * frame[0].max(frame[1])
            + self.rounding
            + SIX_DECIMALS
            + SLIGHT_DRIFT * (self.spans[0].end - self.spans[0].start)
    }

    fn pair_rows(&self, start: f64) -> Option<Vec<Probe>> {
        let [a, b] = self.times;
        let pairs = (nearest_row(a, start)..a.len()).zip(nearest_row(b, start)..b.len());
        let quarter_frame = frame_at_rank(a, 0.5) / 4.0;
        let drift = |time: f64| (DRIFT * time.abs()).min(quarter_frame).max(SLIGHT_DRIFT * time.abs());
        let probe = |(row, in_b): (usize, usize)| {
            let probe = Probe { side: Side::A, row, time: a[row], against: in_b..in_b + 1, interpolate_from: None };
            ((a[row] - b[in_b]).abs() <= self.slack(a[row]) + drift(a[row])).then_some(probe)
        };
        pairs.map(probe).collect()
    }

    fn probe(&self, side: Side, row: usize) -> Option<Probe> {
        let [own, other] = side.put_first(self.times);
        let (time, slack) = (own[row], self.slack(own[row]));
        // Of rows that share a time, as while a game is paused, the last holds the outcome.
        if own.get(row + 1) == Some(&time) {
            return None;
        }
        let same = other.partition_point(|&t| t < time - slack)..other.partition_point(|&t| t <= time + slack);
        if !same.is_empty() && (self.rounding == 0.0 || other.len() == 1) {
            // A has probed this pair already.
            return (side == Side::A).then_some(Probe { side, row, time, against: same, interpolate_from: None });
        }
        // A time that only rounds to the other's last may lie beyond it.
        if time < other[0] || time + self.rounding > other[other.len() - 1] {
            return None;
        }
        let before = other.partition_point(|&t| t <= time).clamp(1, other.len() - 1) - 1;
        let against = same.start.saturating_sub(1)..(same.end + 1).min(other.len());
        // Anything can happen during a long frame, so only the locally finer trace is interpolated.
        let earlier = own.partition_point(|&t| t < time).checked_sub(1).map(|earlier| time - own[earlier]);
        let own_frame = earlier.into_iter().chain(own.get(row + 1).map(|later| later - time)).reduce(f64::max);
        if own_frame.is_some_and(|frame| frames(&other[against.clone()]).any(|theirs| theirs > frame + 2.0 * slack)) {
            return None;
        }
        Some(Probe { side, row, time, against, interpolate_from: Some(before) })
    }
}

/// The first of the rows nearest to `time`.
pub(super) fn nearest_row(times: &[f64], time: f64) -> usize {
    let after = times.partition_point(|&t| t < time);
    let is_before_nearer = after > 0 && times.get(after).is_none_or(|later| time - times[after - 1] < later - time);
    after - usize::from(is_before_nearer)
}

fn span(times: &[f64]) -> Option<Span> {
    Some(Span { start: *times.first()?, end: *times.last()?, rows: times.len() })
}

fn frames(times: &[f64]) -> impl Iterator<Item = f64> {
    times.windows(2).map(|pair| pair[1] - pair[0])
}

/// The length that this share of the frames stay within.
pub(super) fn frame_at_rank(times: &[f64], share: f64) -> f64 {
    let mut frames: Vec<f64> = frames(times).collect();
    let Some(last) = frames.len().checked_sub(1) else { return 0.0 };
    *frames.select_nth_unstable_by((last as f64 * share) as usize, f64::total_cmp).1
}

fn rounding_error(times: &[f64]) -> f64 {
    // Even steps of 0.02 s are exact, not rounded to two decimals.
    let first = frames(times).next().unwrap_or_default();
    if frames(times).all(|frame| (frame - first).abs() < 1e-9) {
        return 0.0;
    }
    let is_unit = |unit: &f64| times.iter().all(|time| (time - (time / unit).round() * unit).abs() < 1e-9);
    [1e-2, 1e-3, 1e-4, 1e-5].into_iter().find(is_unit).map_or(0.0, |unit| unit / 2.0)
}
