//! The UI thread's work for a frame: the whole window's layout and its tessellation.

use std::io::Write;
use std::net::TcpStream;
use std::time::{Duration, Instant};

use super::figures::{self, Unit};
use super::inputs::{self, HOUR, MINUTE};
use super::options::Options;
use super::window::Window;
use crate::error::{Error, Result};
use crate::formats::{Exportable, capture};
use crate::link::{self, Keeping, Listener};
use crate::origin::Origin;
use crate::session::Mode;
use crate::setup::{Edit, Key};
use crate::sim::simulate;

const FRAME_SECONDS: f64 = 1.5e-3;
const FRAMES: usize = 10;
const RUNS: usize = 20;
/// Long enough for every animation to end.
const SETTLING_FRAMES: usize = 600;
const TABS: [&str; 5] = ["Clips", "Fades", "Findings", "Sweep", "Settings"];

/// The best time so far of each frame of one stretch of playback. A single frame is seldom interrupted.
#[derive(Clone, Copy)]
struct Stretch([f64; FRAMES]);

impl Stretch {
    const UNTIMED: Self = Self([f64::INFINITY; FRAMES]);

    /// Plays it once more, from half a minute in.
    fn play(&mut self, window: &mut Window) {
        window.session().seek(MINUTE / 2.0);
        window.session().playhead.mode = Mode::Replaying;
        self.0.iter_mut().for_each(|best| *best = best.min(figures::time(|| window.frame())));
    }

    fn mean(self) -> f64 {
        self.0.iter().sum::<f64>() / FRAMES as f64
    }
}

/// The windows take turns, so that both meet the same noise.
fn side_by_side(windows: &mut [Window; 2], range: Option<[f64; 2]>) -> [f64; 2] {
    windows.iter_mut().for_each(|window| window.fit(range));
    let mut stretches = [Stretch::UNTIMED; 2];
    for _ in 0..3 * RUNS {
        stretches.iter_mut().zip(&mut *windows).for_each(|(stretch, window)| stretch.play(window));
    }
    stretches.map(Stretch::mean)
}

/// The slowest of several cases, each of which `set_up` brings about. They take turns too.
fn slowest(window: &mut Window, cases: usize, set_up: impl Fn(&mut Window, usize) -> Result<()>) -> Result<f64> {
    let mut stretches = vec![Stretch::UNTIMED; cases];
    for _ in 0..RUNS {
        for (case, stretch) in stretches.iter_mut().enumerate() {
            set_up(window, case)?;
            stretch.play(window);
        }
    }
    Ok(stretches.into_iter().map(Stretch::mean).fold(0.0, f64::max))
}

/// The slowest of the zooms from the whole hour down to 2 s, each twice the last.
fn slowest_zoom(hour: &mut Window) -> Result<f64> {
    slowest(hour, 12, |window, doublings| {
        let span = HOUR / f64::from(1 << doublings);
        let start = ((MINUTE - span) / 2.0).max(0.0);
        window.fit(Some([start, start + span]));
        Ok(())
    })
}

fn repaints_once_settled(window: &mut Window) -> f64 {
    let _ = (0..SETTLING_FRAMES).find(|_| !window.frame());
    (0..FRAMES).filter(|_| window.frame()).count() as f64
}

pub(super) fn measure(options: &Options) -> Result<()> {
    // An hour's input begins with the minute's, so zoomed in they show the same.
    let mut windows = [Window::new(options, MINUTE)?, Window::new(options, HOUR)?];
    let against = |work: &str, seconds: f64| figures::against(work, seconds, FRAME_SECONDS, Unit::Milliseconds);
    for (view, range) in [("8 s in view", Some([26.0, 34.0])), ("all in view", None)] {
        let [minute, hour] = side_by_side(&mut windows, range);
        figures::figure(&format!("frame: a minute, {view}"), minute, Unit::Milliseconds);
        against(&format!("frame: an hour, {view}"), hour);
        figures::against(&format!("frame: an hour against a minute, {view}"), hour / minute, 1.2, Unit::Ratio);
    }

    let [_, hour] = &mut windows;
    against("frame: an hour, the slowest tab", slowest(hour, TABS.len(), |window, tab| window.click(TABS[tab]))?);
    against("frame: an hour, the slowest zoom", slowest_zoom(hour)?);
    hour.session().pin_baseline();
    hour.wait_for_findings();
    against("frame: an hour and its baseline, the slowest zoom", slowest_zoom(hour)?);

    hour.session().pause();
    figures::against("frame: repaints, paused and untouched", repaints_once_settled(hour), 0.0, Unit::Count);
    hour.session().playhead.mode = Mode::Replaying;
    hour.minimise();
    figures::against("frame: repaints, playing but minimised", repaints_once_settled(hour), 0.0, Unit::Count);
    live(options)
}

/// A game that has sent an hour goes on, a frame for each of ours. It is remixed, so its own run is the baseline.
fn live(options: &Options) -> Result<()> {
    let (plan, input) = (options.plan()?, inputs::busy(HOUR + MINUTE));
    let (trace, mut sent) = (simulate(&plan, &input), Vec::new());
    let take = Exportable { origin: &Origin::Simulated(plan), input: &input, trace: &trace, markers: &[] };
    capture::write(take, 0..trace.len(), &mut sent).map_err(Error::new)?;
    let mut lines = sent.split_inclusive(|byte| *byte == b'\n');

    let mut window = Window::new(options, 1.0)?;
    let address = link::Options { address: link::parse_address("0").map_err(Error::new)?, origins: Vec::new() };
    let listener = Listener::start(address, Keeping::All { budget: link::MEMORY_BUDGET, folder: None })?;
    let mut game = TcpStream::connect(listener.address).map_err(Error::new)?;
    game.set_nodelay(true).map_err(Error::new)?;
    window.session().listen_with(listener);
    let mut send = |window: &mut Window, frames: usize| {
        let has = |window: &mut Window| window.session().origin().game().map_or(0, |game| game.feed.trace().len());
        let (had, header) = (has(window), usize::from(has(window) == 0));
        lines.by_ref().take(header + frames).try_for_each(|line| game.write_all(line)).map_err(Error::new)?;
        if header > 0 {
            std::thread::sleep(Duration::from_millis(100));
            window.frame();
        }
        let start = Instant::now();
        while has(window) < had + frames && start.elapsed().as_secs() < 60 {
            std::thread::yield_now();
        }
        (has(window) == had + frames).then_some(()).ok_or_else(|| Error::new("the link did not take every frame"))
    };
    send(&mut window, trace.tick_at(HOUR))?;
    window.session().edit(&[Edit::set(Key::new(&["fade", "duration"]), 0.2)]);
    window.session().go_live();
    window.wait_for_findings();
    window.session().baseline.as_ref().ok_or_else(|| Error::new("the game's run was not remixed"))?;

    let frames = (0..RUNS * 60).map(|_| send(&mut window, 1).map(|()| figures::time(|| window.frame())));
    let mut times = frames.collect::<Result<Vec<f64>>>()?;
    times.sort_by(f64::total_cmp);
    let work = "frame: an hour of a live game, remixed, and its baseline";
    figures::against(work, times[times.len() / 2], FRAME_SECONDS, Unit::Milliseconds);
    Ok(())
}
