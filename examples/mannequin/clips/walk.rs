//! Walk: the body vaults over a nearly straight leg, so the hips are highest in mid-stance.

use glam::dvec3;

use super::{Clip, MID_STANCE, frame};
use crate::curve::Curve;
use crate::gait::{self, Step, Swing, TRACK};
use crate::math::cosine;
use crate::posture::{Arm, Posture};
use crate::skeleton::Side;

const PERIOD: f64 = 1.0;
const SPEED: f64 = 1.2;

const SWING: Swing = Swing {
    keys: &[[0.33, 13.0, 70.0, 53.0], [0.56, 29.0, 63.0, 19.0], [0.8, 30.0, 27.0, -12.0]],
    follow_through: 1.0,
};

pub fn clip() -> Clip {
    let step = Step {
        land: frame(-9),
        lift: frame(28),
        track: TRACK,
        place: SPEED * PERIOD * MID_STANCE,
        roll: Curve::new([(0.0, -19.0), (0.13, 0.0), (0.38, 0.0), (0.517, 11.5), (frame(37), 42.0)])
            .with_slopes(90.0, 380.0),
        swing: SWING,
    };
    Clip::stepping("Walk", PERIOD, &posture, &Side::BOTH.map(|side| gait::repeat(&step, side, PERIOD, SPEED)))
}

fn posture(time: f64) -> Posture {
    let phase = time / PERIOD;
    let left_leg_ahead = cosine(phase + 0.13);
    let over_left_foot = cosine(phase - 0.17);
    let rise = cosine(2.0 * (phase - 0.145));
    let arm = |side: Side| {
        let ahead = |delay: f64| -cosine(phase + side.lag() + 0.11 - delay);
        Arm {
            swing: -4.0 + 18.0 * ahead(0.0),
            spread: 9.5 - ahead(0.0),
            elbow: 24.0 + 11.0 * ahead(0.06),
            wrist: 4.0 * ahead(0.14),
            ..Arm::RELAXED
        }
    };
    Posture {
        travel: SPEED * time,
        shift: dvec3(0.02 * over_left_foot, -0.0235 + 0.015 * rise, 0.022),
        hips: dvec3(2.0, -5.0 * left_leg_ahead, 2.2 * cosine(phase - 0.06)),
        chest: dvec3(3.0 - 0.6 * rise, 4.5 * left_leg_ahead, -0.9 * over_left_foot),
        head: dvec3(1.0 + 0.5 * rise, 0.8 * left_leg_ahead, 0.0),
        arms: Side::BOTH.map(arm),
    }
}
