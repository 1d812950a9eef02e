//! The state or the transition that is chosen.

use eframe::egui::Ui;

use super::field::text_field;
use crate::machine::{Link, Machine};
use crate::plan::Plan;
use crate::setup::{Edit, Interruptible, Key, Moving, Start, StateSettings, Turn};
use crate::viewer::context::PanelContext;
use crate::viewer::view::Chosen;
use crate::viewer::widgets::form::Form;
use crate::viewer::widgets::{card, ends, picker, title};

const NOTHING: &str = "(nothing)";

pub(super) fn playable<'a>(plan: &'a Plan, machine: &'a Machine) -> Vec<&'a str> {
    machine
        .blends
        .iter()
        .map(|blend| blend.name.as_str())
        .chain(plan.clip_ids().map(|id| plan.clip(id).name()))
        .collect()
}

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, plan: &Plan, machine: &Machine) {
    match cx.view.machine.chosen.clone() {
        Some(Chosen::State(name)) if let Ok(index) = machine.find_state(&name) => card(ui, cx, |ui, cx| {
            if heading(ui, cx, &name) {
                cx.send(move |session| session.remove_state(&name));
            }
            state(ui, cx, plan, machine, index);
        }),
        Some(Chosen::Link(table)) if let Some((_, own)) = machine.own_links().find(|link| link.1.table == table) => {
            card(ui, cx, |ui, cx| {
                if heading(ui, cx, &machine.link_name(own)) {
                    cx.edit([Edit::reset(table)]);
                }
                link(ui, cx, own);
            })
        }
        _ => {}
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

fn state(ui: &mut Ui, cx: &mut PanelContext, plan: &Plan, machine: &Machine, index: usize) {
    let ((name, own), node): (&(String, StateSettings), _) =
        (&plan.settings().machine.states[index], &machine.nodes[machine.states[index].node]);
    let (table, options) = (Key::new(&["states", name]), [playable(plan, machine), vec![NOTHING]].concat());
    let mut form = Form { ui, cx, table: table.clone() };
    form.row("play", "The blend or the clip that it plays.", |ui, (name, tip)| {
        let current = if own.play.as_deref() == Some("") { NOTHING } else { &node.name };
        picker(ui, name, tip, current, options.iter().copied())
            .map(|chosen| if chosen + 1 == options.len() { "" } else { options[chosen] }.into())
    });
    form.showing("loop", node.loops);
    if machine.states[index].layer == 0 {
        form.showing("turn", Turn::NAMED[own.turn as usize].0);
        if !machine.states[index].moves_by_code() {
            form.showing("motion", Moving::NAMED[own.motion as usize].0);
        }
    }
    for (axis, text) in
        ["forward", "right", "up"].into_iter().zip(&own.velocity).filter(|_| machine.states[index].moves_by_code())
    {
        text_field(ui, cx, axis, table.child("motion").child(axis), text.as_deref().unwrap_or_default());
    }
    for (key, text) in [("speed", &own.speed), ("group", &own.group)] {
        text_field(ui, cx, key, table.child(key), text.as_deref().unwrap_or_default());
    }
    for (moment, list) in [("on_enter", &own.on_enter), ("each_tick", &own.each_tick), ("on_exit", &own.on_exit)] {
        list.iter().for_each(|(param, text)| {
            text_field(ui, cx, &format!("{moment}: {param}"), table.child(moment).child(param), text)
        });
    }
}

fn link(ui: &mut Ui, cx: &mut PanelContext, link: &Link) {
    text_field(ui, cx, "when", link.table.child("when"), &link.when.text);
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
                Start::Phase(laps) => format!("{laps} laps"),
                Start::Match => "match".to_owned(),
                Start::Carry => "phase".to_owned(),
            };
            picker(ui, name, tip, &current, ["0 s", "match", "phase"].into_iter())
                .map(|chosen| [0.0.into(), "match".into(), "phase".into()].into_iter().nth(chosen))?
        },
    );
}
