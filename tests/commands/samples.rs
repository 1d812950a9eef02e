//! Files of format version 1 keep opening.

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
