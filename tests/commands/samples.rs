//! Stored files keep opening: those of version 1, and the recordings of version 4.

use std::fs;

use crate::Folder;

#[test]
fn a_setup_and_a_script_give_their_trace() {
    let folder = Folder::new();
    folder.run("record setup.toml --input input.keys -o now.csv");
    folder.run("diff trace.csv now.csv --tolerance 0.000002");
    assert!(folder.read("now.csv").starts_with(folder.read("trace.csv").lines().next().unwrap()));
}

#[test]
fn a_recording_replays_with_no_warning() {
    let folder = Folder::new();
    assert_eq!(folder.run("record take.fade -o now.csv").err, "");
    folder.run("diff trace.csv now.csv --tolerance 0.000002");
}

#[test]
fn a_recordings_stored_trace_opens_without_its_model() {
    let folder = Folder::new();
    fs::remove_file(folder.path("rig.gltf")).unwrap();
    assert!(folder.run("diff trace.csv take.fade --tolerance 0.000002").err.contains("this is the stored run"));
}

#[test]
fn recordings_of_version_4_open_with_their_model_and_without() {
    let folder = Folder::copy_of("samples/v4");
    let compare = |name: &str| folder.run(&format!("diff {name}.csv {name}.fade --tolerance 0.000002")).err;
    for name in ["player", "machine", "game"] {
        assert_eq!(compare(name), "");
    }
    assert!(folder.run("check game.fade").out.contains("remixed"));
    fs::remove_file(folder.path("rig.gltf")).unwrap();
    for name in ["player", "machine"] {
        assert!(compare(name).contains("this is the stored run"));
    }
}

#[test]
fn a_recording_of_any_version_is_saved_again_as_the_same_run() {
    for (version, name) in [("v1", "take.fade"), ("v2", "remix.fade"), ("v3", "machine.fade")] {
        let folder = Folder::copy_of(&format!("samples/{version}"));
        assert!(!folder.run(&format!("record {name} -o again.fade")).err.contains("warning"));
        assert!(folder.read("again.fade").starts_with(r#"{"format":"fadescope recording","version":4,"#));
        assert!(!folder.run(&format!("diff {name} again.fade --tolerance 0.000002")).err.contains("warning"));
    }
}

#[test]
fn a_complete_capture_and_its_recording_need_no_model() {
    let folder = Folder::copy_of("samples/v4");
    folder.run("record complete.capture -o again.fade");
    folder.run("record again.fade --remix -o remix.capture");
    for name in ["complete.capture", "complete.fade", "again.fade", "remix.capture"] {
        let report: serde_json::Value =
            serde_json::from_str(&folder.run(&format!("inspect {name} --json")).out).unwrap();
        assert!(
            report["capture"]["has_mesh"] == true && report["capture"]["remix_miss"].as_f64().unwrap() < 1e-3,
            "{name}"
        );
    }
    folder.run("record complete.capture -o take.glb");
    let baked: serde_json::Value =
        serde_json::from_str(&folder.run("pose take.glb --clip Take --time 0.1").out).unwrap();
    assert!(baked["bounds"]["max"][1].as_f64().unwrap() > 1.0, "{baked}");
}
