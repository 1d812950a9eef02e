//! The card of whatever is chosen, and the forms of a transition, a param and a layer.

use eframe::egui::Ui;

use super::fields::{self, Field, or_blank};
use super::{blend_editor, state_editor};
use crate::machine::{Link, Machine};
use crate::plan::Plan;

use crate::setup::{Edit, Interruptible, Limits, Named, ParamType, Part, Start, list_value};
use crate::viewer::context::PanelContext;
use crate::viewer::view::Chosen;
use crate::viewer::widgets::form::{Form, choice, labelled, number_field};
use crate::viewer::widgets::{card, ends, note, picker, title};

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, plan: &Plan, machine: &Machine) {
    match cx.view.machine.chosen.clone() {
        Some(Chosen::Part(part, name)) if let Some(index) = index_of(plan, part, &name) => card(ui, cx, |ui, cx| {
            let is_removed = heading(ui, cx, &format!("The {} {name}", part.noun()));
            fields::name(ui, cx, part, &name);
            match part {
                Part::State => state_editor::show(ui, cx, plan, machine, index),
                Part::Param => param(ui, cx, plan, index),
                Part::Blend => blend_editor::show(ui, cx, plan, machine, &machine.blends[index]),
                Part::Layer => layer(ui, cx, plan, index),
            }
            if is_removed {
                cx.send(move |session| session.remove(part, &name));
            }
        }),
        Some(Chosen::Link(table))
            if let Some((_, chosen)) = machine.user_links().find(|(_, link)| link.table == table) =>
        {
            card(ui, cx, |ui, cx| {
                let is_removed = heading(ui, cx, &machine.link_name(chosen));
                link(ui, cx, chosen);
                if is_removed {
                    cx.edit([Edit::reset(table)]);
                }
            })
        }
        _ if machine.user_links().next().is_none() => {
            note(ui, "Click a state in the diagram to edit it, and drag from one to another to add a transition.");
        }
        _ => {}
    }
}

/// A part's place among those that the setup has.
fn index_of(plan: &Plan, part: Part, name: &str) -> Option<usize> {
    fn among<T>(list: &Named<T>, name: &str) -> Option<usize> {
        list.iter().position(|(other, _)| other == name)
    }
    let given = &plan.settings().machine;
    match part {
        Part::State => among(&given.states, name),
        Part::Param => among(&given.params, name),
        Part::Blend => among(&given.blends, name),
        Part::Layer => among(&given.layers, name),
    }
}

/// Returns whether it is to be removed.
fn heading(ui: &mut Ui, cx: &mut PanelContext, name: &str) -> bool {
    let mut is_removed = false;
    let buttons = |ui: &mut Ui, cx: &mut PanelContext| {
        cx.view.machine.chosen.take_if(|_| ui.button("Done").on_hover_text("Close this").clicked());
        is_removed = ui.button("Remove").on_hover_text("Take it out of the machine. Undo brings it back.").clicked();
    };
    ends(ui, cx, buttons, |ui, _| title(ui, name));
    is_removed
}

fn link(ui: &mut Ui, cx: &mut PanelContext, link: &Link) {
    let when = link.table.child("when");
    Field::of(&when, &link.when.text, "such as pressed(E), or time >= 1")
        .show(ui, cx, |text| or_blank(&when, text, "false"));
    let mut form = Form { ui, cx, table: link.table.clone() };
    form.showing("priority", link.priority);
    form.showing("interruptible", link.interruptible != Interruptible::No);
    if link.sources.is_none() {
        form.showing("to_self", link.to_self);
    }
    form.fade(&link.timing.fade);
    form.row(
        "start",
        "Where the new node starts: where its feet match, or at the phase that the old one has reached.",
        |ui, (name, tip)| {
            let current = match link.timing.start {
                Start::Seconds(seconds) => format!("{seconds} s"),
                Start::Phase(laps) => format!("normalized time {laps}"),
                Start::Match => "match".to_owned(),
                Start::Carry => "phase".to_owned(),
            };
            picker(ui, name, tip, &current, ["0 s", "match", "phase"].into_iter())
                .map(|chosen| [0.0.into(), "match".into(), "phase".into()].into_iter().nth(chosen))?
        },
    );
}

fn param(ui: &mut Ui, cx: &mut PanelContext, plan: &Plan, index: usize) {
    let (name, given) = &plan.settings().machine.params[index];
    let (key, kind) = (
        Part::Param.key(name),
        match given.number {
            Some(_) if given.is_flag => ParamType::Boolean,
            Some(_) => ParamType::Number,
            None if given.trigger.is_some() => ParamType::Trigger,
            None => ParamType::Expression,
        },
    );
    let tip = "A number or a boolean keeps what it is set to. A trigger stays raised until a transition uses it. \
        An expression is worked out on every tick.";
    let kinds = ParamType::ALL.map(ParamType::name).into();
    let chosen = labelled(ui, "Type", tip, |ui| choice(ui, ("Type of the param", tip), kind.name(), kinds));
    if let Some(other) = chosen.and_then(|name| ParamType::named(name.as_str()?)).filter(|other| *other != kind) {
        cx.edit([Edit::set(key.clone(), other.blank())]);
    }
    if let Some(first) = given.number {
        let names @ (name, tip) = ("First value", "What it is until something sets it");
        let value = labelled(ui, name, tip, |ui| {
            if !given.is_flag {
                return number_field(ui, names, first, Limits::ANY, 0.0..=1.0).map(Into::into);
            }
            let mut is_on = first != 0.0;
            ui.checkbox(&mut is_on, "").accessible_name(name).on_hover_text(tip).changed().then(|| is_on.into())
        });
        value.into_iter().for_each(|value| cx.edit([Edit { key: key.clone(), value: Some(value) }]));
    }
    if let Some(formula) = &given.formula {
        let field =
            Field { label: "Expression".to_owned(), ..Field::of(&key, formula, "such as damp(x, moving, 0.1)") };
        field.show(ui, cx, |text| or_blank(&key, text, "0"));
    }
    if let Some(guess) = &given.guess {
        let key = key.child("guess");
        Field::of(&key, guess, "").show(ui, cx, |text| or_blank(&key, text, "0"));
    } else if let Some(raise) = &given.trigger {
        let key = key.child("trigger");
        let current = if raise == "false" { "" } else { raise };
        Field::of(&key, current, "such as pressed(E)").show(ui, cx, |text| or_blank(&key, text, "false"));
    }
    if kind == ParamType::Trigger {
        let mut form = Form { ui, cx, table: key };
        match given.keep {
            Some(seconds) => form.showing("keep", seconds),
            None => form.row("keep", "How long it waits to be used.", |ui, (name, tip)| {
                ui.button("ever: set a limit").accessible_name(name).on_hover_text(tip).clicked().then(|| 0.3.into())
            }),
        }
    }
}

fn layer(ui: &mut Ui, cx: &mut PanelContext, plan: &Plan, index: usize) {
    let (name, given) = &plan.settings().machine.layers[index];
    let (table, mask) = (Part::Layer.key(name), given.mask.clone().unwrap_or_default());
    fields::optional(ui, cx, table.child("weight"), given.weight.as_deref(), "1");
    let (nodes, mut emptied) = (&plan.character.body.rig.skeleton.nodes, false);
    let mut form = Form { ui, cx, table: table.clone() };
    let tip = "The joints that it moves, each with all below it. Choose a joint to add or remove it.";
    form.row("mask", tip, |ui, (name, tip)| {
        let current = if given.mask.is_none() { "the whole body".to_owned() } else { mask.join(", ") };
        let node = picker(ui, name, tip, &current, nodes.iter().map(|node| node.name.as_str()))?;
        let joint = plan.character.models.name_of_node(node);
        let mut joints: Vec<&String> = mask.iter().filter(|other| other.trim_start_matches('-') != joint).collect();
        joints.extend((joints.len() == mask.len()).then_some(&joint));
        emptied = joints.is_empty();
        (!emptied).then(|| list_value(joints))
    });
    form.showing("additive", given.additive);
    if emptied {
        cx.edit([Edit::reset(table.child("mask"))]);
    }
}
