//! The whole app in a bare egui context, with no GPU, driven as a user would.

use std::time::Duration;

use eframe::egui::{
    Context, Event, FullOutput, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Shape, ViewportId, vec2,
};

use super::inputs;
use super::options::Options;
use crate::error::{Error, Result};
use crate::session::{Folders, Session};
use crate::viewer::{App, Launch};

pub(super) struct Window {
    ctx: Context,
    app: App,
    input: RawInput,
}

impl Window {
    /// A busy take, paused, with all its findings in.
    pub fn new(options: &Options, seconds: f64) -> Result<Self> {
        let (ctx, opened) = (Context::default(), options.open(Some(inputs::busy(seconds)))?);
        let launch = Launch {
            sources: options.sources(),
            opened,
            others: Vec::new(),
            at: Some(seconds / 2.0),
            record: None,
            listener: None,
        };
        let app = App::new(&ctx, None, launch, Folders::default())?;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1440.0, 900.0)));
        let mut window = Self { ctx, app, input: RawInput { screen_rect, time: Some(0.0), ..RawInput::default() } };
        window.wait_for_findings();
        Ok(window)
    }

    pub fn session(&mut self) -> &mut Session {
        &mut self.app.session
    }

    pub fn wait_for_findings(&mut self) {
        self.frame();
        while self.app.session.is_busy() {
            std::thread::sleep(Duration::from_millis(20));
            self.frame();
        }
    }

    fn lay_out(&mut self) -> FullOutput {
        self.input.time = self.input.time.map(|time| time + 1.0 / 60.0);
        let mut output = self.ctx.run_ui(self.input.clone(), |ui| self.app.frame(ui));
        self.input.events.clear();
        output.textures_delta.clear();
        output
    }

    /// Lays out and tessellates a frame. Returns whether it asks for another.
    pub fn frame(&mut self) -> bool {
        let output = self.lay_out();
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        output.viewport_output[&ViewportId::ROOT].repaint_delay < Duration::MAX
    }

    /// Zooms to a range, or to the whole take.
    pub fn fit(&mut self, range: Option<[f64; 2]>) {
        self.app.session.select(range);
        let key = |pressed| Event::Key {
            key: Key::F,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        self.input.events.extend([true, false].map(key));
        self.frame();
        self.app.session.select(None);
    }

    /// Clicks the first text that begins with `label`.
    pub fn click(&mut self, label: &str) -> Result<()> {
        let place = self.lay_out().shapes.into_iter().find_map(|clipped| match clipped.shape {
            Shape::Text(text) if text.galley.text().starts_with(label) => Some(text.visual_bounding_rect().center()),
            _ => None,
        });
        let pos = place.ok_or_else(|| Error::new(format!("the window shows no `{label}`")))?;
        let button =
            |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
        for event in [Event::PointerMoved(pos), button(true), button(false), Event::PointerGone] {
            self.input.events.push(event);
            self.frame();
        }
        Ok(())
    }

    pub fn minimise(&mut self) {
        self.input.viewports.entry(ViewportId::ROOT).or_default().minimized = Some(true);
    }
}
