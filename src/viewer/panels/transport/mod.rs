//! The top bar's time controls, and what stands at its right.

mod warnings;

use eframe::egui::{Align, Button, ComboBox, Layout, Rect, RichText, Ui, Vec2, vec2};

use crate::session::Mode;
use crate::session::Visit;
use crate::text::shortened;
use crate::viewer::actions::{self, Action, SPEEDS};
use crate::viewer::context::PanelContext;
use crate::viewer::widgets::{action_button, paint};

/// A part of an icon, with its distance from the middle.
#[derive(Clone, Copy)]
enum Glyph {
    Bar(f32),
    Triangle(f32, Vec2),
}

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext) {
    let session = cx.session;
    ui.reset_style();
    ui.add_space(48.0);
    let is_over = session.origin().game().is_some_and(|game| !game.feed.is_open());
    let is_live = session.playhead.mode == Mode::Live;
    let text = if is_live {
        RichText::new("● Live").color(cx.palette.accent)
    } else {
        RichText::new(if is_over { "To the end" } else { "Go live" })
    };
    let live = ui.add(Button::new(text).min_size(vec2(62.0, 0.0)));
    if live.on_hover_text(actions::LIVE.tooltip(ui.ctx())).clicked() {
        cx.act(&actions::LIVE);
    }

    use Glyph::{Bar, Triangle};
    let (left, right) = (Vec2::LEFT, Vec2::RIGHT);
    let pause = if session.playhead.is_moving() { &[Bar(-2.5), Bar(2.5)][..] } else { &[Triangle(0.5, right)] };
    icon(ui, cx, &actions::PREVIOUS, &[Triangle(-4.0, left), Triangle(4.0, left)]);
    icon(ui, cx, &actions::STEP_BACK, &[Triangle(-2.5, left), Bar(5.0)]);
    icon(ui, cx, &actions::PAUSE, pause);
    icon(ui, cx, &actions::STEP_FORWARD, &[Bar(-5.0), Triangle(2.5, right)]);
    icon(ui, cx, &actions::NEXT, &[Triangle(-4.0, right), Triangle(4.0, right)]);

    let speed = session.playhead.speed;
    let combo = ComboBox::from_id_salt("speed").selected_text(format!("{speed}×")).width(60.0).show_ui(ui, |ui| {
        for option in SPEEDS {
            if ui.selectable_label(option == speed, format!("{option}×")).clicked() {
                cx.send(move |session| session.playhead.speed = option);
            }
        }
    });
    combo.response.accessible_name("Playback speed").on_hover_text("Slow motion, live too (- and =)");
    let tick = session.tick();
    // A game's trace may reach beyond the take.
    let time =
        if session.playhead.is_live() || (session.start_time()..=session.end_time()).contains(&session.playhead.time) {
            session.trace().time(tick)
        } else {
            session.playhead.time
        };
    ui.monospace(format!("{time:8.3} s · tick {tick:<6}")).on_hover_text("The playhead");
    if !session.is_at_end() && session.take.is_driven() {
        action_button(ui, cx, &actions::TAKE_OVER, false);
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        record(ui, cx);
        warnings::show(ui, cx);
        visits(ui, cx);
    });
}

fn icon(ui: &mut Ui, cx: &mut PanelContext, action: &Action, glyphs: &[Glyph]) {
    let button = ui.add(Button::new("").min_size(vec2(28.0, 0.0))).accessible_name(action.label);
    let (at, color) = (|offset: f32| button.rect.center() + vec2(offset, 0.0), cx.palette.text);
    for glyph in glyphs {
        match *glyph {
            Glyph::Bar(x) => ui.painter().rect_filled(Rect::from_center_size(at(x), vec2(2.5, 9.0)), 0.0, color),
            Glyph::Triangle(x, towards) => ui.painter().add(paint::triangle(at(x), 4.2, towards, color)),
        };
    }
    if button.on_hover_ui(|ui| drop(ui.label(action.tooltip(ui.ctx())))).clicked() {
        cx.act(action);
    }
}

fn record(ui: &mut Ui, cx: &mut PanelContext) {
    let recorder = cx.session.disk.recorder.as_ref();
    let label = if recorder.is_some() { "■ Stop recording" } else { "● Record" };
    let button = ui.add(Button::new(label).selected(recorder.is_some()));
    if button.on_hover_text(actions::RECORD.tooltip(ui.ctx())).clicked() {
        cx.act(&actions::RECORD);
    }
    if let Some(recorder) = recorder {
        let trace = cx.session.trace();
        ui.monospace(format!("{:.1} s", trace.clock.between(recorder.first_tick().min(trace.len()), trace.len())));
        ui.add(eframe::egui::Label::new(RichText::new(crate::files::file_name(recorder.path())).weak()).truncate());
    }
}

/// The characters that have connected, the latest first.
fn visits(ui: &mut Ui, cx: &mut PanelContext) {
    let (link, shown) = (&cx.session.link, cx.session.shown_visit());
    let label = |visit: &Visit| {
        let state = if visit.is_open() { "live" } else { "ended" };
        format!("{}. {} ({state})", visit.guest.number, shortened(&visit.name, 22))
    };
    if link.visits.is_empty() {
        return;
    }
    let text = shown.map_or("Your game's takes".to_owned(), |shown| label(&link.visits[shown]));
    let combo = ComboBox::from_id_salt("visits")
        .selected_text(text)
        .width(ui.available_width().min(190.0))
        .truncate()
        .height(420.0);
    let combo = combo.show_ui(ui, |ui| {
        for (index, visit) in link.visits.iter().enumerate().rev() {
            if ui.selectable_label(shown == Some(index), label(visit)).clicked() && shown != Some(index) {
                cx.send(move |session| session.show_visit(index));
            }
        }
    });
    combo
        .response
        .accessible_name("Character")
        .on_hover_text("Each connection is a take. All go on recording, whichever is shown.");
}
