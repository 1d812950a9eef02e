//! What a game sends, what that buys, and the switch between its own run and the remix.

use std::sync::Arc;

use eframe::egui::{Checkbox, Label, RichText, Ui};

use crate::game::Game;
use crate::session::Task;
use crate::text::count;
use crate::viewer::actions;
use crate::viewer::context::PanelContext;
use crate::viewer::view::{Miss, Purpose};
use crate::viewer::widgets::{action_button, heading, note, prose, title};

/// A live game's miss takes in its new frames once there are this many.
const MEASURED_EVERY: usize = 300;
const MOST_CLIPS: usize = 100;
const LENDS_TEXTURES: &str = "Take the textures of a model's materials, by their names";
const SHOWS_THE_RUN: &str = "Show this run on a glTF character; joints and clips are matched by name";

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext, game: &Arc<Game>) {
    let (trace, about) = (cx.session.trace(), &game.feed.about);
    title(ui, &game.feed.name);
    let sizes = [
        count(trace.len(), "frame"),
        format!("about {:.0} a second", 1.0 / trace.clock.mean_step()),
        count(about.joints.len(), "joint"),
    ];
    note(ui, about.source.iter().cloned().chain(sizes).collect::<Vec<_>>().join(" · "));

    heading(ui, "Poses");
    note(ui, game.poses_in_words());
    about
        .model
        .iter()
        .filter(|_| game.plan.is_none())
        .for_each(|model| drop(note(ui, format!("The game says that its model is {model}."))));
    for warning in game.warnings() {
        ui.add(Label::new(RichText::new(prose(&warning)).small().color(cx.palette.warning)).wrap());
    }
    ui.horizontal(|ui| {
        if ui
            .button("Open its model…")
            .on_hover_text(if game.is_complete() { LENDS_TEXTURES } else { SHOWS_THE_RUN })
            .clicked()
        {
            cx.view.dialogs.ask(Purpose::Open);
        }
        if game.plan.is_some() && !game.is_complete() {
            action_button(ui, cx, &actions::ADD_CLIPS, false);
        }
    });

    heading(ui, "Remix");
    remix(ui, cx, game);

    heading(ui, "Clips that it has played");
    if trace.legend.clips.is_empty() {
        note(ui, "None were sent. With `layers` and their `clips`, each finding gets its cause.");
    }
    for clip in trace.legend.clips.iter().take(MOST_CLIPS) {
        let length = match (clip.duration, &game.plan) {
            (Some(seconds), _) => format!(", {seconds:.2} s"),
            (None, Some(_)) if game.is_complete() => ", which has not been sent".to_owned(),
            (None, Some(_)) => ", which the model lacks".to_owned(),
            (None, None) => String::new(),
        };
        ui.add(Label::new(format!("{}{length}", clip.name)).truncate());
    }
}

/// Returns whether the game can be remixed.
pub(super) fn remix(ui: &mut Ui, cx: &mut PanelContext, game: &Arc<Game>) -> bool {
    let (mut is_remixed, why_not) = (game.is_remixed, game.why_no_remix());
    let checkbox = ui.add_enabled(why_not.is_none(), Checkbox::new(&mut is_remixed, "Show the remix"));
    if checkbox
        .on_hover_text("Play the game's switches again under your fades, with its own run as the ghost")
        .changed()
    {
        cx.send(move |session| session.set_remixed(is_remixed));
    }
    match &why_not {
        Some(cause) => note(ui, format!("Not possible, since {cause}.")),
        None => note(ui, format!("Each fade is the game's own until you change it. {}", miss(cx, game))),
    };
    why_not.is_none()
}

/// How far the remix is from the game's poses. That takes a pose for each frame, and so another thread.
fn miss(cx: &mut PanelContext, game: &Arc<Game>) -> String {
    let (session, Miss { of, game: measured, task, found }) = (cx.session, &mut cx.view.miss);
    let Some(reported) = session.take.replay.follower.as_ref().map(|follower| follower.reported()) else {
        return String::new();
    };
    if let Some(outcome) = task.as_ref().and_then(Task::poll) {
        (*found, *task) = (outcome.unwrap_or_default(), None);
    }
    let now = Some((session.take_number, reported.len() / MEASURED_EVERY, game.feed.is_open()));
    if task.is_none() && std::mem::replace(of, now) != now {
        let is_the_same = std::mem::replace(measured, Arc::downgrade(game)).as_ptr() == Arc::as_ptr(game);
        let (game, reported, earlier) = (game.clone(), reported.clone(), found.filter(|_| is_the_same));
        *task = Some(Task::spawn(&session.waker, move || game.miss_after(earlier.unwrap_or_default(), &reported)));
    }
    found.map_or(String::new(), |miss| miss.in_words(reported))
}
