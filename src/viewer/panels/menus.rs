use eframe::egui::{Button, Theme, ThemePreference, Ui, ViewportCommand};

use super::Tab;
use crate::files::file_name;
use crate::session::examples::EXAMPLES;
use crate::trace::export::Format;
use crate::viewer::actions::{self, Action};
use crate::viewer::dialogs::Purpose;
use crate::viewer::state::Cx;

pub(super) fn show(ui: &mut Ui, cx: &mut Cx) {
    ui.menu_button("File", |ui| file(ui, cx));
    ui.menu_button("Edit", |ui| edit(ui, cx));
    ui.menu_button("Time", |ui| actions::TIME.into_iter().for_each(|action| item(ui, cx, action)));
    ui.menu_button("View", |ui| view(ui, cx));
    ui.menu_button("Help", |ui| help(ui, cx));
}

fn item(ui: &mut Ui, cx: &mut Cx, action: &Action) {
    named_item(ui, cx, action, action.label);
}

fn named_item(ui: &mut Ui, cx: &mut Cx, action: &Action, label: &str) {
    if ui.add(Button::new(label).shortcut_text(action.shortcut_text(ui.ctx()))).on_hover_text(action.tip).clicked() {
        cx.act(action);
    }
}

fn file(ui: &mut Ui, cx: &mut Cx) {
    item(ui, cx, &actions::OPEN);
    ui.menu_button("Open recent", |ui| {
        if cx.session.recent.is_empty() {
            ui.weak("Files that you open are listed here.");
        }
        for files in cx.session.recent.clone() {
            let names: Vec<String> = files.iter().map(|file| file_name(file)).collect();
            let paths: Vec<String> = files.iter().map(|file| file.display().to_string()).collect();
            if ui.button(names.join(", ")).on_hover_text(paths.join("\n")).clicked() {
                cx.send(|session| session.open(files));
            }
        }
    });
    item(ui, cx, &actions::ADD_CLIPS);
    item(ui, cx, &actions::NEW_TAKE);
    ui.separator();
    item(ui, cx, &actions::SAVE_SETUP);
    item(ui, cx, &actions::SAVE_SETUP_AS);
    ui.separator();
    ui.weak(if cx.session.playhead.range.is_some() { "Export the selection as" } else { "Export the whole take as" });
    let export = |format, embed| Purpose::Export { format, embed };
    let exports = [
        ("Recording…", "Replays exactly wherever the models are (.fade)", export(Format::Recording, false)),
        ("Recording with models…", "One file to send to a colleague (.fade)", export(Format::Recording, true)),
        ("CSV trace…", "One row a tick (.csv)", export(Format::Csv, false)),
        ("Input script…", "The keys alone, to make a test case of (.keys)", export(Format::Keys, false)),
        ("Perfetto trace…", "Chrome trace events (.json)", export(Format::ChromeTrace, false)),
        ("SVG plots…", "The plots as a drawing (.svg)", export(Format::Svg, false)),
        ("PNG of the timeline…", "The tracks as they are shown now (.png)", Purpose::Picture),
    ];
    for (label, tip, purpose) in exports {
        if ui.button(label).on_hover_text(tip).clicked() {
            cx.view.dialogs.ask(purpose);
        }
    }
    ui.separator();
    if ui.button("Quit").on_hover_text("Unsaved settings are offered back at the next launch").clicked() {
        ui.ctx().send_viewport_cmd(ViewportCommand::Close);
    }
}

fn edit(ui: &mut Ui, cx: &mut Cx) {
    let history = &cx.session.history;
    for (action, step) in [(&actions::UNDO, history.next_undo()), (&actions::REDO, history.next_redo())] {
        let label = format!("{} {}", action.label, crate::text::shortened(step.unwrap_or_default(), 44));
        ui.add_enabled_ui(step.is_some(), |ui| named_item(ui, cx, action, label.trim()));
    }
    ui.separator();
    item(ui, cx, &actions::PIN);
}

fn view(ui: &mut Ui, cx: &mut Cx) {
    let shown = &mut cx.view.preferences;
    ui.checkbox(&mut shown.skeleton, "Skeleton").on_hover_text("Draw the joints over the character");
    ui.checkbox(&mut shown.path, "Path").on_hover_text("Draw the path that it has walked");
    ui.checkbox(&mut shown.footprints, "Footprints").on_hover_text("Draw each foot contact; a slide is red");
    ui.checkbox(&mut shown.ghost, "Baseline ghost").on_hover_text("Draw the character under the pinned settings");
    ui.checkbox(&mut shown.side_by_side, "Ghost side by side")
        .on_hover_text("Stand the ghost beside the character, not within it");
    ui.checkbox(&mut shown.onion_skins, "Onion skins").on_hover_text("Draw poses across the inspected fade");
    ui.separator();
    let current = ui.ctx().options(|options| options.theme_preference);
    let themes =
        [("Dark", Theme::Dark.into()), ("Light", Theme::Light.into()), ("As the system", ThemePreference::System)];
    for (label, theme) in themes {
        if ui.radio(current == theme, label).on_hover_text("The window's colours").clicked() {
            ui.ctx().set_theme(theme);
        }
    }
    ui.separator();
    eframe::egui::gui_zoom::zoom_menu_buttons(ui);
}

fn help(ui: &mut Ui, cx: &mut Cx) {
    item(ui, cx, &actions::HELP);
    ui.separator();
    ui.weak("Examples");
    for example in &EXAMPLES {
        let tip = "Opens a take from the guide, on the bundled character. Undo brings yours back.";
        if ui.button(example.title).on_hover_text(tip).clicked() {
            cx.commands.push(Box::new(|session, view| {
                session.open_example(example);
                view.axis.fit_with_margin(session.extent());
                view.follow_take(session);
                (view.tab, view.findings.only) = (Tab::Findings, Some(example.kind));
            }));
        }
    }
    ui.separator();
    ui.weak(concat!("fadescope ", env!("CARGO_PKG_VERSION")));
}
