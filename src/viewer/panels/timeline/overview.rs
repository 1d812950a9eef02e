//! The whole take in one strip.

use eframe::egui::{Mesh, Rect, Sense, Stroke, StrokeKind, Ui};

use super::spans::state_color;
use super::tracks::Buckets;
use crate::trace::Series;
use crate::viewer::context::PanelContext;
use crate::viewer::widgets::described;

pub(super) fn show(ui: &Ui, cx: &mut PanelContext, rect: Rect) {
    let (session, palette, shown) = (cx.session, cx.palette, cx.view.axis);
    let (trace, [from, to], painter) = (session.trace(), session.extent(), ui.painter_at(rect));
    let mut axis = shown;
    axis.fit([from, to.max(from + 1.0)]);
    let bar = |left: f32, right: f32| Rect::from_x_y_ranges(left..=right.max(left + 1.0), rect.y_range());

    // Buckets a few points wide are enough here.
    let mut coarse = axis;
    coarse.pixels.max = rect.left() + rect.width() / 3.0;
    let mut mesh = Mesh::default();
    mesh.add_colored_rect(rect, palette.well);
    for (ticks, state) in Buckets::new(trace, &coarse).runs(trace, Series::State(0)) {
        let [left, right] = ticks.map(|tick| axis.x(trace.time(tick)));
        mesh.add_colored_rect(bar(left, right), state_color(palette, state));
    }
    let faults = session.take.replay.findings.within(0..trace.len(), 200).filter(|finding| finding.is_fault());
    for x in faults.map(|fault| axis.x(trace.time(fault.tick))) {
        mesh.add_colored_rect(bar(x, x + 1.5).with_min_y(rect.bottom() - 5.0), palette.finding);
    }
    for x in session.take.markers.iter().map(|marker| axis.x(marker.time)) {
        mesh.add_colored_rect(bar(x, x + 1.5), palette.warning);
    }
    painter.add(mesh);
    let window = bar(axis.x(shown.start), axis.x(shown.end()).max(axis.x(shown.start) + 3.0)).intersect(rect);
    painter.rect_stroke(window, 2.0, Stroke::new(1.0, palette.weak), StrokeKind::Inside);
    painter.vline(
        axis.x(session.playhead.time).min(rect.right() - 1.0),
        rect.y_range(),
        Stroke::new(1.3, palette.text),
    );

    let response =
        described(ui, rect, ui.scope_id().with("overview"), Sense::CLICK | Sense::DRAG, || "Overview".to_owned());
    if let Some(at) = response.on_hover_text("The whole take. Click or drag to go there.").interact_pointer_pos() {
        let time = axis.time(at.x).clamp(from, to);
        cx.view.axis.start = time - shown.span / 2.0;
        cx.send(move |session| session.seek(time));
    }
}
