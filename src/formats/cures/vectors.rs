//! What the smoother is given and what it puts out, for its ports to be held to.
//!
//! With `SMOOTHER_VECTORS=FILE`, the test writes them there: `{"joints": [{"name", "parent"}], "scenes": [{"name",
//! "cures", "frames": [{"seconds", "plays": [[id, time, lap, weight]], "base": [9 of axes by columns, 3 of origin],
//! "ground_velocity", "is_grounded", "given", "drawn"}]}]}`. A pose is each joint's translation, rotation and scale.

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::{number, numbers, to_json};
use crate::posing::Stream;
use crate::rig::Transform;
use crate::runtime::{Ankle, Frame, Lock, Smoother};
use crate::testing::{bundled, play};

fn flat(joints: &[Transform]) -> Vec<f32> {
    let of =
        |joint: &Transform| [joint.translation.as_ref(), &joint.rotation.to_array()[..], joint.scale.as_ref()].concat();
    joints.iter().flat_map(of).collect()
}

/// `change` changes the lock, and `world` what the game says of each tick's frame.
fn scene(
    name: &str,
    setup: &str,
    script: &str,
    change: &dyn Fn(&mut Lock),
    world: impl Fn(usize, &mut Frame),
) -> Value {
    let plan = bundled(&format!("smoother.enabled = true\nfoot_lock.enabled = true\n{setup}"));
    let (trace, (mut cures, base)) = (play(&plan, script), plan.character.cures());
    cures.lock.iter_mut().for_each(change);
    let (mut stream, mut smoother) = (Stream::new(&plan.character, &trace, base), Smoother::new(&cures));
    let (mut frames, mut changed) = (Vec::new(), 0);
    // Each hundredth tick is followed by a frame of a pause.
    for (tick, is_paused) in (0..trace.len()).flat_map(|tick| [(tick, false), (tick, true)]) {
        if is_paused && tick % 100 != 50 {
            continue;
        }
        let (mut frame, joints, morphs) = stream.at(Some(tick));
        world(tick, &mut frame);
        frame.seconds = if is_paused { 0.0 } else { frame.seconds };
        let given = flat(joints);
        smoother.update(&frame, joints, morphs);
        changed += usize::from(given != flat(joints));
        let plays =
            frame.plays.iter().map(|play| json!([play.id, number(play.time), number(play.lap), number(play.weight)]));
        let base =
            [frame.base_axes.to_cols_array().map(f64::from).to_vec(), frame.base_origin.to_array().to_vec()].concat();
        frames.push(json!({
            "seconds": number(frame.seconds), "plays": plays.collect::<Value>(), "base": base,
            "ground_velocity": numbers(&frame.ground_velocity.to_array()), "is_grounded": frame.is_grounded,
            "given": numbers(&given), "drawn": numbers(&flat(joints)),
        }));
    }
    assert!(changed > 10 && changed < frames.len() - 10, "{name}: {changed} of {}", frames.len());
    json!({ "name": name, "cures": to_json(&plan.character, &cures), "frames": frames })
}

#[test]
fn each_scene_of_the_vectors_has_frames_that_are_changed_and_frames_that_are_not() {
    // At these rates no time limit falls right on a frame, where rounding would decide.
    let (walks, joined) = ("0.4 W; 1.4 A; 1.5 -; 1.6 D; 2.2 -; 3.6 end", &|_: &mut Lock| {});
    let with = |ankle: Ankle| move |lock: &mut Lock| lock.legs.legs.iter_mut().for_each(|leg| leg.ankle = ankle);
    let sunk = |lock: &mut Lock| lock.legs.character_from_base.translation.y -= 0.5;
    let scenes = [
        scene("run and stop", "rate = 61", "0.4 W Shift; 1.9 -; 4 end", joined, |_, _| {}),
        scene("cuts", "rate = 29\nfade.duration = 0", "0.4 W; 1.3 -; 1.4 W Space; 3 -; 4.5 end", joined, |_, _| {}),
        scene("quick fades", "rate = 61\nfade.duration = 0.1", walks, joined, |_, _| {}),
        scene("turns", "rate = 143", "0.2 W; 0.7 A; 0.9 -; 1.5 end", joined, |_, _| {}),
        scene("platform and teleport", "rate = 61", walks, joined, |tick, frame| {
            frame.base_origin +=
                DVec3::new(0.02, 0.005, 0.0) * tick as f64 + DVec3::Z * if tick > 70 { 9.0 } else { 0.0 };
        }),
        scene("told of the ground", "rate = 61", walks, &with(Ankle::Loose), |tick, frame| {
            frame.base_origin += DVec3::X * tick as f64 / 61.0;
            (frame.ground_velocity, frame.is_grounded) = (Vec3::X, Some(!(100..110).contains(&tick)));
        }),
        scene("half in the floor", "rate = 61", walks, &sunk, |_, _| {}),
        scene("carried too far", "rate = 61", walks, &with(Ankle::Stiff), |_, frame| frame.base_origin *= 1.25),
    ];
    if let Some(path) = std::env::var_os("SMOOTHER_VECTORS") {
        let plan = bundled("");
        let nodes = plan.character.body.rig.skeleton.nodes.iter();
        let joints: Value = nodes.map(|node| json!({ "name": node.name, "parent": node.parent })).collect();
        std::fs::write(path, json!({ "joints": joints, "scenes": scenes }).to_string()).unwrap();
    }
}
