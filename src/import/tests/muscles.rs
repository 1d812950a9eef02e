//! Unity's Humanoid clips and avatars, against poses that are worked out by hand.

use std::fmt::Write;

use super::fbx::load_with;
use super::mutation::{SplitMix, check_parts, damage_text, rounds};
use super::*;
use crate::import::humanoid::Placed;
use crate::import::test_fbx::{SECOND, line};
use crate::import::test_human::{Human, RIGS, TALL};

/// The values at which Unity's limbs are straight, in a T-pose.
const STRAIGHT: [(&str, f32); 5] = [
    ("Upper Leg Front-Back", 0.6),
    ("Lower Leg Stretch", 1.0),
    ("Arm Down-Up", 0.4),
    ("Arm Front-Back", 0.3),
    ("Forearm Stretch", 1.0),
];
const AS_AUTHORED: &str = "m_KeepOriginalOrientation: 1, m_KeepOriginalPositionXZ: 1";
const HEAD: usize = 2;
const SHOULDER: usize = 3;
const ELBOW: usize = 4;
const HIP: usize = 6;
const KNEE: usize = 7;
const ANKLE: usize = 8;

/// A clip of 1 s. Each of `curves` goes from its first value to its second, and the limbs are otherwise straight.
fn anim(curves: &[(&str, f32, f32)], settings: &str) -> String {
    let straight = ["Left", "Right"].map(|side| STRAIGHT.map(|(name, value)| (format!("{side} {name}"), value, value)));
    let mut text = "%YAML 1.1\n--- !u!74 &7400000\nAnimationClip:\n  m_Name: Reach\n  m_FloatCurves:\n".to_owned();
    let given = curves.iter().map(|(name, from, to)| ((*name).to_owned(), *from, *to));
    for (name, from, to) in straight.into_iter().flatten().chain(given) {
        let keys =
            format!("[{{time: 0, value: {from}, outSlope: {0}}}, {{time: 1, value: {to}, inSlope: {0}}}]", to - from);
        writeln!(text, "  - curve:\n      m_Curve: {keys}\n    attribute: {name}\n    classID: 95").unwrap();
    }
    text + &format!("  m_AnimationClipSettings: {{m_StopTime: 1, {settings}}}\n  m_Events: []\n")
}

fn played(character: &Model, anim: &str) -> (Rig, Vec<String>) {
    combine(&[character.clone(), load_with("Reach.anim", anim.as_bytes(), &[]).unwrap()]).unwrap()
}

fn placed(rig: &Rig, time: f64) -> Placed {
    Placed::of(&rig.skeleton, &sample(rig, rig.clips.len() - 1, time))
}

/// From a limb's joint to the next.
fn direction(pose: &Placed, joint: usize, side: usize) -> Vec3 {
    (pose.at(Human::node(joint + 1, side)) - pose.at(Human::node(joint, side))).normalize()
}

#[track_caller]
fn assert_points(found: Vec3, expected: Vec3, degrees: f32) {
    assert!(found.angle_between(expected).to_degrees() < degrees, "found {found}, expected {expected}");
}

#[test]
fn a_muscle_turns_its_bone_alike_on_either_side_of_any_rig() {
    let toward =
        |from: Vec3, to: Vec3, degrees: f32| from * degrees.to_radians().cos() + to * degrees.to_radians().sin();
    let (left, down, ahead) = (Vec3::X, Vec3::NEG_Y, Vec3::Z);
    let odd = Human { names: RIGS[1], axes: Quat::from_scaled_axis(Vec3::new(1.0, 2.0, -0.5)), thigh: 0.3, ..TALL };
    for (muscles, joint, expected) in [
        (&[][..], SHOULDER, left),
        (&[], KNEE, down),
        (&[("Upper Leg Front-Back", -0.5)], HIP, toward(down, ahead, 75.0)),
        (&[("Upper Leg Front-Back", 0.0), ("Lower Leg Stretch", 0.0)], KNEE, toward(down, ahead, -50.0)),
        (
            &[("Lower Leg Stretch", 0.0), ("Upper Leg Twist In-Out", 0.5)],
            KNEE,
            toward(down, toward(-ahead, -left, 30.0), 80.0),
        ),
        (&[("Forearm Stretch", -0.125)], ELBOW, ahead),
        (&[("Forearm Stretch", -0.125), ("Arm Twist In-Out", 0.5)], ELBOW, toward(ahead, -down, 45.0)),
        (&[("Foot Up-Down", 0.5)], ANKLE, Quat::from_rotation_x(25f32.to_radians()) * Vec3::new(0.0, -0.07, 0.13)),
        // These rigs have no shoulder, so the arm takes its 30°.
        (&[("Arm Down-Up", 0.1), ("Shoulder Down-Up", 1.0)], SHOULDER, left),
    ] {
        for (side, name) in ["Left", "Right"].into_iter().enumerate() {
            let names: Vec<String> = muscles.iter().map(|(muscle, _)| format!("{name} {muscle}")).collect();
            let curves: Vec<_> =
                names.iter().zip(muscles).map(|(name, (_, value))| (&**name, *value, *value)).collect();
            // Unity leaves an A pose's arms up to 5° short of level.
            for (human, degrees) in [(TALL, 0.1), (odd, 0.1), (Human { droop: 45.0, ..odd }, 5.0)] {
                let pose = placed(&played(&load(&human.character()), &anim(&curves, AS_AUTHORED)).0, 0.5);
                assert_points(
                    direction(&pose, joint, side),
                    expected * Vec3::new([1.0, -1.0][side], 1.0, 1.0),
                    degrees,
                );
            }
        }
    }
}

#[test]
fn the_body_goes_where_its_root_curves_say() {
    let character = load(&TALL.character());
    let rest = Placed::of(&character.rig.skeleton, &PlainPose::rest(&character.rig.skeleton));
    let root = [("RootT.y", 1.0, 1.0), ("RootT.x", 0.0, 2.0), ("RootQ.y", 0.0, 1.0), ("RootQ.w", 1.0, 1.0)];
    let (rig, warnings) = played(&character, &anim(&root, AS_AUTHORED));
    assert_eq!(warnings, Vec::<String>::new());
    let [first, middle, last] = [0.0, 0.5, 1.0].map(|time| placed(&rig, time));
    assert!((0..rest.matrices.len()).all(|node| first.at(node).distance(rest.at(node)) < 2e-3));
    // Unity's +X and its turns about +Y are to the right. The unit is the height of the centre of mass.
    assert!((-1.1..-0.95).contains(&middle.at(1).x) && (last.at(1).x - 2.0 * middle.at(1).x).abs() < 2e-3);
    assert_points(direction(&last, SHOULDER, 0), Vec3::Z, 0.1);

    // The trunk's frame is what the curves hold, so under a bent spine the hips turn the other way.
    let bent = placed(&played(&character, &anim(&[("Spine Left-Right", 0.5, 0.5)], AS_AUTHORED)).0, 0.0);
    let middle = |joint| bent.at(Human::node(joint, 0)).midpoint(bent.at(Human::node(joint, 1)));
    assert_points(middle(SHOULDER) - middle(HIP), Vec3::Y, 0.1);
    assert_points(
        bent.at(Human::node(HEAD, 0)) - middle(SHOULDER),
        Quat::from_rotation_z(20f32.to_radians()) * Vec3::Y,
        0.1,
    );
}

#[test]
fn based_upon_and_the_offsets_place_a_clip() {
    let character = load(&TALL.character());
    let root = [("RootT.y", 1.5, 1.5), ("RootT.x", 3.0, 4.0), ("RootQ.y", 1.0, 1.0), ("RootQ.w", 1.0, 1.0)];
    let ends = |settings: &str| {
        let rig = played(&character, &anim(&root, settings)).0;
        [0.0, 1.0].map(|time| placed(&rig, time).at(1))
    };
    let [start, end] = ends(AS_AUTHORED);
    let (size, height, hips) = (start.distance(end), start.y, 0.98);
    for (settings, from, way) in [
        ("m_KeepOriginalOrientation: 1", [0.0, height, 0.0], Vec3::NEG_X),
        ("m_KeepOriginalPositionXZ: 1", [0.0, height, 3.0 * size], Vec3::Z),
        ("m_OrientationOffsetY: 90", [0.0, height, 0.0], Vec3::X),
        ("m_Level: 0.25", [0.0, height - 0.25 * size, 0.0], Vec3::Z),
        ("m_KeepOriginalPositionY: 0, m_HeightFromFeet: 1", [0.0, hips, 0.0], Vec3::Z),
        ("m_KeepOriginalPositionY: 0", [0.0, hips - size, 0.0], Vec3::Z),
    ] {
        assert_near(&ends(settings), &[from, (Vec3::from(from) + way * size).to_array()]);
    }
}

#[test]
fn what_a_humanoid_clip_cannot_do_is_told() {
    let clip = |text: &str| load_with("Reach.anim", text.as_bytes(), &[]);
    let error = combine(&[load(&character()), clip(&anim(&[], "")).unwrap()]).unwrap_err().to_string();
    assert_says(&error, &["Reach.anim: ", "Humanoid clip", "test.glb", "[humanoid]"]);
    let error = clip(&anim(&[("RootT.y", f32::NAN, 1.0)], "")).unwrap_err().to_string();
    assert_says(&error, &["Reach.anim: ", "curve `RootT.y`", "not a usable number"]);
    let human = load(&TALL.character());
    let endless = clip(&anim(&[], "").replace("StopTime: 1", "StopTime: 99999")).unwrap();
    assert_says(&combine(&[human.clone(), endless]).unwrap_err().to_string(), &["Reach.anim: ", "the limit"]);

    let reference = "m_HasAdditiveReferencePose: 1, m_AdditiveReferencePoseTime: 0.5";
    assert_eq!(played(&human, &anim(&[], reference)).0.clips[0].additive_reference, Some(0.5));
    let elsewhere = format!("{reference}, m_AdditiveReferencePoseClip: {{fileID: 1, guid: ab}}");
    let (rig, warnings) = played(&human, &anim(&[("Speed", 0.0, 1.0)], &elsewhere));
    assert_eq!(rig.clips[0].additive_reference, None);
    assert_warns(&warnings, &["reference pose", "`Reach`"]);
    assert_warns(&warnings, &["other than transforms and muscles"]);
}

/// An FBX file in metres that rests lying on its back, and its `.meta`. In the take, it stands facing +X and goes from
/// 2 m to 4 m along that in 2 s. The clip is the second half, with `settings`.
fn lying(settings: &str) -> (String, String) {
    let nodes = load(&TALL.skeleton()).rig.skeleton.nodes;
    let (mut objects, mut links, mut bones, mut t_pose) = <(String, String, String, String)>::default();
    for (id, node) in nodes.iter().enumerate().skip(1) {
        let (name, at, parent) = (&node.name, node.rest.translation, node.parent.unwrap());
        let (Vec3 { x, y, z }, pitch) = if id == 1 { (Vec3::Y * 0.1, -90.0) } else { (at, 0.0) };
        writeln!(
            objects,
            "Model: {id}, \"Model::{name}\", \"LimbNode\" {{\nProperties70: {{\n\
             P: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\", {x:?}, {y:?}, {z:?}\n\
             P: \"Lcl Rotation\", \"Lcl Rotation\", \"\", \"A\", {pitch:?}, 0.0, 0.0\n}}\n}}"
        )
        .unwrap();
        writeln!(links, "C: \"OO\", {id}, {parent}").unwrap();
        let position = format!("{{x: {}, y: {}, z: {}}}", -at.x, at.y, at.z);
        writeln!(t_pose, "    - {{name: '{name}', position: {position}, rotation: {{w: 1}}}}").unwrap();
    }
    for (side, word) in RIGS[5].1.into_iter().enumerate() {
        for (joint, bone) in RIGS[5].0.into_iter().enumerate() {
            let (bone, name) =
                (bone.replace('%', word).replace("Chest", "Spine"), &nodes[Human::node(joint, side)].name);
            let limit = format!("{{min: {{z: -40}}, max: {{z: 40}}, modified: {}}}", u8::from(bone == "LeftLowerArm"));
            writeln!(bones, "    - {{boneName: '{name}', humanName: {bone}, limit: {limit}}}").unwrap();
        }
    }
    let two = 2 * SECOND;
    let text = format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{
FBXVersion: 7400
}}
GlobalSettings: {{
Properties70: {{
P: "UnitScaleFactor", "double", "Number", "", 100.0
P: "TimeMode", "enum", "", "", 6
}}
}}
Objects: {{
{objects}AnimationStack: 30, "AnimStack::Rise", "" {{
}}
AnimationLayer: 31, "AnimLayer::", "" {{
}}
AnimationCurveNode: 40, "AnimCurveNode::T", "" {{
Properties70: {{
P: "d|Y", "Number", "", "A", 0.98
}}
}}
AnimationCurveNode: 42, "AnimCurveNode::R", "" {{
Properties70: {{
P: "d|X", "Number", "", "A", 0.0
}}
}}
{}{}}}
Connections: {{
{links}C: "OO", 31, 30
C: "OO", 40, 31
C: "OO", 42, 31
C: "OP", 40, 1, "Lcl Translation"
C: "OP", 42, 1, "Lcl Rotation"
C: "OP", 41, 40, "d|X"
C: "OP", 43, 42, "d|Y"
}}
"#,
        line(41, two, [2.0, 4.0]),
        line(43, two, [90.0, 90.0]),
    );
    let meta = format!(
        "guid: 0\nModelImporter:\n  animations:\n    clipAnimations:\n    \
         - {{name: Rise, takeName: Rise, firstFrame: 30, lastFrame: 60, {settings}}}\n  meshes: {{globalScale: 1}}\n  \
         animationType: 3\n  humanDescription:\n    human:\n{bones}    skeleton:\n{t_pose}"
    );
    (text, meta)
}

fn load_lying((text, meta): &(String, String)) -> crate::error::Result<Model> {
    load_with("rise.fbx", text.as_bytes(), &[("rise.fbx.meta", meta.as_bytes())])
}

#[test]
fn a_file_that_rests_lying_down_is_retargeted_from_its_avatars_t_pose() {
    let character = load(&Human { names: RIGS[1], thigh: 0.225, shin: 0.225, droop: 30.0, ..TALL }.character());
    let source = load_lying(&lying("hasAdditiveReferencePose: 1, additiveReferencePoseFrame: 0")).unwrap();
    let (rig, _) = combine(&[character, source]).unwrap();
    // By default the clip starts at the origin and faces +Z. Its reference pose is 1 m before that, at half the size.
    assert_eq!(rig.clips[0].additive_reference, Some(0.0));
    assert_near(&[0.0, 1.0, 2.0].map(|time| placed(&rig, time).at(1)), &[-0.5, 0.0, 0.5].map(|z| [0.0, 0.53, z]));
    assert_points(direction(&placed(&rig, 1.5), SHOULDER, 0), Vec3::X, 0.1);
}

#[test]
fn an_avatar_says_how_high_the_hips_stand() {
    let (text, meta) = lying("");
    let upright_but_sunk =
        load_lying(&(text.replace("-90.0", "0.0"), meta.replace("modified: 1", "modified: 0"))).unwrap();
    assert_near(&[placed(&played(&upright_but_sunk, &anim(&[], AS_AUTHORED)).0, 0.0).at(0)], &[[0.0, 0.98, 0.0]]);
}

#[test]
fn a_meta_places_its_clips_and_sets_the_range_of_muscles() {
    let files = lying("keepOriginalOrientation: 1, keepOriginalPositionXZ: 1, orientationOffsetY: 180");
    let human = load_lying(&files).unwrap();
    assert_near(&[placed(&human.rig, 1.0).at(0)], &[[-3.0, 0.98, 0.0]]);
    let generic = |root: &str| {
        let meta = files.1.replace("animationType: 3", "animationType: 2");
        let meta = meta.replace("    human:", &format!("    rootMotionBoneName: '{root}'\n    human:"));
        placed(&load_lying(&(files.0.clone(), meta)).unwrap().rig, 1.0).at(0)
    };
    assert_near(&[generic(""), generic("mixamorig:Hips")], &[[3.0, 0.98, 0.0], [-3.0, 0.98, 0.0]]);

    // The left forearm's range is half of the usual 80°, so at 1 it is still bent by 40°.
    let pose = placed(&played(&human, &anim(&[], AS_AUTHORED)).0, 0.0);
    // This file has no node above its hips.
    let forearm = |side: usize| pose.at(Human::node(ELBOW, side)) - pose.at(Human::node(SHOULDER, side));
    assert_points(forearm(0), Quat::from_rotation_y(-40f32.to_radians()) * Vec3::X, 0.1);
    assert_points(forearm(1), Vec3::NEG_X, 0.1);
}

#[test]
fn damaged_avatars_and_muscles_never_panic() {
    let files = lying("level: 0.1, orientationOffsetY: 20, hasAdditiveReferencePose: 1, additiveReferencePoseFrame: 3");
    let whole = [files.0, files.1, anim(&[("RootT.y", 1.0, 0.9), ("RootQ.w", 1.0, 0.5)], "m_Level: 0.1")];
    let (character, mut loaded) = (load(&TALL.character()), [0; 3]);
    for (kind, seed) in (0..3).flat_map(|kind| (0..rounds()).map(move |seed| (kind, seed))) {
        let mut texts = whole.clone();
        texts[kind] = damage_text(&texts[kind], &mut SplitMix(seed));
        let outcome = std::panic::catch_unwind(|| {
            let [text, meta, anim] = texts;
            let (model, anim) = (load_lying(&(text, meta)).ok()?, load_with("a.anim", anim.as_bytes(), &[]).ok()?);
            check_parts(&model.rig);
            combine(&[character.clone(), model.clone()]).iter().for_each(|(rig, _)| check_parts(rig));
            check_parts(&combine(&[model, anim]).ok()?.0);
            Some(())
        });
        loaded[kind] += outcome.unwrap_or_else(|_| panic!("kind {kind}, seed {seed}")).iter().count();
    }
    assert!(loaded.iter().all(|count| *count > 0), "{loaded:?}");
}
