//! One plot: its value axis, its grid and its curves, all drawn by `egui_plot` on the tracks' time axis.

use std::ops::RangeInclusive;

use eframe::egui::{Color32, Mesh, Rect, Sense, Shape, Ui, UiBuilder, Vec2, remap, vec2};
use egui_plot::{
    AxisHints, GridMark, HLine, Line, LineStyle, Plot, PlotBounds, PlotGeometry, PlotItem, PlotItemBase, PlotPoint,
    PlotTransform,
};

use super::samples::{Band, Samples, corners};
use super::tracks::Tracks;
use crate::viewer::theme::SMALL;

/// Room for five letters. `egui_plot` would move the plot off the time axis to fit a longer label.
pub(super) const VALUE_AXIS_WIDTH: f32 = 42.0;
/// The points that are free above and below the values, so that the labels of two lanes do not touch.
const PADDING: f32 = 5.0;
/// The least points between the middles of two labels.
const LABEL_SPACING: f32 = 11.0;
/// A line may be drawn this many points from its samples.
const UNSEEN: f32 = 0.1;
const LINE_WIDTH: f32 = 1.6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Drawn {
    Take,
    Baseline,
}

pub(super) struct Curve {
    pub samples: Samples,
    pub color: Color32,
    pub drawn: Drawn,
}

pub(super) struct Lane {
    pub rect: Rect,
    /// The values at the rectangle's bottom and top.
    edges: [f32; 2],
    /// The values that get a label and a grid line.
    marks: Vec<f32>,
    /// A value that gets a dashed line.
    pub threshold: Option<f64>,
}

impl Lane {
    /// `headroom` is in points, for labels above the curves. Of `marks`, the earlier win where two would touch.
    pub fn new(rect: Rect, [low, high]: [f32; 2], headroom: f32, marks: &[f32]) -> Self {
        let per_point = (high - low) / (rect.height() - 2.0 * PADDING - headroom).max(1.0);
        let edges = [low - PADDING * per_point, high + (PADDING + headroom) * per_point];
        let mut kept: Vec<f32> = Vec::new();
        for &mark in marks {
            if kept.iter().all(|other| (other - mark).abs() >= LABEL_SPACING * per_point) {
                kept.push(mark);
            }
        }
        Self { rect, edges, marks: kept, threshold: None }
    }

    pub fn y(&self, value: f32) -> f32 {
        let [bottom, top] = self.edges;
        remap(value, bottom..=top, self.rect.bottom()..=self.rect.top())
    }

    pub fn plot(&self, ui: &mut Ui, tracks: &Tracks, name: &str, curves: Vec<Curve>) {
        let ([bottom, top], palette) = (self.edges.map(f64::from), tracks.palette);
        let unseen = f64::from(UNSEEN / self.rect.height()) * (top - bottom);
        // The marks are spaced already. A step this large keeps `egui_plot` from fading any of them.
        let step_size = 1e3 * (top - bottom);
        let marks = |_| self.marks.iter().map(|mark| GridMark { value: (*mark).into(), step_size }).collect();
        let values = AxisHints::new_y()
            .formatter(|mark, _| label(mark.value as f32))
            .min_thickness(VALUE_AXIS_WIDTH)
            .tick_label_font(SMALL)
            .tick_label_color(palette.weak);
        let whole = self.rect.with_min_x(self.rect.left() - VALUE_AXIS_WIDTH);
        let plot = Plot::new(name).min_size(Vec2::ZERO).width(whole.width()).height(whole.height());
        let plot = plot.show_axes([false, true]).custom_y_axes(vec![values]);
        let plot = plot.show_grid([false, true]).y_grid_spacer(marks).grid_color(palette.faint);
        // All tracks share the pointer, the playhead and the time axis.
        let plot = plot.show_background(false).show_x(false).show_y(false).sense(Sense::hover());
        let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
        plot.allow_axis_zoom_drag(false).show(&mut ui.new_child(UiBuilder::new().max_rect(whole)), |plot| {
            plot.set_plot_bounds(PlotBounds::from_min_max([tracks.axis.start, bottom], [tracks.axis.end(), top]));
            if let Some(threshold) = self.threshold {
                let line = HLine::new("threshold", threshold).color(palette.weak.gamma_multiply(0.6));
                plot.hline(line.style(LineStyle::Dashed { length: 12.0 }).allow_hover(false));
            }
            for Curve { samples, color, drawn } in curves {
                let (width, style, [opacity, band_opacity]) = match drawn {
                    Drawn::Take => (LINE_WIDTH, LineStyle::Solid, [1.0, 0.8]),
                    Drawn::Baseline => (1.3, LineStyle::Dashed { length: 5.0 }, [0.85, 0.3]),
                };
                for points in &samples.lines {
                    // A line's own bands would be stretched over the long steps that thinning leaves, as wedges.
                    let line = Line::new(name, corners(points, unseen)).allow_band(false).allow_hover(false);
                    plot.line(line.color(color.gamma_multiply(opacity)).width(width).style(style));
                }
                let (base, color) = (PlotItemBase::new(name.to_owned()), color.gamma_multiply(band_opacity));
                plot.add(Bands { base, bands: samples.bands, color });
            }
        });
    }
}

/// At most five letters, for a round value.
fn label(value: f32) -> String {
    match value.abs() {
        ..1e3 => format!("{}", value + 0.0),
        ..1e6 => format!("{}k", value / 1e3),
        _ => format!("{value:e}"),
    }
}

/// A curve that is zoomed out too far for a line.
struct Bands {
    base: PlotItemBase,
    bands: Vec<Band>,
    color: Color32,
}

impl PlotItem for Bands {
    fn shapes(&self, _: &Ui, transform: &PlotTransform, shapes: &mut Vec<Shape>) {
        let mut mesh = Mesh::default();
        mesh.reserve_vertices(4 * self.bands.len());
        mesh.reserve_triangles(2 * self.bands.len());
        for &Band { times: [from, to], low, high } in &self.bands {
            let [min, max] =
                [(from, high), (to, low)].map(|(x, y)| transform.position_from_point(&PlotPoint::new(x, y)));
            // Under a point wide, a band might miss every pixel.
            let margin = vec2((1.0 - (max.x - min.x)).max(0.0), LINE_WIDTH) / 2.0;
            mesh.add_colored_rect(Rect::from_min_max(min, max).expand2(margin), self.color);
        }
        shapes.push(Shape::mesh(mesh));
    }

    fn initialize(&mut self, _: RangeInclusive<f64>) {}

    fn color(&self) -> Color32 {
        self.color
    }

    fn allow_hover(&self) -> bool {
        false
    }

    fn geometry(&self) -> PlotGeometry<'_> {
        PlotGeometry::None
    }

    fn bounds(&self) -> PlotBounds {
        PlotBounds::NOTHING
    }

    fn base(&self) -> &PlotItemBase {
        &self.base
    }

    fn base_mut(&mut self) -> &mut PlotItemBase {
        &mut self.base
    }
}
