//! The commands on the user's own machine.

use serde_json::Value;

use super::Folder;

const MACHINE: &str = "params.lives = 3\nparams.attack.trigger = 'pressed(E)'\n\
    [states]\nIdle = {}\nWalk = {}\nWave.loop = false\nJump = {}\nRun = {}\n\
    [transitions]\nIdle.Walk.when = 'moving'\nWalk.Idle.when = 'not moving'\nIdle.Wave = { when = 'attack', duration = 0 }\n\
    Wave.Idle.when = 'time >= 1'\nWalk.Jump.when = 'lives < 1 and Shift'\nJump.Run.when = 'moving and not moving'\n";

fn with_machine() -> Folder {
    let folder = Folder::new();
    folder.write("hero.toml", MACHINE);
    folder
}

fn subjects(report: &str, kind: &str) -> Vec<String> {
    let report: Value = serde_json::from_str(report).unwrap();
    let groups = report["groups"].as_array().unwrap().iter().filter(|group| group["kind"] == kind);
    groups
        .flat_map(|group| group["subjects"].as_array().unwrap())
        .map(|name| name.as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn check_explores_it_and_says_what_it_could_not_reach() {
    let output = with_machine().exits(1, "check hero.toml --json");
    let pops = subjects(&output.out, "pop");
    assert!(
        ["Idle → Wave", "Walk → Idle", "Idle → Walk"].iter().all(|pop| pops.iter().any(|found| found == pop)),
        "{pops:?}"
    );
    assert!(
        ["that takes transitions.Jump.Run", "that reaches `Run`"].iter().all(|missed| output.out.contains(missed)),
        "{}",
        output.out
    );
    assert_eq!(output.err, "");
}

#[test]
fn the_tour_sets_guessed_params_whatever_their_keys() {
    let folder = Folder::new();
    folder.write(
        "hero.toml",
        "[params]\nrun.guess = 'Shift'\nwave.guess = 'Shift'\npace.guess = 'damp(pace, moving, 0.1)'\n\
        hop = { trigger = false, guess = 'pressed(Space)' }\n\
        [states]\nIdle = {}\nRun = {}\nWave = {}\nWalk = {}\nJump = {}\n\
        [transitions]\nIdle.Run.when = 'run'\nIdle.Wave.when = 'wave'\nIdle.Walk.when = 'hop and pace < 3'\n\
        Idle.Jump.when = 'hop'\nRun.Idle.when = 'run and passed(0.4)'\nRun.Wave.when = 'run and passed(0.9)'\nWave.Idle.when = 'not wave'\n",
    );
    let report = folder.exits(1, "check hero.toml --json").out;
    assert_eq!(subjects(&report, "unmeasured"), [""; 0], "{report}");
}

#[test]
fn a_trigger_that_is_used_late_is_found_and_cured() {
    let folder = with_machine();
    folder.write("late.keys", "0 W\n0.5 W E\n2 -\n3 end\n");
    let report = folder.exits(1, "check hero.toml late.keys --all").out;
    assert!(
        report.contains("`attack` is raised in Walk, and only used 1.52 s later, by Idle → Wave.")
            && report.contains("params.attack.keep=0.25"),
        "{report}"
    );
    folder.run("cure hero.toml --input late.keys -o hero.toml");
    folder.run("check hero.toml late.keys");
}

#[test]
fn sweep_takes_any_two_states() {
    let folder = with_machine();
    let settings = |pair: &str| {
        serde_json::from_str::<Value>(&folder.run(&format!("sweep hero.toml --pair {pair} --json")).out).unwrap()["transitions"][0].take()
    };
    assert!(settings("Idle Wave")["settings"]["transitions.Idle.Wave.duration"].as_f64().unwrap() >= 0.1);
    assert!(settings("Run Idle")["before"]["foot_slide"].as_f64().unwrap() > 0.05);
    folder.refuses("sweep hero.toml --pair Idle Wav", "did you mean `Wave`");
}

#[test]
fn its_input_is_kept_in_a_recording_and_in_a_script() {
    let folder = Folder::copy_of("samples/v3");
    let csv = folder.run("record machine.toml --input machine.keys -o -").out;
    assert!(csv.contains("W Digit1 Mouse1") && csv.contains("Second wave"));
    folder.run("record machine.toml --input machine.keys -o again.fade");
    folder.run("record again.fade -o again.keys");
    for arguments in ["machine.fade", "again.fade", "machine.toml --input again.keys"] {
        let output = folder.run(&format!("record {arguments} -o -"));
        assert!(output.out == csv && output.err.is_empty(), "{arguments}: {}", output.err);
    }
    folder.refuses("record --input machine.keys -o -", "no [states]");
}

#[test]
fn the_examples_are_explored_whole() {
    let machines = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/machines");
    for name in ["strafe", "combo", "two-stops"] {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_fadescope"));
        let output = command.current_dir(machines).args(["check", &format!("{name}.toml"), "--json"]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        assert_eq!(subjects(&String::from_utf8_lossy(&output.stdout), "pop"), [""; 0], "{name}");
    }
}

#[test]
fn beside_a_missing_clip_only_what_needs_no_pose_is_judged() {
    let folder = with_machine();
    folder.write("late.keys", "0 W\n0.5 W E\n2 -\n3 end\n");
    folder.exits(1, "check hero.toml late.keys");
    let output =
        folder.exits(1, "check hero.toml late.keys --all --set clips.Gone.missing=true --set states.Wave.play=Gone");
    assert!(output.out.contains("\nUnmeasured\n") && output.out.contains("\n1 fault, "), "{}", output.out);
    assert!(output.out.contains("`attack` is raised") && output.err.contains("`Gone`"));
}

#[test]
fn sweep_knows_how_long_a_fade_in_laps_is() {
    let folder = Folder::new();
    let swept = |length: &str| {
        folder.write(
            "hero.toml",
            format!("states = {{ Idle = {{}}, Wave = {{}} }}\n[transitions.Idle.Wave]\nwhen = 'T'\n{length}\n"),
        );
        let report = folder.run("sweep hero.toml --pair Idle Wave").out;
        report.lines().find(|row| row.starts_with("  0.25 s")).unwrap().to_owned()
    };
    // Idle's lap is 4 s. The row of the default duration must not be taken for the present one.
    assert_eq!(swept("duration_laps = 0.2"), swept("duration = 0.8"));
}
