//! The UI thread's work for a frame: the whole window's layout and its tessellation.

use super::inputs::{HOUR, MINUTE};
use super::report::{self, Unit};
use super::window::Window;
use super::{Options, timing};
use crate::error::Result;
use crate::session::Mode;

const FRAME_SECONDS: f64 = 2e-3;
const FRAMES_A_RUN: u32 = 10;
const RUNS: usize = 60;
/// Long enough for every animation to end.
const SETTLING_FRAMES: usize = 600;
const TABS: [&str; 5] = ["Clips", "Fades", "Findings", "Sweep", "Settings"];

/// The mean seconds of a frame, playing on from half a minute in.
fn play(window: &mut Window) -> f64 {
    window.session().seek(MINUTE / 2.0);
    window.session().playhead.mode = Mode::Replaying;
    timing::time(|| (0..FRAMES_A_RUN).for_each(|_| _ = window.frame())) / f64::from(FRAMES_A_RUN)
}

fn best_play(window: &mut Window) -> f64 {
    (0..RUNS / 3).map(|_| play(window)).fold(f64::INFINITY, f64::min)
}

/// The best of runs that take turns, so that both windows meet the same noise.
fn side_by_side(windows: &mut [Window; 2], range: Option<[f64; 2]>) -> [f64; 2] {
    windows.iter_mut().for_each(|window| window.fit(range));
    let runs = (0..RUNS).map(|_| windows.each_mut().map(play));
    runs.fold([f64::INFINITY; 2], |best, run| [best[0].min(run[0]), best[1].min(run[1])])
}

/// Of the zooms from the whole hour down to 2 s, each twice the last.
fn slowest_zoom(hour: &mut Window) -> f64 {
    let at_zoom = |doublings: i32| {
        let span = HOUR / 2f64.powi(doublings);
        let start = ((MINUTE - span) / 2.0).max(0.0);
        hour.fit(Some([start, start + span]));
        best_play(hour)
    };
    (0..=11).map(at_zoom).fold(0.0, f64::max)
}

fn repaints_once_settled(window: &mut Window) -> f64 {
    let _ = (0..SETTLING_FRAMES).find(|_| !window.frame());
    (0..FRAMES_A_RUN).filter(|_| window.frame()).count() as f64
}

pub(super) fn measure(options: &Options) -> Result<()> {
    // An hour's input begins with the minute's, so zoomed in they show the same.
    let mut windows = [Window::new(options, MINUTE)?, Window::new(options, HOUR)?];
    let against = |work: &str, seconds: f64| report::against(work, seconds, FRAME_SECONDS, Unit::Milliseconds);
    for (view, range) in [("8 s in view", Some([26.0, 34.0])), ("all in view", None)] {
        let [minute, hour] = side_by_side(&mut windows, range);
        report::figure(&format!("frame: a minute, {view}"), minute, Unit::Milliseconds);
        against(&format!("frame: an hour, {view}"), hour);
        report::against(&format!("frame: an hour against a minute, {view}"), hour / minute, 1.2, Unit::Ratio);
    }

    let [_, hour] = &mut windows;
    let mut slowest = ("", 0.0);
    for tab in TABS {
        hour.click(tab)?;
        slowest = std::cmp::max_by(slowest, (tab, best_play(hour)), |a, b| a.1.total_cmp(&b.1));
    }
    against(&format!("frame: an hour, the slowest tab ({})", slowest.0), slowest.1);
    against("frame: an hour, the slowest zoom", slowest_zoom(hour));
    hour.session().pin_baseline();
    hour.wait_for_findings();
    against("frame: an hour and its baseline, the slowest zoom", slowest_zoom(hour));

    hour.session().pause();
    report::against("frame: repaints, paused and untouched", repaints_once_settled(hour), 0.0, Unit::Count);
    hour.session().playhead.mode = Mode::Replaying;
    hour.minimise();
    report::against("frame: repaints, playing but minimised", repaints_once_settled(hour), 0.0, Unit::Count);
    Ok(())
}
