//! What a run tells of the ground under its root: how the root moves over it, its slope, and whether it is there.

use std::ops::Range;

use glam::{DVec2, Vec2};

use crate::character::motion::on_ground;
use crate::trace::Trace;

/// A root that gains this many metres a second downward in a second is in the air.
const FALLING: f64 = 4.0;
/// Falling is judged over so many seconds either way, and in a longer frame a foot may have taken a step.
pub(super) const MOMENT: f64 = 0.1;
/// A step's bottom, and the slope under it, are looked for over so many seconds either way.
pub(super) const STEP_SECONDS: f64 = 0.3;

/// The root's step over what it stands on, along the world's axes.
pub(super) fn ground_step(trace: &Trace, tick: usize) -> DVec2 {
    let (before, frame) = (trace.frame_before(tick), trace.frame(tick));
    DVec2::new(frame.x - before.x, frame.z - before.z) - on_ground(trace.ground(tick).velocity) * trace.clock.step(tick)
}

/// Whether the ground is known to be level, at the height of 0, as it is under a simulated take.
pub(super) fn is_known(trace: &Trace) -> bool {
    !trace.legend.has_snapshots
}

/// As the run says, or else as the root moves.
pub(super) fn is_airborne(trace: &Trace, tick: usize) -> bool {
    if is_known(trace) {
        return trace.frame(tick).y.max(trace.frame_before(tick).y) > 0.0;
    }
    let is_falling = || {
        let (clock, ticks) = (&trace.clock, around(trace, tick, MOMENT));
        let climb =
            |from: usize, to: usize| f64::from(trace.frame(to).y - trace.frame(from).y) / clock.between(from, to);
        let (from, to) = (ticks.start, ticks.end - 1);
        (climb(tick, to) - climb(from, tick)) / clock.between(from, to) * 2.0 < -FALLING
    };
    // Many games call a character grounded for a moment after it has left the ground.
    let [now, soon] = [tick, around(trace, tick, STEP_SECONDS).end - 1].map(|tick| trace.ground(tick).is_grounded);
    now == Some(false) || ((now, soon) != (Some(true), Some(true)) && is_falling())
}

/// The ticks within so many seconds of one, and at least the one before it.
pub(super) fn around(trace: &Trace, tick: usize, seconds: f64) -> Range<usize> {
    let [from, to] = trace.clock.window(tick, seconds);
    from.min(tick.saturating_sub(1))..(to.max(tick) + 1).min(trace.len())
}

/// How far the ground rises in a metre along the world's x and z: as the run says, or else as the root climbs.
pub(super) fn slope(trace: &Trace, tick: usize) -> Vec2 {
    let given = trace.ground(tick).slope;
    if is_known(trace) || given != Vec2::ZERO {
        return given;
    }
    let ticks = around(trace, tick, STEP_SECONDS);
    if trace.frame(ticks.start).y == trace.frame(ticks.end - 1).y {
        return Vec2::ZERO;
    }
    let rise = |tick: usize| trace.frame(tick).y - trace.frame_before(tick).y;
    let steps =
        ticks.filter(|tick| !is_airborne(trace, *tick)).map(|tick| (ground_step(trace, tick).as_vec2(), rise(tick)));
    let (steps, mut gradients): (Vec<Vec2>, Vec<f32>) = steps.map(|(step, rise)| (step, rise / step.length())).unzip();
    gradients.retain(|gradient| gradient.is_finite());
    gradients.sort_by(f32::total_cmp);
    let gradient = gradients.get(gradients.len() / 2).map_or(0.0, |gradient| gradient.clamp(-1.0, 1.0));
    steps.into_iter().sum::<Vec2>().normalize_or_zero() * gradient
}
