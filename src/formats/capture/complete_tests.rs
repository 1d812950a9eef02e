//! Captures that bring their own clips, mesh and tree. The expected poses are worked out here, by hand.

use std::f32::consts::FRAC_PI_2;
use std::path::Path;

use base64::prelude::*;
use glam::{Affine3A, Mat4, Quat, Vec3};
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use super::{Capture, Lines};
use crate::analysis::{Cause, Checked, Kind};
use crate::character::Models;
use crate::game::Game;
use crate::import::{self, ModelFiles};
use crate::posing::Poser;
use crate::rig::pose::skin::bounds;
use crate::setup::Setup;
use crate::testing::{Played, seeded};

const LIFT: Quat = Quat::from_xyzw(0.0, 0.0, 0.6, 0.8);
const SWING: Quat = Quat::from_xyzw(0.6, 0.0, 0.0, 0.8);
const BEND: Quat = Quat::from_xyzw(0.0, 0.28, 0.0, 0.96);
/// The shoulder's turn when no clip moves it.
const SLOUCH: Quat = Quat::from_xyzw(0.0, 0.0, -0.28, 0.96);

/// A shoulder a metre up, an elbow and a hand, with a triangle on the hand. `Lift` and `Swing` turn the shoulder, and
/// `Bend` the elbow.
struct Arm(Vec<Value>);

impl Arm {
    fn new(header: Value) -> Self {
        let joint = |name: &str, parent: i32, at: Vec3, turn: Quat| json!({ "name": name, "parent": parent, "local": ([&at.to_array()[..], &turn.to_array(), &[1.0; 3]].concat()) });
        // The elbow is listed before its parent.
        let joints = [
            joint("Elbow", 1, Vec3::X, Quat::IDENTITY),
            joint("Shoulder", -1, Vec3::Y, SLOUCH),
            joint("Hand", 0, Vec3::X, Quat::IDENTITY),
        ];
        let mut first = json!({ "format": "fadescope capture", "version": 2, "character": "Arm", "joints": joints });
        first.as_object_mut().unwrap().extend(header.as_object().unwrap().clone());
        let clip = |name: &str, joint: usize, turn: Quat| {
            let track = json!({ "joint": joint, "path": "rotation", "times": [0], "values": turn.to_array() });
            json!({ "clip": { "name": name, "duration": 1, "loop": true, "tracks": [track] } })
        };
        let binds = Mat4::IDENTITY.to_cols_array();
        let mesh =
            json!({ "mesh": { "id": 7, "positions": [0, 0, 0, 0.1, 0, 0, 0, 0.1, 0], "joints": [2], "binds": binds } });
        Self(vec![first, clip("Lift", 1, LIFT), clip("Swing", 1, SWING), clip("Bend", 0, BEND), mesh])
    }

    fn line(mut self, line: Value) -> Self {
        self.0.push(line);
        self
    }

    /// A frame on which the game drew the shoulder and the elbow so.
    fn frame(self, layers: Value, shoulder: Quat, elbow: Quat) -> Self {
        let (at_elbow, forearm) = (Vec3::Y + shoulder * Vec3::X, shoulder * elbow);
        let joints = [(at_elbow, forearm), (Vec3::Y, shoulder), (at_elbow + forearm * Vec3::X, forearm)];
        let pose: Vec<f32> =
            joints.iter().flat_map(|(at, turn)| [&at.to_array()[..], &turn.to_array()].concat()).collect();
        let time = self.0.iter().filter(|line| line.get("time").is_some()).count() as f64 / 50.0;
        self.line(json!({ "time": time, "root": [0, 0, 0, 0, 0, 0, 1], "pose": pose, "layers": layers }))
    }

    fn text(&self) -> String {
        self.0.iter().map(|line| format!("{line}\n")).collect()
    }

    fn played(&self) -> Played {
        played(&self.text())
    }

    /// In metres.
    fn miss(&self) -> f64 {
        let played = self.played();
        played.game().miss(&played.trace).unwrap().metres
    }
}

fn played(text: &str) -> Played {
    let capture = Played::read(text);
    assert_eq!(capture.failure, None);
    Played::new(Game::new(capture.feed, None, Setup::default()).unwrap())
}

fn play(name: &str, weight: f64) -> Value {
    json!({ "name": name, "weight": weight, "time": 0, "id": name })
}

fn part(turn: Quat, share: f32) -> Quat {
    Quat::IDENTITY.slerp(turn, share)
}

#[test]
fn pairwise_mixing_goes_track_by_track() {
    let layers = json!([{ "clips": [play("Lift", 0.25), play("Swing", 0.25), play("Bend", 0.5)] }]);
    let (both, rest) = (LIFT.slerp(SWING, 0.5), SLOUCH);
    assert!(Arm::new(json!({})).frame(layers.clone(), rest.slerp(both, 0.5), part(BEND, 0.5)).miss() < 1e-4);
    assert!(Arm::new(json!({ "normalize": true })).frame(layers.clone(), both, BEND).miss() < 1e-4);
    assert!(Arm::new(json!({})).frame(layers, both, BEND).miss() > 0.1);
}

#[test]
fn mixing_from_rest_applies_each_clip_in_its_order() {
    let [lift, swing] = [LIFT, SWING].map(|turn| part(SLOUCH.inverse() * turn, 0.5));
    for (orders, shoulder) in [([0, 1], SLOUCH * lift * swing), ([1, 0], SLOUCH * swing * lift)] {
        let mut clips = [play("Lift", 0.5), play("Swing", 0.5)];
        clips.iter_mut().zip(orders).for_each(|(clip, order)| clip["order"] = order.into());
        let arm =
            Arm::new(json!({ "mixing": "from_rest" })).frame(json!([{ "clips": clips }]), shoulder, Quat::IDENTITY);
        assert!(arm.miss() < 1e-4, "{orders:?}: {}", arm.miss());
    }
}

#[test]
fn a_layer_within_another_takes_its_weight_from_that_one() {
    let mut base = play("Lift", 1.0);
    base["spared_by"] = json!([2]);
    let [outer, inner] =
        [("Swing", 0.5), ("Bend", 0.2)].map(|(clip, weight)| json!({ "weight": weight, "clips": [play(clip, 1.0)] }));
    let shoulder = SLOUCH * part(SLOUCH.inverse() * LIFT, 0.5) * part(SLOUCH.inverse() * SWING, 0.3);
    let arm = Arm::new(json!({ "mixing": "from_rest" })).line(json!({ "tree": { "layers": [{}, {}, {}] } }));
    assert!(arm.frame(json!([{ "clips": [base] }, outer, inner]), shoulder, part(BEND, 0.2)).miss() < 1e-4);
}

#[test]
fn layers_replace_or_add_on_their_masks() {
    let layers = json!([{ "clips": [play("Lift", 1.0)] }, { "weight": 0.5, "clips": [play("Swing", 1.0)] }]);
    let difference = |turn: Quat| part(SLOUCH.inverse() * turn, 0.5);
    let cases = [
        ("pairwise", json!({}), LIFT.slerp(SWING, 0.5)),
        ("pairwise", json!({ "mask": [0, 2] }), LIFT),
        ("pairwise", json!({ "additive": true }), LIFT * difference(SWING)),
        ("pairwise", json!({ "additive": true, "premultiply": true }), difference(SWING) * LIFT),
        ("from_rest", json!({ "mask": [1] }), SLOUCH * difference(LIFT) * difference(SWING)),
        ("from_rest", json!({ "additive": true }), LIFT * difference(SWING)),
    ];
    for (mixing, layer, shoulder) in cases {
        let arm = Arm::new(json!({ "mixing": mixing })).line(json!({ "tree": { "layers": [{}, layer] } }));
        assert!(arm.frame(layers.clone(), shoulder, Quat::IDENTITY).miss() < 1e-4, "{mixing} {layer}");
    }
}

/// `Lift` plays, and then `Swing` fades in from the pose that was held, over five frames.
fn fade_from_a_held_pose() -> Arm {
    let first = json!([{ "clips": [play("Lift", 1.0)], "current": "Lift" }]);
    let arm = (0..10).fold(Arm::new(json!({})), |arm, _| arm.frame(first.clone(), LIFT, Quat::IDENTITY));
    (1..15).fold(arm, |arm, step| {
        let weight = (f64::from(step) / 5.0).min(1.0);
        let held = json!({ "name": "held", "held": true, "weight": 1.0 - weight, "time": 0, "id": 0 });
        let switch = (step == 1).then(|| json!({ "name": "to {}", "setting": "xfade_time", "duration": 0.1 }));
        let layers = json!([{ "clips": [held, play("Swing", weight)], "current": "Swing", "switch": switch }]);
        arm.frame(layers, LIFT.slerp(SWING, weight as f32), Quat::IDENTITY)
    })
}

#[test]
fn a_fade_from_a_held_pose_is_one_named_switch() {
    let (arm, played) = (fade_from_a_held_pose(), fade_from_a_held_pose().played());
    assert!(arm.miss() < 1e-4);
    let [fade] = played.trace.transitions_in(0..100).collect::<Vec<_>>()[..] else { panic!("not one switch") };
    assert_eq!((fade.tick, fade.switch.fade.duration), (10, 0.1));
    assert_eq!(played.trace.reason(&fade), "the game made the switch `to {}`");
    assert!(played.findings(Kind::Weights).is_empty());
}

#[test]
fn a_blend_is_one_node_and_its_weights_are_no_fade() {
    let arm = (0..=20).fold(Arm::new(json!({})), |arm, step| {
        let share = f64::from(step) / 20.0;
        let leaf = |name: &str, weight: f64, time: f64| json!({ "name": name, "weight": weight, "time": time, "id": 1, "node": "Move" });
        let leaves = [leaf("Lift", 1.0 - share, 0.4 * share), leaf("Swing", share, 0.5 + 0.4 * share)];
        let listed: Vec<&Value> = leaves.iter().filter(|leaf| leaf["weight"] != 0.0).collect();
        arm.frame(json!([{ "clips": listed, "current": 1 }]), LIFT.slerp(SWING, share as f32), Quat::IDENTITY)
    });
    let trace = arm.played().trace;
    assert!(arm.miss() < 1e-4);
    assert_eq!((trace.changes.len(), trace.legend.layers[0].slots), (0, 1));
    let leaves: Vec<_> = trace.frame(5).base().current().leaves().map(|leaf| (leaf.share, leaf.seconds())).collect();
    assert_eq!(leaves, [(0.75, 0.1), (0.25, 0.6)]);
    assert!((1..=20).all(|tick| trace.time_jump([tick - 1, tick], 0, 0).is_none()));
}

#[test]
fn the_mesh_and_the_clips_come_in_the_games_own_axes_and_unit() {
    // In centimetres, left-handed and with z up. The joint is turned a quarter round the vertical, and stretched along it.
    let turn = Quat::from_rotation_z(FRAC_PI_2).to_array();
    let track = |path: &str, values: &[f32]| json!({ "joint": 0, "path": path, "times": [0], "values": values });
    let tracks = [track("position", &[0.0, 0.0, 100.0]), track("rotation", &turn), track("scale", &[1.0, 1.0, 2.0])];
    let binds = Mat4::from_translation(Vec3::X * 50.0).to_cols_array();
    let lines = [
        json!({ "format": "fadescope capture", "version": 2, "handed": "left", "up": "z", "unit": 0.01,
            "joints": [{ "name": "Body", "local": [0, 0, 0, 0, 0, 0, 1, 1, 1, 1] }] }),
        json!({ "clip": { "name": "Up", "duration": 1, "tracks": tracks[..1], "more": true } }),
        json!({ "mesh": { "id": 1, "positions": "AAAAAAAAAAAAAAAA", "joints": [0], "binds": binds, "more": true } }),
        json!({ "clip": { "name": "Up", "tracks": tracks[1..] } }),
        json!({ "mesh": { "id": 1, "positions": [10, 0, 0, 0, 0, 20] } }),
        json!({ "time": 0, "layers": [{ "clips": [play("Up", 1.0)] }] }),
    ];
    let Played { origin, trace } = Arm(lines.into()).played();
    let character = origin.character().unwrap();
    let (mut poser, mut matrices) = (Poser::new(character, &trace), character.body.matrices());
    let mut pose = poser.blank();
    poser.output(0, &mut pose);
    poser.place(&pose, Affine3A::IDENTITY, &mut matrices);
    let found = bounds(&character.body.rig, &matrices, &[]).unwrap();
    assert!(
        found.min.abs_diff_eq(Vec3::new(0.0, 1.0, 0.5), 1e-5) && found.max.abs_diff_eq(Vec3::new(0.0, 1.4, 0.6), 1e-5),
        "{found:?}"
    );
}

#[test]
fn an_open_model_lends_the_texture_of_the_material_that_is_named() {
    let mut image = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(1, 1).write_to(&mut image, image::ImageFormat::Png).unwrap();
    let textured = json!({ "name": "Skin", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    let gltf = json!({
        "asset": { "version": "2.0" },
        "nodes": [{}],
        "materials": [{ "name": "Cloth" }, textured],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": format!("data:image/png;base64,{}", BASE64_STANDARD.encode(image.get_ref())) }],
    });
    let files = ModelFiles {
        path: "arm.gltf".into(),
        main: gltf.to_string().into_bytes().into(),
        resources: Default::default(),
    };
    let lender = Models::new(vec![import::from_files(files).unwrap()]).unwrap();
    for (name, texture) in [("Skin", Some(0)), ("Cloth", None)] {
        let mut arm = Arm::new(json!({})).frame(json!([]), LIFT, BEND);
        (arm.0[4]["mesh"]["material"], arm.0[4]["mesh"]["uvs"]) = (json!(name), json!([0, 0, 1, 0, 0, 1]));
        let game = Game::new(Played::read(&arm.text()).feed, Some(lender.clone()), Setup::default()).unwrap();
        assert_eq!(game.character.as_ref().unwrap().body.rig.materials[0].texture, texture);
    }
}

#[test]
fn it_is_written_again_whole() {
    let arm = fade_from_a_held_pose()
        .line(json!({ "time": 1, "ground": { "grounded": true, "height": -1, "velocity": [1, 0, 0] } }));
    let written = arm.played().capture();
    let again = played(&written);
    assert!(again.game().is_complete() && again.origin.character().unwrap().body.has_mesh());
    assert!(again.game().miss(&again.trace).unwrap().metres < 1e-4);
    assert_eq!((again.trace.ground(24).height, again.trace.ground(24).velocity), (Some(-1.0), Vec3::X));
    let layers = |text: &str| {
        text.lines().map(|line| line.split_once("layers").map(|(_, rest)| rest.to_owned())).collect::<Vec<_>>()
    };
    assert_eq!(layers(&again.capture()), layers(&written));
}

#[test]
fn a_script_that_leans_the_model_at_once_is_no_fault_of_the_fade() {
    let mut arm = Arm::new(json!({}));
    let joints = arm.0[0]["joints"].as_array_mut().unwrap();
    (joints[1]["parent"], joints[1]["local"][1]) = (3.into(), 0.into());
    joints.push(json!({ "name": "Model", "local": [0, 1, 0, 0, 0, 0, 1, 1, 1, 1] }));
    for step in 0..60 {
        let weight = (step as f32 / 25.0).min(1.0);
        let lean = Quat::from_rotation_x(if step < 20 { 0.0 } else { 0.2 });
        let clips = [play("Lift", f64::from(1.0 - weight)), play("Swing", weight.into())];
        arm = arm.frame(json!([{ "clips": clips }]), lean * LIFT.slerp(SWING, weight), Quat::IDENTITY);
        let pose = arm.0.last_mut().unwrap()["pose"].as_array_mut().unwrap();
        pose.extend([0.0, 1.0, 0.0].into_iter().chain(lean.to_array()).map(Value::from));
    }
    assert!(arm.miss() < 1e-4);
    assert_eq!(arm.played().pops(), [(20, Cause::Unknown)]);
}

#[test]
fn a_quick_layer_is_no_flip_of_the_blend_below_it_nor_a_seam_of_a_clip_that_wraps_then() {
    let arm = (0..40).fold(Arm::new(json!({})).line(json!({ "tree": { "layers": [{}, {}] } })), |arm, step| {
        let (weight, time) = ((step as f32 / 3.0 - 6.0).clamp(0.0, 1.0), (0.63 + step as f64 / 50.0) % 1.0);
        let mut base = [play("Lift", 0.5), play("Swing", 0.5)];
        base.iter_mut().for_each(|clip| clip["time"] = time.into());
        let layers = json!([{ "clips": base }, { "weight": weight, "clips": [play("Swing", 1.0)] }]);
        arm.frame(layers, LIFT.slerp(SWING, 0.5).slerp(SWING, weight), Quat::IDENTITY)
    });
    let (pops, seams) = (arm.played().findings(Kind::Pop), arm.played().findings(Kind::LoopSeam));
    assert!(arm.miss() < 1e-4 && seams.is_empty(), "{seams:?}");
    assert!(!pops.is_empty() && pops.iter().all(|pop| pop.message.contains("too quick")), "{pops:?}");
}

#[test]
fn a_lost_pose_and_dropped_frames_are_unmeasured_and_no_pop() {
    let whole = fade_from_a_held_pose().played().pops();
    for (field, value) in [("nan", json!("Hand")), ("dropped", json!(3))] {
        let mut arm = fade_from_a_held_pose();
        let frame = arm.0[5 + 12].as_object_mut().unwrap();
        frame.retain(|name, _| field != "nan" || !["pose", "root"].contains(&name.as_str()));
        frame.insert(field.to_owned(), value);
        let played = arm.played();
        let faults = Checked::whole(&played.origin, &played.trace).coverage().faults;
        assert!(faults.iter().any(|fault| (&*fault.subject, fault.tick) == ("dropped frames", 12)), "{field}");
        assert!(played.pops().iter().all(|pop| whole.contains(pop) && !(12..14).contains(&pop.0)), "{field}");
    }
}

#[test]
fn version_1_may_use_the_new_names_as_it_likes() {
    let frame = json!({ "time": 0, "ground": "grass", "clip": 3, "layers": [{ "current": [], "clips": [{ "name": "A", "weight": 1, "time": 0, "node": 5 }] }] });
    let header =
        json!({ "format": "fadescope capture", "version": 1, "mixing": 1, "joints": [{ "name": "a", "local": true }] });
    assert_eq!(Arm(vec![header, frame]).played().trace.frame(0).base().current().name(), "A");
}

#[test]
fn a_bad_clip_mesh_or_tree_is_named_with_its_place() {
    let track = |changes: Value| {
        let mut track = json!({ "joint": 0, "path": "scale", "times": [0, 1], "values": [1, 1, 1, 2, 2, 2] });
        track.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        json!({ "clip": { "name": "X", "duration": 1, "tracks": [track] } })
    };
    let mesh = |changes: Value| {
        let mut mesh = Arm::new(json!({})).0.remove(4);
        mesh["mesh"].as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        mesh
    };
    let cases = [
        (track(json!({ "joint": 3 })), "the clip `X`, `tracks[0]`, `joint`: there is no joint 3"),
        (track(json!({ "path": "color" })), "`path`: expected `position`"),
        (track(json!({ "times": [1, 0] })), "`times`: they go back"),
        (track(json!({ "times": [0] })), "it has 6 numbers, and 1 keys need 3 each"),
        (track(json!({ "times": "AADAfw==" })), "number 0 is NaN"),
        (track(json!({ "times": "AAA=" })), "its bytes are not four to a number"),
        (json!({ "clip": { "name": "X", "duration": -1 } }), "`duration`: expected seconds"),
        (mesh(json!({ "indices": [0, 1, 3] })), "the mesh `7`, `indices`: there is no vertex 3"),
        (mesh(json!({ "indices": [0, 1, 1.5] })), "expected an index"),
        (mesh(json!({ "uvs": [0] })), "`uvs`: it has 1 numbers where 6 belong"),
        (mesh(json!({ "binds": [1] })), "16 numbers of `binds`"),
        (mesh(json!({ "influences": [0, 0, 1], "weights": [1, 1, 1] })), "there is no place 1"),
        (json!({ "tree": { "layers": [{}, { "mask": [9] }] } }), "`tree.layers[1].mask`: there is no joint 9"),
    ];
    for (line, message) in cases {
        let text = Arm::new(json!({})).frame(json!([]), LIFT, BEND).line(line).text();
        let error = Played::read(&text).failure.unwrap().to_string();
        assert!(error.starts_with("game.capture: line 7") && error.contains(message), "{error}");
    }
    let many = (0..1024).fold(Arm::new(json!({})).frame(json!([]), LIFT, BEND), |arm, id| {
        arm.line(mesh(json!({ "id": format!("m{id}") })))
    });
    assert!(Played::read(&many.text()).failure.unwrap().to_string().contains("more meshes than the limit of 1024"));
}

#[test]
fn no_damage_panics() {
    let mut arm = fade_from_a_held_pose().line(json!({ "tree": { "layers": [{}, { "mask": [0, 1] }] } }));
    let leaf = |name: &str| json!({ "name": name, "weight": 0.5, "time": 0.1, "id": 1, "node": "Both", "order": 1, "spared_by": [1] });
    let layers = json!([{ "clips": [leaf("Lift"), leaf("Swing")], "current": 1 }, { "weight": 0.5, "clips": [play("Bend", 1.0)], "current": 2 }]);
    arm = (0..3).fold(arm, |arm, _| arm.frame(layers.clone(), LIFT, BEND));
    arm = arm.line(
        json!({ "time": 1, "ground": { "grounded": true, "height": 0, "normal": [0, 1, 0], "velocity": [0, 0, 0] } }),
    );
    arm.0.iter_mut().skip(6).step_by(2).for_each(|line| _ = line.as_object_mut().unwrap().remove("pose"));
    let pieces = ["0", "-1", "2", "1e8", "-1e8", "1e-30", "99999999", "null", "[]", "{}", "\"\"", "true", "\"Lift\""];
    let changes = prop::collection::vec((any::<Index>(), prop::sample::select(pieces.to_vec())), 1..5);
    let opened = std::cell::Cell::new(0);
    proptest!(seeded(400), |(changes in changes, is_from_rest: bool, is_early: bool)| {
        let mut lines = arm.0.clone();
        lines[0]["mixing"] = ["pairwise", "from_rest"][usize::from(is_from_rest)].into();
        let mut text = Arm(lines).text();
        // Half of the time, all changes go to the header, the clips and the mesh.
        let end = if is_early { text.find("\"time\":0.0").unwrap() } else { text.len() };
        let places: Vec<usize> = text[..end].match_indices([':', ',', '[']).map(|(at, _)| at + 1).collect();
        let mut changes: Vec<_> = changes.iter().map(|(at, piece)| (*at.get(&places), piece)).collect();
        changes.sort();
        for (at, piece) in changes.into_iter().rev() {
            let end = text[at..].find([',', ']', '}']).map_or(text.len(), |length| at + length);
            text.replace_range(at..end, piece);
        }
        let setup = Setup::parse("fade = { duration = 0.2, interrupt = 'extrapolate' }", None).unwrap();
        if let Ok(capture) = Capture::of_lines(Lines::new(text.as_bytes()), Path::new("game.capture"))
            && let Ok(game) = Game::new(capture.feed, None, setup)
        {
            for played in [game.remixed(true), Ok(game)].into_iter().flatten().map(Played::new) {
                opened.set(opened.get() + usize::from(played.game().is_complete()));
                prop_assert!(played.findings(Kind::Pop).iter().all(|pop| pop.value.is_finite()));
                prop_assert!(played.capture().lines().count() > played.trace.len());
            }
        }
    });
    assert!(opened.get() > 100);
}
