//! Run: the leg works as a spring, so the hips are lowest in mid-stance and highest in flight.

use glam::dvec3;

use super::{Clip, MID_STANCE, frame};
use crate::curve::Curve;
use crate::gait::{self, Step, Swing};
use crate::math::cosine;
use crate::posture::{Arm, Posture};
use crate::skeleton::Side;

pub const PERIOD: f64 = frame(42);
pub const SPEED: f64 = 3.6;

const SWING: Swing = Swing {
    keys: &[
        [0.12, -21.0, 40.0, 84.0],
        [0.3, -5.0, 88.0, 106.0],
        [0.48, 24.0, 106.0, 86.0],
        [0.7, 47.0, 74.0, 24.0],
        [0.87, 39.0, 30.0, -10.0],
    ],
    follow_through: 1.0,
};

pub fn clip() -> Clip {
    Clip::stepping("Run", PERIOD, &posture, &Side::BOTH.map(steps))
}

pub fn steps(side: Side) -> Vec<Step> {
    let step = Step {
        land: frame(1),
        lift: frame(13),
        track: 0.085,
        place: SPEED * PERIOD * MID_STANCE,
        roll: Curve::new([(0.0, -8.0), (frame(3), 0.0), (frame(5), 0.0), (frame(9), 20.0), (frame(12), 52.0)])
            .with_slopes(160.0, 680.0),
        swing: SWING,
    };
    gait::repeat(&step, side, PERIOD, SPEED)
}

pub fn posture(time: f64) -> Posture {
    let phase = time / PERIOD;
    let left_leg_ahead = cosine(phase + 0.16);
    let over_left_foot = cosine(phase - MID_STANCE);
    let squash = cosine(2.0 * (phase - 0.135));
    let arm = |side: Side| {
        let ahead = |delay: f64| -cosine(phase + side.lag() + 0.15 - delay);
        Arm {
            shrug: 1.5 - 1.5 * squash,
            swing: -13.0 + 37.0 * ahead(0.0),
            spread: 14.0 - 4.0 * ahead(0.0),
            twist: -11.0 - 7.0 * ahead(0.0),
            elbow: 96.0 + 13.0 * ahead(0.04),
            wrist: 5.0 * ahead(0.12),
            palm: 10.0,
        }
    };
    Posture {
        travel: SPEED * time,
        shift: dvec3(0.012 * over_left_foot, -0.044 - 0.033 * squash, 0.025),
        hips: dvec3(8.0, -6.0 * left_leg_ahead, 2.5 * over_left_foot),
        chest: dvec3(11.0 + 1.2 * squash, 11.0 * left_leg_ahead, -1.2 * over_left_foot),
        head: dvec3(3.0 + 0.8 * squash, 1.5 * left_leg_ahead, 0.0),
        arms: Side::BOTH.map(arm),
    }
}
