//! Numbers against time. Zoomed out, a curve becomes a band from its lowest to its highest value.

use eframe::egui::{Color32, Mesh, Rect, Sense, Shape, Stroke, Ui, UiBuilder, Vec2, pos2, remap};
use egui_plot::{Line, LineStyle, Plot, PlotBounds};

use super::corners::corners;
use super::samples::{Samples, logged};
use super::tracks::Tracks;
use crate::plotting::round_range;
use crate::trace::Series;
use crate::viewer::view::JointPath;

/// A line may be drawn this far from its samples.
const UNSEEN_POINTS: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Drawn {
    Take,
    Baseline,
    Game,
}

pub(super) struct Curve {
    pub samples: Samples,
    pub color: Color32,
    pub origin: Drawn,
}

/// One series of the baseline, the take and the game's trace, as far as each is there.
pub(super) fn family(tracks: &Tracks, column: &str, series: Series, color: Color32) -> Vec<Curve> {
    let baseline =
        tracks.baseline.iter().map(|(trace, buckets)| (Samples::of(trace, buckets, series), Drawn::Baseline));
    let own = (Samples::of(tracks.trace, &tracks.buckets, series), Drawn::Take);
    let game = logged(tracks, column).map(|samples| (samples, Drawn::Game));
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
                Drawn::Take => (1.7, LineStyle::Solid, 1.0),
                Drawn::Baseline => (1.3, LineStyle::Dashed { length: 5.0 }, 0.85),
                Drawn::Game => (4.5, LineStyle::Solid, 0.4),
            };
            match samples {
                Samples::Points(points) => {
                    let line = Line::new(name, corners(&points, unseen)).color(color.gamma_multiply(opacity));
                    lines.push(line.width(width).style(style).allow_hover(false));
                }
                Samples::Bands(bands) => {
                    let opacity = if origin == Drawn::Take { 0.75 } else { 0.3 };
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

pub(super) fn param(ui: &mut Ui, tracks: &Tracks, index: usize, rect: Rect) {
    let param = &tracks.trace.legend.params[index];
    let curves = family(tracks, &param.name, Series::Param(index), tracks.palette.accent);
    let [low, high] =
        param.range.unwrap_or_else(|| round_range(extremes(&curves).map(f64::from)).map(|end| end as f32));
    let lane = Lane::new(rect, [low, high], 3.0);
    if let Some((_, threshold)) = param.threshold {
        let ends = [rect.left(), rect.right()].map(|x| pos2(x, lane.y(threshold as f32)));
        tracks.painter.extend(Shape::dashed_line(
            &ends,
            Stroke::new(1.0, tracks.palette.weak.gamma_multiply(0.6)),
            10.0,
            14.0,
        ));
    }
    lane.plot(ui, tracks, &format!("param {index}"), curves);
    if param.range.is_none() {
        tracks.scale(rect, format!("{low} to {high}"));
    }
}

/// The lowest and the highest value that is in view.
pub(super) fn extremes(curves: &[Curve]) -> [f32; 2] {
    curves
        .iter()
        .map(|curve| curve.samples.extremes())
        .fold([f32::NAN; 2], |all, one| [all[0].min(one[0]), all[1].max(one[1])])
}

pub(super) fn ground_speed(ui: &mut Ui, tracks: &Tracks, rect: Rect) {
    let curves = family(tracks, "ground_speed", Series::GroundSpeed, tracks.palette.text);
    speed_plot(ui, tracks, rect, "ground_speed", curves);
}

/// Returns the joint's speed at the playhead.
pub(super) fn joint_speed(ui: &mut Ui, tracks: &Tracks, rect: Rect, joint: &mut JointPath) -> Option<f64> {
    let (ticks, clock) = (&tracks.buckets.ticks, &tracks.trace.clock);
    let places = joint.follow(tracks.session, ticks.start.saturating_sub(1)..ticks.end);
    let speeds = places
        .windows(2)
        .map(|pair| [clock.time(pair[1].0), f64::from(pair[0].1.distance(pair[1].1)) * clock.per_second(pair[1].0)]);
    let speeds: Vec<[f64; 2]> = speeds.collect();
    let now = speeds.iter().find(|speed| speed[0] == tracks.trace.time(tracks.session.tick())).map(|speed| speed[1]);
    let curve = Curve { samples: Samples::Points(speeds), color: tracks.palette.text, origin: Drawn::Take };
    speed_plot(ui, tracks, rect, "joint", vec![curve]);
    now.or(Some(0.0))
}

fn speed_plot(ui: &mut Ui, tracks: &Tracks, rect: Rect, name: &str, curves: Vec<Curve>) {
    let top = extremes(&curves)[1].max(1.0).ceil();
    Lane::new(rect, [0.0, top], 3.0).plot(ui, tracks, name, curves);
    tracks.scale(rect, format!("{top} m/s"));
}
