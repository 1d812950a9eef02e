//! Each blend's points, which can be dragged, with where it is and where it has been.

use eframe::egui::{Align2, CollapsingHeader, Pos2, Rect, Sense, Shape, Stroke, Ui, Vec2, pos2, vec2};
use glam::DVec2;

use crate::machine::{Blend, Machine, PlacedChild};
use crate::setup::{Edit, Key, list_value};
use crate::viewer::context::PanelContext;
use crate::viewer::theme::SMALL;
use crate::viewer::view::Insight;
use crate::viewer::widgets::{described, fitted, paint};

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, machine: &Machine, insight: &Insight) {
    for (blend, trail) in machine.blends.iter().zip(&insight.trails) {
        let by: Vec<&str> = blend.by.iter().map(|by| by.text.as_str()).collect();
        let title = fitted(ui, &format!("{}, by {}", blend.name, by.join(" and ")), ui.available_width() - 24.0);
        CollapsingHeader::new(title)
            .id_salt(("blend", &blend.name))
            .default_open(machine.blends.len() <= blend.by.len())
            .show_unindented(ui, |ui| plot(ui, cx, blend, trail));
    }
}

fn plot(ui: &mut Ui, cx: &mut PanelContext, blend: &Blend, trail: &[DVec2]) {
    let (palette, is_flat) = (cx.palette, blend.by.len() == 1);
    let (id, well) = ui.allocate_space(vec2(ui.available_width(), if is_flat { 54.0 } else { 174.0 }));
    let (painter, area) = (ui.painter_at(well), well.shrink2(vec2(if is_flat { 40.0 } else { 90.0 }, 27.0)));
    painter.rect_filled(well, 4.0, palette.well);
    // The scale holds still while a point is dragged.
    let mut bounds = blend
        .children
        .iter()
        .fold([DVec2::MAX, DVec2::MIN], |[low, high], child| [low.min(child.point), high.max(child.point)]);
    let is_held = ui.input(|input| input.pointer.any_down());
    ui.data_mut(|data| {
        if is_held {
            bounds = *data.get_temp_mut_or(id, bounds)
        } else {
            data.insert_temp(id, bounds);
        }
    });
    let (middle, size) = (bounds[0].midpoint(bounds[1]), (bounds[1] - bounds[0]).max(DVec2::splat(0.01)));
    let place = |point: DVec2| -> Pos2 {
        well.shrink(4.0).clamp(
            area.center() + Vec2::from(((point - middle) / size).as_vec2().to_array()) * area.size() * vec2(1.0, -1.0),
        )
    };
    let origin = place(DVec2::ZERO);
    painter.hline(well.x_range(), origin.y, Stroke::new(1.0, palette.faint));
    if !is_flat {
        painter.vline(origin.x, well.y_range(), Stroke::new(1.0, palette.faint));
    }
    let (now, mut shares) = (trail.last().copied().unwrap_or_default(), vec![0.0; blend.children.len()]);
    blend.share_out(now, |child, share| shares[child] = share as f32);
    let mut labels: Vec<Rect> = Vec::new();
    for (PlacedChild { name, point, .. }, share) in blend.children.iter().zip(shares) {
        let at = place(*point);
        painter.circle(
            at,
            4.0 + 9.0 * share.sqrt(),
            palette.tint(palette.port(0), 0.35),
            Stroke::new(1.0, palette.port(0)),
        );
        let text = paint::one_line(&painter, name, SMALL, palette.text, 80.0);
        let free = [17.0, -17.0]
            .map(|drop| Align2::CENTER_CENTER.anchor_size(pos2(at.x, at.y + drop), text.size()))
            .into_iter()
            .find(|rect| labels.iter().all(|other| !other.intersects(*rect)));
        labels.extend(free.inspect(|rect| painter.galley(rect.min, text, palette.text)));
        let handle = described(ui, Rect::from_center_size(at, Vec2::splat(16.0)), id.with(name), Sense::DRAG, || {
            format!("{name} in {}", blend.name)
        });
        if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.drag_delta() != Vec2::ZERO) {
            let offset = (pointer - area.center()) / area.size().max(Vec2::ONE);
            let to = ((middle + DVec2::new(offset.x.into(), if is_flat { 0.0 } else { -f64::from(offset.y) }) * size)
                * 100.0)
                .round()
                / 100.0;
            if blend.children.iter().all(|child| child.point != to) {
                cx.edit([Edit::set(
                    Key::new(&["blends", &blend.name, "at", name]),
                    if is_flat { to.x.into() } else { list_value(to.to_array()) },
                )]);
            }
        }
        handle.on_hover_text(format!(
            "{name} at {}, with a share of {share:.2}. Drag to move it.",
            if is_flat { point.x.to_string() } else { point.to_string() }
        ));
    }
    painter.add(Shape::line(
        trail.iter().map(|point| place(*point)).collect(),
        Stroke::new(1.5, palette.accent.gamma_multiply(0.6)),
    ));
    painter.add(paint::diamond(place(now), 5.0, palette.accent, Stroke::NONE));
}
