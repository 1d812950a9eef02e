//! Moves a foot through a plan of steps.
//!
//! On the ground the foot leads: it rolls about its heel or its ball, and the leg follows. In the air the leg leads:
//! it swings through joint angles, which keeps the knee smooth, and joins the stances at their own velocities.

use glam::{DVec3, dvec3};

use crate::curve::Curve;
use crate::ik::{Foot, LegAngles, TOE_OUT};
use crate::math::{ease, lerp, pitch, yaw};
use crate::posture::Posture;
use crate::skeleton::{BALL, HEEL, Side};

/// How far each ankle is from the centre line, standing and walking.
pub const TRACK: f64 = 0.095;

/// One contact with the ground, and the swing that follows it.
#[derive(Clone)]
pub struct Step {
    pub land: f64,
    pub lift: f64,
    /// The ankle's distance from the centre line while the foot is flat.
    pub track: f64,
    /// The ankle's z while the foot is flat.
    pub place: f64,
    /// The foot's pitch by time since landing.
    pub roll: Curve,
    pub swing: Swing,
}

/// The way from one step to the next.
#[derive(Clone, Copy)]
pub struct Swing {
    /// Rows of (share of the swing, thigh, knee, foot pitch).
    pub keys: &'static [[f64; 4]],
    /// How much of the stances' joint velocity the ends keep. At 1 the foot leaves and meets the ground at rest.
    pub follow_through: f64,
}

impl Swing {
    /// For a step that is the last of its clip.
    pub const NONE: Self = Self { keys: &[], follow_through: 1.0 };
}

impl Step {
    /// A foot that stays flat where Idle has it.
    pub fn standing() -> Self {
        let roll = Curve::new([(0.0, 0.0)]);
        Self { land: -1.0, lift: f64::INFINITY, track: TRACK, place: 0.0, roll, swing: Swing::NONE }
    }

    fn planted(&self, side: Side, time: f64) -> Foot {
        let angle = self.roll.at(time - self.land);
        let pivot = if angle < 0.0 { HEEL } else { BALL };
        let flat = dvec3(self.track, -HEEL.y, self.place);
        let ankle = flat + yaw(TOE_OUT) * (pivot - pitch(angle) * pivot);
        Foot { ankle: side.mirror(ankle), pitch: angle, toe_bend: angle.max(0.0) }
    }
}

/// Where the foot is at `time`. The first of `steps` must have landed by then, and the last must not have lifted.
pub fn foot(steps: &[Step], side: Side, posture: &dyn Fn(f64) -> Posture, time: f64) -> Foot {
    let current = steps.partition_point(|step| step.land <= time) - 1;
    if time <= steps[current].lift {
        steps[current].planted(side, time)
    } else {
        swinging(&steps[current], &steps[current + 1], side, posture, time)
    }
}

fn swinging(from: &Step, to: &Step, side: Side, posture: &dyn Fn(f64) -> Posture, time: f64) -> Foot {
    /// The time step for measuring the stances' velocities.
    const DT: f64 = 1e-5;
    let channels = |step: &Step, time: f64| {
        let foot = step.planted(side, time);
        let leg = LegAngles::reaching(foot.ankle - posture(time).hip_socket(side));
        [leg.thigh, leg.knee, foot.pitch, foot.toe_bend, foot.ankle.x]
    };
    let (before, start) = (channels(from, from.lift - DT), channels(from, from.lift));
    let (end, after) = (channels(to, to.land), channels(to, to.land + DT));
    let length = to.land - from.lift;
    let progress = (time - from.lift) / length;
    let through = |i: usize, middle: Vec<(f64, f64)>| {
        let scale = from.swing.follow_through * length / DT;
        Curve::new([(0.0, start[i])].into_iter().chain(middle).chain([(1.0, end[i])]))
            .with_slopes((start[i] - before[i]) * scale, (after[i] - end[i]) * scale)
            .at(progress)
    };
    let [thigh, knee, pitch] =
        [0, 1, 2].map(|i| through(i, from.swing.keys.iter().map(|key| (key[0], key[i + 1])).collect()));
    let ankle: DVec3 = posture(time).hip_socket(side) + LegAngles { thigh, knee }.reach();
    Foot {
        ankle: ankle.with_x(lerp(start[4], end[4], ease(0.0, 1.0, progress))),
        pitch,
        toe_bend: through(3, vec![(0.38, 0.0), (0.7, 0.0)]),
    }
}

/// Repeats the left foot's `step` for either foot, from before a looping clip starts until after it ends.
pub fn repeat(step: &Step, side: Side, period: f64, speed: f64) -> Vec<Step> {
    (-2..=2)
        .map(|lap| (f64::from(lap) + side.lag()) * period)
        .map(|delay| Step {
            land: step.land + delay,
            lift: step.lift + delay,
            place: step.place + speed * delay,
            ..step.clone()
        })
        .collect()
}
