//! What stands in front of the 3D view: the held keys, what to do next, and notices.

use eframe::egui::Grid;
use eframe::egui::text::LayoutJob;
use eframe::egui::{Align, Align2, Button, Frame, Label, Layout, Rect, RichText, Sense, Stroke, Ui, UiBuilder, vec2};
use std::net::SocketAddr;

use crate::game::Game;
use crate::player::Keys;
use crate::session::{Level, Mode, Session};
use crate::sim::keys_of;
use crate::viewer::context::PanelContext;
use crate::viewer::theme::{BODY, Palette, SMALL};
use crate::viewer::widgets::note;
use crate::viewer::widgets::{described, ends, prose};

const MARGIN: f32 = 8.0;
const CAMERA_BUTTONS_WIDTH: f32 = 125.0;
const FOLDED_ROWS: usize = 3;
const KEY_SIZE: f32 = 22.0;
const KEY_GAP: f32 = 3.0;
/// Each key's column, row and width, in keys.
const CAPS: [(Keys, f32, f32, f32); 7] = [
    (Keys::W, 2.7, 0.0, 1.0),
    (Keys::T, 5.0, 0.0, 1.0),
    (Keys::SHIFT, 0.0, 1.0, 1.7),
    (Keys::A, 1.7, 1.0, 1.0),
    (Keys::S, 2.7, 1.0, 1.0),
    (Keys::D, 3.7, 1.0, 1.0),
    (Keys::SPACE, 5.0, 1.0, 2.0),
];

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, rect: Rect) {
    if cx.session.origin().game().is_none() || keys_of(cx.session.frame()).within(Keys::BUILT_IN) != Keys::NONE {
        keys(ui, cx, keys_area(rect));
    }
    let beside_keys = rect.with_min_x(keys_area(rect).right()).shrink(MARGIN);
    let (rect, has_ghost) = (
        rect.shrink(MARGIN),
        (cx.session.baseline.is_some() || cx.session.others.aligned().is_some()) && cx.view.preferences.ghost,
    );
    // In a narrow view the buttons stand above the keys.
    let bottom = if beside_keys.width() < CAMERA_BUTTONS_WIDTH {
        keys_area(rect).top() + MARGIN - KEY_GAP
    } else {
        rect.bottom()
    };
    let line = |ui: &mut Ui, above: f32| {
        let area = rect.with_min_y(bottom - above - 20.0).with_max_y(bottom - above);
        ui.new_child(UiBuilder::new().max_rect(area).layout(Layout::right_to_left(Align::Center)))
    };
    camera_buttons(&mut line(ui, 0.0), cx);
    if has_ghost {
        let button = Button::new(RichText::new("Side by side").small()).selected(cx.view.preferences.side_by_side);
        cx.view.preferences.side_by_side ^=
            line(ui, 23.0).add(button).on_hover_text("Stand the baseline's ghost beside the character").clicked();
    }
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::top_down(Align::Min)));
    if let Some(listener) = cx.session.link.listener.as_ref().filter(|_| cx.session.is_waiting_for_a_game()) {
        how_to_connect(ui, cx.palette, listener.address);
    } else if let Some(hint) = hint(ui, cx) {
        card(cx.palette, None).show(ui, |ui| ui.add(Label::new(RichText::new(hint).small()).wrap()));
    }
    let loading = cx.session.loading.as_ref().map(|loading| format!("Loading {}…", loading.file()));
    if let Some(text) = loading.or_else(|| cx.view.stage.is_preparing().then(|| "Preparing the meshes…".to_owned())) {
        card(cx.palette, None).show(ui, |ui| ui.horizontal(|ui| (ui.spinner(), ui.add(Label::new(text).truncate()))));
    }
    orphan(ui, cx);
    notices(ui, cx);
}

fn card(palette: &Palette, level: Option<Level>) -> Frame {
    let outline = if level.is_some_and(|level| level != Level::Info) { palette.warning } else { palette.faint };
    let fill = palette.panel.gamma_multiply(if level.is_some() { 1.0 } else { 0.8 });
    Frame::new().fill(fill).stroke(Stroke::new(1.0, outline)).corner_radius(4).inner_margin(vec2(7.0, 4.0))
}

fn hint(ui: &Ui, cx: &PanelContext) -> Option<&'static str> {
    let session = cx.session;
    let changes = session.trace().changes.len();
    let is_trying_keys = session.live.held.without(Keys::SHIFT | keys_of(session.frame())) != Keys::NONE;
    Some(match session.playhead.mode {
        _ if ui.input(|input| !input.raw.hovered_files.is_empty()) => "Drop to open.",
        _ if let Some(game) = session.origin().game() => return hint_for_game(session, game, is_trying_keys),
        _ if session.origin().character().is_none() => {
            "Without the models that it was made with, the plots and the graph show the stored run."
        }
        _ if session.origin().plan().is_some_and(|plan| plan.clip_ids().next().is_none()) => {
            "This model has no clips. Open their files with Ctrl+O."
        }
        Mode::Waiting => "Time waits, as nothing has happened for a minute. A driving key resumes it.",
        Mode::Paused if session.is_at_end() && is_trying_keys => {
            "Paused. P goes on; period runs one tick with these keys."
        }
        Mode::Paused | Mode::Replaying if is_trying_keys => {
            "Rewound, so keys do not drive. Enter takes over from here; End goes live."
        }
        Mode::Live if changes == 0 && session.machine().is_some() => {
            "Your machine is live. F1 lists the keys that it reads."
        }
        Mode::Live if changes == 0 => {
            "Hold T to fade to Walk. Hold W and Shift to run, then let go. F1 lists all keys. \
             For your own game, choose File > Listen."
        }
        Mode::Live
            if changes <= 6 && session.history.next_undo().is_none() && keys_of(session.frame()) == Keys::NONE =>
        {
            "Drag on the tracks below to rewind, then change a setting."
        }
        _ => return None,
    })
}

fn hint_for_game(session: &Session, game: &Game, is_trying_keys: bool) -> Option<&'static str> {
    Some(match session.playhead.mode {
        _ if game.character.is_none() => {
            "The game sends no poses. Open its model, and they are rebuilt from the clips."
        }
        Mode::Waiting => "The game has gone. Its take is kept, and its next run will be a new one.",
        _ if is_trying_keys => "This is your game's own run, so keys here do not drive it.",
        _ if game.is_remixed => "Remixed: the game's switches, under your fades.",
        _ if game.is_rebuilt() => "These poses are rebuilt from the clips, since the file has none.",
        Mode::Paused | Mode::Replaying if game.feed.is_open() => {
            "Rewound. The game is still being recorded; End goes live."
        }
        _ => return None,
    })
}

fn how_to_connect(ui: &mut Ui, palette: &Palette, address: SocketAddr) {
    card(palette, Some(Level::Info)).show(ui, |ui| {
        ui.strong(format!("Waiting for your game on {address}"));
        ui.label("Write your engine's adapter into your project, add it as its README says, and play:");
        let engines = [("Unity", "unity"), ("three.js", "three"), ("Godot 4", "godot"), ("Bevy", "bevy")];
        Grid::new("adapters").show(ui, |ui| {
            for (engine, name) in engines {
                ui.label(engine);
                ui.monospace(format!("fadescope adapter {name} DIR"));
                ui.end_row();
            }
        });
        note(ui, "Any other engine can send a line of JSON a frame, by TCP or WebSocket: see docs/your-game.md.");
    });
}

pub(super) fn keys_area(view: Rect) -> Rect {
    let size = vec2(7.0, 2.0) * (KEY_SIZE + KEY_GAP) - vec2(KEY_GAP, KEY_GAP);
    Align2::LEFT_BOTTOM.align_size_within_rect(size, view.shrink(MARGIN))
}

fn keys(ui: &Ui, cx: &PanelContext, area: Rect) {
    let (palette, held, step) = (cx.palette, keys_of(cx.session.frame()), KEY_SIZE + KEY_GAP);
    let is_read = |key: Keys| key != Keys::T || cx.session.machine().is_none_or(|machine| machine.keys().contains(key));
    for (key, column, row, width) in CAPS.into_iter().filter(|(key, ..)| is_read(*key)) {
        let cap = Rect::from_min_size(area.min + vec2(column, row) * step, vec2(width * step - KEY_GAP, KEY_SIZE));
        let (fill, text) = match held.contains(key) {
            true => (palette.accent, palette.well),
            false => (palette.panel.gamma_multiply(0.75), palette.weak),
        };
        ui.painter().rect_filled(cap, 4.0, fill);
        ui.painter().text(cap.center(), Align2::CENTER_CENTER, key, SMALL, text);
    }
    let further = held.without(Keys::BUILT_IN);
    if further != Keys::NONE {
        ui.painter().text(area.left_top() - vec2(0.0, 4.0), Align2::LEFT_BOTTOM, further, SMALL, palette.accent);
    }
    let label = || if held == Keys::NONE { "No keys held".to_owned() } else { format!("Held: {held}") };
    described(ui, area, ui.scope_id().with("keys"), Sense::hover(), label).on_hover_text("The keys held on this tick");
}

fn camera_buttons(ui: &mut Ui, cx: &mut PanelContext) {
    for (label, turn) in [("Front", 180.0), ("Side", 90.0), ("Back", 0.0)] {
        let button = Button::new(RichText::new(label).small()).fill(cx.palette.panel.gamma_multiply(0.75));
        if ui.add(button).on_hover_text("Turn the camera. W moves away from it.").clicked() {
            cx.view.stage.yaw = cx.session.frame().heading as f32 + turn;
        }
    }
}

fn orphan(ui: &mut Ui, cx: &mut PanelContext) {
    let Some(orphan) = &cx.session.disk.recent_takes.offered else { return };
    card(cx.palette, Some(Level::Info)).show(ui, |ui| {
        ui.label(format!(
            "A take of {:.0} s with {} is left over from {}.",
            orphan.seconds,
            orphan.character,
            orphan.age()
        ));
        ui.horizontal(|ui| {
            let (path, same_path) = (orphan.path.clone(), orphan.path.clone());
            if ui.button("Restore it").on_hover_text("Open that take, with its settings").clicked() {
                cx.send(move |session| session.open(vec![path]));
            }
            if ui.button("Discard it").on_hover_text("Delete that take for good").clicked() {
                cx.send(move |session| session.disk.recent_takes.delete(&same_path));
            }
            if ui.button("Later").on_hover_text("It stays under File > Recent takes").clicked() {
                cx.send(|session| session.disk.recent_takes.offered = None);
            }
        });
    });
}

fn notices(ui: &mut Ui, cx: &mut PanelContext) {
    let (shown, waiting) = cx.session.notices.shown();
    if waiting > 0 {
        card(cx.palette, None).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(format!("{waiting} more will show as you dismiss these."));
                if ui.button("Dismiss all").on_hover_text("Dismiss them unread").clicked() {
                    cx.send(|session: &mut Session| session.notices.dismiss(|_| true));
                }
            })
        });
    }
    for notice in shown {
        let close = |ui: &mut Ui, cx: &mut &mut PanelContext| {
            let button = ui.add(Button::new("×").frame_when_inactive(false)).accessible_name("Dismiss");
            if button.on_hover_text("Dismiss").clicked() {
                let text = notice.text.clone();
                cx.send(move |session: &mut Session| session.notices.dismiss(|other| other.text == text));
            }
        };
        let prefix = match notice.level {
            Level::Info => "",
            Level::Warning => "Warning: ",
            Level::Error => "Error: ",
        };
        let (text, folds) = (format!("{prefix}{}", prose(&notice.text)), notice.level == Level::Warning);
        card(cx.palette, Some(notice.level))
            .show(ui, |ui| ends(ui, &mut &mut *cx, close, |ui, _| ui.vertical(|ui| folded(ui, text, folds))));
    }
}

/// A long warning shows its first rows until it is asked for, so that it does not hide the character.
fn folded(ui: &mut Ui, text: String, folds: bool) {
    let id = ui.scope_id().with(&text);
    let is_open = !folds || ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let mut job = LayoutJob::simple(text, BODY, ui.visuals().text_color(), ui.available_width());
    job.wrap.max_rows = if is_open { usize::MAX } else { FOLDED_ROWS };
    let galley = ui.painter().layout_job(job);
    let is_cut = galley.elided;
    ui.add(Label::new(galley).selectable(true).show_tooltip_when_elided(false));
    if is_cut && ui.small_button("Read all").on_hover_text("Show the rest of this warning").clicked() {
        ui.data_mut(|data| data.insert_temp(id, true));
    }
}
