//! The line that adds a state, a param, a blend or a layer.

use eframe::egui::{Ui, vec2};

use super::fields::playable;
use crate::machine::Machine;
use crate::plan::Plan;
use crate::session::Session;
use crate::setup::{ParamType, Part};
use crate::viewer::context::PanelContext;
use crate::viewer::view::Chosen;
use crate::viewer::widgets::form::choice;
use crate::viewer::widgets::{Picked, picker, picker_or_new};

const WIDTH: f32 = 78.0;

/// Makes a part, and opens its editor with the keyboard in its name.
pub(super) fn add(cx: &mut PanelContext, part: Part, make: impl FnOnce(&mut Session) -> Option<String> + 'static) {
    cx.commands.push(Box::new(move |session, view| {
        view.machine.begin_editing(make(session).map(|name| Chosen::Part(part, name)))
    }));
}

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, plan: &Plan, machine: &Machine) {
    let (playable, size, layer) = (playable(plan, machine), vec2(WIDTH, ui.spacing().interact_size.y), cx.view.layer);
    ui.horizontal(|ui| {
        ui.strong("Add");
        let tip = "A state on the layer that is shown. Drag to it in the diagram to add a transition.";
        let state =
            |ui: &mut Ui| picker_or_new(ui, ("New state", tip), "State", playable.iter().copied(), Some("state"));
        if let Some(picked) = ui.allocate_ui(size, state).inner {
            let (name, play) = match picked {
                Picked::Option(index) => (playable[index].to_owned(), playable[index].to_owned()),
                Picked::New(name) => (name, String::new()),
            };
            // Its name is good already, so the keyboard goes on driving.
            cx.commands.push(Box::new(move |session, view| {
                view.machine.chosen = session.add_state(&name, &play, layer).map(|name| Chosen::Part(Part::State, name))
            }));
        }

        let (names, tip) = (ParamType::ALL.map(ParamType::name), "A value for conditions and blends to read");
        let chosen = ui.allocate_ui(size, |ui| choice(ui, ("New param", tip), "Param", names.into())).inner;
        if let Some(kind) = chosen.and_then(|name| ParamType::named(name.as_str()?)) {
            add(cx, Part::Param, move |session| session.add_param("param", kind));
        }

        let tip = "Clips that are mixed by one value or two. Choose the first of them.";
        if let Some(first) =
            ui.allocate_ui(size, |ui| picker(ui, "New blend", tip, "Blend", playable.iter().copied())).inner
        {
            let first = playable[first].to_owned();
            add(cx, Part::Blend, move |session| session.add_blend("Blend", &first, None));
        }

        let tip = "States that play over those below, as an attack on the upper body does";
        if ui.button("Layer").accessible_name("New layer").on_hover_text(tip).clicked() {
            add(cx, Part::Layer, Session::add_layer);
            let top = machine.layers.len();
            cx.commands.push(Box::new(move |_, view| view.layer = top));
        }
    });
}
