//! Cure all, what comes of one cure that is tried, and how to make each in an engine.

use eframe::egui::{Checkbox, CollapsingHeader, Grid, Label, RichText, ScrollArea, Ui};

use crate::analysis::search::{Change, Prescription};
use crate::analysis::{Comparison, Cure, Engine, Finding, differs, is_quick_to_vet, is_vetted, vet};
use crate::session::{Mode, Session, Task, Trial};
use crate::text::count;
use crate::viewer::actions;
use crate::viewer::context::PanelContext;
use crate::viewer::view::Purpose;
use crate::viewer::widgets::{action_button, card, note, picker, prose};

/// How many of a trial's other effects are listed, each way.
const LISTED: usize = 3;

/// A slide is searched for again once the take has gone on for so many seconds after it.
const FOLLOWED_SECONDS: f64 = 0.8;

/// The button, or the search that it began.
pub(super) fn offer(ui: &mut Ui, cx: &mut PanelContext) {
    ui.horizontal_wrapped(|ui| {
        if cx.session.curing.is_none() {
            action_button(ui, cx, &actions::CURE_ALL, false);
            return aim(ui, cx);
        }
        ui.spinner();
        ui.label("Trying cures…");
        if ui.button("Cancel").on_hover_text("Stop, and change nothing").clicked() {
            cx.send(|session| session.curing = None);
        }
    });
}

fn aim(ui: &mut Ui, cx: &mut PanelContext) {
    const RUNS: [&str; 2] = ["on this take", "on a tour"];
    let mut aim = cx.session.cure_aim;
    let mut is_changed = false;
    if cx.session.would_cure_the_tour() {
        note(ui, RUNS[1]);
    } else if cx.session.origin().plan().is_some() {
        let tip = "The tour plays every transition, as `fadescope check` does when it is given no input";
        let chosen = picker(ui, "What to cure", tip, RUNS[usize::from(aim.is_on_the_tour)], RUNS.into_iter());
        (aim.is_on_the_tour, is_changed) = (chosen.map_or(aim.is_on_the_tour, |chosen| chosen == 1), chosen.is_some());
    }
    let values_only = ui.checkbox(&mut aim.values_only, "Values only").on_hover_text("Leave out all that needs code");
    if values_only.changed() || is_changed {
        cx.send(move |session| session.cure_aim = aim);
    }
}

fn engine(ui: &mut Ui, cx: &mut PanelContext) -> Engine {
    let engine = Engine::named(&cx.view.preferences.engine).or(Engine::of(cx.session.origin())).unwrap_or_default();
    ui.horizontal(|ui| {
        ui.label("In");
        if let Some(chosen) = picker(
            ui,
            "Engine",
            "The engine that your game uses",
            engine.label(),
            Engine::ALL.into_iter().map(Engine::label),
        ) {
            cx.view.preferences.engine = Engine::ALL[chosen].name().to_owned();
        }
    });
    engine
}

fn how(ui: &mut Ui, cx: &PanelContext, engine: Engine, cure: &Cure) {
    ui.add(Label::new(RichText::new(prose(&engine.how(cx.session.origin(), cure))).small()).wrap().selectable(true));
}

pub(super) fn prescription(ui: &mut Ui, cx: &mut PanelContext, cured: &Prescription) {
    let (left, palette) = (cured.left(), cx.palette);
    let headline = format!(
        "{} before, {} after {}",
        count(cured.before.faults(), "fault"),
        left.len(),
        count(cured.changes.iter().filter(|change| change.is_on).count(), "change")
    );
    ui.label(RichText::new(headline).strong().color(if left.is_empty() { palette.accent } else { palette.warning }))
        .on_hover_text("Like faults count once, as one row of the findings");
    ui.horizontal_wrapped(|ui| {
        if ui.button("Keep it").on_hover_text("Keep the new settings, and list the findings again").clicked() {
            cx.send(|session| (session.baseline, session.cured) = (None, None));
        }
        if !cured.changes.is_empty() && ui.button("Take it back").on_hover_text("Undo all of it").clicked() {
            cx.send(|session| {
                session.undo();
                session.unpin_baseline();
            });
        }
        action_button(ui, cx, &actions::SAVE_SETUP, false);
    });
    if let Some(harm) = &cured.refused_harm {
        card(ui, cx, |ui, cx| {
            ui.label(format!("Other changes would clear more, but make this worse: {harm}."));
            if ui.button("Make them anyway").on_hover_text("Make those changes in place of these").clicked() {
                cx.send(Session::cure_anyway);
            }
        });
    }
    ScrollArea::vertical().id_salt("cured").auto_shrink(false).show(ui, |ui| {
        ui.set_max_width(ui.available_width() - 6.0);
        Grid::new("before and after").spacing([10.0, 0.0]).min_row_height(17.0).show(ui, |ui| {
            ["count · worst", "before", "after"]
                .into_iter()
                .for_each(|title| drop(ui.label(RichText::new(title).small().weak())));
            ui.end_row();
            for (kind, sides) in cured.table() {
                ui.label(RichText::new(kind.label()).small().color(if kind.is_fault() {
                    palette.finding
                } else {
                    palette.text
                }));
                sides.into_iter().for_each(|(count, worst)| {
                    drop(ui.small(if count == 0 {
                        "0".to_owned()
                    } else {
                        format!("{count} · {}", kind.format(worst))
                    }))
                });
                ui.end_row();
            }
        });
        if !cured.changes.is_empty() {
            changes(ui, cx, cured);
        }
        for same in left.chunk_by(|(_, a), (_, b)| a == b) {
            same.iter().for_each(|(finding, _)| drop(ui.label(format!("Still there: {}", prose(&finding.message)))));
            let (_, why) = &same[0];
            note(ui, prose(why));
        }
        cured.remix_miss.iter().for_each(|gap| drop(note(ui, prose(&gap.words))));
        cured.harm.iter().for_each(|harm| drop(note(ui, format!("Worse for it: {harm}."))));
    });
}

fn changes(ui: &mut Ui, cx: &mut PanelContext, cured: &Prescription) {
    ui.add_space(4.0);
    let engine = engine(ui, cx);
    for (index, Change { cure, gain, is_on }) in cured.changes.iter().enumerate() {
        card(ui, cx, |ui, cx| {
            let mut is_on = *is_on;
            let choice = ui.add_enabled(cx.session.curing.is_none(), Checkbox::new(&mut is_on, &cure.label));
            if choice.on_hover_text(cure.settings()).changed() {
                cx.send(move |session| session.choose_cure(index, is_on));
            }
            ui.add(Label::new(RichText::new(format!("Gains: {gain}")).small().color(cx.palette.accent)).wrap());
            how(ui, cx, engine, cure);
        });
    }
    if cured.origin.character().is_some_and(|character| character.smoothing.is_on())
        && ui
            .button("Save the smoother's file…")
            .on_hover_text("Write what the smoother in your game reads (.json)")
            .clicked()
    {
        cx.view.dialogs.ask(Purpose::SaveCures);
    }
    if cured.origin.character().is_some_and(|character| character.clips.iter().any(|clip| clip.motion.mended.is_some()))
    {
        action_button(ui, cx, &actions::SAVE_CLIPS, false);
    }
}

pub(super) fn trial(ui: &mut Ui, cx: &mut PanelContext, trial: &Trial) {
    let (replay, kind) = (&cx.session.take.replay, trial.before.kind);
    let after = match trial.size_after(replay) {
        _ if !replay.findings.is_current_in(trial.before.tick..trial.before.tick + 1) => "…".to_owned(),
        Some(size) => kind.format(size),
        None => "below its limit".to_owned(),
    };
    let Comparison { better, worse } =
        cx.session.baseline.as_ref().and_then(|baseline| trial.effects(baseline, replay)).unwrap_or_default();
    let uncured = trial.size_uncured();
    card(ui, cx, |ui, cx| {
        note(ui, format!("Tried: {}", trial.cure));
        let text = format!("{}: {} → {after}", kind.label(), kind.format(trial.before.value));
        let size = trial.size_after(replay).unwrap_or(0.0);
        let is_better = size < uncured && kind.format(size) != kind.format(uncured);
        ui.add(
            Label::new(RichText::new(text).color(if is_better && worse.is_empty() {
                cx.palette.accent
            } else {
                cx.palette.warning
            }))
            .wrap(),
        );
        if uncured == 0.0 {
            note(ui, "The remix lacks it even with no cure, so this shows nothing.");
        } else if differs(kind, [trial.before.value, uncured]) {
            note(ui, format!("With no cure, the remix has it at {}.", kind.format(uncured)));
        }
        let others: Vec<_> =
            better.into_iter().filter(|shift| (shift.kind, &shift.subject) != (kind, &trial.before.subject)).collect();
        for (word, shifts, color) in [("Worse", worse, cx.palette.warning), ("Better", others, cx.palette.weak)] {
            let more = (shifts.len() > LISTED).then(|| format!("{} more", shifts.len() - LISTED));
            for line in shifts.iter().take(LISTED).map(ToString::to_string).chain(more) {
                ui.add(Label::new(RichText::new(format!("{word}: {line}")).small().color(color)).wrap());
            }
        }
        ui.horizontal(|ui| {
            if ui.button("Keep it").on_hover_text("Keep the new settings, and unpin the baseline").clicked() {
                cx.send(Session::unpin_baseline);
            }
            if ui.button("Take it back").on_hover_text("Go back to the baseline's settings").clicked() {
                cx.send(Session::back_to_baseline);
            }
        });
        trial.before.cure.iter().for_each(|cure| in_an_engine(ui, cx, "tried", cure));
    });
}

pub(super) fn in_an_engine(ui: &mut Ui, cx: &mut PanelContext, place: &str, cure: &Cure) {
    CollapsingHeader::new(RichText::new("How to do this in…").small()).id_salt(place).show_unindented(ui, |ui| {
        let engine = engine(ui, cx);
        how(ui, cx, engine, cure);
    });
}

/// The finding with a cure that harms nothing else in the take. Until that is known, what to say in its place.
pub(super) fn vetted(cx: &mut PanelContext, finding: &Finding) -> Result<Finding, &'static str> {
    if !is_vetted(finding) {
        return Ok(finding.clone());
    }
    let (state, session) = (&mut cx.view.findings.vetting, cx.session);
    if let Some(result) = state.task.as_ref().and_then(Task::poll) {
        (state.task, state.vetted) = (None, result.ok());
    }
    // In a take that grows, a slide may too.
    let is_same = |vetted: &Finding| vetted.is(finding) && vetted.value == finding.value;
    let is_current =
        state.of.as_ref().is_some_and(|(revision, vetted)| *revision == session.revision && is_same(vetted));
    let is_followed = session.trace().len() > session.trace().clock.after(finding.tick, FOLLOWED_SECONDS);
    let is_due = (!is_current || is_followed != state.was_followed) && state.task.is_none();
    // Playing a long take again would take a core from the window, and from the game, for many seconds.
    let waits =
        is_due && session.playhead.mode == Mode::Live && !is_quick_to_vet(session.origin(), session.trace().len());
    if is_due && !waits {
        state.was_followed = is_followed;
        let (origin, input, to_vet) = (session.origin().clone(), session.take.input.clone(), finding.clone());
        (state.of, state.vetted) = (Some((session.revision, finding.clone())), None);
        state.task = Some(Task::spawn(&session.waker, move || vet(&origin, &input, to_vet)));
    }
    let meanwhile =
        if waits { "Pause, to try its cure on this long take." } else { "Trying its cure on the whole take…" };
    state.vetted.clone().filter(|_| is_current).ok_or(meanwhile)
}
