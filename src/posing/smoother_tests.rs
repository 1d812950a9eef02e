//! The smoother as a game would run it: what it hides, and what it leaves alone.

use std::sync::Arc;

use glam::{DVec3, Mat3A, Quat, Vec3};

use super::Stream;
use crate::plan::Plan;
use crate::rig::pose::Pose;
use crate::runtime::{Cures, Frame, Leg, Legs, Nudge, Play, Smoother, Transform};
use crate::testing::{bundled, play};

/// Every node's place in the character's space on each tick, as the mixer gives it and as the smoother draws it.
/// `world` changes what the game says of the frame at each time.
fn smoothed(setup: &str, script: &str, world: impl Fn(f64, &mut Frame)) -> Vec<[Vec<Vec3>; 2]> {
    stream_through(&bundled(&format!("smoother.enabled = true\nfoot_lock.enabled = true\n{setup}")), script, world)
}

fn stream_through(plan: &Arc<Plan>, script: &str, world: impl Fn(f64, &mut Frame)) -> Vec<[Vec<Vec3>; 2]> {
    let (trace, (cures, base), body) = (play(plan, script), plan.character.cures(), &plan.character.body);
    let (mut stream, mut smoother) = (Stream::new(&plan.character, &trace, base), Smoother::new(&cures));
    let places = |joints: &[_]| {
        let (pose, mut matrices) = (Pose::of_locals(joints, &[]), body.matrices());
        body.hierarchy.place(&pose, glam::Affine3A::IDENTITY, &mut matrices);
        matrices.iter().map(|matrix| matrix.translation.into()).collect()
    };
    let tick = |tick: usize| {
        let (mut frame, joints, morphs) = stream.at(Some(tick));
        world(trace.time(tick), &mut frame);
        let given = places(joints);
        smoother.update(&frame, joints, morphs);
        [given, places(joints)]
    };
    (0..trace.len()).map(tick).collect()
}

fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// The most that it changes in the second half of a run.
fn late_change(ticks: &[[Vec<Vec3>; 2]]) -> f32 {
    ticks[ticks.len() / 2..].iter().map(|[given, drawn]| furthest(given, drawn)).fold(0.0, f32::max)
}

#[test]
fn steady_play_is_left_as_it_is_at_any_rate() {
    for rate in [30, 60, 144] {
        for script in ["8 end", "0 W; 8 end", "0 W Shift; 8 end", "0 W; 1 -; 8 end"] {
            assert_eq!(late_change(&smoothed(&format!("rate = {rate}"), script, |_, _| {})), 0.0, "{rate}: {script}");
        }
    }
}

#[test]
fn a_walk_at_another_rate_that_keeps_up_is_left_as_it_is() {
    assert_eq!(late_change(&smoothed("", "0 play Walk speed=1.23; 8 end", |_, _| {})), 0.0);
}

#[test]
fn slopes_platforms_and_teleports_do_no_harm() {
    type World<'a> = &'a dyn Fn(f64, &mut Frame);
    let worlds: [(&str, World); 5] = [
        ("slope", &|_, frame| frame.base_origin.y = 0.4 * frame.base_origin.z),
        ("platform", &|time, frame| frame.base_origin += DVec3::new(2.0, 0.0, 0.5) * time),
        ("lift", &|time, frame| frame.base_origin.y = time.sin()),
        ("teleports", &|time, frame| frame.base_origin.x = 5.0 * time.floor()),
        ("snap turns", &|time, frame| {
            let turn = Mat3A::from_rotation_y(2.0 * time.floor() as f32);
            (frame.base_axes, frame.base_origin) = (turn * frame.base_axes, turn.as_dmat3() * frame.base_origin);
        }),
    ];
    for (name, world) in worlds {
        for (script, rate) in
            ["8 end", "1 W; 8 end", "0 W Shift; 8 end"].into_iter().flat_map(|script| [(script, 30), (script, 60)])
        {
            assert_eq!(
                late_change(&smoothed(&format!("rate = {rate}"), script, world)),
                0.0,
                "{name}: {script}, {rate}"
            );
        }
    }
}

/// The middle of each sole in the world, at the height of its lowest point.
fn soles(legs: &Legs, frame: &Frame, joints: &[Transform]) -> Vec<Vec3> {
    let mut matrices = vec![legs.character_from_base; joints.len()];
    for link in &legs.chain {
        matrices[link.joint] =
            link.parent.map_or(matrices[link.joint], |parent| matrices[parent]) * joints[link.joint].to_affine();
    }
    let of = |leg: &Leg| {
        let points = leg.sole.iter().map(|point| matrices[point.joint].transform_point3(point.at));
        let lowest = points.clone().fold(f32::MAX, |lowest, point| lowest.min(point.y));
        (points.sum::<Vec3>() / leg.sole.len() as f32).with_y(lowest) + frame.base_origin.as_vec3()
    };
    legs.legs.iter().map(of).collect()
}

/// The soles that the lock draws on each tick. `change` may change what it is given.
fn locked(script: &str, mut change: impl FnMut(usize, &mut Frame, &mut [Transform], &Legs)) -> Vec<Vec<Vec3>> {
    let plan = bundled("foot_lock.enabled = true");
    let (trace, (cures, base)) = (play(&plan, script), plan.character.cures());
    let (mut stream, mut smoother) = (Stream::new(&plan.character, &trace, base), Smoother::new(&cures));
    let legs = &cures.lock.as_ref().unwrap().legs;
    let tick = |tick: usize| {
        let (mut frame, joints, morphs) = stream.at(Some(tick));
        change(tick, &mut frame, joints, legs);
        smoother.update(&frame, joints, morphs);
        soles(legs, &frame, joints)
    };
    (0..trace.len()).map(tick).collect()
}

#[test]
fn a_swing_that_hitches_and_skims_the_floor_is_no_sign_of_a_platform() {
    for phase in (0..60).step_by(3) {
        let mut last: Vec<Transform> = Vec::new();
        let ticks = locked("0 W; 5 end", |tick, frame, joints, legs| {
            let (mut placed, leg, moment) = (Vec::new(), &legs.legs[0], (tick + phase) % 60);
            legs.place(joints, &mut placed);
            let height = soles(legs, frame, joints)[0].y;
            if matches!(moment, 0..6 | 8..13) && height > 0.02 && tick > 13 {
                leg.reach(&placed, Nudge { shift: Vec3::Y * (0.02 - height), yaw: 0.0 }, joints);
                let held = [leg.hip, leg.knee, leg.foot].into_iter().filter(|_| (2..4).contains(&moment));
                held.for_each(|joint| joints[joint] = last[joint]);
            }
            last = joints.to_vec();
        });
        let floating = ticks[60..].iter().filter(|soles| soles.iter().all(|sole| sole.y > 0.03)).count();
        assert_eq!(floating, 0, "{phase}");
    }
}

#[test]
fn a_stand_that_glides_to_a_halt_is_on_no_platform() {
    // It brakes from 4 m/s in half a second, and then walks off.
    let halted = |speed: f64| {
        locked("0.5 W; 1.5 end", move |tick, frame, _, _| {
            let left = 0.5 - (tick as f64 / 60.0).min(0.5);
            frame.base_origin.x -= speed * left * left;
        })
    };
    let [still, glided] = [0.0, 4.0].map(halted);
    let apart = still[60..].iter().zip(&glided[60..]).map(|(a, b)| furthest(a, b)).fold(0.0, f32::max);
    assert!(apart < 0.005, "{apart}");
}

#[test]
fn a_cut_is_hidden_at_any_rate() {
    for rate in [30, 60, 144] {
        let ticks = smoothed(&format!("rate = {rate}\nfade.duration = 0"), "1 T; 2 end", |_, _| {});
        let [given, drawn] = [0, 1].map(|side| furthest(&ticks[rate - 1][side], &ticks[rate][side]));
        assert!(given > 0.2 && drawn < 0.03, "{rate}: {given}, {drawn}");
    }
}

/// The most by which any node's step differs from its last, in metres a second.
fn worst_jolt(ticks: &[[Vec<Vec3>; 2]], side: usize, rate: usize) -> f32 {
    let jolts = ticks.array_windows().flat_map(|[a, b, c]| {
        (0..a[side].len()).map(move |node| (a[side][node] + c[side][node] - 2.0 * b[side][node]).length())
    });
    jolts.fold(0.0, f32::max) * rate as f32
}

#[test]
fn the_ends_of_a_quick_fade_are_rounded_off_and_a_slow_one_is_left_as_it_is() {
    for rate in [60, 144] {
        let fade = |seconds: f64| {
            let setup = format!("rate = {rate}\nfade.duration = {seconds}");
            let plan = bundled(&format!("smoother.enabled = true\n{setup}"));
            stream_through(&plan, "1 T; 2 end", |_, _| {})
        };
        let [given, drawn] = [0, 1].map(|side| worst_jolt(&fade(0.1), side, rate));
        assert!(drawn < 0.5 * given, "{rate}: {given}, {drawn}");
        assert!(fade(0.25).iter().all(|[given, drawn]| given == drawn), "{rate}");
    }
}

/// One joint that turns to each angle in turn, at 60 frames a second. Gives the angle of each step that is drawn.
fn drawn_steps(angles: &[f32], plays: impl Fn(usize) -> Vec<Play>) -> Vec<f32> {
    let mut smoother = Smoother::new(&Cures::default());
    let draw = |(tick, angle): (usize, &f32)| {
        let mut joints = [Transform { rotation: Quat::from_rotation_x(*angle), ..Transform::IDENTITY }];
        smoother.update(&Frame { seconds: 1.0 / 60.0, plays: &plays(tick), ..Frame::default() }, &mut joints, &mut []);
        joints[0].rotation
    };
    let drawn = Vec::from_iter(angles.iter().enumerate().map(draw));
    drawn.array_windows().map(|[from, to]| from.angle_between(*to)).collect()
}

#[test]
fn a_fast_limb_that_turns_back_in_a_slow_fade_has_not_flipped() {
    let angles = Vec::from_iter((0..50).map(|tick| -0.8 * (tick as f32 - 40.0).abs()));
    let fading = |tick: usize| vec![Play { weight: 0.3 + tick as f32 / 100.0, ..Play::default() }];
    let steps = drawn_steps(&angles, fading);
    assert!(steps[30..].iter().all(|step| (step - 0.8).abs() < 1e-3), "{steps:?}");
}

#[test]
fn a_far_cut_into_a_fast_swing_does_not_whip_round() {
    for swing in [-0.5, 0.5] {
        let angles = Vec::from_iter((0..30).map(|tick| if tick < 5 { 0.0 } else { 3.0 + swing * (tick - 5) as f32 }));
        let steps = drawn_steps(&angles, |tick| vec![Play { id: (tick < 5).into(), weight: 1.0, ..Play::default() }]);
        assert!(steps.iter().all(|step| *step < 1.0), "{steps:?}");
    }
}

#[test]
fn the_legs_of_a_body_that_is_down_on_the_floor_are_left_alone() {
    let plan = bundled("foot_lock.enabled = true");
    let (trace, (mut cures, base)) = (play(&plan, "0.2 W Shift; 2 -; 3 end"), plan.character.cures());
    cures.lock.iter_mut().for_each(|lock| lock.legs.character_from_base.translation.y -= 0.75);
    let (mut stream, mut smoother) = (Stream::new(&plan.character, &trace, base), Smoother::new(&cures));
    for tick in 0..trace.len() {
        let (frame, joints, morphs) = stream.at(Some(tick));
        let given = joints.to_vec();
        smoother.update(&frame, joints, morphs);
        assert!(given == joints, "{tick}");
    }
}

#[test]
fn a_pose_that_was_not_a_number_is_forgotten() {
    let plan = bundled("smoother.enabled = true\nfoot_lock.enabled = true\nfade.duration = 0");
    let (trace, (cures, base)) = (play(&plan, "0.2 T; 3 -; 4 end"), plan.character.cures());
    let drawn_after_the_cut = |spoilt: usize| {
        let (mut stream, mut smoother) = (Stream::new(&plan.character, &trace, base), Smoother::new(&cures));
        let draw = |tick: usize| {
            let (frame, joints, morphs) = stream.at(Some(tick));
            joints.iter_mut().filter(|_| tick == spoilt).for_each(|joint| joint.rotation = Quat::NAN);
            smoother.update(&frame, joints, morphs);
            Vec::from_iter(joints.iter().map(|joint| joint.rotation))
        };
        (0..=181).map(draw).fold(Vec::new(), |_, last| last)
    };
    let [spoilt, clean] = [14, usize::MAX].map(drawn_after_the_cut);
    assert!(spoilt.iter().zip(clean).all(|(spoilt, clean)| spoilt.abs_diff_eq(clean, 1e-3)));
}

#[test]
fn a_pause_holds_the_pose_and_a_frame_allocates_nothing() {
    let plan = bundled("smoother.enabled = true\nfoot_lock.enabled = true\nfade.duration = 0");
    let (trace, (cures, base)) = (play(&plan, "0.2 W; 1 -; 1.5 W; 2 -; 3 end"), plan.character.cures());
    let (mut stream, mut smoother) = (Stream::new(&plan.character, &trace, base), Smoother::new(&cures));
    for tick in 0..trace.len() {
        let (frame, joints, morphs) = stream.at(Some(tick));
        let mut paused = joints.to_vec();
        let allocations = allocation_counter::measure(|| smoother.update(&frame, joints, morphs)).count_total;
        smoother.update(&Frame { seconds: 0.0, ..frame }, &mut paused, &mut []);
        assert!(paused == joints && (allocations == 0 || tick < 70), "{tick}");
    }
}
