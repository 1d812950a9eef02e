//! The States tab: why the machine did what it did, the part that is being edited, and its params, blends and layers.

mod adding;
mod blend_editor;
mod blends;
mod editor;
mod fields;
mod params;
mod state_editor;
mod why;

use eframe::egui::{CollapsingHeader, Frame, Margin, Panel, ScrollArea, Ui};

use crate::machine::Machine;
use crate::plan::Plan;
use crate::setup::Part;
use crate::viewer::context::PanelContext;
use crate::viewer::widgets::form::beside;
use crate::viewer::widgets::{heading, note};

/// The share of the tab's height that says why and why not, until the user drags its edge.
const WHY_SHARE: f32 = 0.3;

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, plan: &Plan, machine: &Machine) {
    let (insight, height) = (cx.view.machine.insight(cx.session), ui.available_height());
    // Its height is fixed, so that what is dragged below it stays in place while the list changes.
    let why = Panel::top("why").frame(Frame::NONE.inner_margin(Margin { bottom: 4, ..Margin::ZERO })).resizable(true);
    why.default_size(height * WHY_SHARE)
        .size_range(60.0..=(height * 0.75).max(60.0))
        .show(ui, |ui| scrolling(ui, ScrollArea::vertical().id_salt("why"), |ui| why::show(ui, cx, machine, &insight)));
    ui.add_space(6.0);
    adding::show(ui, cx, plan, machine);
    // Whatever is chosen opens at the top.
    let (id, chosen) = (ui.scope_id().with("last chosen"), cx.view.machine.chosen.clone());
    let is_another = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), chosen.clone())) != chosen;
    let area = ScrollArea::vertical().id_salt("parts");
    scrolling(ui, if is_another { area.vertical_scroll_offset(0.0) } else { area }, |ui| {
        editor::show(ui, cx, plan, machine);
        if !machine.params.is_empty() {
            CollapsingHeader::new("Params")
                .default_open(machine.params.len() <= 8)
                .show_unindented(ui, |ui| params::show(ui, cx, machine));
        }
        blends::show(ui, cx, machine, &insight);
        layers(ui, cx, machine);
    });
}

fn scrolling(ui: &mut Ui, area: ScrollArea, content: impl FnOnce(&mut Ui)) {
    area.auto_shrink(false).show(ui, |ui| {
        // The scroll bar floats over this margin.
        ui.set_max_width(ui.available_width() - 6.0);
        content(ui);
    });
}

fn layers(ui: &mut Ui, cx: &mut PanelContext, machine: &Machine) {
    if machine.layers.len() > 1 {
        heading(ui, "Layers over the base");
    }
    for (index, layer) in machine.layers.iter().enumerate() {
        let Some(above) = &layer.above else { continue };
        let name = |ui: &mut Ui| {
            if fields::edit_link(ui, cx, Part::Layer, &layer.name, &layer.name) {
                cx.view.layer = index;
            }
        };
        beside(ui, name, |ui| note(ui, format!("weight {}", above.weight.text)));
    }
}
