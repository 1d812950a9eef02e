use super::*;
use crate::rig::Event;

fn with_clips(names: &[&str]) -> TestGltf {
    let mut file = triangle();
    for name in names {
        let clip = file.clip(name);
        file.keys(clip, 0, "rotation", &[0.0, 1.0], &turns(&[0.0, 90.0]));
    }
    file
}

#[test]
fn a_clean_character_has_no_warnings() {
    let (rig, warnings) = combine(&[load(&character())]).unwrap();
    assert_eq!(warnings, [""; 0]);
    assert_near(&rest_vertices(&rig), &TRIANGLE);
    assert_near(&vertices(&rig, &sample(&rig, 0, 1.0)), &[[0.0, 0.0, 3.0], [1.25, 1.25, 3.0], [0.5, 1.5, 3.0]]);
}

#[test]
fn each_interpolation_is_read() {
    let mut file = triangle();
    let (plain, cubic) = ([0.0, 4.0].as_slice(), [0.0, 0.0, 8.0, 0.0, 4.0, 0.0].as_slice());
    for (name, along_x) in [("STEP", plain), ("LINEAR", plain), ("CUBICSPLINE", cubic)] {
        let values: Vec<f32> = along_x.iter().flat_map(|&x| [x, 0.0, 0.0]).collect();
        let clip = file.clip(name);
        file.keys(clip, 0, "translation", &[0.0, 1.0], &values)["interpolation"] = name.into();
    }
    let rig = file.rig();
    assert_eq!([0, 1, 2].map(|clip| sample(&rig, clip, 0.5).locals[0].translation.x), [0.0, 2.0, 3.0]);
}

#[test]
fn integer_rotation_keys_become_unit_quaternions() {
    for (component, half, sign) in [(I8, 90.0, -1.0), (U8, 180.0, 1.0), (I16, 23170.0, -1.0), (U16, 46340.0, 1.0)] {
        let mut file = triangle();
        let (clip, times) = (file.clip("Turn"), file.floats("SCALAR", &[0.0]));
        let values = file.normalized("VEC4", component, &[0.0, 0.0, half * sign, half]);
        file.channel(clip, 0, "rotation", times, values);
        let rotation = sample(&file.rig(), 0, 0.0).locals[0].rotation;
        assert!(rotation.abs_diff_eq(Quat::from_slice(&turns(&[90.0 * sign])), 1e-6), "{rotation}");
    }
}

#[test]
fn a_clip_spans_all_its_channels_and_late_starts_share_one_warning() {
    let mut file = triangle();
    for index in 0..76 {
        let clip = file.clip(&format!("Take {index}"));
        file.keys(clip, 0, "rotation", &[0.25, 1.0], &turns(&[0.0, 90.0]));
        file.keys(clip, 0, "scale", &[0.5, 2.0], &[1.0; 6]);
    }
    let model = load(&file);
    assert_eq!((model.rig.clips[0].start, model.rig.clips[0].end), (0.25, 2.0));
    assert_eq!(model.warnings().len(), 1);
    assert_warns(&model.warnings(), &["test.glb: ", "not at 0 s in 76 clips", "`Take 0`", "and 72 more"]);
}

#[test]
fn one_key_and_empty_clips_are_kept() {
    let mut file = triangle();
    file.clip("Nothing");
    let pose = file.clip("Pose");
    file.keys(pose, 0, "translation", &[0.5], &[1.0, 2.0, 3.0]);
    let (rig, warnings) = load(&file).into_parts();
    assert_eq!(rig.clips.iter().map(|clip| (clip.start, clip.end)).collect::<Vec<_>>(), [(0.0, 0.0), (0.5, 0.5)]);
    assert_eq!(sample(&rig, 1, 9.0).locals[0].translation, Vec3::new(1.0, 2.0, 3.0));
    assert_eq!(warnings.len(), 1);
    assert_warns(&warnings, &["no node is animated", "`Nothing`"]);
}

#[test]
fn flipped_signs_are_aligned_except_on_cubic_curves() {
    let mut file = triangle();
    let (linear, cubic) = (file.clip("Linear"), file.clip("Cubic"));
    file.keys(linear, 0, "rotation", &[0.0, 1.0], &turns(&[0.0, 380.0]));
    let keys = [vec![0.0; 4], turns(&[0.0]), vec![0.0; 8], turns(&[380.0]), vec![0.0; 4]].concat();
    file.keys(cubic, 0, "rotation", &[0.0, 1.0], &keys)["interpolation"] = "CUBICSPLINE".into();
    let (rig, warnings) = load(&file).into_parts();
    assert!(
        Quat::from_slice(&rig.clips[0].channels[0].values[4..]).abs_diff_eq(Quat::from_slice(&turns(&[20.0])), 1e-5)
    );
    assert_eq!(*rig.clips[1].channels[0].values, *keys);
    assert_eq!(warnings.len(), 1, "flips in linear keys are harmless");
    assert_warns(&warnings, &["long way round", "`Cubic`"]);
}

#[test]
fn names_are_kept_filled_in_and_made_unique() {
    let mut file = with_clips(&["Armature|Run", "mixamo.com", "Idle", "Idle", "Idle (2)", " ", "", "待机", "a\x1b[2J"]);
    file.json["animations"][6].as_object_mut().unwrap().remove("name");
    let model = file.load("clips/Fast Walk.glb").unwrap();
    let expected = ["Armature|Run", "Fast Walk", "Idle", "Idle (3)", "Idle (2)", "Clip 5", "Clip 6", "待机", "a [2J"];
    assert_eq!(clip_names(&model.rig), expected);
    assert_warns(&model.warnings(), &["made up for 2 clips"]);
    assert_warns(&model.warnings(), &["numbered", "`Idle (3)`"]);

    for name in ["", "Armature|mixamo.com|Layer0"] {
        assert_eq!(clip_names(&with_clips(&[name]).load("走.glb").unwrap().rig), ["走"]);
    }
}

#[test]
fn channels_with_nothing_to_move_are_skipped_and_node_pointers_are_followed() {
    let mut file = with_clips(&["Run"]);
    let pointer = |to: &str| json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": to}}});
    for target in [json!({"path": "scale"}), pointer("/materials/0/emissiveFactor"), pointer("/nodes/0/scale")] {
        file.keys(0, 0, "scale", &[0.0], &[2.0; 3]);
        file.json["animations"][0]["channels"].as_array_mut().unwrap().last_mut().unwrap()["target"] = target;
    }
    file.keys(0, 0, "weights", &[0.0], &[1.0]);
    let (rig, warnings) = load(&file).into_parts();
    assert_eq!(rig.clips[0].channels.len(), 2);
    assert_eq!(sample(&rig, 0, 0.0).locals[0].scale, Vec3::splat(2.0));
    assert_warns(&warnings, &["channels are ignored", "`Run`"]);
    assert_warns(&warnings, &["no morph targets", "`Body`"]);
}

#[test]
fn the_last_of_two_channels_for_one_property_wins() {
    let mut file = with_clips(&["Run"]);
    file.keys(0, 0, "rotation", &[0.0, 3.0], &[0.0; 8]);
    let (rig, warnings) = load(&file).into_parts();
    assert_eq!((rig.clips[0].channels.len(), rig.clips[0].end), (1, 3.0));
    assert_eq!(sample(&rig, 0, 1.0).locals[0].rotation, Quat::IDENTITY);
    assert_warns(&warnings, &["keyed twice"]);
    assert_warns(&warnings, &["all zeros"]);
}

#[test]
fn shared_accessors_are_decoded_once() {
    let mut file = with_clips(&["A"]);
    file.add("animations", file.json["animations"][0].clone());
    let rig = file.rig();
    let [first, second] = [0, 1].map(|clip| &rig.clips[clip].channels[0]);
    assert_eq!((first.times.as_ptr(), first.values.as_ptr()), (second.times.as_ptr(), second.values.as_ptr()));
}

#[test]
fn events_are_sorted_and_kept_inside_the_clip() {
    let mut file = with_clips(&["List", "Text", "Wrong", "Other"]);
    let list = json!([{"time": 24, "name": "late"}, {"name": "no time"}, {"time": 0.21, "name": "skid"}]);
    file.json["animations"][0]["extras"] = json!({"events": list});
    file.json["animations"][1]["extras"] = json!({"events": r#"[{"time": 0.5, "name": "step"}]"#});
    file.json["animations"][2]["extras"] = json!({"events": 3});
    file.json["animations"][3]["extras"] = json!("made by hand");
    let (rig, warnings) = load(&file).into_parts();
    let event = |time: f64, name: &str| Event { time, name: name.to_owned() };
    assert_eq!(rig.clips[0].events, [event(0.21, "skid"), event(1.0, "late")]);
    assert_eq!(rig.clips[1].events, [event(0.5, "step")]);
    assert_warns(&warnings, &["cannot be read in 2 clips (`List`, `Wrong`)"]);
    assert_warns(&warnings, &["outside the keys in 1 clip (`List`)"]);
}

#[test]
fn files_that_are_odd_in_one_way_share_one_warning() {
    let late = |index: usize| {
        let mut file = triangle();
        let clip = file.clip(&format!("Take {index}"));
        file.keys(clip, 0, "rotation", &[0.25, 1.0], &turns(&[0.0, 90.0]));
        file.load(&format!("{index}.glb")).unwrap()
    };
    let (_, warnings) = combine(&(0..12).map(late).collect::<Vec<_>>()).unwrap();
    assert_eq!(warnings.len(), 1);
    assert_warns(&warnings, &["0.glb and 11 more files: ", "in 12 clips"]);
}
