//! Editing the inspected fade by dragging on the weight plot.

use eframe::egui::{CursorIcon, Rect, Sense, Stroke, Ui, pos2, vec2};

use super::lane::Lane;
use super::tracks::Tracks;
use crate::origin::PairSettings;
use crate::setup::{Edit, Limits, curve_value};
use crate::trace::Transition;
use crate::viewer::context::PanelContext;
use crate::viewer::widgets::{curve_editor, described};

/// A fade narrower than this has no room for its curve's handles.
const NARROWEST: f32 = 48.0;

pub(super) fn show(ui: &Ui, cx: &mut PanelContext, tracks: &Tracks, lane: &Lane, fade: &Transition) {
    let Some(PairSettings { table, .. }) = tracks.session.origin().pair_settings(tracks.trace, fade) else { return };
    // A fade takes its first step on the tick of the switch, so its weight is 0 one tick earlier.
    let start = tracks.trace.time(fade.tick) - tracks.trace.clock.step(fade.tick);
    let (left, right) = (tracks.axis.x(start), tracks.axis.x(start + fade.switch.fade.duration));
    let unit = Rect::from_min_max(pos2(left, lane.y(1.0)), pos2(right, lane.y(0.0)));

    let id = ui.scope_id().with("fade");
    if lane.rect.x_range().contains(right) || ui.ctx().is_being_dragged(id) {
        let edge = Rect::from_x_y_ranges(right - 6.0..=right + 6.0, lane.rect.y_range());
        let handle = described(ui, edge, id, Sense::DRAG, || "End of the fade".to_owned());
        let handle = handle.on_hover_cursor(CursorIcon::ResizeHorizontal).on_hover_text("Drag to change the duration");
        let width = if handle.hovered() { 2.0 } else { 1.0 };
        tracks.painter.vline(right, unit.y_range(), Stroke::new(width, cx.palette.accent));
        tracks.painter.rect_filled(
            Rect::from_center_size(unit.right_center(), vec2(6.0, 20.0)),
            3.0,
            cx.palette.accent,
        );
        if let Some(at) = handle.interact_pointer_pos().filter(|_| handle.drag_delta().x != 0.0) {
            let duration = ((tracks.axis.time(at.x) - start) * 200.0).round() / 200.0;
            cx.edit([Edit::set(table.child("duration"), duration.clamp(0.0, Limits::DURATION.max))]);
        }
    }
    if unit.width() >= NARROWEST && lane.rect.contains_rect(unit) {
        let curve = curve_editor::handles(ui, cx.palette, id, [unit, lane.rect], fade.switch.fade.curve);
        curve.into_iter().for_each(|curve| cx.edit([Edit::set(table.child("curve"), curve_value(curve))]));
    }
}
