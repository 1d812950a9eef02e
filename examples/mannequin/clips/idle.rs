//! Idle: one breath and one slow shift of weight from foot to foot.

use glam::dvec3;

use super::Clip;
use crate::math::{cosine, sine};
use crate::posture::{Arm, Posture};

const PERIOD: f64 = 4.0;

pub fn clip() -> Clip {
    Clip::standing("Idle", PERIOD, &|time| posture(time / PERIOD))
}

/// Every term is 0 at phase 0, so the clip starts in [`Posture::STANDING`].
fn posture(phase: f64) -> Posture {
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
