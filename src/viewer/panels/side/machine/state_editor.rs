//! A state's form.

use eframe::egui::Ui;

use super::adding::add;
use super::fields::playable;
use super::fields::{self, Field, or_reset};
use crate::machine::{Machine, ParamKind};
use crate::plan::Plan;
use crate::setup::{Edit, Key, Moving, Part, Setting, StateSettings, Turn, Value};
use crate::viewer::context::PanelContext;
use crate::viewer::widgets::form::{Form, choice, labelled};
use crate::viewer::widgets::{Picked, picker, picker_or_new};

const NOTHING: &str = "(nothing)";
const BY_CODE: &str = "code";
/// When a state sets a param: the key, and the words for it.
const MOMENTS: [(&str, &str); 3] = [("on_enter", "on entry"), ("each_tick", "each tick"), ("on_exit", "on exit")];

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, plan: &Plan, machine: &Machine, index: usize) {
    let ((name, given), state) = (&plan.settings().machine.states[index], &machine.states[index]);
    let (table, node) = (Part::State.key(name), &machine.nodes[state.node]);
    let plays = Some(node.name.as_str()).filter(|_| given.play.as_deref() != Some(""));
    play(ui, cx, playable(plan, machine), name, plays);
    if plays.is_some() {
        Form { ui, cx, table: table.clone() }.showing("loop", node.loops);
    }
    if state.layer == 0 {
        movement(ui, cx, &table, given, state.moves_by_code());
    }
    fields::optional(ui, cx, table.child("speed"), given.speed.as_deref(), "1");
    fields::optional(ui, cx, table.child("multiplier"), given.multiplier.as_deref(), "1");
    fields::optional(ui, cx, table.child("group"), given.group.as_deref(), "none");
    assignments(ui, cx, machine, &table, given);
}

fn play(ui: &mut Ui, cx: &mut PanelContext, playable: Vec<&str>, state: &str, plays: Option<&str>) {
    let key = Part::State.key(state).child("play");
    let Field { label, name, tip, current, .. } = Field::of(&key, plays.unwrap_or(NOTHING), "");
    let options = playable.iter().copied().chain([NOTHING]);
    match labelled(ui, &label, &tip, |ui| picker_or_new(ui, (&name, &tip), current, options, Some("blend"))) {
        Some(Picked::Option(index)) => cx.edit(cx.session.playing(state, playable.get(index).unwrap_or(&""))),
        Some(Picked::New(blend)) => {
            let (first, state) = (plays.or(playable.last().copied()).unwrap_or_default().to_owned(), state.to_owned());
            add(cx, Part::Blend, move |session| session.add_blend(&blend, &first, Some(&state)));
        }
        None => {}
    }
}

fn movement(ui: &mut Ui, cx: &mut PanelContext, table: &Key, given: &StateSettings, is_by_code: bool) {
    let ((turn, _), (motion, _)) = (Turn::NAMED[given.turn as usize], Moving::NAMED[given.motion as usize]);
    let help = Setting::of(&table.child("motion").parts()).map_or("", |setting| setting.help);
    let mut form = Form { ui, cx, table: table.clone() };
    form.showing("turn", turn);
    form.row("motion", &format!("{help}\n{BY_CODE}: at speeds that you give."), |ui, names| {
        let (current, options) = (if is_by_code { BY_CODE } else { motion }, Moving::NAMED.map(|(name, _)| name));
        let chosen = choice(ui, names, current, [&options[..], &[BY_CODE]].concat())?;
        match chosen.as_str()? {
            same if same == current => None,
            BY_CODE => Some(Value::from_iter([("forward", 0)])),
            _ => Some(chosen),
        }
    });
    for (axis, speed) in ["forward", "right", "up"].into_iter().zip(&given.velocity).filter(|_| is_by_code) {
        fields::optional(ui, cx, table.child("motion").child(axis), speed.as_deref(), "in m/s");
    }
}

fn assignments(ui: &mut Ui, cx: &mut PanelContext, machine: &Machine, table: &Key, given: &StateSettings) {
    let mut offers: Vec<(String, Key)> = Vec::new();
    for ((moment, words), list) in MOMENTS.into_iter().zip([&given.on_enter, &given.each_tick, &given.on_exit]) {
        for param in machine.params.iter().filter(|param| matches!(param.kind, ParamKind::Number(_))) {
            let (label, key) = (format!("{}, {words}", param.name), table.child(moment).child(&param.name));
            match list.iter().find(|(name, _)| *name == param.name) {
                Some((_, text)) => {
                    Field { label, ..Field::of(&key, text, "") }.show(ui, cx, |text| or_reset(&key, text))
                }
                None => offers.push((label, key)),
            }
        }
    }
    let tip = "Have this state set a number or a boolean. Empty its field to take that back.";
    let offer =
        |ui: &mut Ui| picker(ui, "Set a param", tip, "a param…", offers.iter().map(|(label, _)| label.as_str()));
    if !offers.is_empty()
        && let Some(chosen) = labelled(ui, "Sets", tip, offer)
    {
        cx.edit([Edit::set(offers[chosen].1.clone(), 0)]);
    }
}
