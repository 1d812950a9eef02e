//! The pinned settings, and how the present ones differ.

use eframe::egui::{Label, RichText, ScrollArea, Ui};

use crate::session::Session;
use crate::setup::default_text;
use crate::viewer::actions;
use crate::viewer::context::PanelContext;
use crate::viewer::widgets::{action_button, ends, note};

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext) {
    let session = cx.session;
    let buttons = |ui: &mut Ui, cx: &mut PanelContext| {
        if session.baseline.is_some() && ui.button("Unpin").on_hover_text("Stop comparing").clicked() {
            cx.send(Session::unpin_baseline);
        }
        action_button(ui, cx, &actions::PIN, false);
    };
    ends(ui, cx, buttons, |ui, _| ui.strong("Baseline"));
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
