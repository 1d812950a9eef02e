//! One frame: read keys, let time pass, draw the panels, apply their commands.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{Context, Ui, ViewportCommand};

use super::context::{Command, PanelContext};
use super::gamepad::Gamepads;
use super::keyboard::{Keyboard, Stroke};
use super::panels;
use super::theme::{self, Palette};
use super::view::{Preferences, View};
use super::watch::Watch;
use crate::error::Result;
use crate::files::file_name;
use crate::link::Listener;
use crate::open::{FileKind, Opened, Sources};
use crate::player::Keys;

use crate::session::{Beside, Folders, Session};

pub(super) const NAME: &str = "fadescope";
const PREFERENCES_KEY: &str = "preferences";

/// What the command line asked for.
pub(crate) struct Launch {
    pub sources: Sources,
    pub opened: Opened,
    /// The runs that were named before the take.
    pub others: Vec<PathBuf>,
    pub at: Option<f64>,
    pub record: Option<PathBuf>,
    pub listener: Option<Listener>,
}

pub(crate) struct App {
    pub(crate) session: Session,
    pub(super) view: View,
    watch: Watch,
    gamepads: Gamepads,
    /// The clock at the last frame, if the playhead was moving then.
    last_time: Option<f64>,
    title: String,
}

impl App {
    pub fn new(ctx: &Context, storage: Option<&dyn eframe::Storage>, launch: Launch, folders: Folders) -> Result<Self> {
        theme::install(ctx);
        ctx.add_plugin(Keyboard::default());
        let repainter = ctx.clone();
        let mut session =
            Session::new(launch.sources, launch.opened, folders, Arc::new(move || repainter.request_repaint()));
        session.others.open(launch.others, Beside::Either);
        launch.at.into_iter().for_each(|time| session.seek(time));
        launch.listener.into_iter().for_each(|listener| session.listen_with(listener));
        launch.record.map(|path| session.record_from_launch(&path)).transpose()?;

        let stored = storage.and_then(|storage| eframe::get_value::<Preferences>(storage, PREFERENCES_KEY));
        let mut view = View { preferences: stored.unwrap_or_default(), ..View::default() };
        let earlier = std::mem::take(&mut view.preferences.recent);
        let earlier: Vec<_> = earlier.into_iter().filter(|files| !session.disk.recent_files.contains(files)).collect();
        session.disk.recent_files.extend(earlier);
        Ok(Self {
            session,
            view,
            watch: Watch::default(),
            gamepads: Gamepads::default(),
            last_time: None,
            title: String::new(),
        })
    }

    pub fn frame(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        self.take_input(&ctx);
        let (now, minimised) = ctx.input(|input| (input.time, input.viewport().minimized == Some(true)));
        self.session.advance(self.last_time.filter(|_| !minimised).map_or(0.0, |last| now - last));

        self.view.follow_take(&self.session);

        let mut commands: Vec<Command> = Vec::new();
        let palette = Palette::of(&ctx);
        panels::show(
            ui,
            &mut PanelContext { session: &self.session, view: &mut self.view, palette, commands: &mut commands },
        );
        if !commands.is_empty() {
            ctx.request_repaint();
        }
        commands.into_iter().for_each(|command| command(&mut self.session, &mut self.view));
        if !ctx.input(|input| input.pointer.any_down()) && !ctx.text_edit_focused() {
            self.session.history.end_gesture();
        }

        self.last_time = (self.session.playhead.is_moving() && !minimised).then_some(now);
        if self.last_time.is_some() {
            ctx.request_repaint();
        }
        let waits = [self.session.notices.expire(), self.session.disk.journal_due_in(&self.session.take)];
        waits.into_iter().flatten().for_each(|wait| ctx.request_repaint_after(wait));
        self.update_title(&ctx);
    }

    fn take_input(&mut self, ctx: &Context) {
        self.session.live.camera_yaw = self.view.stage.yaw();
        let is_driven = self.session.playhead.is_live();
        let machine = self.session.machine().filter(|_| is_driven);
        let (pad, stick) = machine.map_or_else(Default::default, |_| self.gamepads.read(&self.session.waker));
        let claimed = machine.map_or(Keys::NONE, |machine| machine.keys());
        ctx.with_plugin(|keyboard: &mut Keyboard| keyboard.prepare(claimed, pad, self.view.stage.area));
        self.session.live.stick = stick;
        for stroke in ctx.with_plugin(Keyboard::take_strokes).unwrap_or_default() {
            match stroke {
                Stroke::Drive(keys) => self.session.set_keys(keys),
                Stroke::Shortcut(action) => (action.run)(&mut self.session, &mut self.view),
            }
        }
        // On Wayland the window library takes no drops.
        let dropped = ctx.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        self.session.open_together(dropped);
        self.watch.update(ctx, &mut self.session);
    }

    fn update_title(&mut self, ctx: &Context) {
        let take = &self.session.take;
        let named = [FileKind::Recording, FileKind::Capture, FileKind::Setup]
            .into_iter()
            .find_map(|kind| take.sources.one(kind).ok()?);
        let name = named.map_or_else(|| take.replay.origin.name(), file_name);
        let title = format!("{name}{} – {NAME}", if take.has_unsaved_settings() { " *" } else { "" });
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        // A hidden window runs no frames, and the time until its next one does not count.
        if ctx.input(|input| [input.viewport().minimized, input.viewport().occluded].contains(&Some(true))) {
            self.last_time = None;
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.frame(ui);
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        let preferences =
            Preferences { recent: self.session.disk.recent_files.clone(), ..self.view.preferences.clone() };
        eframe::set_value(storage, PREFERENCES_KEY, &preferences);
    }

    fn on_exit(&mut self) {
        if let Err(error) = self.session.close() {
            eprintln!("error: {error}");
        }
    }
}
