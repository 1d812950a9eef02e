//! A clip's events on its own strip.

use std::sync::Arc;

use eframe::egui::{Align2, CursorIcon, DragValue, Sense, Stroke, TextEdit, Ui, lerp, pos2, remap_clamp, vec2};

use crate::controller::ClipId;
use crate::plan::Plan;
use crate::rig::Event;
use crate::setup::{Edit, Key, events_value};
use crate::viewer::context::PanelContext;
use crate::viewer::theme::SMALL;
use crate::viewer::widgets::text_field;
use crate::viewer::widgets::{described, paint, reset_button};

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, plan: &Arc<Plan>, id: ClipId) {
    let palette = cx.palette;
    let (clip, facts) = (plan.clip(id), &plan.character.clips[id.index()]);
    let (start, length) = (facts.start, facts.motion.length);
    let time_at =
        |phase: f64| ((start + phase * length) * 1000.0).round().clamp((start * 1000.0).ceil(), f64::MAX) / 1000.0;
    let time_at = |phase: f64| time_at(phase).min(start + length);
    let key = Key::new(&["clips", &clip.name, "events"]);
    let (mut events, mut chosen) =
        (facts.events.clone(), cx.view.clips.editor.event.filter(|i| *i < facts.events.len()));

    let (strip_id, strip) = ui.allocate_space(vec2(ui.available_width(), 36.0));
    let (inner, painter) = (strip.shrink2(vec2(8.0, 0.0)), ui.painter_at(strip));
    let x_of = |time: f64| lerp(inner.x_range(), ((time - start) / clip.duration) as f32);
    painter.rect_filled(strip, 3.0, palette.well);
    painter.hline(inner.x_range(), strip.top() + 11.0, Stroke::new(1.0, palette.faint));
    let playing = cx.session.frame().base().current().leaves().find(|leaf| leaf.clip == id).map(|leaf| leaf.phase());
    if let Some(phase) = playing {
        painter.vline(lerp(inner.x_range(), phase as f32), strip.y_range(), Stroke::new(1.0, palette.weak));
    }
    for (index, event) in facts.events.iter().enumerate() {
        let (x, color) = (x_of(event.time), if chosen == Some(index) { palette.accent } else { palette.text });
        painter.add(paint::diamond(pos2(x, strip.top() + 11.0), 5.0, color, Stroke::NONE));
        let right = facts.events.get(index + 1).map_or(strip.right(), |next| x_of(next.time) - 8.0);
        let room = strip.with_min_x(x - 5.0).with_max_x(right).shrink2(vec2(0.0, 2.0));
        if room.width() > 20.0 {
            paint::text_in(&painter, room, Align2::LEFT_BOTTOM, &event.name, SMALL, palette.weak);
        }
    }
    // The strip takes the drag, as an event's place in the list changes when it passes another.
    let response = described(ui, strip, strip_id, Sense::CLICK | Sense::DRAG, || "Event strip".into());
    let tip = "Drag an event to move it; double-click to add one";
    let response = response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(tip);
    let mut add_at = None;
    if let Some(at) = response.interact_pointer_pos() {
        let time = time_at(remap_clamp(at.x, inner.x_range(), 0.0..=1.0).into());
        if response.drag_started() || response.clicked() {
            let origin = ui.input(|input| input.pointer.press_origin()).unwrap_or(at);
            let distance = |index: &usize| (x_of(events[*index].time) - origin.x).abs();
            chosen =
                (0..events.len()).filter(|i| distance(i) < 10.0).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        }
        match chosen {
            Some(index) if response.dragged() => events[index].time = time,
            None if response.double_clicked() => add_at = Some(time),
            _ => {}
        }
    }

    ui.horizontal(|ui| {
        if ui.button("Add event").on_hover_text("Add one where the clip is playing, or in its middle").clicked() {
            add_at = Some(time_at(playing.unwrap_or(0.5)));
        }
        let tip = "Put a step event wherever a foot comes down, in place of those there are";
        if ui.button("Place footsteps").on_hover_text(tip).clicked() {
            let steps = plan.footsteps(id);
            if steps.is_empty() {
                cx.send(|session| session.notices.add(crate::session::Level::Info, "No foot comes down in this clip."));
            } else {
                events.retain(|event| !event.name.to_lowercase().contains("step"));
                events.extend(steps);
                chosen = None;
            }
        }
        if reset_button(ui, plan.setup.has(&key), &key, "Back to the model's own events") {
            cx.edit([Edit::reset(key.clone())]);
        }
    });
    if let Some(index) = chosen {
        ui.horizontal(|ui| {
            let field = TextEdit::singleline(&mut events[index].name).desired_width(130.0);
            text_field(ui, field).accessible_name("Event name").on_hover_text("The event's name");
            let field =
                DragValue::new(&mut events[index].time).range(start..=start + length).clamp_existing_to_range(false);
            ui.add(field.speed(0.002).fixed_decimals(3).suffix(" s"))
                .accessible_name("Event time")
                .on_hover_text("Its time");
            if ui.button("Remove").on_hover_text("Remove this event").clicked() {
                events.remove(index);
                chosen = None;
            }
        });
    }
    if let Some(time) = add_at {
        chosen = Some(events.len());
        events.push(Event { time, name: "event".to_owned() });
    }

    let followed = chosen.map(|index| events[index].clone());
    events.sort_by(|a, b| a.time.total_cmp(&b.time));
    cx.view.clips.editor.event = followed.and_then(|followed| events.iter().position(|event| *event == followed));
    if events != facts.events {
        cx.edit([Edit::set(key, events_value(&events))]);
    }
}
