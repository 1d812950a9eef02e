//! The list of transitions, and the one under inspection.

use eframe::egui::{Align2, RichText, ScrollArea, Ui, vec2};

use crate::character::Character;
use crate::origin::PairSettings;
use crate::setup::{Limits, Setting, Start};
use crate::trace::Transition;
use crate::viewer::actions;
use crate::viewer::context::PanelContext;
use crate::viewer::theme::{BODY, DIGITS, SMALL};
use crate::viewer::widgets::form::{Form, labelled};
use crate::viewer::widgets::{action_button, ends, heading, list_row, note, paint, picker, title};

const ROW_HEIGHT: f32 = 18.0;
const NO_JOINT: &str = "(none)";

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext) {
    let inspected = cx.view.inspected(cx.session);
    if cx.session.trace().changes.len() == 0 {
        note(
            ui,
            match cx.session.origin().game() {
                Some(_) => "No transition yet. Each switch among the `clips` that the game sends is listed here.",
                None => "No transition yet. Hold T or W, and each switch of the mixer is listed here.",
            },
        );
        return;
    }
    note(ui, "Choose a transition to zoom to it and edit it.");
    let Some(fade) = inspected else {
        return list(ui, cx, None, f32::INFINITY);
    };
    list(ui, cx, Some(fade.index), (ui.available_height() - 450.0).max(ROW_HEIGHT * 4.5));
    ui.separator();
    ScrollArea::vertical().id_salt("inspector").auto_shrink(false).show(ui, |ui| {
        ui.set_max_width(ui.available_width() - 6.0);
        facts(ui, cx, &fade);
        settings(ui, cx, &fade);
        cx.session.origin().character().into_iter().for_each(|character| display(ui, cx, character, &fade));
    });
}

fn list(ui: &mut Ui, cx: &mut PanelContext, inspected: Option<usize>, height: f32) {
    let (trace, palette) = (cx.session.trace(), cx.palette);
    let mut area = ScrollArea::vertical().id_salt("fades").max_height(height).auto_shrink([false, true]);
    let id = ui.scope_id().with("last inspected");
    if ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), inspected)) != inspected {
        let middle = inspected.map_or(0.0, |index| (index as f32 + 0.5) * ROW_HEIGHT - height / 2.0);
        area = area.vertical_scroll_offset(middle.max(0.0));
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        area.stick_to_bottom(inspected.is_none()).show_rows(ui, ROW_HEIGHT, trace.changes.len(), |ui, rows| {
            for index in rows {
                let ((tick, change), fade) = (trace.changes[index], trace.transition(index));
                let name = match fade {
                    Some(fade) => trace.legend.switch_name(&fade.switch),
                    None => format!("{}, same node", trace.legend.change_name(&change)),
                };
                let time = format!("{:7.2} s", trace.time(tick));
                let row = list_row(ui, ROW_HEIGHT, inspected == Some(index), || format!("{name} at {}", time.trim()));
                let (inner, painter) =
                    (row.rect.shrink2(vec2(2.0, 0.0)).with_max_x(row.rect.right() - 10.0), ui.painter());
                let left =
                    paint::text_in(painter, inner, Align2::LEFT_CENTER, &time, DIGITS, palette.weak).right() + 8.0;
                let remark = if fade.is_some_and(|fade| fade.cut_short_at.is_some()) { "cut short" } else { "" };
                let right = paint::text_in(painter, inner, Align2::RIGHT_CENTER, remark, SMALL, palette.warning).left();
                let color = if fade.is_some() { palette.text } else { palette.weak };
                paint::text_in(
                    painter,
                    inner.with_min_x(left).with_max_x(right),
                    Align2::LEFT_CENTER,
                    &name,
                    BODY,
                    color,
                );
                match fade {
                    _ if !row.on_hover_text(trace.legend.reason(&change)).clicked() => {}
                    Some(fade) => cx.inspect(fade),
                    None => cx.send(move |session| session.seek(session.trace().time(tick))),
                }
            }
        });
    });
}

fn facts(ui: &mut Ui, cx: &mut PanelContext, fade: &Transition) {
    let (trace, switch) = (cx.session.trace(), &fade.switch);
    let looping =
        |ui: &mut Ui, cx: &mut PanelContext| action_button(ui, cx, &actions::LOOP, cx.session.playhead.looping);
    ends(ui, cx, looping, |ui, _| title(ui, &trace.legend.switch_name(switch)));
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let port = |port: usize| RichText::new(format!("port {port}")).small().color(cx.palette.port(port));
        ui.label(port(trace.outgoing_port(fade)));
        ui.small("→");
        ui.label(port(fade.port));
        ui.small(format!("at {:.3} s, tick {}", trace.time(fade.tick), fade.tick));
    });
    let (planned, ran) = (switch.fade.duration, trace.clock.between(fade.tick, fade.tick + fade.ticks));
    let length = match fade.cut_short_at {
        _ if planned == 0.0 => "A hard cut.".to_owned(),
        Some(weight) => format!("Planned {planned:.3} s; cut short after {ran:.3} s, at weight {weight:.2}."),
        None => format!("Planned {planned:.3} s; ran {ran:.3} s, {}.", crate::text::count(fade.ticks, "tick")),
    };
    let interrupted = switch.interrupted_at.map(|weight| format!("\nIt interrupted a fade at weight {weight:.2}."));
    ui.small(format!("Cause: {}.\n{length}{}", trace.reason(fade), interrupted.unwrap_or_default()));
}

fn settings(ui: &mut Ui, cx: &mut PanelContext, fade: &Transition) {
    let Some(PairSettings { table, fade: rule, start, length }) =
        cx.session.origin().pair_settings(cx.session.trace(), fade)
    else {
        return;
    };
    let is_in_seconds = cx.session.trace().legend.times_are_seconds;
    let is_pair = table.0.len() > 1;
    heading(ui, if is_pair { "This pair's fade" } else { "Every fade" });
    let mut form = Form { ui, cx, table };
    form.fade(&rule);
    if !is_pair {
        return;
    }
    let tip = Setting::of(&form.table.child("start").parts()).map_or("", |setting| setting.help);
    form.row("start", tip, |ui, (name, tip)| {
        let mut matched = start == Start::Match;
        if ui.checkbox(&mut matched, "match").on_hover_text(tip).changed() {
            return Some(if matched { "match".into() } else { 0.0.into() });
        }
        let mut seconds = fade.switch.fade.start * if is_in_seconds { 1.0 } else { length };
        let field = eframe::egui::DragValue::new(&mut seconds).range(0.0..=length.min(Limits::DURATION.max));
        let field = field.clamp_existing_to_range(false).speed(0.005).fixed_decimals(3).suffix(" s");
        let field = ui.add_enabled(!matched, field).accessible_name(name).on_hover_text(tip);
        field.changed().then(|| ((seconds * 1000.0).round() / 1000.0).into())
    });
}

fn display(ui: &mut Ui, cx: &mut PanelContext, character: &Character, fade: &Transition) {
    heading(ui, "In the 3D view");
    let mut ports = [cx.session.trace().outgoing_port(fade), fade.port];
    ports.sort_unstable();
    let (view, palette) = (&mut *cx.view, cx.palette);
    labelled(ui, "Pose", "The mixer's output, or what one port alone would show", |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.selectable_value(&mut view.solo_port, None, "Output").on_hover_text("The blended pose");
        for port in ports {
            let text = RichText::new(format!("Port {port}")).color(palette.port(port));
            ui.selectable_value(&mut view.solo_port, Some(port), text).on_hover_text("This port's pose alone");
        }
    });
    let tip = "Five poses across the fade, from the old port's colour to the new one's";
    labelled(ui, "Onion skins", tip, |ui| {
        ui.checkbox(&mut view.preferences.onion_skins, "").accessible_name("Onion skins").on_hover_text(tip)
    });
    let (nodes, tip) = (&character.body.rig.skeleton.nodes, "Draw a joint's trail, and plot its speed");
    labelled(ui, "Follow a joint", tip, |ui| {
        let options = [NO_JOINT].into_iter().chain(nodes.iter().map(|node| node.name.as_str()));
        if let Some(chosen) = picker(ui, "Joint", tip, view.joint.name.as_deref().unwrap_or(NO_JOINT), options) {
            view.joint.name = chosen.checked_sub(1).map(|index| nodes[index].name.clone());
        }
    });
}
