//! What runs across all tracks: the grid, the selection, the playhead and the markers.

use eframe::egui::{Align2, Key, Popup, PopupCloseBehavior, Rect, Sense, Stroke, TextEdit, Ui, Vec2, pos2, vec2};

use super::layout::Layout;
use super::tracks::Tracks;
use crate::plotting::time_marks;
use crate::text::count;
use crate::trace::Transition;
use crate::viewer::context::PanelContext;
use crate::viewer::theme::{DIGITS, SMALL};
use crate::viewer::widgets::text_field;
use crate::viewer::widgets::{described, paint};

pub(super) fn background(tracks: &Tracks, layout: &Layout, inspected: Option<Transition>) {
    let (painter, palette) = (&tracks.painter, tracks.palette);
    layout.wells().for_each(|well| _ = painter.rect_filled(well, 0.0, palette.well));
    if let Some(fade) = inspected {
        let span = tracks.axis.x(tracks.trace.time(fade.tick) - tracks.trace.clock.step(fade.tick))
            ..=tracks.x((fade.tick + fade.ticks).max(1) - 1);
        let rect = Rect::from_x_y_ranges(span, layout.weights.y_range());
        painter.rect_filled(rect, 0.0, palette.text.gamma_multiply(0.07));
    }
    for (time, label) in time_marks([tracks.axis.start, tracks.axis.end()], 80.0 * tracks.axis.seconds_per_point()) {
        let x = tracks.axis.x(time);
        painter.vline(
            x,
            layout.ruler.top() + 1.0..=layout.all.bottom(),
            Stroke::new(1.0, palette.faint.gamma_multiply(0.6)),
        );
        let label = painter.layout_no_wrap(label, DIGITS, palette.weak);
        if x + 4.0 + label.size().x < layout.all.right() {
            painter.galley(pos2(x + 4.0, layout.ruler.top()), label, palette.weak);
        }
    }
}

pub(super) fn foreground(tracks: &Tracks, layout: &Layout) {
    let (painter, palette, session) = (&tracks.painter, tracks.palette, tracks.session);
    for x in session
        .take
        .markers
        .iter()
        .map(|marker| tracks.axis.x(marker.time))
        .filter(|x| layout.all.x_range().contains(*x))
    {
        painter.vline(
            x,
            layout.markers.top()..=layout.all.bottom(),
            Stroke::new(1.0, palette.warning.gamma_multiply(0.7)),
        );
    }
    if let Some(recorder) = &session.disk.recorder {
        let recorded = tracks.x(recorder.first_tick())..=tracks.x(tracks.trace.len());
        painter.hline(recorded, layout.ruler.bottom(), Stroke::new(3.0, palette.accent));
    }
    if let Some([from, to]) = session.playhead.range {
        let rect = Rect::from_x_y_ranges(
            tracks.axis.x(from)..=tracks.axis.x(to),
            layout.selection.top()..=layout.all.bottom(),
        );
        painter.rect_filled(rect, 0.0, palette.accent.gamma_multiply(0.1));
        for x in [rect.left(), rect.right()] {
            painter.vline(x, rect.y_range(), Stroke::new(1.0, palette.accent));
        }
    }
    let x = tracks.axis.x(session.playhead.time);
    painter.vline(x, layout.ruler.bottom()..=layout.all.bottom(), Stroke::new(1.3, palette.text));
    painter.add(paint::triangle(pos2(x, layout.ruler.bottom() - 2.0), 3.5, Vec2::DOWN, palette.text));
}

/// How long the selection is, and how far the character gets in it.
pub(super) fn measure(tracks: &Tracks, layout: &Layout) {
    let (painter, palette, session) = (&tracks.painter, tracks.palette, tracks.session);
    let Some(([from, to], ticks)) = session.playhead.range.zip(session.selected_ticks()) else { return };
    let (first, last) = (tracks.trace.frame(ticks.start), tracks.trace.frame(ticks.end - 1));
    let (apart, looping) = ((last.x - first.x).hypot(last.z - first.z), session.playhead.looping);
    let text = format!("{:.3} s · {} · {apart:.2} m", to - from, count(ticks.len() - 1, "tick"));
    let label = painter.layout_no_wrap(text + if looping { " · looping" } else { "" }, DIGITS, palette.text);
    let seen = layout.selection.intersect(Rect::everything_right_of(tracks.axis.x(from)).with_max_x(tracks.axis.x(to)));
    if seen.width() >= 0.0 {
        let half = label.size().x / 2.0 + 5.0;
        let middle = seen.center().x.min(layout.ruler.right() - half).max(layout.ruler.left() + half);
        let plate = Rect::from_center_size(pos2(middle, seen.center().y), vec2(2.0 * half, seen.height()));
        painter.rect_filled(plate, 2.0, palette.tint(palette.accent, 0.3));
        painter.galley(plate.center() - label.size() / 2.0, label, palette.text);
    }
}

pub(super) fn markers(ui: &Ui, cx: &mut PanelContext, tracks: &Tracks, layout: &Layout) {
    let (markers, palette) = (&tracks.session.take.markers, tracks.palette);
    let in_view = markers.iter().enumerate().filter(|(_, m)| (tracks.axis.start..tracks.axis.end()).contains(&m.time));
    for (index, marker) in in_view {
        let x = tracks.axis.x(marker.time);
        let room = markers.get(index + 1).map_or(160.0, |next| (tracks.axis.x(next.time) - x - 10.0).clamp(0.0, 160.0));
        let label = paint::one_line(&tracks.painter, &marker.name, SMALL, palette.well, room);
        let flag = Rect::from_min_size(pos2(x, layout.markers.top()), vec2(label.size().x + 8.0, 15.0));
        tracks.painter.rect_filled(flag, 2.0, palette.warning);
        tracks.painter.galley(flag.center() - label.size() / 2.0, label, palette.well);

        let response = described(ui, flag, ui.scope_id().with(("marker", index)), Sense::CLICK | Sense::DRAG, || {
            marker.name.clone()
        });
        let (response, time) = (response.on_hover_text("Click to go there, rename it or remove it"), marker.time);
        if response.clicked() {
            cx.send(move |session| session.seek(time));
        }
        Popup::menu(&response).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            let mut edited = markers.clone();
            let field = text_field(ui, TextEdit::singleline(&mut edited[index].name)).accessible_name("Marker name");
            let removed = ui.button("Remove").on_hover_text("Remove this marker").clicked();
            field.request_focus();
            if removed || ui.input(|input| input.key_pressed(Key::Enter)) {
                ui.close();
            }
            if removed {
                edited.remove(index);
                cx.send(|session| session.set_markers("remove a marker", edited));
            } else if field.changed() {
                cx.send(|session| session.set_markers("rename a marker", edited));
            }
        });
    }
    if tracks.trace.len() <= 1 && tracks.session.shown_log().is_none() && !tracks.session.playhead.is_moving() {
        tracks.painter.text(layout.weights.center(), Align2::CENTER_CENTER, "Press P to start.", SMALL, palette.weak);
    }
}
