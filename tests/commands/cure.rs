//! `cure`, and the files that it and a baked take write.

use serde_json::Value;

use super::Folder;

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// The JSON of a model.
fn document(folder: &Folder, name: &str) -> Value {
    let bytes = std::fs::read(folder.path(name)).unwrap();
    if name.ends_with(".gltf") {
        return json(&folder.read(name));
    }
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    serde_json::from_slice(&bytes[20..][..length]).unwrap()
}

#[test]
fn the_setup_that_it_writes_passes_check_and_replays_from_a_recording() {
    let folder = Folder::new();
    folder.write("hero.toml", "# Ours\nplayer.rotate_speed = 6\n");
    folder.write("stop.keys", "0.2 W Shift\n2.35 -\n3.5 T\n3.6 -\n4 end\n");
    folder.exits(1, "check hero.toml --input stop.keys");
    assert!(folder.run("cure hero.toml --input stop.keys -o hero.toml").out.contains("0 faults left"));
    assert!(folder.read("hero.toml").starts_with("# Ours\n"));
    folder.run("record hero.toml --input stop.keys -o cured.fade");
    assert_eq!(folder.run("check cured.fade").err, "");
}

#[test]
fn a_cure_that_costs_something_is_named_and_made_only_on_request() {
    let folder = Folder::new();
    std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/mannequin.glb"), folder.path("hero.glb")).unwrap();
    let frame = |tick: u32| {
        let time = f64::from(tick) / 60.0;
        let layers = serde_json::json!([{ "clips": [{ "name": "Run", "weight": 1, "time": time }] }]);
        format!("{}\n", serde_json::json!({ "time": time, "root": [0, 0, 12.0 * time, 0, 0, 0, 1], "layers": layers }))
    };
    let frames: String = (0..180).map(frame).collect();
    folder.write("fast.capture", format!("{{\"format\": \"fadescope capture\", \"version\": 1}}\n{frames}"));
    let refused = folder.exits(1, "cure fast.capture hero.glb").out;
    assert!(refused.contains("--anyway clears more, but makes this worse: frantic steps"), "{refused}");
    assert!(folder.run("cure fast.capture hero.glb --anyway -o hero.toml").out.contains("Worse for it: "));
    folder.run("check fast.capture hero.toml --remix");
}

#[test]
fn every_engine_is_told_of_every_change() {
    let folder = Folder::new();
    folder.write("tap.keys", "0.5 T\n0.55 -\n1 end\n");
    let mut answers = Vec::new();
    for engine in ["unity", "unreal", "godot", "threejs", "bevy"] {
        let report = json(&folder.run(&format!("cure --input tap.keys --json --engine {engine}")).out);
        assert_eq!((&report["before"]["pop"]["count"], &report["after"]["pop"]["count"]), (&1.into(), &0.into()));
        let how = report["changes"][0]["how"].as_str().unwrap().to_owned();
        assert!(!answers.contains(&how));
        answers.push(how);
    }
}

#[test]
fn repaired_clips_need_no_setting_and_the_rest_of_the_file_stays() {
    for (fault, model, setting) in
        [("seam-of-end-joint-missed", "seam.gltf", "close_seam"), ("idle-skates", "hero.glb", "plant_feet")]
    {
        let folder = Folder::copy_of(&format!("faults/{fault}"));
        folder.write("idle.keys", "6 end\n");
        let feet = if model == "seam.gltf" { " --set character.feet=[]" } else { "" };
        let report = folder.run(&format!("cure {model} --input idle.keys --clips repaired.glb{feet}")).out;
        assert!(report.contains(setting), "{report}");
        folder.run(&format!("check repaired.glb --input idle.keys{feet}"));
        let (before, after) = (document(&folder, model), document(&folder, "repaired.glb"));
        for part in ["nodes", "meshes", "skins", "materials", "scenes"] {
            assert_eq!(before[part], after[part], "{part}");
        }
        folder.refuses("cure repaired.glb --clips repaired.glb", "repaired.glb");
    }
}

#[test]
fn a_baked_range_is_one_clip_of_that_length() {
    let folder = Folder::new();
    // That setup runs at 30 Hz.
    folder.run("record setup.toml --input input.keys --range 0.5 1.5 -o take.glb");
    let file = document(&folder, "take.glb");
    let [take] = &file["animations"].as_array().unwrap()[..] else { panic!("{file}") };
    let times = &file["accessors"][take["samplers"][0]["input"].as_u64().unwrap() as usize];
    assert_eq!((&times["count"], &times["min"][0]), (&30.into(), &0.0.into()));
}

#[test]
fn the_smoothers_file_has_both_cures_and_replaces_only_its_own_kind() {
    let folder = Folder::new();
    folder.write("tap.keys", "0.5 T\n0.55 -\n1 end\n");
    (0..2).for_each(|_| drop(folder.run("cure --input tap.keys --runtime cures.json")));
    let cures = json(&folder.read("cures.json"));
    let knee = &cures["lock"]["chain"][cures["lock"]["legs"][0]["knee"].as_u64().unwrap() as usize];
    assert_eq!((&cures["duration"], &knee["name"]), (&0.25.into(), &"shin.L".into()));
    folder.write("package.json", "{}");
    folder.refuses("cure --input tap.keys --runtime package.json", "package.json");
}

#[test]
fn values_only_leaves_out_code() {
    let folder = Folder::new();
    let report = json(&folder.exits(1, "cure --values-only --json").out);
    let changes = report["changes"].as_array().unwrap();
    assert!(!changes.is_empty() && changes.iter().all(|change| change["kind"] != "code" && change["gain"] != ""));
}
