//! The clips that the example machines add: steps to the sides and back, three punches, and a stop on the other foot.

use glam::{DQuat, DVec3, dvec3};

use super::{Clip, frame, run_stop, walk};
use crate::curve::keyed;
use crate::ik::{self, Foot};
use crate::math::{cosine, ease, sine};
use crate::posture::{Arm, Posture};
use crate::skeleton::{HEEL, JOINTS, Pose, Side};

const SIDE_SPEED: f64 = 0.5;
/// The left foot lands and lifts when the walk's does, so that the two blend.
const CONTACT: [f64; 2] = [frame(-9), frame(28)];

const GUARD: Arm = Arm { shrug: 3.0, swing: 32.0, spread: 14.0, twist: -18.0, elbow: 118.0, wrist: 0.0, palm: 25.0 };

pub fn all() -> Vec<Clip> {
    let straight = Arm { swing: 88.0, spread: 4.0, twist: -25.0, elbow: 10.0, palm: 70.0, ..GUARD };
    let (low, rising) =
        (Arm { swing: -12.0, elbow: 88.0, ..GUARD }, Arm { swing: 92.0, elbow: 82.0, palm: -30.0, ..GUARD });
    vec![
        back(),
        sidestep("StepLeft", 1.0),
        sidestep("StepRight", -1.0),
        punch("Jab", 0.6, 0, [GUARD, straight], -24.0),
        punch("Cross", 0.7, 1, [GUARD, straight], 34.0),
        punch("Uppercut", 0.9, 0, [low, rising], -30.0),
        mirrored("RunStopRight", run_stop::clip()),
    ]
}

/// The walk from its end to its start, turned about the middle of the left foot's contact.
fn back() -> Clip {
    let forward = walk::clip();
    let pose = |key: usize| Pose { root: -forward.poses[key].root, ..forward.poses[(79 - key) % 60] };
    Clip { name: "WalkBack", rate: forward.rate, poses: (0..=60).map(pose).collect(), events: Vec::new() }
}

/// `way` is 1 toward the left.
fn sidestep(name: &'static str, way: f64) -> Clip {
    let pose = |key: i32| {
        let (time, down) = (frame(key), CONTACT[1] - CONTACT[0]);
        let now = Posture {
            shift: dvec3(0.025 * cosine(time - 0.16), -0.055 + 0.008 * cosine(2.0 * (time - 0.16)), 0.0),
            chest: dvec3(4.0, 0.0, -2.0 * way),
            arms: [Arm { spread: 14.0, elbow: 30.0, ..Arm::RELAXED }; 2],
            ..Posture::STANDING
        };
        let mut pose = now.pose();
        for side in Side::BOTH {
            let since = (time + side.lag() - CONTACT[0]).rem_euclid(1.0);
            let along = SIDE_SPEED * (down / 2.0 - since + ease(down, 1.0, since));
            let lift = 0.07 * sine((since - down).max(0.0) / (1.0 - down) / 2.0).powi(2);
            let ankle = side.mirror(dvec3(0.2, lift - HEEL.y, 0.0)) + DVec3::X * way * along;
            ik::solve_leg(&mut pose, &now, side, Foot { ankle, pitch: 0.0, toe_bend: 0.0 });
        }
        Pose { root: DVec3::X * way * SIDE_SPEED * time, ..pose }
    };
    Clip { name, rate: 60.0, poses: (0..=60).map(pose).collect(), events: Vec::new() }
}

/// One arm winds up and strikes, while the chest turns by `twist`.
fn punch(name: &'static str, duration: f64, arm: usize, strokes: [Arm; 2], twist: f64) -> Clip {
    let guard =
        Posture { chest: dvec3(5.0, 0.0, 0.0), head: dvec3(4.0, 0.0, 0.0), arms: [GUARD; 2], ..Posture::STANDING };
    let [wound, struck] = [(strokes[0], -0.3), (strokes[1], 1.0)].map(|(stroke, share)| {
        let mut posture = Posture { chest: dvec3(7.0, twist * share, 0.0), ..guard };
        posture.arms[arm] = stroke;
        posture
    });
    let posture = |time: f64| {
        let share = |keys: &[(f64, f64)]| keyed(time / duration, keys);
        guard
            .mix(wound, share(&[(0.0, 0.0), (0.2, 1.0), (0.45, 0.0)]))
            .mix(struck, share(&[(0.15, 0.0), (0.45, 1.0), (0.95, 0.0)]))
    };
    Clip::standing(name, duration, &posture)
        .with_events([(0.4, "hit"), (0.5, "open"), (0.9, "close")].map(|(share, event)| (share * duration, event)))
}

fn mirrored(name: &'static str, clip: Clip) -> Clip {
    let swapped = |name: &str, [left, right]: [&str; 2]| {
        if name.ends_with(left) { name.replace(left, right) } else { name.replace(right, left) }
    };
    let others =
        JOINTS.map(|(_, name)| JOINTS.iter().position(|(_, other)| *other == swapped(name, [".L", ".R"])).unwrap_or(0));
    let pose = |pose: &Pose| Pose {
        root: pose.root,
        hips: pose.hips * dvec3(-1.0, 1.0, 1.0),
        rotations: others
            .map(|other| pose.rotations[other])
            .map(|turn| DQuat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w)),
    };
    let event = |&(time, name): &(f64, &'static str)| {
        (
            time,
            match name {
                "step_left" => "step_right",
                "step_right" => "step_left",
                other => other,
            },
        )
    };
    Clip {
        name,
        rate: clip.rate,
        poses: clip.poses.iter().map(pose).collect(),
        events: clip.events.iter().map(event).collect(),
    }
}
