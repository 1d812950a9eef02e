//! The part of a series that is in view, at no more detail than can be seen.

use super::tracks::{Buckets, Tracks};
use crate::trace::{Series, Trace};
/// With buckets of more ticks than this, single ticks can no longer be told apart.
const MOST_TICKS_FOR_LINES: usize = 2;
pub(super) enum Samples {
    /// Time and value.
    Points(Vec<[f64; 2]>),
    /// From one time to another, the lowest and the highest value.
    Bands(Vec<([f64; 2], [f32; 2])>),
}

impl Samples {
    pub fn of(trace: &Trace, buckets: &Buckets, series: Series) -> Self {
        if buckets.size <= MOST_TICKS_FOR_LINES {
            let values = buckets.ticks.clone().zip(trace.values(series, buckets.ticks.clone()));
            let mut points: Vec<_> = values.map(|(tick, value)| [trace.time(tick), value.into()]).collect();
            points.retain(|point| !point[1].is_nan());
            return Self::Points(points);
        }
        let mut from = trace.time(buckets.tick(0));
        let band = |(bucket, extremes)| {
            let to = trace.time(buckets.tick(bucket + 1));
            ([std::mem::replace(&mut from, to), to], extremes)
        };
        let mut bands: Vec<([f64; 2], [f32; 2])> =
            buckets.extremes(trace, series).into_iter().enumerate().map(band).collect();
        bands.retain(|band| !band.1[0].is_nan());
        Self::Bands(bands)
    }

    pub fn extremes(&self) -> [f32; 2] {
        let join = |all: [f32; 2], one: [f32; 2]| [all[0].min(one[0]), all[1].max(one[1])];
        match self {
            Self::Points(points) => points.iter().map(|point| [point[1] as f32; 2]).fold([f32::NAN; 2], join),
            Self::Bands(bands) => bands.iter().map(|band| band.1).fold([f32::NAN; 2], join),
        }
    }
}

/// The part of a shown column that is in view.
pub(super) fn logged(tracks: &Tracks, column: &str) -> Option<Samples> {
    let (overlay, axis) = (tracks.session.overlay.as_ref()?, &tracks.axis);
    let channel = overlay.channels.iter().find(|channel| channel.shown && channel.name == column)?;
    let numbers = overlay.numbers(channel);
    let rows = overlay.row_from(axis.start).saturating_sub(1)..(overlay.row_from(axis.end()) + 1).min(numbers.len());
    if rows.len() as f32 <= axis.pixels.span() * 2.0 {
        let known = rows.filter(|row| numbers[*row].is_finite());
        return Some(Samples::Points(known.map(|row| [overlay.time(row), numbers[row]]).collect()));
    }
    let step = axis.seconds_per_point() * 2.0;
    let band = |index: usize| {
        let times = [index, index + 1].map(|index| axis.start + step * index as f64);
        Some((times, overlay.extremes(channel, overlay.row_from(times[0])..overlay.row_from(times[1]))?))
    };
    Some(Samples::Bands((0..=(axis.span / step) as usize).filter_map(band).collect()))
}
