//! Painting that the diagrams and the tracks share.

use std::sync::Arc;

use eframe::egui::{Align2, Color32, FontId, Galley, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};

use crate::text::shortened;

/// One line, [`shortened`] if it is wider than `width`.
pub(crate) fn one_line(painter: &Painter, text: &str, font: FontId, color: Color32, width: f32) -> Arc<Galley> {
    let whole = painter.layout_no_wrap(text.replace('\n', " "), font.clone(), color);
    let (mut line, mut letters) = (whole.clone(), text.chars().count());
    while line.size().x > width && letters > 1 {
        letters = ((letters as f32 * width / line.size().x).ceil() as usize).clamp(1, letters - 1);
        line = painter.layout_no_wrap(shortened(whole.text(), letters), font.clone(), color);
    }
    line
}

/// Paints [`one_line`] within `area`, and returns where.
pub(crate) fn text_in(painter: &Painter, area: Rect, align: Align2, text: &str, font: FontId, color: Color32) -> Rect {
    let galley = one_line(painter, text, font, color, area.width());
    let rect = align.align_size_within_rect(galley.size(), area);
    painter.galley(rect.min, galley, color);
    rect
}

pub(crate) fn arrow(painter: &Painter, from: Pos2, to: Pos2, stroke: Stroke) {
    let (along, size) = ((to - from).normalized(), 5.0 + stroke.width);
    let (base, side) = (to - along * size, along.rot90() * size * 0.5);
    painter.line_segment([from, base], stroke);
    painter.add(Shape::convex_polygon(vec![to, base + side, base - side], stroke.color, Stroke::NONE));
}

/// A triangle that points along a unit vector.
pub(crate) fn triangle(center: Pos2, radius: f32, towards: Vec2, color: Color32) -> Shape {
    let (ahead, side) = (towards * radius, towards.rot90() * radius);
    Shape::convex_polygon(vec![center + ahead, center - ahead - side, center - ahead + side], color, Stroke::NONE)
}

pub(crate) fn diamond(center: Pos2, radius: f32, fill: Color32, stroke: Stroke) -> Shape {
    let corners = [vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0)];
    Shape::convex_polygon(corners.map(|corner| center + corner * radius).to_vec(), fill, stroke)
}
