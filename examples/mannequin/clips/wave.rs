//! Wave: the right hand stays up and waves, so the loop has no rest in it and the fade is what raises the arm.

use glam::dvec3;

use super::Clip;
use crate::math::{cosine, sine};
use crate::posture::{Arm, Posture};

const PERIOD: f64 = 2.0;
const WAVES: f64 = 3.0;

pub fn clip() -> Clip {
    Clip::standing("Wave", PERIOD, &|time| posture(time / PERIOD))
}

fn posture(phase: f64) -> Posture {
    let sway = sine(phase);
    // Each joint trails the one above it, which makes the arm look loose.
    let beat = |delay: f64| sine(WAVES * phase - delay);
    let waving = Arm {
        shrug: 9.0 + beat(0.0),
        swing: 30.0,
        spread: 60.0 + 3.5 * beat(0.0) + 2.0 * sway,
        twist: 58.0,
        elbow: 106.0 + 19.0 * beat(0.06),
        wrist: 14.0 * beat(0.2),
        palm: 18.0,
    };
    let hanging = Arm { spread: 12.0, swing: -3.0 + 1.5 * cosine(phase), elbow: 19.0, ..Arm::RELAXED };
    Posture {
        shift: dvec3(0.018 + 0.005 * sway, -0.006, 0.0),
        hips: dvec3(0.0, -2.0, 1.5 + 0.3 * sway),
        chest: dvec3(-1.5, -4.0 + sway, -3.0 - 0.4 * beat(0.0)),
        head: dvec3(-2.0 + cosine(phase), -2.0, 4.0 + sway),
        arms: [hanging, waving],
        ..Posture::STANDING
    }
}
