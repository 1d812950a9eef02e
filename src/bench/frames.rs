//! The UI thread's work for a frame: the whole window's layout and its tessellation, with no GPU.

use std::time::Duration;

use eframe::egui::{Context, Event, Key, Modifiers, Pos2, RawInput, Rect, ViewportId, vec2};

use super::inputs::{self, HOUR, MINUTE};
use super::report::{self, Unit};
use super::{Options, timing};
use crate::error::Result;
use crate::session::{Folders, Mode};
use crate::viewer::{App, Launch};

const FRAMES_A_RUN: u32 = 30;
const RUNS: usize = 30;
/// Long enough for every animation and notice to end.
const SETTLING_FRAMES: usize = 1200;

struct Window {
    ctx: Context,
    app: App,
    input: RawInput,
}

impl Window {
    /// A busy take, paused, with all its findings in.
    fn new(options: &Options, seconds: f64) -> Result<Self> {
        let (ctx, opened) = (Context::default(), options.open(Some(inputs::busy(seconds)))?);
        let launch = Launch { sources: options.sources(), opened, at: Some(seconds / 2.0), record: None };
        let app = App::new(&ctx, None, launch, Folders::default())?;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1440.0, 900.0)));
        let mut window = Self { ctx, app, input: RawInput { screen_rect, time: Some(0.0), ..RawInput::default() } };
        window.frame();
        while window.app.session.is_busy() {
            std::thread::sleep(Duration::from_millis(20));
            window.frame();
        }
        Ok(window)
    }

    /// Returns whether it asks for another frame.
    fn frame(&mut self) -> bool {
        self.input.time = self.input.time.map(|time| time + 1.0 / 60.0);
        let mut output = self.ctx.run_ui(self.input.clone(), |ui| self.app.frame(ui));
        self.input.events.clear();
        output.textures_delta.clear();
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        output.viewport_output[&ViewportId::ROOT].repaint_delay < Duration::MAX
    }

    /// Zooms as a user would, by selecting a range and pressing F.
    fn fit(&mut self, range: Option<[f64; 2]>) {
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

    /// The mean seconds of a frame, playing from `time`.
    fn play(&mut self, time: f64) -> f64 {
        self.app.session.seek(time);
        self.app.session.playhead.mode = Mode::Replaying;
        timing::time(|| (0..FRAMES_A_RUN).for_each(|_| _ = self.frame())) / f64::from(FRAMES_A_RUN)
    }

    fn repaints_once_settled(&mut self) -> f64 {
        let _ = (0..SETTLING_FRAMES).find(|_| !self.frame());
        (0..FRAMES_A_RUN).filter(|_| self.frame()).count() as f64
    }
}

/// The best of runs that take turns, so that both windows meet the same noise.
fn side_by_side(windows: &mut [Window; 2], range: Option<[f64; 2]>) -> [f64; 2] {
    windows.iter_mut().for_each(|window| window.fit(range));
    let run = |_| windows.each_mut().map(|window| window.play(MINUTE / 2.0));
    (0..RUNS).map(run).fold([f64::INFINITY; 2], |best, run| [best[0].min(run[0]), best[1].min(run[1])])
}

pub(super) fn measure(options: &Options) -> Result<()> {
    // An hour's input begins with the minute's, so zoomed in they show the same.
    let mut windows = [Window::new(options, MINUTE)?, Window::new(options, HOUR)?];
    for (view, range) in [("8 s in view", Some([26.0, 34.0])), ("all in view", None)] {
        let [minute, hour] = side_by_side(&mut windows, range);
        report::figure(&format!("frame: a minute, {view}"), minute, Unit::Milliseconds);
        report::against(&format!("frame: an hour, {view}"), hour, 2e-3, Unit::Milliseconds);
        report::against(&format!("frame: an hour against a minute, {view}"), hour / minute, 1.2, Unit::Ratio);
    }

    let [_, hour] = &mut windows;
    let at_zoom = |doublings: i32| {
        hour.fit(Some([0.0, HOUR / 2f64.powi(doublings)]));
        (0..RUNS / 3).map(|_| hour.play(0.0)).fold(f64::INFINITY, f64::min)
    };
    let slowest = (1..=11).map(at_zoom).fold(0.0, f64::max);
    report::against("frame: an hour, the slowest zoom between", slowest, 2e-3, Unit::Milliseconds);

    hour.app.session.pause();
    report::against("frame: repaints, paused and untouched", hour.repaints_once_settled(), 0.0, Unit::Count);
    hour.app.session.playhead.mode = Mode::Replaying;
    hour.input.viewports.entry(ViewportId::ROOT).or_default().minimized = Some(true);
    report::against("frame: repaints, playing but minimised", hour.repaints_once_settled(), 0.0, Unit::Count);
    Ok(())
}
