use eframe::egui::{Button, ScrollArea, Theme, ThemePreference, Ui, ViewportCommand};

use crate::files::file_name;
use crate::formats::export::Format;
use crate::session::Beside;
use crate::session::DISK_BUDGET;
use crate::session::examples::EXAMPLES;
use crate::session::examples::MACHINE_EXAMPLES;
use crate::viewer::actions::{self, Action};
use crate::viewer::context::PanelContext;
use crate::viewer::view::{Purpose, Tab};

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext) {
    ui.menu_button("File", |ui| file(ui, cx));
    ui.menu_button("Edit", |ui| edit(ui, cx));
    ui.menu_button("Time", |ui| actions::TIME.into_iter().for_each(|action| item(ui, cx, action)));
    ui.menu_button("View", |ui| view(ui, cx));
    ui.menu_button("Help", |ui| help(ui, cx));
}

fn item(ui: &mut Ui, cx: &mut PanelContext, action: &Action) {
    named_item(ui, cx, action, action.label);
}

fn named_item(ui: &mut Ui, cx: &mut PanelContext, action: &Action, label: &str) {
    if ui.add(Button::new(label).shortcut_text(action.shortcut_text(ui.ctx()))).on_hover_text(action.tip).clicked() {
        cx.act(action);
    }
}

fn file(ui: &mut Ui, cx: &mut PanelContext) {
    item(ui, cx, &actions::OPEN);
    item(ui, cx, &actions::OPEN_FOLDER);
    ui.menu_button("Open recent", |ui| {
        if cx.session.disk.recent_files.is_empty() {
            ui.weak("Files that you open are listed here.");
        }
        for files in cx.session.disk.recent_files.clone() {
            let names: Vec<String> = files.iter().map(|file| file_name(file)).collect();
            let paths: Vec<String> = files.iter().map(|file| file.display().to_string()).collect();
            if ui.button(names.join(", ")).on_hover_text(paths.join("\n")).clicked() {
                cx.send(|session| session.open(files));
            }
        }
    });
    ui.menu_button("Recent takes", |ui| recent_takes(ui, cx));
    if ui.button("Compare with…").on_hover_text("Hold an earlier run against this one, by transition").clicked() {
        cx.view.dialogs.ask(Purpose::Beside(Beside::Comparing));
    }
    item(ui, cx, &actions::ADD_CLIPS);
    item(ui, cx, &actions::NEW_TAKE);
    named_item(
        ui,
        cx,
        &actions::LISTEN,
        if cx.session.link.listener.is_some() { "Stop listening" } else { actions::LISTEN.label },
    );
    ui.separator();
    item(ui, cx, &actions::SAVE_SETUP);
    item(ui, cx, &actions::SAVE_SETUP_AS);
    item(ui, cx, &actions::SAVE_CLIPS);
    ui.separator();
    exports(ui, cx);
    ui.separator();
    if ui
        .button("Quit")
        .on_hover_text("Your takes stay under Recent takes, and unsaved settings are offered back")
        .clicked()
    {
        ui.ctx().send_viewport_cmd(ViewportCommand::Close);
    }
}

/// For a person, for fadescope, and for other programs.
fn exports(ui: &mut Ui, cx: &mut PanelContext) {
    let export = |format| Purpose::Export { format, embed: false };
    let share = [
        (
            "Page of findings…",
            "Plays each finding in 3D, in any browser. It holds the character's mesh. (.html)",
            Purpose::Page { holds_mesh: true },
        ),
        ("Page without the mesh…", "The same, with a stick figure (.html)", Purpose::Page { holds_mesh: false }),
        ("Drawing of the plots…", "The weights, params and events (.svg)", export(Format::Svg)),
        ("Picture of the timeline…", "The tracks as they are shown now (.png)", Purpose::Picture),
    ];
    let recording = [
        (
            "With the models…",
            "One file to send to a colleague (.fade)",
            Purpose::Export { format: Format::Recording, embed: true },
        ),
        ("Without the models…", "Replays exactly wherever the models are (.fade)", export(Format::Recording)),
    ];
    let data = [
        ("Trace…", "One row a tick (.csv)", export(Format::Csv)),
        ("JSON lines…", "Every joint and weight of every frame, as JSON lines (.capture)", export(Format::Capture)),
        ("Baked clip…", "The model with the take as its clip, for Blender or an engine (.glb)", export(Format::Glb)),
        ("Input script…", "The keys alone, to make a test case of (.keys)", export(Format::Keys)),
        ("Perfetto events…", "Chrome's event format (.json)", export(Format::ChromeTrace)),
    ];
    ui.weak(if cx.session.playhead.range.is_some() { "The selection" } else { "The whole take" });
    for (menu, items) in [("Share", &share[..]), ("Recording", &recording), ("Data", &data)] {
        ui.menu_button(menu, |ui| {
            for (label, tip, purpose) in items {
                if ui.button(*label).on_hover_text(*tip).clicked() {
                    cx.view.dialogs.ask(*purpose);
                }
            }
        });
    }
}

fn recent_takes(ui: &mut Ui, cx: &mut PanelContext) {
    let takes = &cx.session.disk.recent_takes.takes;
    ui.set_min_width(340.0);
    ui.weak(format!("Takes from before a quit or a crash. Past {} GiB, the oldest go.", DISK_BUDGET >> 30));
    let row_height = ui.spacing().interact_size.y;
    ScrollArea::vertical().max_height(400.0).show_rows(ui, row_height, takes.len(), |ui, rows| {
        for take in &takes[rows] {
            let name = crate::text::shortened(&take.character, 30);
            let button = Button::new(format!("{name}, {:.0} s", take.seconds)).right_text(take.age());
            if ui.add(button).on_hover_text(take.path.display().to_string()).clicked() {
                let path = take.path.clone();
                cx.send(|session| session.open(vec![path]));
            }
        }
    });
}

fn edit(ui: &mut Ui, cx: &mut PanelContext) {
    let history = &cx.session.history;
    for (action, step) in [(&actions::UNDO, history.next_undo()), (&actions::REDO, history.next_redo())] {
        let label = format!("{} {}", action.label, crate::text::shortened(step.unwrap_or_default(), 44));
        ui.add_enabled_ui(step.is_some(), |ui| named_item(ui, cx, action, label.trim()));
    }
    ui.separator();
    item(ui, cx, &actions::PIN);
    item(ui, cx, &actions::CURE_ALL);
    ui.add_enabled_ui(cx.session.take.is_driven(), |ui| item(ui, cx, &actions::OPEN_TOUR));
    ui.add_enabled_ui(cx.session.drives_the_built_in_player(), |ui| item(ui, cx, &actions::EDIT_PLAYER));
    ui.add_enabled_ui(cx.session.take.is_driven(), |ui| item(ui, cx, &actions::NEW_MACHINE));
}

fn view(ui: &mut Ui, cx: &mut PanelContext) {
    let shown = &mut cx.view.preferences;
    ui.checkbox(&mut shown.skeleton, "Skeleton").on_hover_text("Draw the joints over the character");
    ui.checkbox(&mut shown.path, "Path").on_hover_text("Draw the path that it has walked");
    ui.checkbox(&mut shown.footprints, "Footprints").on_hover_text("Draw each foot contact; a slide is red");
    ui.checkbox(&mut shown.ghost, "Baseline ghost").on_hover_text("Draw the character under the pinned settings");
    ui.checkbox(&mut shown.side_by_side, "Ghost side by side")
        .on_hover_text("Stand the ghost beside the character, not within it");
    ui.checkbox(&mut shown.onion_skins, "Onion skins").on_hover_text("Draw poses across the inspected fade");
    params(ui, cx);
    ui.menu_button("Other characters", |ui| characters(ui, cx));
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

fn params(ui: &mut Ui, cx: &mut PanelContext) {
    if [cx.session.trace()].into_iter().chain(cx.session.baseline_trace()).any(|trace| !trace.legend.params.is_empty())
    {
        ui.menu_button("Params", |ui| super::timeline::choose_params(ui, cx));
    }
}

fn characters(ui: &mut Ui, cx: &mut PanelContext) {
    let characters = cx.session.other_characters();
    if characters.is_empty() {
        ui.weak("Your game's other characters are listed here.");
    }
    ScrollArea::vertical().max_height(400.0).show(ui, |ui| {
        for (name, mut is_shown) in characters {
            if ui.checkbox(&mut is_shown, &name).on_hover_text("Give it a track on the timeline").changed() {
                cx.send(move |session| session.show_character(&name, is_shown));
            }
        }
    });
    if ui.button("From a file…").on_hover_text("Give another character's run a track, on its own clock").clicked() {
        cx.view.dialogs.ask(Purpose::Beside(Beside::Character));
    }
}

fn help(ui: &mut Ui, cx: &mut PanelContext) {
    item(ui, cx, &actions::HELP);
    if ui.button("Manual").on_hover_text("Read it here. It begins with a guide for newcomers.").clicked() {
        super::help::manual::open(ui.ctx(), "guide.md");
    }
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
    ui.weak("Example machines");
    for example in &MACHINE_EXAMPLES {
        if ui
            .button(example.title)
            .on_hover_text("Drive it on the bundled character. Undo brings your take back.")
            .clicked()
        {
            cx.send(|session| session.open_machine_example(example));
        }
    }
    ui.separator();
    ui.weak(concat!("fadescope ", env!("CARGO_PKG_VERSION")));
}
