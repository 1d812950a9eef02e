//! The clips in which both feet stay planted.

use glam::dvec3;

use super::Clip;
use crate::math::{cosine, sine};
use crate::posture::{Arm, Posture};

const IDLE_PERIOD: f64 = 4.0;

/// One breath and one slow shift of weight from foot to foot.
pub fn idle() -> Clip {
    Clip::standing("Idle", IDLE_PERIOD, &|time| idle_posture(time / IDLE_PERIOD))
}

/// Every term is 0 at phase 0, so the clip starts in [`Posture::STANDING`].
fn idle_posture(phase: f64) -> Posture {
    let weight = sine(phase);
    let breath = (1.0 - cosine(phase)) / 2.0;
    let arm = |sign: f64| Arm {
        shrug: 2.0 * breath,
        swing: Arm::RELAXED.swing - 1.5 * breath + sign * weight,
        spread: Arm::RELAXED.spread + 0.8 * breath + sign * 0.8 * weight,
        elbow: Arm::RELAXED.elbow + 2.5 * breath,
        ..Arm::RELAXED
    };
    Posture {
        shift: Posture::STANDING.shift + dvec3(0.016 * weight, -0.002 * weight * weight, 0.003 * breath),
        hips: dvec3(0.0, 1.2 * weight, 1.3 * weight),
        chest: dvec3(-1.8 * breath, -0.8 * weight, -0.7 * weight),
        head: dvec3(-1.2 * breath, 2.5 * weight, 0.3 * weight),
        arms: [arm(1.0), arm(-1.0)],
        ..Posture::STANDING
    }
}

const WAVE_PERIOD: f64 = 2.0;
const WAVES: f64 = 3.0;

/// The right hand stays up and waves, so the loop has no rest in it and the fade is what raises the arm.
pub fn wave() -> Clip {
    Clip::standing("Wave", WAVE_PERIOD, &|time| wave_posture(time / WAVE_PERIOD))
}

fn wave_posture(phase: f64) -> Posture {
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
