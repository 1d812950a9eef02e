//! Each blend's points, which can be dragged, with where it is and where it has been.

use eframe::egui::collapsing_header::CollapsingState;
use eframe::egui::{Align2, Pos2, Rect, Sense, Shape, Stroke, Ui, Vec2, vec2};
use glam::DVec2;

use crate::machine::{Blend, Machine, PlacedChild};
use crate::setup::Part;
use crate::viewer::context::PanelContext;
use crate::viewer::theme::SMALL;
use crate::viewer::view::Insight;
use crate::viewer::widgets::{described, fitted, paint};

/// The widths that a label tries, in turn.
const LABEL_WIDTHS: [f32; 3] = [120.0, 76.0, 48.0];

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, machine: &Machine, insight: &Insight) {
    for (blend, trail) in machine.blends.iter().zip(&insight.trails) {
        if blend.by.is_empty() {
            ui.horizontal(|ui| {
                super::fields::edit_link(ui, cx, Part::Blend, &blend.name, &format!("{}, by weights", blend.name))
            });
            continue;
        }
        let by: Vec<&str> = blend.by.iter().map(|by| by.text.as_str()).collect();
        let title = fitted(ui, &format!("{}, by {}", blend.name, by.join(" and ")), ui.available_width() - 30.0);
        let (id, is_open) = (ui.scope_id().with(("blend", &blend.name)), machine.blends.len() <= blend.by.len());
        let header = CollapsingState::load_with_default_open(ui.ctx(), id, is_open);
        let header = header.show_header(ui, |ui| super::fields::edit_link(ui, cx, Part::Blend, &blend.name, &title));
        header.body_unindented(|ui| plot(ui, cx, blend, trail));
    }
}

fn plot(ui: &mut Ui, cx: &mut PanelContext, blend: &Blend, trail: &[DVec2]) {
    let (palette, is_flat) = (cx.palette, blend.by.len() == 1);
    let height = if is_flat { 64.0 } else { (120.0 + 10.0 * blend.children.len() as f32).clamp(174.0, 320.0) };
    let (id, well) = ui.allocate_space(vec2(ui.available_width(), height));
    let (painter, area) = (ui.painter_at(well), well.shrink2(vec2(if is_flat { 40.0 } else { 70.0 }, 27.0)));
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
    blend.share_out_at(now, |child, share| shares[child] = share as f32);

    for (PlacedChild { name, point, .. }, share) in blend.children.iter().zip(shares) {
        let at = place(*point);
        painter.circle(
            at,
            4.0 + 9.0 * share.sqrt(),
            palette.tint(palette.port(0), 0.35),
            Stroke::new(1.0, palette.port(0)),
        );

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
                cx.edit([super::blend_editor::placed(blend, blend.by.len(), name, to)]);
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
    let names = without_common_start(blend.children.iter().map(|child| child.name.as_str()).collect());
    let mut taken: Vec<Rect> =
        blend.children.iter().map(|child| Rect::from_center_size(place(child.point), Vec2::splat(10.0))).collect();
    for (child, name) in blend.children.iter().zip(names) {
        // A label that finds no room even when it is shortened is left to the tooltip.
        let mut sizes =
            LABEL_WIDTHS.into_iter().map(|width| paint::one_line(&painter, name, SMALL, palette.text, width));
        if let Some((rect, text)) =
            sizes.find_map(|text| Some((room_beside(place(child.point), text.size(), well, &taken)?, text)))
        {
            painter.galley(rect.min, text, palette.text);
            taken.push(rect.expand2(vec2(3.0, 0.0)));
        }
    }
}

/// `HumanoidWalk` and `HumanoidRun` are `Walk` and `Run`.
fn without_common_start(names: Vec<&str>) -> Vec<&str> {
    let begins_a_word = |name: &str, at: usize| {
        let (before, after) = name.split_at(at);
        after.starts_with(char::is_alphabetic)
            && (before.ends_with([' ', '_', '-', '|', '.'])
                || (before.ends_with(char::is_lowercase) && after.starts_with(char::is_uppercase)))
    };
    let [first, _, ..] = names[..] else { return names };
    let is_shared = |at: &usize| names.iter().all(|name| name.starts_with(&first[..*at]) && begins_a_word(name, *at));
    let start = first.char_indices().map(|(at, _)| at).rfind(is_shared).unwrap_or(0);
    names.iter().map(|name| &name[start..]).collect()
}

/// A place next to a point that is within the well and clear of what is taken.
fn room_beside(point: Pos2, size: Vec2, well: Rect, taken: &[Rect]) -> Option<Rect> {
    let sides = [
        (Align2::CENTER_TOP, vec2(0.0, 12.0)),
        (Align2::CENTER_BOTTOM, vec2(0.0, -12.0)),
        (Align2::LEFT_CENTER, vec2(14.0, 0.0)),
        (Align2::RIGHT_CENTER, vec2(-14.0, 0.0)),
        (Align2::LEFT_TOP, vec2(-4.0, 12.0)),
        (Align2::RIGHT_TOP, vec2(4.0, 12.0)),
        (Align2::LEFT_BOTTOM, vec2(-4.0, -12.0)),
        (Align2::RIGHT_BOTTOM, vec2(4.0, -12.0)),
    ];
    let mut places = sides.into_iter().map(|(anchor, offset)| anchor.anchor_size(point + offset, size));
    places.find(|rect| well.contains_rect(*rect) && taken.iter().all(|other| !other.intersects(*rect)))
}
