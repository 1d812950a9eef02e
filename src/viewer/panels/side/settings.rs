use eframe::egui::{CollapsingHeader, Label, RichText, Ui};

use crate::setup::Setting;
use crate::setup::{Edit, Key, Setup};
use crate::viewer::actions;
use crate::viewer::context::PanelContext;
use crate::viewer::widgets::action_button;
use crate::viewer::widgets::form::Form;
use crate::viewer::widgets::{ends, heading, note, prose, reset_button};

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, setup: &Setup) {
    ui.strong("Fade");
    let game = cx.session.origin().game();
    if game.is_none_or(|game| super::game::remix(ui, cx, game)) {
        Form::new(ui, cx, &["fade"]).fade(&setup.settings().fade);
        overrides(ui, cx, setup);
    }
    if cx.session.origin().clips_plan().is_some() {
        heading(ui, "Foot lock");
        let mut form = Form::new(ui, cx, &["foot_lock"]);
        if setup.settings().foot_lock.enabled {
            form.all()
        } else {
            form.setting("enabled")
        }
        let unsolved = cx
            .session
            .origin()
            .clips_plan()
            .filter(|_| setup.settings().foot_lock.enabled)
            .and_then(|plan| plan.unsolved_legs());
        unsolved.into_iter().for_each(|why| drop(note(ui, prose(&format!("{why}.")))));
    }
    if game.is_none() {
        heading(ui, "Player");
        if cx.session.machine().is_some() {
            Form::new(ui, cx, &["player"]).setting("rotate_speed");
        } else {
            Form::new(ui, cx, &["player"]).all();
            action_button(ui, cx, &actions::EDIT_PLAYER, false);
        }
        heading(ui, "Events and time");
        Form::new(ui, cx, &["events"]).all();
        Form::new(ui, cx, &[]).all();
    }
    ui.add_space(6.0);
    CollapsingHeader::new("Limits for findings").show_unindented(ui, |ui| Form::new(ui, cx, &["checks"]).all());
}

/// The pairs that do not follow `[fade]`, so that a slider that seems to do nothing is no riddle.
fn overrides(ui: &mut Ui, cx: &mut PanelContext, setup: &Setup) {
    if setup.settings().transitions.is_empty() {
        note(ui, "To give one transition its own fade, choose it under Fades.");
        return;
    }
    let written = setup.differences(&Setup::default());
    for (from, to) in setup.settings().transitions.keys() {
        let table = Key::new(&["transitions", from, to]);
        let own: Vec<_> = written.iter().filter(|(key, _)| key.0.starts_with(&table.0) && is_a_fade_key(key)).collect();
        let values = own.iter().filter_map(|(key, [value, _])| Some(format!("{} {}", key.0.last()?, value.as_ref()?)));
        let text = format!("{from} → {to} has its own {}", values.collect::<Vec<_>>().join(", "));
        let reset = |ui: &mut Ui, cx: &mut PanelContext| {
            if reset_button(ui, true, &table, "Follow the fade above again") {
                cx.edit(own.iter().map(|(key, _)| Edit::reset(key.clone())));
            }
        };
        if !own.is_empty() {
            ends(ui, cx, reset, |ui, _| ui.add(Label::new(RichText::new(text).small()).truncate()));
            if let Some(why) = cx.session.origin().plan().and_then(|plan| plan.why_never_played(from, to)) {
                ui.label(RichText::new(prose(&format!("But {why}"))).small().color(cx.palette.warning));
            }
        }
    }
}

fn is_a_fade_key(key: &Key) -> bool {
    key.0.last().is_some_and(|name| {
        ["start", "start_phase", "duration_laps"].contains(&name.as_str()) || Setting::of(&["fade", name]).is_some()
    })
}
