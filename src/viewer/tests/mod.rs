//! The whole window, driven by real key and pointer events. It is read as a screen reader would read it.

mod building;
mod driving;
mod games;
mod machines;
mod monkey;
mod panels;
mod plots;
mod reading;
mod sharing;
mod timeline;

use std::path::PathBuf;

use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, Vec2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use tempfile::TempDir;

use super::{App, Launch};
use crate::open::Sources;
use crate::session::{Folders, Session};

const FRAME: f32 = 1.0 / 60.0;

struct Window {
    harness: Harness<'static, App>,
    folder: TempDir,
}

impl Window {
    fn new() -> Self {
        Self::with(&[], vec2(1280.0, 720.0))
    }

    /// Paused at a time in the take of a script, whose lines may also end in `;`.
    fn playing(script: &str, at: f64) -> Self {
        let mut window = Self::new();
        let path = window.write("input.keys", script.replace(';', "\n"));
        window.open(path);
        window.harness.state_mut().session.seek(at);
        window.key(Key::F);
        window.settle();
        window
    }

    fn with(files: &[PathBuf], size: Vec2) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let sources = Sources { files: files.to_vec(), ..Sources::default() };
        let launch = Launch {
            opened: sources.open(&|_| {}).unwrap(),
            sources,
            others: Vec::new(),
            at: None,
            record: None,
            listener: None,
        };
        let folders = Folders { journals: None, recordings: folder.path().to_owned() };
        let builder = Harness::builder().with_size(size).with_step_dt(FRAME).with_max_steps(60);
        let builder = builder.with_context_setup(super::theme::install);
        let mut window = Self {
            harness: builder.build_eframe(|context| App::new(&context.egui_ctx, None, launch, folders).unwrap()),
            folder,
        };
        window.harness.state_mut().view.dialogs.typed = true;
        window
    }

    fn session(&self) -> &Session {
        &self.harness.state().session
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Opens a file as a user would, with Ctrl+O.
    fn open(&mut self, path: PathBuf) {
        self.chord(Key::O);
        self.type_in("Path", &path.to_string_lossy());
        self.settle();
    }

    /// Replaces the text of a field, and presses Enter.
    fn type_in(&mut self, label: &str, text: &str) {
        self.frames(3);
        self.harness.get_by_label(label).focus();
        self.frames(2);
        self.chord(Key::A);
        self.harness.event(Event::Text(text.to_owned()));
        self.key(Key::Enter);
    }

    fn frames(&mut self, count: usize) {
        self.harness.run_steps(count);
    }

    /// Waits for the other threads.
    fn settle(&mut self) {
        self.frames(2);
        while self.session().is_busy() || self.harness.state().view.stage.is_preparing() {
            std::thread::sleep(std::time::Duration::from_millis(2));
            self.frames(1);
        }
        self.frames(2);
    }

    fn key(&mut self, key: Key) {
        self.harness.key_press(key);
        self.frames(2);
    }

    fn chord(&mut self, key: Key) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, key);
        self.frames(2);
    }

    fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.frames(3);
    }

    fn click_starting(&mut self, text: &str) {
        self.harness.query_all_by_label_contains(text).next().unwrap().click();
        self.frames(3);
    }

    fn drag(&mut self, from: Pos2, to: Pos2, button: PointerButton, modifiers: Modifiers) {
        let press = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers };
        let moves = [from.lerp(to, 0.5), to].map(Event::PointerMoved);
        let events = [Event::ModifiersChanged(modifiers), Event::PointerMoved(from), press(from, true)];
        for event in events.into_iter().chain(moves).chain([press(to, false), Event::ModifiersChanged(Modifiers::NONE)])
        {
            self.harness.event(event);
            self.frames(2);
        }
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    fn expect(&self, text: &str) {
        assert!(self.shows(text), "`{text}` is not shown in\n{:#?}", self.harness.root());
    }
}
