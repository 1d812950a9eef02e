//! The panel at the left: its tabs, and the baseline below them.

mod baseline;
mod clip_editor;
mod clips;
mod cures;
mod event_strip;
mod fades;
mod findings;
mod game;
mod heat_map;
mod machine;
mod settings;
mod sweep;

use eframe::egui::{Frame, Panel, RichText, ScrollArea, Ui};

use crate::viewer::context::PanelContext;
use crate::viewer::view::Tab;
use crate::viewer::widgets::note;

const TABS: [(Tab, &str, &str); 6] = [
    (Tab::Clips, "Clips", "Roles, previews, events and cuts"),
    (Tab::States, "States", "Why the machine switched and why not, its params and its blends"),
    (Tab::Settings, "Settings", "The fade and the player. Any change replays the take."),
    (Tab::Fades, "Fades", "Every transition of the take, to inspect and edit"),
    (Tab::Findings, "Findings", "Pops, foot slides and more, with their causes and cures. The number counts faults."),
    (Tab::Sweep, "Sweep", "Try a transition from every phase, at many lengths"),
];

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let is_game = cx.session.origin().game().is_some();
        let is_a_machine = cx.session.machine().is_some();
        for (tab, label, tip) in
            TABS.into_iter().filter(|tab| (!is_game || tab.0 != Tab::Sweep) && (is_a_machine || tab.0 != Tab::States))
        {
            let (label, tip) = if is_game && tab == Tab::Clips {
                ("Game", "What the game sends, and its remix")
            } else {
                (label, tip)
            };
            let text = match cx.session.take.replay.findings.groups.faults() {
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
    let scrolling = |ui: &mut Ui, cx: &mut PanelContext, content: &dyn Fn(&mut Ui, &mut PanelContext)| {
        ScrollArea::vertical().id_salt(tab).auto_shrink(false).show(ui, |ui| {
            // The scroll bar floats over this margin.
            ui.set_max_width(ui.available_width() - 6.0);
            content(ui, cx);
        });
    };
    match (tab, cx.session.origin().plan(), cx.session.origin().setup()) {
        (Tab::Fades, ..) => fades::show(ui, cx),
        (Tab::Clips | Tab::Sweep, ..) if let Some(own) = cx.session.origin().game() => {
            scrolling(ui, cx, &|ui, cx| game::show(ui, cx, own))
        }
        (Tab::States, Some(plan), _) if let Some(own) = &plan.machine => {
            scrolling(ui, cx, &|ui, cx| machine::show(ui, cx, plan, own))
        }
        (Tab::Settings, _, Some(setup)) => scrolling(ui, cx, &|ui, cx| settings::show(ui, cx, setup)),
        (Tab::Findings, _, Some(_)) => findings::show(ui, cx),
        (Tab::Clips, Some(plan), _) => scrolling(ui, cx, &|ui, cx| clips::show(ui, cx, plan)),
        (Tab::Sweep, Some(plan), _) => scrolling(ui, cx, &|ui, cx| sweep::show(ui, cx, plan)),
        _ => _ = note(ui, "This needs the models as they were when it was recorded. Put them back, and open it again."),
    }
}
