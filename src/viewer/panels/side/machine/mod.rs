//! The States tab: what is chosen in the diagram, why the machine did what it did, its params and its blends.

mod blends;
mod editor;
mod params;
mod why;

use eframe::egui::{CollapsingHeader, Ui};

use crate::machine::Machine;
use crate::plan::Plan;
use crate::viewer::context::PanelContext;
use crate::viewer::view::Chosen;
use crate::viewer::widgets::form::labelled;
use crate::viewer::widgets::picker;

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, plan: &Plan, machine: &Machine) {
    let insight = cx.view.machine.insight(cx.session);
    editor::show(ui, cx, plan, machine);
    // What is dragged comes first, so that it stays in place while the list of transitions changes.
    if !machine.params.is_empty() {
        CollapsingHeader::new("Params")
            .default_open(machine.params.len() <= 8)
            .show_unindented(ui, |ui| params::show(ui, cx, machine));
    }
    blends::show(ui, cx, machine, &insight);
    why::show(ui, cx, machine, &insight);
    ui.add_space(8.0);
    let (playable, tip) = (
        editor::playable(plan, machine),
        "A new state on the layer that is shown. Drag to it in the diagram to add a transition.",
    );
    if let Some(chosen) = labelled(ui, "Add a state", tip, |ui| {
        picker(ui, "New state", tip, "from a clip or a blend", playable.iter().copied())
    }) {
        let play = playable[chosen].to_owned();
        cx.commands.push(Box::new(move |session, view| {
            view.machine.chosen = Some(Chosen::State(session.add_state(&play, view.layer)))
        }));
    }
}
