//! The window's layout.

mod dialogs;
mod graph;
mod help;
mod machine_diagram;
mod menus;
mod picker;
mod sharing;
mod side;
mod stage;
mod state_diagram;
mod states;
mod timeline;
mod transport;

use eframe::egui::{CentralPanel, Frame, MenuBar, Panel, Ui};

use super::context::PanelContext;

const NARROWEST_DIAGRAMS: f32 = 330.0;

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext) {
    let window = ui.max_rect().size();
    let frame = Frame::new().fill(cx.palette.panel).inner_margin(6);
    Panel::top("bar").frame(frame).show(ui, |ui| {
        MenuBar::new().ui(ui, |ui| {
            menus::show(ui, cx);
            transport::show(ui, cx);
        });
    });
    let side = Panel::left("side").frame(frame).resizable(true).default_size(316.0);
    let (is_a_machine, is_large) =
        (cx.session.machine().is_some(), cx.view.machine.is_large && cx.session.machine().is_some());
    let least = if is_a_machine { 372.0 } else { 300.0 };
    side.size_range(least..=(window.x * 0.4).max(least)).show(ui, |ui| side::show(ui, cx));
    let bottom = Panel::bottom("timeline").frame(frame).resizable(true).default_size((window.y * 0.37).max(284.0));
    let tallest = (window.y - 340.0).max(270.0);
    let lowest = (270.0 + timeline::height_of_other_runs(cx.session)).min(tallest);
    let plots = bottom.size_range(lowest..=tallest).show(ui, |ui| timeline::show(ui, cx)).inner;
    let right = Panel::right("diagrams").frame(frame).resizable(true).default_size((window.x * 0.3).max(410.0));
    // The character gets at least half of what the side panel leaves.
    let widest = (ui.available_width() * 0.48).max(NARROWEST_DIAGRAMS);
    let right = if is_large {
        Panel::right("large diagram").frame(frame).exact_size(ui.available_width() * 0.72)
    } else {
        right.size_range(NARROWEST_DIAGRAMS..=widest)
    };
    right.show(ui, |ui| {
        if is_large {
            return states::show(ui, cx);
        }
        let states = Panel::bottom("states").frame(Frame::NONE).show_separator_line(false);
        states
            .exact_size(if is_a_machine {
                (ui.available_height() - 240.0).max(ui.available_height() * 0.44)
            } else {
                (ui.available_height() * 0.44).min(230.0)
            })
            .show(ui, |ui| states::show(ui, cx));
        graph::show(ui, cx);
    });
    CentralPanel::no_frame().show(ui, |ui| stage::show(ui, cx));
    picker::show(ui.ctx(), cx);
    help::show(ui.ctx(), cx);
    dialogs::show(ui.ctx(), cx, plots);
}
