//! The tracks. They share one time axis, one playhead and one hover line.

mod axis;
mod corners;
mod curves;
mod fade_handles;
mod game_trace;
mod layout;
mod marks;
mod overview;
mod pointer;
mod readout;
mod ruler;
mod spans;
mod weights;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use eframe::egui::{Align2, Color32, Galley, Painter, Pos2, Rect, Shape, Ui, vec2};

use crate::session::Session;
use crate::trace::{Peak, Trace};
use crate::viewer::state::Cx;
use crate::viewer::theme::Palette;
pub(crate) use axis::TimeAxis;
use layout::Layout;

/// What every track paints from.
struct Tracks<'a> {
    session: &'a Session,
    trace: &'a Trace,
    palette: &'static Palette,
    axis: TimeAxis,
    /// Clipped to the tracks.
    painter: Painter,
    /// Text that is painted last, so that the playhead passes behind it.
    labels: RefCell<Vec<Shape>>,
    buckets: Buckets,
    /// The baseline's trace, if one is pinned.
    baseline: Option<(&'a Trace, Buckets)>,
}

/// The ticks in view, in stretches a point or two wide. So an hour costs what a minute does.
struct Buckets {
    ticks: Range<usize>,
    /// In ticks.
    size: usize,
    peaks: Vec<Peak>,
}

impl Buckets {
    fn new(trace: &Trace, axis: &TimeAxis) -> Self {
        // Powers of two are stored ready, and keep their edges while the view scrolls.
        let size = ((axis.seconds_per_point() * trace.legend.rate).ceil().min(1e9) as usize).next_power_of_two();
        let ticks = axis.ticks(trace);
        let ticks = ticks.start / size * size..ticks.end;
        let peaks = ticks.clone().step_by(size).filter_map(|tick| trace.peak(tick..tick + size)).collect();
        Self { ticks, size, peaks }
    }

    /// Each stretch over which a value stays the same: its first tick and its end, and the value.
    fn runs<T: PartialEq>(&self, value: fn(&Peak) -> T) -> impl Iterator<Item = ([usize; 2], T)> {
        self.peaks.chunk_by(move |a, b| value(a) == value(b)).scan(0, move |bucket, run| {
            let first = std::mem::replace(bucket, *bucket + run.len());
            Some(([self.tick(first), self.tick(*bucket)], value(&run[0])))
        })
    }

    /// The first tick of a bucket, or the end of the last one.
    fn tick(&self, bucket: usize) -> usize {
        (self.ticks.start + bucket * self.size).min(self.ticks.end)
    }
}

impl Tracks<'_> {
    /// Puts text to the right of a point, on a plate of the colour that is there. Returns where it ends.
    fn label(&self, at: Pos2, text: Arc<Galley>, background: Color32) -> f32 {
        let rect = Align2::LEFT_CENTER.anchor_size(at, text.size());
        let plate = Shape::rect_filled(rect.expand2(vec2(1.0, -1.0)), 0.0, background);
        self.labels.borrow_mut().extend([plate, Shape::galley(rect.min, text, self.palette.text)]);
        rect.right()
    }

    fn x(&self, tick: usize) -> f32 {
        self.axis.x(self.trace.time(tick))
    }
}

/// Returns the area that makes a picture of the plots.
pub(super) fn show(ui: &mut Ui, cx: &mut Cx) -> Rect {
    let session = cx.session;
    game_trace::controls(ui, cx);
    let (_, whole) = ui.allocate_space(ui.available_size());
    let layout = Layout::new(whole, cx);
    cx.view.axis.pixels = layout.all.x_range();
    cx.view.axis.follow(session);

    let axis = cx.view.axis;
    let tracks = Tracks {
        session,
        trace: session.trace(),
        palette: cx.palette,
        axis,
        painter: ui.painter_at(layout.all),
        labels: RefCell::default(),
        buckets: Buckets::new(session.trace(), &axis),
        baseline: session.baseline.as_ref().map(|baseline| (&baseline.trace, Buckets::new(&baseline.trace, &axis))),
    };
    let inspected = cx.view.inspected(session);
    ruler::background(&tracks, &layout, inspected);
    spans::keys(&tracks, layout.keys);
    spans::states(&tracks, layout.states);
    let weights = weights::show(ui, &tracks, layout.weights);
    curves::blend(ui, &tracks, layout.blend);
    curves::ground_speed(ui, &tracks, layout.speed);
    let joint_speed = layout.joint.and_then(|rect| curves::joint_speed(ui, &tracks, rect, &mut cx.view.joint));
    game_trace::words(&tracks, &layout);
    game_trace::own_tracks(ui, &tracks, &layout);
    marks::events(&tracks, layout.events);
    marks::findings(&tracks, layout.findings);
    readout::gutter(ui, &tracks, &layout, cx.view.joint.name.as_deref().zip(joint_speed));
    ruler::foreground(&tracks, &layout);
    tracks.painter.extend(tracks.labels.take());

    pointer::handle(ui, cx, &tracks, &layout);
    inspected.into_iter().for_each(|fade| fade_handles::show(ui, cx, &tracks, &weights, &fade));
    ruler::markers(ui, cx, &tracks, &layout);
    ruler::measure(&tracks, &layout);
    overview::show(ui, cx, layout.overview);
    whole.with_max_y(layout.all.bottom()).expand(4.0)
}
