//! The list of controls, and the manual.

pub(super) mod manual;
mod markdown;

use eframe::egui::{Align2, Context, Grid, RichText, Ui, Window};

use crate::player::Keys;
use crate::viewer::actions::{self, Action};
use crate::viewer::context::PanelContext;
use crate::viewer::keyboard::further_key;
use crate::viewer::widgets::heading;

const DRIVING: [(&str, &str); 4] = [
    ("T", "Walk on the spot: the plain crossfade"),
    ("W A S D, arrows", "Move, as seen from the camera"),
    ("Shift", "Run; let go of all to play the run-stop"),
    ("Space", "Jump"),
];
const MOUSE: [(&str, &str); 6] = [
    ("Drag on the tracks", "Scrub"),
    ("Shift+drag", "Select a range, and measure it"),
    ("Ctrl+wheel, pinch", "Zoom at the pointer"),
    ("Right-drag, wheel", "Pan"),
    ("Double-click", "Inspect the fade there"),
    ("Drag, wheel in 3D", "Orbit, zoom"),
];

pub(super) fn show(ctx: &Context, cx: &mut PanelContext) {
    manual::show(ctx);
    let own_keys = cx.session.machine().map(|machine| machine.keys());
    let window = Window::new(actions::HELP.label).collapsible(false).resizable(false).open(&mut cx.view.show_help);
    window.anchor(Align2::CENTER_CENTER, [0.0, 0.0]).show(ctx, |ui| {
        let of = |action: &&Action| (action.shortcut_text(ctx), action.tip);
        ui.horizontal_top(|ui| {
            ui.vertical(|ui| {
                match own_keys {
                    Some(keys) => machine_keys(ui, keys),
                    None => table(ui, "Driving", DRIVING.into_iter()),
                }
                table(ui, "Mouse", MOUSE.into_iter());
                table(ui, "Files and edits", actions::OTHERS.iter().map(of));
            });
            ui.add_space(16.0);
            ui.vertical(|ui| table(ui, "Time", actions::TIME.iter().map(of)));
        });
    });
}

fn table(ui: &mut Ui, title: &str, rows: impl Iterator<Item = (impl Into<String>, &'static str)>) {
    heading(ui, title);
    Grid::new(title).min_col_width(if title == "Time" { 50.0 } else { 124.0 }).show(ui, |ui| {
        for (keys, meaning) in rows {
            ui.label(RichText::new(keys).monospace().strong());
            ui.label(meaning);
            ui.end_row();
        }
    });
}

fn machine_keys(ui: &mut Ui, keys: Keys) {
    heading(ui, "Driving");
    ui.set_max_width(400.0);
    ui.label(format!("Your machine reads: {keys}. W A S D, the arrows and a gamepad's stick give its directions."));
    let is_hidden = |action: &&&Action| {
        action.shortcut.is_some_and(|shortcut| {
            !shortcut.modifiers.any() && further_key(shortcut.logical_key).is_some_and(|key| keys.contains(key))
        })
    };
    for action in actions::TIME.iter().chain(&actions::OTHERS).filter(is_hidden) {
        ui.label(format!(
            "While live, {} is the machine's. {} is in the menus.",
            action.shortcut_text(ui.ctx()),
            action.label
        ));
    }
}
