use crate::Folder;

#[test]
fn the_same_run_exits_with_0_in_either_format() {
    let folder = Folder::new();
    for pair in ["trace.csv trace.csv", "take.fade trace.csv", "take.fade take.fade"] {
        assert!(folder.run(&format!("diff {pair}")).out.starts_with("The traces are the same"));
    }
}

#[test]
fn a_difference_exits_with_1_and_is_placed() {
    let folder = Folder::new();
    folder.run("record take.fade --set transitions.move.run_stop.duration=0.3 -o slow.fade");
    let report = folder.exits(1, "diff take.fade slow.fade").out;
    assert!(report.starts_with("The traces differ, first at 1.000000 s (tick 30):\n  port0_weight: "), "{report}");
    folder.run("diff take.fade slow.fade --set transitions.move.run_stop.duration=0.2");
}

#[test]
fn the_tolerance_and_handedness_are_options() {
    let folder = Folder::new();
    folder.write("ours.csv", "time,x,z,heading\n0,1,2,30\n0.1,2,3,40\n");
    folder.write("unity.csv", "Time;X;Z;Heading\r\n0;-1;2;330\r\n0,1;-2,01;3;320\r\n");
    folder.exits(1, "diff ours.csv unity.csv --tolerance 0.02");
    folder.exits(1, "diff ours.csv unity.csv --left-handed");
    folder.run("diff ours.csv unity.csv --left-handed --tolerance 0.02");
    folder.refuses("diff ours.csv unity.csv --tolerance -1", "from 0 up");
}

#[test]
fn a_recording_of_a_range_is_compared_over_that_range() {
    let folder = Folder::new();
    folder.run("record take.fade --range 1 2 -o part.fade");
    folder.run("record take.fade --range 1 2 -o part.csv");
    folder.run("diff part.fade part.csv");
    assert!(folder.exits(1, "diff part.fade take.fade").out.contains("A starts 1 s later"));
}

#[test]
fn a_recording_counts_as_recorded_after_its_model_has_changed() {
    let folder = Folder::new();
    folder.write("rig.gltf", folder.read("rig.gltf").replace("skid", "slip"));
    assert!(folder.run("diff take.fade trace.csv").err.contains("rig.gltf changed"));
    folder.run("record take.fade -o now.csv");
    assert!(folder.exits(1, "diff take.fade now.csv").out.contains("slip@RunStop"));
}

#[test]
fn traces_that_cannot_be_compared_exit_with_2() {
    let folder = Folder::new();
    folder.write("other.csv", "time,health\n0,100\n");
    folder.refuses("diff trace.csv other.csv", "share no column");
    folder.refuses("diff trace.csv absent.csv", "absent.csv: cannot read it");
    folder.refuses("diff trace.csv rig.gltf", "rig.gltf: this is not a trace");
}
