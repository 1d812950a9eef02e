//! RunStop: one whole run cycle that barely slows, two braking steps, and a small step that closes the feet.
//!
//! The opening cycle keeps Run's timing. Whatever phase Run is in, some time in it has nearly the same feet, so the
//! clip can be entered from either foot.

use glam::dvec3;

use super::{Clip, frame, run};
use crate::curve::{Curve, keyed};
use crate::gait::{Step, Swing};
use crate::math::ease;
use crate::posture::{Arm, Posture};
use crate::skeleton::Side;

const DURATION: f64 = 1.6;
const LEFT_BRAKE: f64 = frame(43);
const RIGHT_BRAKE: f64 = frame(56);

/// The right leg hurries forward, lower than in the run, to catch the body.
const CATCH: Swing = Swing {
    keys: &[[0.17, -18.0, 44.0, 82.0], [0.43, 14.0, 100.0, 84.0], [0.66, 51.0, 90.0, 26.0], [0.86, 53.0, 57.0, -10.0]],
    follow_through: 1.0,
};
const CLOSE: Swing = Swing { keys: &[[0.38, 16.0, 77.0, 42.0], [0.7, 28.0, 63.0, 12.0]], follow_through: 1.0 };

pub fn clip() -> Clip {
    let posture = |time: f64| Posture {
        travel: travel(time),
        ..run::posture(time).mix(braking(time), 0.15 * ease(0.05, 0.55, time) + 0.85 * ease(0.58, 0.92, time))
    };
    Clip::stepping("RunStop", DURATION, &posture, &[left_steps(), right_steps()]).with_events([(frame(46), "skid")])
}

fn travel(time: f64) -> f64 {
    // The curve starts early because the first swings began before the clip did.
    let speed = Curve::new([
        (-1.0, run::SPEED),
        (0.1, run::SPEED),
        (0.55, 3.42),
        (LEFT_BRAKE, 3.15),
        (RIGHT_BRAKE, 1.85),
        (1.12, 0.6),
        (1.4, 0.0),
        (DURATION, 0.0),
    ]);
    speed.area(time) - speed.area(0.0)
}

/// Run's steps up to the brake, each as far ahead of the slowing body as it is in Run.
fn running_steps(side: Side) -> Vec<Step> {
    let mut steps = run::steps(side);
    steps.retain(|step| step.land < run::PERIOD);
    for step in steps.iter_mut().filter(|step| step.land > 0.1) {
        step.place += travel(step.land) - run::SPEED * step.land;
    }
    steps
}

fn left_steps() -> Vec<Step> {
    let mut steps = running_steps(Side::Left);
    steps.push(Step {
        land: LEFT_BRAKE,
        lift: frame(66),
        place: travel(LEFT_BRAKE) + 0.36,
        roll: Curve::new([(0.0, -18.0), (frame(5), 0.0), (frame(14), 0.0), (frame(23), 30.0)])
            .with_slopes(160.0, 260.0),
        swing: CLOSE,
        ..Step::standing()
    });
    steps.push(Step {
        land: frame(84),
        place: travel(DURATION),
        roll: Curve::new([(0.0, 6.0), (0.1, 0.0)]).with_slopes(-60.0, 0.0),
        ..Step::standing()
    });
    steps
}

fn right_steps() -> Vec<Step> {
    let mut steps = running_steps(Side::Right);
    if let Some(last) = steps.last_mut() {
        last.swing = CATCH;
    }
    steps.push(Step {
        land: RIGHT_BRAKE,

        place: travel(DURATION),
        roll: Curve::new([(0.0, -16.0), (frame(5), 0.0)]).with_slopes(160.0, 0.0),
        ..Step::standing()
    });
    steps
}

/// The posture that takes over from the run. It sits back behind the braking feet, then rocks forward and rises.
fn braking(time: f64) -> Posture {
    let stand = Posture::STANDING;
    let key = |points: &[(f64, f64)]| keyed(time, points);
    let lean = key(&[(0.55, -2.0), (0.93, -15.0), (1.35, 5.0), (DURATION, 0.0)]);
    let arm = |delay: f64, reach: f64| {
        let out = key(&[(0.5, 0.5), (0.98 + delay, 1.0), (1.43 + delay, -0.07), (DURATION, 0.0)]);
        Arm {
            shrug: 4.0 * out,
            swing: Arm::RELAXED.swing + reach * out,
            spread: Arm::RELAXED.spread + 18.0 * out,
            palm: Arm::RELAXED.palm + 35.0 * out,
            elbow: key(&[(0.7, 75.0), (1.1 + delay, 48.0), (1.5 + delay, 14.0), (DURATION, Arm::RELAXED.elbow)]),
            ..Arm::RELAXED
        }
    };
    Posture {
        shift: dvec3(
            key(&[(0.6, 0.0), (0.82, 0.015), (1.22, -0.035), (DURATION, 0.0)]),
            key(&[(0.4, -0.06), (0.72, -0.115), (0.98, -0.13), (1.3, -0.04), (DURATION, stand.shift.y)]),
            key(&[(0.6, 0.0), (0.95, -0.05), (1.36, 0.012), (DURATION, 0.0)]),
        ),
        hips: dvec3(
            0.7 * lean,
            key(&[(0.7, -4.0), (1.0, 7.0), (1.5, 0.0)]),
            key(&[(1.0, 0.0), (1.2, -2.0), (1.5, 0.0)]),
        ),
        chest: dvec3(lean, key(&[(0.7, 4.0), (1.02, -5.0), (1.55, 0.0)]), 0.0),
        head: dvec3(key(&[(0.6, 2.0), (0.97, -2.0), (1.38, 4.0), (DURATION, 0.0)]), 0.0, 0.0),
        arms: [arm(0.03, 42.0), arm(-0.02, 32.0)],
        ..stand
    }
}
