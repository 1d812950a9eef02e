use eframe::egui::{CollapsingHeader, Label, RichText, Ui};

use crate::plan::Plan;
use crate::setup::{Driver, Edit, Key, Setting, Setup};
use crate::viewer::actions;
use crate::viewer::context::PanelContext;
use crate::viewer::widgets::action_button;
use crate::viewer::widgets::form::Form;
use crate::viewer::widgets::{ends, heading, note, prose, reset_button};

/// The player's settings that are cures, and so stand with the foot lock.
const PLAYER_CURES: [&str; 3] = ["fade_root_motion", "jump_speed_in_air", "jump_exit_time"];

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, setup: &Setup) {
    ui.strong("Fade");
    let game = cx.session.origin().game();
    if game.is_none_or(|game| super::game::remix(ui, cx, game)) {
        Form::new(ui, cx, &["fade"]).fade(&setup.settings().fade);
        overrides(ui, cx, setup);
        if game.is_some() {
            heading(ui, "Facing");
            Form::new(ui, cx, &["character"]).setting("turn");
        }
    }
    if game.is_none() {
        heading(ui, "Player");
        let machine = cx.session.machine();
        if machine.is_some() {
            Form::new(ui, cx, &[]).setting("driver");
        }
        let mut form = Form::new(ui, cx, &["player"]);
        let is_read = |name: &&str| match machine {
            Some(machine) if machine.driver != Driver::Player => *name == "rotate_speed",
            _ => !PLAYER_CURES.contains(name) && (machine.is_none() || *name != "blend_sync"),
        };
        Setting::within(&["player"]).map(Setting::name).filter(is_read).for_each(|name| form.setting(name));
        if machine.is_none() {
            action_button(ui, cx, &actions::EDIT_PLAYER, false);
        }
        heading(ui, "Events and time");
        Form::new(ui, cx, &["events"]).all();
        Form::new(ui, cx, &[]).setting("rate");
    }
    ui.add_space(6.0);
    if let Some(plan) = cx.session.origin().clips_plan() {
        let has_the_player = game.is_none() && plan.machine.is_none();
        let title = if has_the_player { "Smoother and root motion" } else { "Smoother" };
        let is_used =
            plan.character.smoothing.is_on() || PLAYER_CURES.iter().any(|name| setup.has(&Key::new(&["player", name])));
        CollapsingHeader::new(title).default_open(is_used).show_unindented(ui, |ui| {
            smoother(ui, cx, plan);
            let mut form = Form::new(ui, cx, &["player"]);
            PLAYER_CURES.iter().filter(|_| has_the_player).for_each(|name| form.setting(name));
        });
    }
    CollapsingHeader::new("Limits for findings").show_unindented(ui, |ui| Form::new(ui, cx, &["checks"]).all());
}

fn smoother(ui: &mut Ui, cx: &mut PanelContext, plan: &Plan) {
    let mut form = Form::new(ui, cx, &["smoother"]);
    if plan.settings().smoother.enabled {
        form.all()
    } else {
        form.setting("enabled")
    }
    let mut form = Form::new(ui, cx, &["foot_lock"]);
    if !plan.settings().foot_lock.enabled {
        return form.setting("enabled");
    }
    form.all();
    plan.unsolved_legs().into_iter().for_each(|why| drop(note(ui, prose(&format!("{why}.")))));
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
        let overridden: Vec<_> =
            written.iter().filter(|(key, _)| key.0.starts_with(&table.0) && is_a_fade_key(key)).collect();
        let values =
            overridden.iter().filter_map(|(key, [value, _])| Some(format!("{} {}", key.0.last()?, value.as_ref()?)));
        let text = format!("{from} → {to} has its own {}", values.collect::<Vec<_>>().join(", "));
        let reset = |ui: &mut Ui, cx: &mut PanelContext| {
            if reset_button(ui, true, &table, "Follow the fade above again") {
                cx.edit(overridden.iter().map(|(key, _)| Edit::reset(key.clone())));
            }
        };
        if !overridden.is_empty() {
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
