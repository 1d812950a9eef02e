//! What is drawn on the ground: the path walked and the footprints.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::viewer::context::PanelContext;
use crate::viewer::render::Mark;

const PATH_SECONDS: f64 = 20.0;
const FOOTPRINT_SECONDS: f64 = 8.0;

pub(super) fn marks(cx: &PanelContext, height: f32, position: Vec3) -> Vec<Mark> {
    let (replay, tick, palette) = (&cx.session.take.replay, cx.session.tick(), cx.palette);
    let (trace, limit) = (&replay.trace, replay.origin.setup().map_or(0.0, |setup| setup.settings().checks.foot_slide));
    let since = |seconds: f64| trace.clock.before(tick, seconds);
    let mut marks = Vec::new();
    if cx.view.preferences.path {
        // The same ticks in every frame, so that the line does not swim.
        let stride = trace.clock.frames_in(0.06).next_power_of_two();
        let ticks = (since(PATH_SECONDS).next_multiple_of(stride)..tick).step_by(stride);
        let mut points: Vec<_> = ticks.map(|t| Vec2::new(trace.frame(t).x as f32, trace.frame(t).z as f32)).collect();
        points.push(position.xz());
        points.dedup_by(|a, b| a.distance(*b) < height * 0.005);
        marks.push(Mark::Line { points, width: height * 0.012, color: palette.accent.gamma_multiply(0.55) });
    }
    if !cx.view.preferences.footprints {
        return marks;
    }
    let length = height * 0.14;
    for print in replay.findings.footprints(since(FOOTPRINT_SECONDS)..tick + 1) {
        let (at, end, heading) = (print.at.xz(), print.end.xz(), print.heading);
        if f64::from(print.slide) > limit {
            let red = palette.finding;
            marks.push(Mark::Footprint { at, heading, length, color: red.gamma_multiply(0.4) });
            marks.push(Mark::Line { points: vec![at, end], width: height * 0.014, color: red });
            marks.push(Mark::Footprint { at: end, heading, length, color: red.gamma_multiply(0.8) });
        } else {
            marks.push(Mark::Footprint { at, heading, length, color: palette.text.gamma_multiply(0.3) });
        }
    }
    marks
}
