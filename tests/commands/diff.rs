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
    folder.refuses("diff trace.csv rig.gltf", "rig.gltf: this is neither a recording nor a trace");
}

/// The line of a transition in the table, with single spaces.
fn row_of(table: &str, name: &str) -> String {
    let line =
        table.lines().find(|line| line.ends_with(&format!("  {name}"))).unwrap_or_else(|| panic!("{name} in {table}"));
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn by_transition_a_key_that_comes_later_changes_nothing() {
    let folder = Folder::new();
    folder.write_lines("a.capture", &folder.game("1 T;1.1 -;2 T;3 -;4 end"));
    folder.write_lines("b.capture", &folder.game("1.1 T;1.2 -;2.4 T;3.4 -;5 end"));
    folder.exits(1, "diff a.capture b.capture");
    let table = folder.run("diff a.capture b.capture --by-transition").out;
    assert!(table.ends_with("B is no worse: 3 same.\n"), "{table}");
    assert!(row_of(&table, "Idle → Walk").starts_with("2 250 ms none"), "{table}");
}

#[test]
fn by_transition_says_what_is_worse_better_new_and_gone() {
    let folder = Folder::new();
    folder.write("tap.keys", "1 T\n1.1 -\n2 end\n");
    folder.write("jump.keys", "1 Space\n1.1 -\n4 end\n");
    folder.run("record --input tap.keys -o pops.fade");
    folder.run("record --input tap.keys -o cured.fade --set fade.interrupt=extrapolate --set fade.duration=0.3");
    let table = folder.run("diff pops.fade cured.fade --by-transition").out;
    assert!(row_of(&table, "Walk → Idle").ends_with("cm → none none better Walk → Idle"), "{table}");
    assert_eq!(row_of(&table, "Idle → Walk"), "1 250 ms → 300 ms none none changed Idle → Walk");
    let table = folder.exits(1, "diff cured.fade pops.fade --by-transition").out;
    assert!(table.ends_with("B is worse: 1 worse, 1 changed.\n"), "{table}");

    let table = folder.run("diff tap.keys jump.keys --by-transition").out;
    assert!(
        row_of(&table, "Idle → Jump").starts_with("– → 1 ") && table.ends_with("B is no worse: 2 new, 2 gone.\n"),
        "{table}"
    );
    let table = folder.exits(1, "diff jump.keys tap.keys --by-transition").out;
    assert!(row_of(&table, "Walk → Idle").contains("new, with a fault"), "{table}");
}

#[test]
fn by_transition_a_run_that_cannot_show_its_faults_is_not_better() {
    let folder = Folder::new();
    let mut lines = folder.game("1 T;1.1 -;2 end");
    folder.write_lines("a.capture", &lines);
    lines.iter_mut().for_each(|line| drop(line.as_object_mut().unwrap().remove("pose")));
    folder.write_lines("b.capture", &lines);
    let table = folder.exits(1, "diff a.capture b.capture --by-transition").out;
    assert!(row_of(&table, "Walk → Idle").contains("cm → ? ") && !table.contains("better"), "{table}");
}

#[test]
fn by_transition_refuses_what_it_would_ignore() {
    let folder = Folder::new();
    folder.refuses("diff take.fade take.fade rig.gltf", "--by-transition");
    folder.refuses("diff take.fade take.fade --by-transition --tolerance 1", "cannot be used with");
    folder.refuses("diff take.fade take.fade input.keys --by-transition", "only two runs are compared");
    folder.refuses("diff take.fade lost.capture --by-transition", "lost.capture");
}
