//! Numbers against time. Zoomed out, a curve becomes a band from its lowest to its highest value.

use eframe::egui::{Color32, Mesh, Rect, Sense, Shape, Stroke, Ui, UiBuilder, Vec2, pos2, remap};
use egui_plot::{Line, LineStyle, Plot, PlotBounds};

use super::corners::corners;
use super::{Buckets, Tracks, game_trace};
use crate::trace::{Series, Trace};
use crate::viewer::panels::JointPath;

/// With buckets of more ticks than this, single ticks can no longer be told apart.
const MOST_TICKS_FOR_LINES: usize = 2;
/// A line may be drawn this far from its samples.
const UNSEEN_POINTS: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Take,
    Baseline,
    Game,
}

pub(super) enum Samples {
    /// Time and value.
    Points(Vec<[f64; 2]>),
    /// From one time to another, the lowest and the highest value.
    Bands(Vec<([f64; 2], [f32; 2])>),
}

pub(super) struct Curve {
    pub samples: Samples,
    pub color: Color32,
    pub origin: Origin,
}

impl Samples {
    /// `map` turns a stored value into the plotted one.
    fn of(trace: &Trace, buckets: &Buckets, series: Series, map: fn(f32) -> f32) -> Self {
        let index = series as usize;
        if buckets.size <= MOST_TICKS_FOR_LINES {
            let point = |tick| [trace.time(tick), map(series.of(&trace.rows[tick])).into()];
            return Self::Points(buckets.ticks.clone().map(point).collect());
        }
        let bands = buckets.peaks.iter().enumerate().map(|(bucket, peak)| {
            let [a, b] = [peak.low[index], peak.high[index]].map(map);
            ([bucket, bucket + 1].map(|bucket| trace.time(buckets.tick(bucket))), [a.min(b), a.max(b)])
        });
        Self::Bands(bands.collect())
    }

    pub fn extremes(&self) -> [f32; 2] {
        let join = |all: [f32; 2], one: [f32; 2]| [all[0].min(one[0]), all[1].max(one[1])];
        match self {
            Self::Points(points) => points.iter().map(|point| [point[1] as f32; 2]).fold([f32::NAN; 2], join),
            Self::Bands(bands) => bands.iter().map(|band| band.1).fold([f32::NAN; 2], join),
        }
    }
}

/// One series of the baseline, the take and the game's trace, as far as each is there.
pub(super) fn family(tracks: &Tracks, column: &str, series: Series, map: fn(f32) -> f32, color: Color32) -> Vec<Curve> {
    let baseline =
        tracks.baseline.iter().map(|(trace, buckets)| (Samples::of(trace, buckets, series, map), Origin::Baseline));
    let own = (Samples::of(tracks.trace, &tracks.buckets, series, map), Origin::Take);
    let game = game_trace::samples(tracks, column).map(|samples| (samples, Origin::Game));
    baseline.chain([own]).chain(game).map(|(samples, origin)| Curve { samples, color, origin }).collect()
}

/// A track's rectangle, with the values at its bottom and its top.
pub(super) struct Lane {
    pub rect: Rect,
    pub values: [f32; 2],
}

impl Lane {
    /// Leaves a few points free below `low`, and `headroom` points above `high`.
    pub fn new(rect: Rect, [low, high]: [f32; 2], headroom: f32) -> Self {
        let per_point = (high - low) / (rect.height() - 3.0 - headroom).max(1.0);
        Self { rect, values: [low - 3.0 * per_point, high + headroom * per_point] }
    }

    pub fn y(&self, value: f32) -> f32 {
        remap(value, self.values[0]..=self.values[1], self.rect.bottom()..=self.rect.top())
    }

    pub fn plot(&self, ui: &mut Ui, tracks: &Tracks, name: &str, curves: Vec<Curve>) {
        let (mut lines, mut mesh) = (Vec::new(), Mesh::default());
        let unseen = f64::from(UNSEEN_POINTS * (self.values[1] - self.values[0]) / self.rect.height());
        for Curve { samples, color, origin } in curves {
            let (width, style, opacity) = match origin {
                Origin::Take => (1.7, LineStyle::Solid, 1.0),
                Origin::Baseline => (1.3, LineStyle::Dashed { length: 5.0 }, 0.85),
                Origin::Game => (4.5, LineStyle::Solid, 0.4),
            };
            match samples {
                Samples::Points(points) => {
                    let line = Line::new(name, corners(&points, unseen)).color(color.gamma_multiply(opacity));
                    lines.push(line.width(width).style(style).allow_hover(false));
                }
                Samples::Bands(bands) => {
                    let opacity = if origin == Origin::Take { 0.75 } else { 0.3 };
                    self.add_bands(&mut mesh, tracks, &bands, color.gamma_multiply(opacity));
                }
            }
        }
        tracks.painter.with_clip_rect(self.rect).add(mesh);
        if lines.is_empty() {
            return;
        }
        let [low, high] = self.values.map(f64::from);
        let bounds = PlotBounds::from_min_max([tracks.axis.start, low], [tracks.axis.end(), high]);
        let plot = Plot::new(name).min_size(Vec2::ZERO).width(self.rect.width()).height(self.rect.height());
        let plot = plot.show_background(false).show_axes(false).show_grid(false).show_x(false).show_y(false);
        let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
        plot.sense(Sense::hover()).show(&mut ui.new_child(UiBuilder::new().max_rect(self.rect)), |plot| {
            plot.set_plot_bounds(bounds);
            lines.into_iter().for_each(|line| plot.line(line));
        });
    }

    fn add_bands(&self, mesh: &mut Mesh, tracks: &Tracks, bands: &[([f64; 2], [f32; 2])], color: Color32) {
        let mut before = bands.first().map_or([0.0; 2], |band| band.1);
        for run in bands.chunk_by(|a, b| a.1 == b.1) {
            let ([from, to], [low, high]) = run[0];
            let mut add = |times: [f64; 2], low: f32, high: f32| {
                let [left, right] = times.map(|time| tracks.axis.x(time));
                let corners = (pos2(left, self.y(high) - 0.8), pos2(right.max(left + 1.0), self.y(low) + 0.8));
                mesh.add_colored_rect(Rect::from_min_max(corners.0, corners.1), color);
            };
            // Each band reaches back to the one before it, so that a step has no gap.
            add([from, to], low.min(before[1]), high.max(before[0]));
            if let [_, .., last] = run {
                add([to, last.0[1]], low, high);
            }
            before = [low, high];
        }
    }
}

pub(super) fn blend(ui: &mut Ui, tracks: &Tracks, rect: Rect) {
    let lane = Lane::new(rect, [0.0, 1.0], 3.0);
    let y = lane.y(tracks.trace.legend.stop_threshold as f32);
    let threshold = [pos2(rect.left(), y), pos2(rect.right(), y)];
    tracks.painter.extend(Shape::dashed_line(
        &threshold,
        Stroke::new(1.0, tracks.palette.weak.gamma_multiply(0.6)),
        10.0,
        14.0,
    ));
    lane.plot(
        ui,
        tracks,
        "walk_to_run",
        family(tracks, "walk_to_run", Series::WalkToRun, |v| v, tracks.palette.accent),
    );
}

pub(super) fn ground_speed(ui: &mut Ui, tracks: &Tracks, rect: Rect) {
    let curves = family(tracks, "ground_speed", Series::GroundSpeed, |speed| speed, tracks.palette.text);
    speed_plot(ui, tracks, rect, "ground_speed", curves);
}

/// Returns the joint's speed at the playhead.
pub(super) fn joint_speed(ui: &mut Ui, tracks: &Tracks, rect: Rect, joint: &mut JointPath) -> Option<f64> {
    let (ticks, rate) = (&tracks.buckets.ticks, tracks.trace.legend.rate);
    let places = joint.follow(tracks.session, ticks.start.saturating_sub(1)..ticks.end);
    let speeds =
        places.windows(2).map(|pair| [pair[1].0 as f64 / rate, f64::from(pair[0].1.distance(pair[1].1)) * rate]);
    let speeds: Vec<[f64; 2]> = speeds.collect();
    let now = speeds.iter().find(|speed| speed[0] == tracks.trace.time(tracks.session.tick())).map(|speed| speed[1]);
    let curve = Curve { samples: Samples::Points(speeds), color: tracks.palette.text, origin: Origin::Take };
    speed_plot(ui, tracks, rect, "joint", vec![curve]);
    now.or(Some(0.0))
}

fn speed_plot(ui: &mut Ui, tracks: &Tracks, rect: Rect, name: &str, curves: Vec<Curve>) {
    let top = curves.iter().map(|curve| curve.samples.extremes()[1]).fold(1.0, f32::max).ceil();
    Lane::new(rect, [0.0, top], 3.0).plot(ui, tracks, name, curves);
    super::readout::scale(tracks, rect, format!("{top} m/s"));
}
