//! BVH, against positions that are worked out by hand or from the glTF of the same motion.

use std::fmt::Write;

use glam::EulerRot;

use super::mutation::{SplitMix, check_parts, damage_text, rounds};
use super::*;
use crate::import::humanoid::Placed;
use crate::import::test_human::{Human, RIGS, TALL};

const ARM: &str = "HIERARCHY\nROOT Bip01 Base\n{\n OFFSET 5 5 5\n\
    CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n\
    JOINT Arm {\n OFFSET 0 2 0\n CHANNELS 3 Xrotation Yrotation Zrotation\n End Site\n {\n OFFSET 1 0 0\n }\n }\n}\n\
    MOTION\nFrames: 2\nFrame Time: .5\n0 0 0 0 0 0 0 0 0\n1 0 0 90 90 0 0 90 90\n";

fn places(rig: &Rig, time: f64) -> Vec<Vec3> {
    sample(rig, 0, time).model_from_nodes(&rig.skeleton).iter().map(|matrix| matrix.translation.into()).collect()
}

/// `Step` as a capture in centimetres, moved by `turn` and `shift`. With `own_axes`, each joint's axes are turned its own way.
fn captured(turn: Quat, shift: Vec3, own_axes: bool) -> String {
    let rig = load(&TALL.stepping(TALL.skeleton())).rig;
    let nodes = &rig.skeleton.nodes;
    let axes = |node: usize| {
        let angle = if own_axes { node as f32 } else { 0.0 };
        Quat::from_euler(EulerRot::XYZ, angle, 2.0 * angle, 0.3 * angle)
    };
    let parent = |node: usize| nodes[node].parent.unwrap();
    let mut text = "HIERARCHY\n".to_owned();
    for (index, node) in nodes.iter().enumerate().skip(1) {
        let (kind, positions) = if index == 1 { ("ROOT", "6 Xposition Yposition Zposition") } else { ("JOINT", "3") };
        let Vec3 { x, y, z } = axes(parent(index)).inverse() * node.rest.translation * 100.0;
        writeln!(text, "{kind} {}\n{{\nOFFSET {x} {y} {z}", node.name).unwrap();
        writeln!(text, "CHANNELS {positions} Zrotation Xrotation Yrotation").unwrap();
        let next_parent = nodes.get(index + 1).and_then(|next| next.parent).unwrap_or(0);
        text += &"}\n".repeat(rig.skeleton.ancestry(index).take_while(|open| *open != next_parent).count());
    }
    text += "MOTION\nFrames: 31\nFrame Time: 0.0333333\n";
    for frame in 0..=30 {
        let pose = sample(&rig, 0, f64::from(frame) / 30.0);
        let Vec3 { x, y, z } = (turn * pose.locals[1].translation + shift) * 100.0;
        write!(text, "{x} {y} {z}").unwrap();
        for (index, local) in pose.locals.iter().enumerate().skip(1) {
            let before = if index == 1 { turn } else { axes(parent(index)).inverse() };
            let (z, x, y) = (before * local.rotation * axes(index)).to_euler(EulerRot::ZXY);
            write!(text, " {} {} {}", z.to_degrees(), x.to_degrees(), y.to_degrees()).unwrap();
        }
        text.push('\n');
    }
    text
}

#[test]
fn rotations_apply_in_the_order_of_their_channels() {
    let (rig, warnings) = load_bytes("Wave.txt", ARM.replace('\n', "\r\n").as_bytes()).unwrap().into_parts();
    let names: Vec<&str> = rig.skeleton.nodes.iter().map(|node| node.name.as_str()).collect();
    assert_eq!(names, ["Armature", "Bip01 Base", "Arm", "Arm_end"]);
    assert_eq!((clip_names(&rig), rig.clips[0].end, warnings), (vec!["Wave"], 0.5, Vec::new()));
    assert_near(&places(&rig, 0.0)[1..], &[[0.0; 3], [0.0, 2.0, 0.0], [1.0, 2.0, 0.0]]);
    assert_near(&places(&rig, 0.5)[1..], &[[1.0, 0.0, 0.0], [1.0, 0.0, 2.0], [1.0, 0.0, 3.0]]);
}

#[test]
fn a_capture_plays_alike_from_anywhere_with_any_axes() {
    let character = load(&Human { names: RIGS[1], droop: 40.0, thigh: 0.3, ..TALL }.character());
    let (expected, _) = combine(&[character.clone(), load(&TALL.stepping(TALL.skeleton()))]).unwrap();
    let (z_up, aside) = (Quat::from_rotation_x(90f32.to_radians()), Quat::from_rotation_y(2.3));
    for (turn, shift, own_axes) in [
        (Quat::IDENTITY, Vec3::ZERO, false),
        (aside, Vec3::new(-3.0, 0.0, 2.0), false),
        (z_up, Vec3::ZERO, true),
        (aside, Vec3::new(-3.0, 0.0, 2.0), true),
    ] {
        let capture = load_bytes("Step.bvh", captured(turn, shift, own_axes).as_bytes()).unwrap();
        let (rig, _) = combine(&[character.clone(), capture]).unwrap();
        let planted = places(&rig, 0.0)[Human::node(8, 0)];
        assert!(planted.length() < 0.5 && (planted.y - 0.08).abs() < 0.02, "{planted}");
        for time in [0.0, 0.5, 1.0] {
            let poses = [&rig, &expected].map(|rig| Placed::of(&rig.skeleton, &sample(rig, 0, time)));
            for node in [0, 1].into_iter().flat_map(|side| [3, 4, 6, 7].map(|joint| Human::node(joint, side))) {
                let [found, expected] = poses.each_ref().map(|pose| pose.at(node + 1) - pose.at(node));
                assert!(found.angle_between(expected).to_degrees() < 5.0, "{turn}, node {node} at {time} s");
            }
            assert!(poses[0].at(Human::node(8, 0)).distance(planted) < 0.01, "{turn} at {time} s");
        }
    }
}

#[test]
fn a_foot_rests_as_it_lies_when_planted() {
    // How far both feet are tilted in each frame, and then in the rest pose.
    let heel_strike = [0.0, 10.0].into_iter().chain([20.0; 12]).chain([50.0]).collect();
    let (on_tiptoe, never_still) = (vec![45.0; 12], (0..8).map(|frame| frame as f32 * 8.0 - 28.0).collect());
    for (tilts, expected) in [(heel_strike, 20.0), (on_tiptoe, 0.0), (never_still, 0.0)] {
        let (step, feet) = (captured(Quat::IDENTITY, Vec3::ZERO, false), [0, 1].map(|side| Human::node(8, side)));
        let mut text =
            format!("{}Frames: {}\nFrame Time: 0.04\n", step.split("Frames").next().unwrap(), Vec::len(&tilts));
        for tilt in tilts {
            let angles = |node| format!(" 0 {} 0", if feet.contains(&node) { tilt } else { 0.0f32 });
            writeln!(text, "0 98 0{}", (1..=Human::node(9, 1)).map(angles).collect::<String>()).unwrap();
        }
        let skeleton = load_bytes("Stand.bvh", text.as_bytes()).unwrap().rig.skeleton;
        let found = feet.map(|foot| skeleton.nodes[foot].rest.rotation.to_scaled_axis() * 1f32.to_degrees());
        assert_near(&found, &[[expected, 0.0, 0.0]; 2]);
    }
}

#[test]
fn damage_is_named_with_its_line() {
    for (from, to, parts) in [
        ("OFFSET 0 2 0", "OFFSET 0 2,5 0", ["line 7", "`2,5`"]),
        ("3 Xrotation", "3 Wrotation", ["line 8", "`Wrotation`"]),
        ("CHANNELS 3", "CHANNELS 99999999999", ["line 8", "more channels than the limit"]),
        ("}\nMOTION", "MOTION", ["line 14", "expected `JOINT`"]),
        ("Frames: 2", "Frames: 99999999999", ["line 19", "cut short"]),
        ("Time: .5", "Time: 0", ["line 17", "above 0"]),
        ("Time: .5", "Time: 1e9", ["line 17", "over the limit"]),
        ("0 90 90\n", "0 90\n", ["line 19", "8 numbers"]),
        ("1 0 0 90", "1 0 NaN 90", ["line 19, number 3", "not a finite number"]),
    ] {
        let error = load_bytes("bad.bvh", ARM.replace(from, to).as_bytes()).map(drop).unwrap_err().to_string();
        assert!(error.starts_with("bad.bvh: "), "{error}");
        assert_says(&error, &parts);
    }
    let miscounted = load_bytes("Wave.bvh", ARM.replace("Frames: 2", "Frames: 3").as_bytes()).unwrap();
    assert_warns(&miscounted.warnings(), &["number of frames", "`Wave`"]);
}

#[test]
fn damaged_captures_never_panic() {
    let character = load(&TALL.character());
    for whole in [ARM.to_owned(), captured(Quat::IDENTITY, Vec3::ZERO, false), captured(Quat::IDENTITY, Vec3::X, true)]
    {
        let mut loaded = 0;
        for seed in 0..rounds() {
            let text = damage_text(&whole, &mut SplitMix(seed));
            let outcome = std::panic::catch_unwind(|| {
                let model = load_bytes("damaged.bvh", text.as_bytes()).ok()?;
                check_parts(&model.rig);
                combine(&[character.clone(), model]).iter().for_each(|(rig, _)| check_parts(rig));
                Some(())
            });
            loaded += outcome.unwrap_or_else(|_| panic!("seed {seed}")).iter().count();
        }
        assert!(loaded > 0);
    }
}
