//! The panel at the left: its tabs, and the baseline below them.

mod baseline;
mod clip_editor;
mod clips;
mod event_strip;
mod fades;
mod findings;
mod heat_map;
mod settings;
mod sweep;

use eframe::egui::{Frame, Panel, RichText, ScrollArea, Ui};

use crate::viewer::state::Cx;
use crate::viewer::widgets::note;
pub(crate) use clips::ClipsState;
pub(crate) use findings::FindingsState;
pub(crate) use sweep::SweepState;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Tab {
    Clips,
    #[default]
    Settings,
    Fades,
    Findings,
    Sweep,
}

const TABS: [(Tab, &str, &str); 5] = [
    (Tab::Clips, "Clips", "Roles, previews, events and cuts"),
    (Tab::Settings, "Settings", "The fade and the player. Any change replays the take."),
    (Tab::Fades, "Fades", "Every transition of the take, to inspect and edit"),
    (Tab::Findings, "Findings", "Pops, foot slides and more, with their causes and cures. The number counts faults."),
    (Tab::Sweep, "Sweep", "Try a transition from every phase, at many lengths"),
];

pub(super) fn show(ui: &mut Ui, cx: &mut Cx) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (tab, label, tip) in TABS {
            let text = match cx.session.take.replay.findings.faults() {
                faults @ 1..100 if tab == Tab::Findings => {
                    RichText::new(format!("{label} {faults}")).color(cx.palette.finding)
                }
                100.. if tab == Tab::Findings => RichText::new(format!("{label} 99+")).color(cx.palette.finding),
                _ => RichText::new(label),
            };
            ui.selectable_value(&mut cx.view.tab, tab, text).accessible_name(label).on_hover_text(tip);
        }
    });
    ui.separator();
    let frame = Frame::NONE.inner_margin(eframe::egui::Margin { top: 6, ..Default::default() });
    Panel::bottom("baseline").frame(frame).resizable(false).show(ui, |ui| baseline::show(ui, cx));
    sweep::collect(cx);
    let tab = cx.view.tab;
    let scrolling = |ui: &mut Ui, cx: &mut Cx, content: fn(&mut Ui, &mut Cx)| {
        ScrollArea::vertical().id_salt(tab).auto_shrink(false).show(ui, |ui| {
            // The scroll bar floats over this margin.
            ui.set_max_width(ui.available_width() - 6.0);
            content(ui, cx);
        });
    };
    match tab {
        Tab::Fades => fades::show(ui, cx),
        _ if !cx.session.take.replay.has_models() => {
            note(ui, "This needs the models as they were when it was recorded. Put them back, and open it again.");
        }
        Tab::Clips => scrolling(ui, cx, clips::show),
        Tab::Settings => scrolling(ui, cx, settings::show),
        Tab::Findings => findings::show(ui, cx),
        Tab::Sweep => scrolling(ui, cx, sweep::show),
    }
}
