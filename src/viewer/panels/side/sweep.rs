//! Running a sweep, and what it suggests.

use std::sync::Arc;

use eframe::egui::{Button, CollapsingHeader, ProgressBar, Ui};

use super::heat_map;
use crate::analysis::sweep::{self, End, Outcome, Pair, Progress};
use crate::plan::Plan;
use crate::session::Task;
use crate::viewer::actions;
use crate::viewer::context::PanelContext;
use crate::viewer::view::{Measure, Running};
use crate::viewer::widgets::form::labelled;
use crate::viewer::widgets::{action_button, fitted, note, picker};

/// Takes in a sweep that has finished, whichever tab is shown.
pub(super) fn collect(cx: &mut PanelContext) {
    let (state, character) = (&mut cx.view.sweep, cx.session.origin().character());
    if let Some((plan, result)) = state.running.as_ref().and_then(|job| Some((job.plan.clone(), job.task.poll()?))) {
        state.running = None;
        state.done = result.ok().flatten().map(|outcomes| (plan, outcomes.into()));
    }
    state
        .done
        .take_if(|(plan, _)| character.is_none_or(|character| !Arc::ptr_eq(&plan.character.models, &character.models)));
}

fn start(cx: &mut PanelContext, plan: &Arc<Plan>, pairs: Vec<Pair>) {
    let (plan, progress) = (plan.clone(), Arc::new(Progress::default()));
    let (task_plan, task_progress) = (plan.clone(), progress.clone());
    let task = Task::spawn(&cx.session.waker, move || sweep::run(&task_plan, &pairs, true, &task_progress));
    cx.view.sweep.running = Some(Running { plan, progress, task });
}

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, plan: &Arc<Plan>) {
    if let Some(job) = &cx.view.sweep.running {
        ui.add(ProgressBar::new(job.progress.fraction()).show_percentage()).accessible_name("Sweep progress");
        if ui.button("Cancel").on_hover_text("Stop the sweep").clicked() {
            cx.view.sweep.running = None;
        }
        return ui.ctx().request_repaint_after_secs(0.1);
    }
    choose(ui, cx, plan);
    let Some((plan, outcomes)) = cx.view.sweep.done.clone() else {
        let text = "A run-stop that is fine from one foot is bad from the other. A sweep plays each transition from \
            every phase of the outgoing clip, at a range of fade lengths, and suggests settings.";
        return drop(note(ui, text));
    };
    ui.separator();
    let edits: Vec<_> = outcomes.iter().flat_map(|outcome| outcome.edits.clone()).collect();
    ui.horizontal(|ui| {
        let apply = ui.add_enabled(!edits.is_empty(), Button::new("Apply all suggestions"));
        if apply.on_hover_text("Use them on this take").on_disabled_hover_text("Nothing is worth changing").clicked() {
            cx.edit(edits);
        }
        action_button(ui, cx, &actions::SAVE_SETUP, false);
    });
    ui.horizontal(|ui| {
        for measure in Measure::ALL {
            let choice = ui.selectable_value(&mut cx.view.sweep.measure, measure, measure.kind().label());
            choice.on_hover_text("What the heat maps show");
        }
    });
    let gain = |outcome: &&Outcome| outcome.before.foot_slide - outcome.after.foot_slide;
    let mut outcomes: Vec<&Outcome> = outcomes.iter().collect();
    outcomes.sort_by(|a, b| gain(b).total_cmp(&gain(a)));
    for (index, outcome) in outcomes.into_iter().enumerate() {
        let title = fitted(ui, &outcome.pair.to_string(), ui.available_width() - 24.0);
        CollapsingHeader::new(title)
            .id_salt((&outcome.pair.from, &outcome.pair.to))
            .default_open(index == 0)
            .show_unindented(ui, |ui| pair(ui, cx, &plan, outcome));
    }
}

fn choose(ui: &mut Ui, cx: &mut PanelContext, plan: &Arc<Plan>) {
    if ui.button("Sweep the player's transitions").on_hover_text("Try each one, on all cores").clicked() {
        start(cx, plan, sweep::pairs(plan));
    }
    let (all, end): (Vec<&str>, fn(String) -> End) = match &plan.machine {
        Some(machine) => (machine.user_states().iter().map(|state| state.name.as_str()).collect(), End::State),
        None => (plan.clip_ids().map(|id| plan.clip(id).name()).collect(), End::Clip),
    };
    CollapsingHeader::new(if plan.machine.is_some() { "Or any two states" } else { "Or any two clips" })
        .show_unindented(ui, |ui| {
            for (label, end_name) in ["from", "to"].into_iter().zip(&mut cx.view.sweep.chosen_pair) {
                let (names, tip) = (all.iter().copied(), "One end of the pair to sweep");
                end_name.take_if(|name| !all.contains(&name.as_str()));
                let current = end_name.as_deref().unwrap_or("choose one");
                let chosen = labelled(ui, label, tip, |ui| picker(ui, &format!("Sweep {label}"), tip, current, names));
                *end_name = chosen.map(|index| all[index].to_owned()).or(end_name.take());
            }
            let [from, to] = cx.view.sweep.chosen_pair.clone();
            let pair = from.zip(to).map(|(from, to)| Pair { from: end(from), to: end(to) });
            if ui
                .add_enabled(pair.is_some(), Button::new("Sweep this pair"))
                .on_hover_text("Try it from every phase")
                .clicked()
            {
                start(cx, plan, pair.into_iter().collect());
            }
        });
}

fn pair(ui: &mut Ui, cx: &mut PanelContext, plan: &Arc<Plan>, outcome: &Outcome) {
    ui.small(&outcome.summary);
    outcome.caveats.iter().for_each(|caveat| drop(note(ui, crate::viewer::widgets::prose(caveat))));
    if outcome.grids.iter().any(|grid| grid.phases.len() > 1) {
        note(ui, "Those figures are from four times as many phases as the maps show.");
    }
    ui.horizontal(|ui| {
        let edits: Vec<String> = outcome.edits.iter().map(ToString::to_string).collect();
        if !edits.is_empty() && ui.button("Apply").on_hover_text(edits.join("\n")).clicked() {
            cx.edit(outcome.edits.clone());
        }
        let tip = "Copy the table from phase to start time, to port `start = \"match\"` to an engine";
        if outcome.grids.iter().any(|grid| grid.matched) && ui.button("Copy match table").on_hover_text(tip).clicked() {
            ui.ctx().copy_text(sweep::match_table_text(plan, &outcome.pair).unwrap_or_default());
        }
    });
    heat_map::show(ui, cx, outcome, cx.view.sweep.measure);
}
