//! A fade's curve, with its two Bézier handles.

use eframe::egui::{CursorIcon, Id, Pos2, Rect, Sense, Stroke, Ui, lerp, pos2, remap, vec2};

use super::described;
use crate::controller::Curve;
use crate::setup::Key;
use crate::viewer::theme::Palette;

pub(crate) fn show(ui: &mut Ui, palette: &Palette, key: &Key, curve: Curve) -> Option<Curve> {
    let (id, frame) = ui.allocate_space(vec2((ui.available_width() - 29.0).max(40.0), 84.0));
    let unit = frame.shrink2(vec2(10.0, 12.0));
    ui.painter().rect_filled(frame, 3.0, palette.well);
    for y in [unit.top(), unit.bottom()] {
        ui.painter().hline(unit.x_range(), y, Stroke::new(1.0, palette.faint));
    }
    let points = (0..=40).map(|step| f64::from(step) / 40.0).map(|p| place(unit, p, curve.weight(p)));
    ui.painter().line(points.collect(), Stroke::new(1.8, palette.text));
    handles(ui, palette, id.with(key), [unit, frame.shrink(4.0)], curve)
}

fn place(unit: Rect, progress: f64, weight: f64) -> Pos2 {
    pos2(lerp(unit.x_range(), progress as f32), lerp(unit.bottom()..=unit.top(), weight as f32))
}

/// The handles of a curve that goes from the bottom left of `unit` to its top right. They stay within `bounds`.
pub(crate) fn handles(ui: &Ui, palette: &Palette, id: Id, [unit, bounds]: [Rect; 2], curve: Curve) -> Option<Curve> {
    let (mut points, mut changed) = (curve.control_points(), false);
    for (index, anchor) in [unit.left_bottom(), unit.right_top()].into_iter().enumerate() {
        let at = bounds.clamp(place(unit, points[2 * index], points[2 * index + 1]));
        let area = Rect::from_center_size(at, vec2(14.0, 14.0));
        let handle = described(ui, area, id.with(index), Sense::DRAG, || format!("Curve handle {}", index + 1));
        let handle = handle.on_hover_cursor(CursorIcon::Grab).on_hover_text("Drag to shape the curve");
        ui.painter().line_segment([anchor, at], Stroke::new(1.0, palette.accent.gamma_multiply(0.6)));
        ui.painter().circle_filled(at, if handle.hovered() { 5.0 } else { 3.5 }, palette.accent);
        if let Some(to) = handle.interact_pointer_pos().filter(|_| handle.drag_delta().length() > 0.0) {
            let to = bounds.clamp(to);
            points[2 * index] = remap(to.x, unit.x_range(), 0.0..=1.0).clamp(0.0, 1.0).into();
            points[2 * index + 1] = remap(to.y, unit.bottom()..=unit.top(), 0.0..=1.0).into();
            changed = true;
        }
    }
    changed.then(|| Curve::Bezier(points.map(|number| (number * 100.0).round() / 100.0)))
}
