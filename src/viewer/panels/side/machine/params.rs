//! Each param's value at the playhead. Its slider, checkbox or button is recorded as input.

use eframe::egui::{Button, Checkbox, Ui};

use crate::machine::{Expression, Machine, ParamKind, Term};
use crate::setup::{Limits, Part};
use crate::sim::Action;
use crate::viewer::context::PanelContext;
use crate::viewer::view::MOST_PARAMS;
use crate::viewer::widgets::form::{beside, number_field};
use crate::viewer::widgets::{ends, note};

/// A slider's range: the param's first value, the numbers that it is compared with, and the points of its blends.
fn usual_range(machine: &Machine, param: usize, first: f64) -> std::ops::RangeInclusive<f64> {
    let compared = |when: &Expression| -> Vec<f64> {
        let pairs = when.terms.iter().filter_map(|term| match *term {
            Term::Apply(operator, [a, b, _]) if operator.compares() => Some([when.terms[a], when.terms[b]]),
            _ => None,
        });
        pairs
            .filter_map(|pair| match pair {
                [Term::Param(used), Term::Number(limit)] | [Term::Number(limit), Term::Param(used)]
                    if used == param =>
                {
                    Some(1.5 * limit)
                }
                _ => None,
            })
            .collect()
    };
    let points = machine.blends.iter().flat_map(|blend| {
        let axes = blend.by.iter().enumerate().filter(|(_, by)| by.params().any(|used| used == param));
        axes.flat_map(|(axis, _)| blend.children.iter().map(move |child| child.point[axis]))
    });
    let values = machine.links.iter().flat_map(|link| compared(&link.when)).chain(points).chain([first]);
    let [low, high] = values.fold([0.0f64, 1.0], |[low, high], value| [low.min(value), high.max(value)]);
    low..=high
}

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, machine: &Machine) {
    let frame = cx.session.frame();
    ends(ui, cx, |ui, _| drop(note(ui, "plot")), |_, _| ());
    for (index, param) in machine.params.iter().enumerate() {
        let (name, value, help) = (param.name.as_str(), frame.param(index), &frame.legend.params[index].help);
        let track = |ui: &mut Ui, cx: &mut PanelContext| {
            let mut is_shown = cx.view.is_plotted(name);
            let checkbox = ui.add_enabled(
                is_shown || cx.view.plotted_params.len() < MOST_PARAMS,
                Checkbox::without_text(&mut is_shown),
            );
            if checkbox.accessible_name(format!("Track {name}")).on_hover_text("Give it a track").changed() {
                cx.view.set_plotted(name, is_shown);
            }
        };
        let set = ends(ui, cx, track, |ui, cx| {
            beside(
                ui,
                |ui| _ = super::fields::edit_link(ui, cx, Part::Param, name, name),
                |ui| match param.kind {
                    ParamKind::Number(_) if param.is_flag => {
                        let mut is_on = value != 0.0;
                        let checkbox = ui.checkbox(&mut is_on, if value != 0.0 { "true" } else { "false" });
                        let checkbox = checkbox.accessible_name(format!("Set {name}"));
                        checkbox.on_hover_text("Sets it on the next live tick").changed().then_some(is_on.into())
                    }
                    ParamKind::Number(first) => number_field(
                        ui,
                        (&format!("Set {name}"), "Sets it on the next live tick"),
                        value,
                        Limits::ANY,
                        usual_range(machine, index, first),
                    ),
                    ParamKind::Trigger { .. } => ui
                        .add(Button::new("Raise").selected(value != 0.0))
                        .accessible_name(format!("Raise {name}"))
                        .on_hover_text(help)
                        .clicked()
                        .then_some(1.0),
                    ParamKind::Formula(_) => {
                        ui.monospace(format!("{value:.3}")).on_hover_text(help);
                        None
                    }
                },
            )
        });
        if let Some(action) = set.map(|value| Action::set(name, value)) {
            cx.send(|session| session.request(action));
        }
    }
}
