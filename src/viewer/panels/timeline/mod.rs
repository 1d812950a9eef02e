//! The tracks. They share one time axis, one playhead and one hover line.

mod baseline;
mod characters;
mod curves;
mod fade_handles;
mod lane;
mod layout;
mod marks;
mod overview;
mod pointer;
mod readout;
mod ruler;
mod samples;
mod spans;
mod tracks;
mod weights;

use std::cell::RefCell;

pub(super) use baseline::choose_params;
use eframe::egui::{Rect, Ui};
use layout::Layout;
pub(super) use layout::height_of_other_runs;

use super::timeline::tracks::{Buckets, Tracks};
use crate::viewer::context::PanelContext;

/// Returns the area that makes a picture of the plots.
pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext) -> Rect {
    let session = cx.session;
    baseline::log_controls(ui, cx);
    let (_, whole) = ui.allocate_space(ui.available_size());
    let layout = Layout::new(whole, cx);
    cx.view.axis.pixels = layout.all.x_range();
    cx.view.plotted_params = layout.params.iter().map(|(name, _)| name.clone()).collect();
    cx.view.axis.follow(session);

    let axis = cx.view.axis;
    let tracks = Tracks {
        session,
        trace: session.trace(),
        layer: cx.view.layer,
        palette: cx.palette,
        axis,
        painter: ui.painter_at(layout.all),
        labels: RefCell::default(),
        buckets: Buckets::new(session.trace(), &axis),
        baseline: session.baseline_trace().map(|baseline| (baseline, Buckets::new(baseline, &axis))),
    };
    let inspected = cx.view.inspected(session);
    ruler::background(&tracks, &layout, inspected);
    layout.keys.into_iter().for_each(|rect| spans::keys(&tracks, rect));
    layout.states.into_iter().for_each(|rect| spans::states(&tracks, rect));
    let weights = weights::show(ui, &tracks, layout.weights);
    layout.params.iter().for_each(|(name, rect)| curves::param(ui, &tracks, name, *rect));
    layout.speed.into_iter().for_each(|rect| curves::ground_speed(ui, &tracks, rect));
    let joint_speed = layout.joint.map(|rect| curves::joint_speed(ui, &tracks, rect, &mut cx.view.joint));
    layout.log_strips.iter().for_each(|&(strip, rect)| spans::logged(&tracks, strip, rect));
    layout.contacts.into_iter().for_each(|rect| marks::contacts(&tracks, rect));
    layout.events.into_iter().for_each(|rect| marks::events(&tracks, rect));
    marks::findings(&tracks, layout.findings);
    characters::show(ui, cx, &tracks, &layout);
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
