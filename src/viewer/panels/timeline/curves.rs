//! The tracks of numbers below the weights: params, and speeds.

use eframe::egui::{Color32, Rect, Ui};

use super::baseline;
use super::lane::{Curve, Drawn, Lane};
use super::samples::{Samples, widest};
use super::tracks::Tracks;
use crate::plotting::round_range;
use crate::trace::{Series, Trace};
use crate::viewer::view::JointPath;

/// The baseline's curve and the take's, as far as each has a series for the track.
pub(super) fn family(
    tracks: &Tracks,
    of_the_take: Option<Series>,
    of_the_baseline: impl Fn(&Trace) -> Option<Series>,
    color: Color32,
) -> Vec<Curve> {
    let baseline = tracks
        .baseline
        .iter()
        .filter_map(|(trace, buckets)| Some((Samples::of(trace, buckets, of_the_baseline(trace)?), Drawn::Baseline)));
    let take = of_the_take.map(|series| (Samples::of(tracks.trace, &tracks.buckets, series), Drawn::Take));
    baseline.chain(take).map(|(samples, drawn)| Curve { samples, color, drawn }).collect()
}

/// The lowest and the highest value that is in view.
pub(super) fn extremes(curves: &[Curve]) -> [f32; 2] {
    widest(curves.iter().map(|curve| curve.samples.extremes()))
}

/// A lane with round ends, which holds all that is in view.
fn lane_for(rect: Rect, curves: &[Curve]) -> Lane {
    let [low, high] = round_range(extremes(curves).map(f64::from)).map(|end| end.clamp(-1e30, 1e30) as f32);
    Lane::new(rect, [low, high], 0.0, &[high, low, 0.0])
}

pub(super) fn param(ui: &mut Ui, tracks: &Tracks, name: &str, rect: Rect) {
    let series = |trace: &Trace| baseline::param(trace, name);
    let curves = family(tracks, series(tracks.trace), series, tracks.palette.accent);
    let (mut lane, legend) = (lane_for(rect, &curves), &tracks.trace.legend);
    let threshold = legend.find_param(name).and_then(|index| legend.params[index].threshold.as_ref());
    lane.threshold = threshold.map(|(_, value)| *value);
    lane.plot(ui, tracks, &format!("param {name}"), curves);
}

pub(super) fn ground_speed(ui: &mut Ui, tracks: &Tracks, rect: Rect) {
    let curves = family(tracks, Some(Series::GroundSpeed), baseline::ground_speed, tracks.palette.text);
    lane_for(rect, &curves).plot(ui, tracks, "ground speed", curves);
}

/// Returns the joint's speed at the playhead.
pub(super) fn joint_speed(ui: &mut Ui, tracks: &Tracks, rect: Rect, joint: &mut JointPath) -> f64 {
    let (ticks, clock) = (&tracks.buckets.ticks, &tracks.trace.clock);
    let places = joint.follow(tracks.session, ticks.start.saturating_sub(1)..ticks.end);
    let speeds = places
        .array_windows()
        .map(|&[(_, from), (tick, to)]| [clock.time(tick), f64::from(from.distance(to)) * clock.per_second(tick)]);
    let (speeds, now): (Vec<[f64; 2]>, _) = (speeds.collect(), clock.time(tracks.session.tick()));
    let at_the_playhead = speeds.iter().find(|[time, _]| *time == now).map_or(0.0, |[_, speed]| *speed);
    let curves = vec![Curve { samples: Samples::line(speeds), color: tracks.palette.text, drawn: Drawn::Take }];
    lane_for(rect, &curves).plot(ui, tracks, "joint", curves);
    at_the_playhead
}
