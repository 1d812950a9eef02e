//! Small inputs that a tool easily gets wrong. Each folder of `tests/faults` holds one.

use std::fs;

use serde_json::{Value, json};

use crate::Folder;

fn case(name: &str) -> Folder {
    Folder::copy_of(&format!("faults/{name}"))
}

fn inspected(name: &str) -> Value {
    serde_json::from_str(&case(name).run("inspect hero.glb --json").out).unwrap()
}

fn near(value: &Value, expected: f64) -> bool {
    (value.as_f64().unwrap() - expected).abs() < 0.03
}

#[test]
fn check_refuses_a_run_with_nothing_to_look_at() {
    let folder = case("check-of-cut-recording");
    folder.refuses("check cut.fade", "cut.fade: the run has no tick");
    folder.write("none.keys", "0 end");
    folder.refuses("check --input none.keys --json", "none.keys: the run has no tick");
    folder.write("bare.toml", "roles = { idle = '', walk = '', run = '', run_stop = '', jump = '' }");
    folder.refuses("check bare.toml", "only the rest pose");
    folder.refuses("sweep bare.toml", "no transition to sweep");
    folder.write("wave.keys", "0 play Wave");
    assert!(folder.run("check bare.toml --input wave.keys --set checks.foot_slide=1").err.contains("No idle clip"));
}

#[test]
fn no_input_is_dropped_for_another() {
    let folder = case("script-dropped-for-input");
    folder.refuses("record pop.keys --input still.keys -o -", "pop.keys: only one input");
    let report = folder.exits(1, "check pop.keys --input still.keys").out;
    assert!(report.contains("== pop.keys") && report.ends_with("1 of 2 runs passed\n"), "{report}");
}

#[test]
fn diff_passes_only_what_it_has_compared() {
    case("diff-only-tick-shared").refuses("diff ours.csv game.csv", "share no column to compare");
    case("diff-nan-in-both").exits(1, "diff before.csv after.csv");
    let report = case("diff-key-aliases").run("diff ours.csv game.csv").out;
    assert!(report.contains("Compared 3 rows, row for row, in 1 column: keys"), "{report}");
    let folder = Folder::copy_of("conformance");
    folder.write("game.csv", case("diff-hole-in-log").read("game.csv"));
    assert!(folder.exits(1, "diff run-stop.csv game.csv").out.contains("B has no rows from 0.050000 to 3.350000 s"));
}

#[test]
fn an_input_named_txt_may_be_a_log_or_a_script() {
    let folder = case("log-named-txt");
    folder.write("script.txt", "0.5 W\n1.5 end");
    assert_eq!(folder.run("record --input log.txt -o -").out, folder.run("record --input script.txt -o -").out);
    folder.write("script.txt", "0.5 Q");
    folder.refuses("record --input script.txt -o -", "script.txt: line 1: unknown word `Q`");
}

#[test]
fn a_replayed_log_says_what_it_lacks() {
    let folder = Folder::copy_of("conformance");
    let warnings = |name: &str| folder.run(&format!("record {name}.toml --input {name}.csv -o -")).err;
    assert!(warnings("turns").contains("no `yaw` column") && warnings("preview").contains("a clip is previewed"));
    assert_eq!(warnings("run-stop") + &warnings("jumps"), "");
}

#[test]
fn a_recording_saved_again_still_carries_its_model() {
    let folder = Folder::new();
    folder.run("record take.fade --embed -o bug.fade");
    folder.run("record bug.fade --set fade.duration=0.1 -o bug.fade --force");
    fs::remove_file(folder.path("rig.gltf")).unwrap();
    assert_eq!(folder.run("record bug.fade -o -").err, "");
}

#[test]
fn a_table_that_no_keys_lead_to_is_a_warning() {
    let folder = case("transition-never-played");
    let warnings = |set: &str| folder.run(&format!("record --input stop.keys -o - --set {set}")).err;
    for (pair, hint) in [
        ("run.run_stop", "`move.run_stop`"),
        ("Run.RunStop", "`move.RunStop`"),
        ("any.run", "`any.move`"),
        ("walk.run", "walk_to_run_rate"),
        ("jump.run_stop", "never makes"),
    ] {
        assert!(warnings(&format!("transitions.{pair}.duration=0")).contains(hint), "{pair}");
    }
    assert!(warnings("transitions.any.jump.duration=0 --set roles.jump=").contains("no clip has the role jump"));
    for pair in ["move.run_stop", "any.RunStop", "Idle.Walk", "Wave.idle", "any.Wave"] {
        assert_eq!(warnings(&format!("transitions.{pair}.duration=0")), "", "{pair}");
    }
}

#[test]
fn a_turning_root_turns_the_character_unless_it_is_baked() {
    let last_heading = |settings: &str| {
        let output = case("root-turn-is-lost").run(&format!("record hero.glb --input take.keys{settings} -o -"));
        assert_eq!(output.err, "");
        let column = output.out.lines().next().unwrap().split(',').position(|name| name == "heading").unwrap();
        output.out.lines().last().unwrap().split(',').nth(column).unwrap().parse::<f64>().unwrap()
    };
    // The run-stop turns by 90° in 60 ticks, and its fade of 15 ticks weighs 7 of them away.
    assert!((last_heading("") - 79.5).abs() < 1e-3, "{}", last_heading(""));
    assert_eq!(last_heading(" --set clips.RunStop.bake_turn=true"), 0.0);
}

#[test]
fn a_recording_from_before_turns_counted_replays_as_it_did() {
    let folder = case("root-turn-is-lost");
    let baked = folder.run("record hero.glb --input take.keys --set clips.RunStop.bake_turn=true -o -").out;
    folder.run("record turn-in-pose.fade -o again.fade");
    for arguments in ["turn-in-pose.fade", "turn-in-pose.fade hero.glb", "again.fade"] {
        let output = folder.run(&format!("record {arguments} -o -"));
        assert!(output.out == baked && output.err.is_empty(), "{arguments}: {}", output.err);
    }
    assert!(folder.run("record turn-in-pose.fade --set clips.RunStop.bake_turn=false -o -").out != baked);
}

#[cfg(unix)]
#[test]
fn an_interrupted_save_leaves_no_draft() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;
    let folder = Folder::new();
    folder.write("long.keys", "0 W Shift\n80000 end");
    let files = || fs::read_dir(folder.path("")).unwrap().count();
    let (before, arguments) = (files(), "record --input long.keys -o long.csv".split(' '));
    let mut child =
        Command::new(env!("CARGO_BIN_EXE_fadescope")).current_dir(folder.path("")).args(arguments).spawn().unwrap();
    while files() == before && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!((child.wait().unwrap().signal(), files()), (Some(2), before));
}

#[test]
fn feet_are_found_wherever_the_origin_and_the_belly_are() {
    let human = &inspected("origin-at-waist")["character"];
    assert!(near(&human["height"], 1.77) && human["feet"] == json!(["Foot.L", "Foot.R"]), "{human}");
    let insect = &inspected("low-belly-taken-for-feet")["character"];
    assert_eq!(insect["feet"], json!(["Tip1.L", "Tip2.L", "Tip3.L", "Tip1.R", "Tip2.R", "Tip3.R"]));
}

#[test]
fn a_gait_is_found_by_its_motion_also_with_stepped_keys() {
    assert_eq!(inspected("walk-named-move")["roles"]["walk"], "2_move");
    let stepped = inspected("stepped-walk-has-no-speed");
    assert!(near(&stepped["clips"][1]["ground_speed"], 1.2) && stepped["warnings"] == json!([]), "{stepped}");
}

#[test]
fn feet_in_the_air_do_not_slide() {
    let report = case("airborne-jump-slides").run("check hero.glb --input take.keys --set checks.foot_slide=0.4").out;
    assert!(!report.contains("Foot slide"), "{report}");
}

#[test]
fn reports_are_headed_by_the_file_with_the_mesh() {
    assert!(case("header-names-clip-file").run("inspect idle.glb mannequin.glb").out.starts_with("mannequin.glb: "));
}
