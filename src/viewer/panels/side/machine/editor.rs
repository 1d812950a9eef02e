//! The state or the transition that is chosen.

use eframe::egui::{Id, Key as KeyboardKey, Label, RichText, TextEdit, Ui};

use crate::machine::{Link, Machine};
use crate::plan::Plan;
use crate::setup::{Edit, Interruptible, Key, Moving, Setting, Start, StateSettings, Turn};
use crate::viewer::context::PanelContext;
use crate::viewer::view::Chosen;
use crate::viewer::widgets::form::{Form, labelled};
use crate::viewer::widgets::{card, ends, picker, prose, title};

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
        Some(Chosen::Link(table))
            if let Some((_, chosen)) = machine.user_links().find(|(_, link)| link.table == table) =>
        {
            card(ui, cx, |ui, cx| {
                if heading(ui, cx, &machine.link_name(chosen)) {
                    cx.edit([Edit::reset(table)]);
                }
                link(ui, cx, chosen);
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
    let ((name, settings), node): (&(String, StateSettings), _) =
        (&plan.settings().machine.states[index], &machine.nodes[machine.states[index].node]);
    let (table, options) = (Key::new(&["states", name]), [playable(plan, machine), vec![NOTHING]].concat());
    let mut form = Form { ui, cx, table: table.clone() };
    form.row("play", "The blend or the clip that it plays.", |ui, (name, tip)| {
        let current = if settings.play.as_deref() == Some("") { NOTHING } else { &node.name };
        picker(ui, name, tip, current, options.iter().copied())
            .map(|chosen| if chosen + 1 == options.len() { "" } else { options[chosen] }.into())
    });
    form.showing("loop", node.loops);
    if machine.states[index].layer == 0 {
        let ((turn, _), (motion, _)) = (Turn::NAMED[settings.turn as usize], Moving::NAMED[settings.motion as usize]);
        form.showing("turn", turn);
        if !machine.states[index].moves_by_code() {
            form.showing("motion", motion);
        }
    }
    for (axis, text) in
        ["forward", "right", "up"].into_iter().zip(&settings.velocity).filter(|_| machine.states[index].moves_by_code())
    {
        text_field(ui, cx, axis, table.child("motion").child(axis), text.as_deref().unwrap_or_default());
    }
    for (key, text) in [("speed", &settings.speed), ("group", &settings.group)] {
        text_field(ui, cx, key, table.child(key), text.as_deref().unwrap_or_default());
    }
    for (moment, list) in
        [("on_enter", &settings.on_enter), ("each_tick", &settings.each_tick), ("on_exit", &settings.on_exit)]
    {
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

/// What has been typed, and why the setup cannot take it.
#[derive(Clone, Default)]
struct Draft {
    text: String,
    mistake: Option<String>,
}

/// A field for an expression or a name, which shows what is wrong with it as it is typed.
/// Enter, or leaving the field, makes the edit. No text puts the setting back to its default.
pub(super) fn text_field(ui: &mut Ui, cx: &mut PanelContext, label: &str, key: Key, current: &str) {
    let (id, tip) = (Id::unique(("draft", &key)), Setting::of(&key.parts()).map_or("", |setting| setting.help));
    let mut draft: Draft =
        ui.data(|data| data.get_temp(id)).unwrap_or_else(|| Draft { text: current.to_owned(), mistake: None });
    let field = labelled(ui, label, tip, |ui| {
        ui.add(TextEdit::singleline(&mut draft.text).id(id.with("field")).desired_width(ui.available_width()))
    });
    let field = field.accessible_name(key.to_string()).on_hover_text(tip);
    let edit = Edit { value: Some(draft.text.trim()).filter(|text| !text.is_empty()).map(Into::into), key };
    if field.changed() {
        let origin = cx.session.origin();
        let edited = origin.setup().map(|setup| origin.with_setup(setup.edited(std::slice::from_ref(&edit))?));
        draft.mistake = edited.and_then(Result::err).map(|error| error.cause().to_owned());
    }
    if let Some(mistake) = &draft.mistake {
        ui.add(Label::new(RichText::new(prose(mistake)).small().color(cx.palette.finding)).wrap());
    }
    let is_dropped = field.lost_focus() && ui.input(|input| input.key_pressed(KeyboardKey::Escape));
    if field.lost_focus() && !is_dropped && draft.mistake.is_none() && draft.text != current {
        cx.edit([edit]);
    }
    let is_kept = !is_dropped && (field.has_focus() || draft.mistake.is_some());
    ui.data_mut(|data| {
        if is_kept {
            data.insert_temp(id, draft);
        } else {
            data.remove::<Draft>(id)
        }
    });
}
