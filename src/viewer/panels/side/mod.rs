//! The panel at the left: its tabs, and the baseline below them.

mod clip_editor;
mod clips;
mod compare;
mod cures;
mod event_strip;
mod fades;
mod findings;
mod game;
mod heat_map;
mod machine;
mod settings;
mod sweep;

use eframe::egui::{Frame, Label, Panel, RichText, ScrollArea, Ui};

use crate::session::Session;
use crate::setup::default_text;
use crate::viewer::actions;
use crate::viewer::context::PanelContext;
use crate::viewer::view::Tab;
use crate::viewer::widgets::{action_button, ends, note};

const TABS: [(Tab, &str, &str); 7] = [
    (Tab::Clips, "Clips", "Roles, previews, events and cuts"),
    (Tab::States, "States", "Why the machine switched and why not, its params and its blends"),
    (Tab::Settings, "Settings", "The fade and the player. Any change replays the take."),
    (Tab::Fades, "Fades", "Every transition of the take, to inspect and edit"),
    (Tab::Findings, "Findings", "Pops, foot slides and more, with their causes and cures. The number counts faults."),
    (Tab::Sweep, "Sweep", "Try a transition from every phase, at many lengths"),
    (Tab::Compare, "Compare", "Each transition in an earlier run and in this one. It is red if this one is worse."),
];

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext) {
    let compared = cx.session.others.compared.as_ref();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x *= if compared.is_some() { 0.6 } else { 1.0 };
        let is_game = cx.session.origin().game().is_some();
        let is_a_machine = cx.session.machine().is_some();
        for (tab, label, tip) in TABS
            .into_iter()
            .filter(|(tab, ..)| (!is_game || *tab != Tab::Sweep) && (is_a_machine || *tab != Tab::States))
            .filter(|(tab, ..)| compared.is_some() || *tab != Tab::Compare)
        {
            let (label, tip) = if is_game && tab == Tab::Clips {
                if cx.session.trace().legend.has_snapshots {
                    ("Game", "What the game sends, and its remix")
                } else {
                    ("Trace", "What the file holds, and its remix")
                }
            } else {
                (label, tip)
            };
            let text = match cx.session.take.replay.findings.groups.faults() {
                faults @ 1..100 if tab == Tab::Findings => {
                    RichText::new(format!("{label} {faults}")).color(cx.palette.finding)
                }
                100.. if tab == Tab::Findings => RichText::new(format!("{label} 99+")).color(cx.palette.finding),
                _ if tab == Tab::Compare
                    && compared.and_then(|it| it.table.as_ref()).is_some_and(|it| it.is_worse()) =>
                {
                    RichText::new(label).color(cx.palette.finding)
                }
                _ => RichText::new(label),
            };
            ui.selectable_value(&mut cx.view.tab, tab, text).accessible_name(label).on_hover_text(tip);
        }
    });
    ui.separator();
    let frame = Frame::NONE.inner_margin(eframe::egui::Margin { top: 6, ..Default::default() });
    Panel::bottom("baseline").frame(frame).resizable(false).show(ui, |ui| show_baseline(ui, cx));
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
        (Tab::Compare, ..) => compared.into_iter().for_each(|compared| compare::show(ui, cx, compared)),
        (Tab::Fades, ..) => fades::show(ui, cx),
        (Tab::Clips | Tab::Sweep, ..) if let Some(game) = cx.session.origin().game() => {
            scrolling(ui, cx, &|ui, cx| game::show(ui, cx, game))
        }
        (Tab::States, Some(plan), _) if let Some(machine) = &plan.machine => machine::show(ui, cx, plan, machine),
        (Tab::Settings, _, Some(setup)) => scrolling(ui, cx, &|ui, cx| settings::show(ui, cx, setup)),
        (Tab::Findings, _, Some(_)) => findings::show(ui, cx),
        (Tab::Clips, Some(plan), _) => scrolling(ui, cx, &|ui, cx| clips::show(ui, cx, plan)),
        (Tab::Sweep, Some(plan), _) => scrolling(ui, cx, &|ui, cx| sweep::show(ui, cx, plan)),
        _ => _ = note(ui, "This needs the models as they were when it was recorded. Put them back, and open it again."),
    }
}

/// The pinned settings, and how the present ones differ.
fn show_baseline(ui: &mut Ui, cx: &mut PanelContext) {
    let session = cx.session;
    let buttons = |ui: &mut Ui, cx: &mut PanelContext| {
        if session.baseline.is_some() && ui.button("Unpin").on_hover_text("Stop comparing").clicked() {
            cx.send(Session::unpin_baseline);
        }
        action_button(ui, cx, &actions::PIN, false);
    };
    ends(ui, cx, buttons, |ui, _| ui.strong("Baseline"));
    if let Some(log) = session.shown_log() {
        note(ui, format!("The trace {}.", log.name()));
    }
    let Some(baseline) = &session.baseline else { return };
    let Some((pinned, now)) = baseline.origin.setup().zip(session.origin().setup()) else {
        note(ui, "The run that the recording stored, before its models changed.");
        return;
    };
    let differences = pinned.differences(now);
    let is_the_game = baseline.origin.game().is_some_and(|game| !game.is_remixed);
    if is_the_game {
        note(ui, "The game's own run.");
    }
    if differences.is_empty() && !is_the_game {
        note(ui, "The same settings as now. Change one to compare.");
    }
    let height = (differences.len() as f32 * 32.0).min(96.0);
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true]).show(ui, |ui| {
        for (key, values) in differences {
            let is_recovered = baseline.origin.game().is_some() && ["fade", "transitions"].contains(&key.0[0].as_str());
            let [was, now] = values.map(|value| {
                value.unwrap_or_else(|| if is_recovered { "the game's".to_owned() } else { default_text(&key) })
            });
            ui.add(Label::new(RichText::new(format!("{key}: {was} → {now}")).small()).wrap());
        }
    });
}
