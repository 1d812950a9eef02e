//! The CSV trace that is laid over the take.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{DragValue, Label, PopupCloseBehavior, RichText, ScrollArea, Ui};

use super::curves::lane_for;
use super::lane::{Curve, Drawn};
use super::layout::Layout;
use super::samples::logged;
use super::tracks::Tracks;

use crate::session::Session;
use crate::viewer::context::PanelContext;

/// More tracks than this would leave none of them readable.
const MOST_OWN_TRACKS: usize = 4;

pub(super) fn controls(ui: &mut Ui, cx: &mut PanelContext) {
    let Some(overlay) = &cx.session.overlay else { return };

    // A trace that has just been opened is brought into view, wherever its clock starts.
    if std::mem::replace(&mut cx.view.overlay_number, cx.session.overlay_number) != cx.session.overlay_number {
        cx.view.axis.fit_with_margin(overlay.span());
    }
    ui.horizontal(|ui| {
        ui.scope(|ui| {
            ui.set_max_width(200.0);
            ui.add(Label::new(RichText::new(&overlay.name).strong()).truncate());
        });
        ui.weak("(wide, pale lines)   offset");
        let mut offset = overlay.offset;
        let field = DragValue::new(&mut offset).speed(cx.view.axis.seconds_per_point()).fixed_decimals(3).suffix(" s");
        let field =
            ui.add(field.range(-1e10..=1e10)).accessible_name("Offset").on_hover_text("Added to the file's times");
        let aligned =
            ui.button("Start at the playhead").on_hover_text("Set the offset so that it begins there").clicked();
        if aligned {
            offset = cx.session.playhead.time - overlay.table.times[0];
            cx.view.axis.start = cx.session.playhead.time - 0.1 * cx.view.axis.span;
        }
        if field.changed() || aligned {
            cx.send(move |session| session.overlay.iter_mut().for_each(|overlay| overlay.offset = offset));
        }
        let menu = MenuButton::new("Columns")
            .config(MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside));
        let (button, _) = menu.ui(ui, |ui| {
            let own_tracks =
                overlay.channels.iter().filter(|channel| channel.shown && !channel.shares_a_track()).count();
            ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
                for (index, channel) in overlay.channels.iter().enumerate() {
                    let (mut shown, has_room) =
                        (channel.shown, channel.shares_a_track() || own_tracks < MOST_OWN_TRACKS);
                    if ui.add_enabled_ui(shown || has_room, |ui| ui.checkbox(&mut shown, &channel.name)).inner.changed()
                    {
                        cx.send(move |session| {
                            session.overlay.iter_mut().for_each(|own| own.channels[index].shown = shown)
                        });
                    }
                }
            });
        });
        button.on_hover_text("Choose the columns to plot");
        if overlay.has_clips
            && ui.button("Judge it").on_hover_text("Open it as the game's own run, with findings").clicked()
        {
            cx.send(|session| session.judge_overlay());
        }
        let replay =
            ui.add_enabled(overlay.table.column("keys").is_some(), eframe::egui::Button::new("Replay its keys"));
        let replay =
            replay.on_hover_text("Play its input here, as a new take").on_disabled_hover_text("It has no keys column");
        if replay.clicked() {
            cx.send(Session::replay_overlay);
        }
        if ui.button("Close").on_hover_text("Take the trace off the plots").clicked() {
            cx.send(|session| session.overlay = None);
        }
    });
}

/// Its states, keys and clips' names, as labelled bars.
pub(super) fn words(tracks: &Tracks, layout: &Layout) {
    let Some(overlay) = &tracks.session.overlay else { return };
    let axis = &tracks.axis;
    // One look for each point, however many rows that passes over.
    let row_under = |point: usize| overlay.row_at(axis.time(axis.pixels.min + point as f32));
    let rows: Vec<Option<usize>> = (0..=axis.pixels.span() as usize).map(row_under).collect();
    for &(column, rect) in &layout.words {
        let word = |row: &Option<usize>| row.map_or("", |row| overlay.word(column, row));
        let runs = rows.chunk_by(|a, b| word(a) == word(b)).scan(axis.pixels.min, |x, run| {
            let left = std::mem::replace(x, *x + run.len() as f32);
            Some(([left, *x], tracks.palette.tint(tracks.palette.ghost, 0.26), word(&run[0])))
        });
        super::spans::bars(tracks, rect, runs.filter(|run| !run.2.is_empty()), str::to_owned);
    }
}

pub(super) fn own_tracks(ui: &mut Ui, tracks: &Tracks, layout: &Layout) {
    let Some(overlay) = &tracks.session.overlay else { return };
    for &(index, rect) in &layout.channels {
        let name = &overlay.channels[index].name;
        let Some(samples) = logged(tracks, name) else { continue };
        let curves = vec![Curve { samples, color: tracks.palette.text, drawn: Drawn::Take }];
        lane_for(rect, &curves).plot(ui, tracks, &format!("column {index}"), curves);
    }
}
