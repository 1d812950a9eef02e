//! Jump: straight up and down. The crouch is very short, because the clip is also played from a run.

use glam::dvec3;

use super::{Clip, frame};
use crate::curve::{Curve, keyed};
use crate::gait::{Step, Swing};
use crate::posture::{Arm, Posture};

const DURATION: f64 = 1.0;
const TAKE_OFF: f64 = frame(9);
const LAND: f64 = frame(37);
const GRAVITY: f64 = 9.81;
/// How far above their rest height the hips are at both ends of the flight, on tiptoe.
const TIPTOE: f64 = 0.045;
/// The knees move so fast that at 60 keys a second the feet would dip between keys.
const RATE: f64 = 120.0;

/// The legs tuck unevenly, which looks alive and suits a running jump too.
const TUCKS: [&[[f64; 4]]; 2] = [
    &[[0.09, 11.0, 16.0, 50.0], [0.52, 50.0, 80.0, 46.0], [0.9, 18.0, 23.0, 31.0]],
    &[[0.09, 11.0, 16.0, 50.0], [0.56, 26.0, 68.0, 62.0], [0.9, 17.0, 23.0, 33.0]],
];

pub fn clip() -> Clip {
    Clip::bake("Jump", DURATION, RATE, &posture, &TUCKS.map(steps))
        .with_events([(TAKE_OFF, "take_off"), (LAND, "land")])
}

fn steps(tuck: &'static [[f64; 4]]) -> Vec<Step> {
    let push = Step {
        land: 0.0,
        lift: TAKE_OFF,
        roll: Curve::new([(0.075, 0.0), (TAKE_OFF, 38.0)]).with_slopes(0.0, 900.0),
        // At the full speed of the push the knees would lock just after take-off.
        swing: Swing { keys: tuck, follow_through: 0.5 },
        ..Step::standing()
    };
    let roll = Curve::new([(0.0, 32.0), (0.075, 0.0)]).with_slopes(-700.0, 0.0);
    vec![push, Step { land: LAND, roll, ..Step::standing() }]
}

fn hip_height(time: f64) -> f64 {
    let stand = Posture::STANDING.shift.y;
    let launch = GRAVITY * (LAND - TAKE_OFF) / 2.0;
    if time < TAKE_OFF {
        Curve::new([(0.0, stand), (0.075, -0.05), (TAKE_OFF, TIPTOE)]).with_slopes(0.0, launch).at(time)
    } else if time < LAND {
        TIPTOE + GRAVITY * (time - TAKE_OFF) * (LAND - time) / 2.0
    } else {
        Curve::new([(LAND, TIPTOE), (0.755, -0.14), (DURATION, stand)]).with_slopes(-launch, 0.0).at(time)
    }
}

fn posture(time: f64) -> Posture {
    let key = |points: &[(f64, f64)]| keyed(time, points);
    let lean = key(&[(0.0, 0.0), (0.08, 7.0), (0.24, -2.0), (0.56, 4.0), (0.78, 21.0), (DURATION, 0.0)]);
    let relaxed = Arm::RELAXED;
    let arm = |lift: f64| Arm {
        shrug: key(&[(0.05, 0.0), (0.3, 7.0), (0.6, 5.0), (0.78, -2.0), (DURATION, 0.0)]),
        swing: key(&[(0.0, relaxed.swing), (0.05, -9.0), (0.3, lift), (0.7, 22.0), (DURATION, relaxed.swing)]),
        spread: key(&[(0.0, relaxed.spread), (0.25, 22.0), (0.52, 40.0), (DURATION, relaxed.spread)]),
        elbow: key(&[(0.0, relaxed.elbow), (0.3, 84.0), (0.62, 48.0), (0.78, 46.0), (DURATION, relaxed.elbow)]),
        palm: key(&[(0.1, relaxed.palm), (0.55, 35.0), (DURATION, relaxed.palm)]),
        ..relaxed
    };
    // The hips go back as the chest goes forward, which keeps the weight over the feet.
    let back = key(&[(0.0, 0.0), (0.07, -0.008), (0.2, 0.025), (0.56, 0.025), (0.78, -0.04), (DURATION, 0.0)]);
    Posture {
        shift: dvec3(0.0, hip_height(time), back),
        hips: dvec3(0.7 * lean, 0.0, 0.0),
        chest: dvec3(lean, 0.0, 0.0),
        head: dvec3(key(&[(0.0, 0.0), (0.08, 2.0), (0.26, -6.0), (0.8, 9.0), (DURATION, 0.0)]), 0.0, 0.0),
        arms: [arm(32.0), arm(54.0)],
        ..Posture::STANDING
    }
}
