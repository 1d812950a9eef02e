//! Every action's label, tooltip and shortcut, for the menus, the keyboard and the help.

use eframe::egui::{Context, Key, KeyboardShortcut, Modifiers};

use super::view::Tab;
use super::view::{Purpose, View};
use crate::session::Session;

pub(super) const SPEEDS: [f64; 6] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0];

pub(super) struct Action {
    pub label: &'static str,
    pub tip: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    /// Whether holding its key does it again.
    pub repeats: bool,
    pub run: fn(&mut Session, &mut View),
}

impl Action {
    const fn new(label: &'static str, tip: &'static str, run: fn(&mut Session, &mut View)) -> Self {
        Self { label, tip, shortcut: None, repeats: false, run }
    }

    const fn on(self, modifiers: Modifiers, key: Key) -> Self {
        Self { shortcut: Some(KeyboardShortcut::new(modifiers, key)), ..self }
    }

    const fn key(self, key: Key) -> Self {
        self.on(Modifiers::NONE, key)
    }

    const fn repeating(self) -> Self {
        Self { repeats: true, ..self }
    }

    pub fn shortcut_text(&self, ctx: &Context) -> String {
        self.shortcut.map_or(String::new(), |shortcut| match shortcut.logical_key {
            _ if shortcut.modifiers.any() => ctx.format_shortcut(&shortcut),
            key @ (Key::Comma | Key::Period) => key.name().to_owned(),
            Key::Minus => "-".to_owned(),
            key => key.symbol_or_name().to_owned(),
        })
    }

    pub fn tooltip(&self, ctx: &Context) -> String {
        self.shortcut.map_or(self.tip.to_owned(), |_| format!("{} ({})", self.tip, self.shortcut_text(ctx)))
    }
}

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub(super) static OPEN: Action =
    Action::new("Open…", "Open models, a setup, a recording, a trace or an input script", |_, view| {
        view.dialogs.ask(Purpose::Open)
    })
    .on(CTRL, Key::O);
pub(super) static OPEN_FOLDER: Action =
    Action::new("Open folder…", "Open a Unity project, or a folder of models and clips", |_, view| {
        view.dialogs.ask(Purpose::OpenFolder)
    });
pub(super) static ADD_CLIPS: Action =
    Action::new("Add clips…", "Give the character the clips of other model or animation files", |_, view| {
        view.dialogs.ask(Purpose::AddClips)
    });
pub(super) static LISTEN: Action =
    Action::new("Listen for your game", "Take frames from a game on this machine that has an adapter", |session, _| {
        session.toggle_listening()
    });
pub(super) static NEW_TAKE: Action =
    Action::new("New take", "Start again from time 0 with the same settings", |session, _| session.new_take())
        .on(CTRL, Key::N);
pub(super) static SAVE_SETUP: Action = Action::new(
    "Save setup",
    "Save the settings, keeping the file's comments and order",
    |session, view| match session
        .setup_path()
        .filter(|path| crate::files::extension(path) == "toml")
        .map(ToOwned::to_owned)
    {
        Some(path) => session.save_setup(&path),
        None => view.dialogs.ask(Purpose::SaveSetup),
    },
)
.on(CTRL, Key::S);
pub(super) static SAVE_SETUP_AS: Action =
    Action::new("Save setup as…", "Save the settings to another file", |_, view| {
        view.dialogs.ask(Purpose::SaveSetup)
    })
    .on(CTRL_SHIFT, Key::S);

pub(super) static SAVE_CLIPS: Action =
    Action::new("Save repaired clips…", "Write the model with its repaired clips (.glb)", |_, view| {
        view.dialogs.ask(Purpose::SaveClips)
    });
pub(super) static CURE_ALL: Action = Action::new(
    "Cure all",
    "Find the fewest changes that clear the take's faults. Before you have driven, it plays a tour.",
    |session, view| {
        view.tab = Tab::Findings;
        session.cure_all();
    },
);
pub(super) static OPEN_TOUR: Action = Action::new(
    "Open the tour",
    "Play every transition, as the check command does, and list the findings. Undo brings your take back.",
    |session, view| {
        session.open_the_tour();
        view.follow_take(session);
        (view.tab, view.findings.only) = (Tab::Findings, None);
    },
);
pub(super) static UNDO: Action =
    Action::new("Undo", "Undo the last edit", |session, _| session.undo()).on(CTRL, Key::Z).repeating();
pub(super) static REDO: Action =
    Action::new("Redo", "Make the undone edit again", |session, _| session.redo()).on(CTRL_SHIFT, Key::Z).repeating();
pub(super) static PIN: Action =
    Action::new("Pin baseline", "Keep these settings to compare with, as dashed curves and a ghost", |session, _| {
        session.pin_baseline()
    })
    .key(Key::B);

pub(super) static PAUSE: Action =
    Action::new("Pause or play", "Pause, or play on from the playhead", |session, _| session.toggle_pause())
        .key(Key::P);
pub(super) static RECORD: Action = Action::new(
    "Record",
    "Start or stop writing a trace to the current folder, or a live game's recording",
    |session, _| session.toggle_recording(),
)
.key(Key::R);
pub(super) static TAKE_OVER: Action =
    Action::new("Take over", "Drop what follows the playhead, and drive on from there", |session, _| {
        session.take_over()
    })
    .key(Key::Enter);
pub(super) static STEP_BACK: Action =
    Action::new("Step back", "Go one tick back", |session, _| session.step_back()).key(Key::Comma).repeating();
pub(super) static STEP_FORWARD: Action =
    Action::new("Step forward", "Go one tick on; at the end, run a new one with the held keys", |session, _| {
        session.step_forward()
    })
    .key(Key::Period)
    .repeating();
pub(super) static PREVIOUS: Action =
    Action::new("Previous transition", "Go to the previous transition", |session, view| jump(session, view, false))
        .key(Key::OpenBracket)
        .repeating();
pub(super) static NEXT: Action =
    Action::new("Next transition", "Go to the next transition", |session, view| jump(session, view, true))
        .key(Key::CloseBracket)
        .repeating();
pub(super) static START: Action =
    Action::new("Go to the start", "Go to the first tick", |session, _| session.seek(session.start_time()))
        .key(Key::Home);
pub(super) static LIVE: Action =
    Action::new("Go live", "Go to the end of the take, and drive on", |session, _| session.go_live()).key(Key::End);
pub(super) static SLOWER: Action = Action::new("Slower", "Play more slowly, down to 0.05×", |session, _| {
    session.playhead.speed = SPEEDS.into_iter().rfind(|&speed| speed < session.playhead.speed).unwrap_or(SPEEDS[0]);
})
.key(Key::Minus);
pub(super) static FASTER: Action = Action::new("Faster", "Play faster, up to 2×", |session, _| {
    let now = session.playhead.speed;
    session.playhead.speed = SPEEDS.into_iter().find(|&speed| speed > now).unwrap_or(now);
})
.key(Key::Equals);
pub(super) static LOOP: Action =
    Action::new("Loop", "Loop the selection, or the fade at the playhead", |session, _| session.toggle_loop())
        .key(Key::L);
pub(super) static FIT: Action = Action::new("Fit", "Zoom to the selection, or to the whole take", |session, view| {
    view.axis.fit_with_margin(session.playhead.range.unwrap_or_else(|| session.extent()));
})
.key(Key::F);
pub(super) static MARK: Action =
    Action::new("Add marker", "Drop a marker at the playhead; click it to name it", |session, _| session.add_marker())
        .key(Key::M);
pub(super) static DESELECT: Action =
    Action::new("Deselect", "Clear the selection and the inspected fade", |session, view| {
        if !std::mem::take(&mut view.show_help) {
            session.select(None);
            (view.inspected_at, view.solo_port) = (None, None);
        }
    })
    .key(Key::Escape);
pub(super) static HELP: Action =
    Action::new("Keys and mouse", "Show or hide the list of controls", |_, view| view.show_help ^= true).key(Key::F1);

pub(super) static TIME: [&Action; 15] = [
    &PAUSE,
    &STEP_BACK,
    &STEP_FORWARD,
    &PREVIOUS,
    &NEXT,
    &START,
    &LIVE,
    &TAKE_OVER,
    &SLOWER,
    &FASTER,
    &LOOP,
    &FIT,
    &MARK,
    &DESELECT,
    &RECORD,
];
pub(super) static OTHERS: [&Action; 8] = [&OPEN, &NEW_TAKE, &SAVE_SETUP, &SAVE_SETUP_AS, &UNDO, &REDO, &PIN, &HELP];

fn jump(session: &mut Session, view: &mut View, forward: bool) {
    if session.jump(forward).is_some() && view.inspected_at.is_some() {
        view.inspected_at = Some(session.playhead.time);
    }
}

/// Shift is a driving key, so it changes only the shortcuts that have Ctrl.
pub(super) fn for_key(key: Key, modifiers: Modifiers) -> Option<&'static Action> {
    let with_ctrl = modifiers.command || modifiers.ctrl;
    let is_pressed = |shortcut: KeyboardShortcut| {
        let wanted = shortcut.modifiers;
        shortcut.logical_key == key && wanted.command == with_ctrl && (!with_ctrl || wanted.shift == modifiers.shift)
    };
    match key {
        _ if modifiers.alt => None,
        Key::Y if with_ctrl => Some(&REDO),
        _ => TIME.into_iter().chain(OTHERS).find(|action| action.shortcut.is_some_and(is_pressed)),
    }
}

pub(super) const EDIT_PLAYER: Action = Action::new(
    "Edit this player",
    "Write the built-in player out as a machine, whose states you can change",
    |session, view| {
        session.edit_this_player();
        view.tab = Tab::States;
    },
);
pub(super) const NEW_MACHINE: Action = Action::new(
    "New machine",
    "Start a machine of your own from one idle state. Undo brings back what drives the character now.",
    |session, view| {
        session.new_machine();
        (view.tab, view.machine) = (Tab::States, Default::default());
    },
);
