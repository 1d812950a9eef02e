use eframe::egui::{CollapsingHeader, Label, RichText, Ui};

use crate::setup::{Edit, Key, Limits, Setup};
use crate::viewer::state::Cx;
use crate::viewer::widgets::form::Form;
use crate::viewer::widgets::{ends, heading, note, prose, reset_button};

pub(super) fn show(ui: &mut Ui, cx: &mut Cx) {
    let settings = cx.session.take.plan().settings();
    ui.strong("Fade");
    Form::new(ui, cx, &["fade"]).fade(&settings.fade);
    overrides(ui, cx);

    heading(ui, "Player");
    let (player, mut form) = (&settings.player, Form::new(ui, cx, &["player"]));
    let tip = "How fast Shift takes the blend from walk to run, and back.";
    form.number("walk_to_run_rate", tip, player.walk_to_run_rate, Limits::PER_SECOND, 0.0..=5.0);
    form.number("walk_speed", "The blend's playback rate at a walk.", player.walk_speed, Limits::PLAYBACK, 0.25..=2.0);
    form.number("run_speed", "The blend's playback rate at a run.", player.run_speed, Limits::PLAYBACK, 0.25..=2.0);
    let tip = "How fast the character turns to where the keys point.";
    form.number("rotate_speed", tip, player.rotate_speed, Limits::PER_SECOND, 0.0..=20.0);
    let tip = "Letting go above this walk_to_run plays the run-stop.";
    form.number("stop_threshold", tip, player.stop_threshold, Limits::FRACTION, 0.0..=1.0);
    form.flag("stop_interruptible", "Whether moving again cuts the run-stop short.", player.stop_interruptible);
    let tip = "Whether walk and run share one normalized time. Without it their feet drift apart.";
    form.flag("blend_sync", tip, player.blend_sync);

    heading(ui, "Events and time");
    let tip = "An event fires only if its clip's weight is above this.";
    Form::new(ui, cx, &["events"]).number("min_weight", tip, settings.min_event_weight, Limits::FRACTION, 0.0..=1.0);
    Form::new(ui, cx, &[]).number("rate", "Ticks in a second.", settings.rate, Limits::RATE, 10.0..=240.0);

    ui.add_space(6.0);
    CollapsingHeader::new("Limits for findings").show_unindented(ui, |ui| {
        let (checks, mut form) = (&settings.checks, Form::new(ui, cx, &["checks"]));
        let tip = "A finding is reported above its limit.";
        form.number("pop", tip, checks.pop, Limits::DISTANCE, 0.0..=0.2);
        form.number("foot_slide", tip, checks.foot_slide, Limits::DISTANCE, 0.0..=0.4);
        form.number("jolt", tip, checks.jolt, Limits::SPEED, 0.0..=10.0);
        form.number("loop_seam", tip, checks.loop_seam, Limits::DISTANCE, 0.0..=0.2);
        form.number("ignored_input", tip, checks.ignored_input, Limits::DURATION, 0.0..=2.0);
    });
}

/// The pairs that do not follow `[fade]`, so that a slider that seems to do nothing is no riddle.
fn overrides(ui: &mut Ui, cx: &mut Cx) {
    let setup = &cx.session.take.plan().setup;
    if setup.settings().transitions.is_empty() {
        note(ui, "To give one transition its own fade, choose it under Fades.");
        return;
    }
    let written = setup.differences(&Setup::default());
    for (from, to) in setup.settings().transitions.keys() {
        let table = Key::new(&["transitions", from, to]);
        let own: Vec<_> = written.iter().filter(|(key, _)| key.0.starts_with(&table.0)).collect();
        let values = own.iter().filter_map(|(key, [value, _])| Some(format!("{} {}", key.0.last()?, value.as_ref()?)));
        let text = format!("{from} → {to} has its own {}", values.collect::<Vec<_>>().join(", "));
        let reset = |ui: &mut Ui, cx: &mut Cx| {
            if reset_button(ui, true, &table, "Follow the fade above again") {
                cx.edit(own.iter().map(|(key, _)| Edit::reset(key.clone())));
            }
        };
        if !own.is_empty() {
            ends(ui, cx, reset, |ui, _| ui.add(Label::new(RichText::new(text).small()).truncate()));
            if let Some(why) = cx.session.take.plan().why_never_played(from, to) {
                ui.label(RichText::new(prose(&format!("But {why}"))).small().color(cx.palette.warning));
            }
        }
    }
}
