//! Nothing passes for want of having been measured.

use serde_json::{Value, json};

use crate::Folder;

const STOP: &str = "0.5 W Shift; 2.85 -; 5.5 end";
const TAP: &str = "1 T; 1.1 -; 2.5 end";

fn edited(lines: &[Value], edit: impl Fn(usize, &mut Value)) -> Vec<Value> {
    let mut lines = lines.to_vec();
    lines[1..].iter_mut().enumerate().for_each(|(tick, frame)| edit(tick, frame));
    lines
}

fn without(lines: &[Value], field: &str) -> Vec<Value> {
    edited(lines, |_, frame| frame[field] = Value::Null)
}

impl Folder {
    /// The subject of each fault of that kind.
    #[track_caller]
    fn unmeasured(&self, files: &str) -> Vec<String> {
        let report: Value = self.exits(1, &format!("check {files} --json")).out.parse().unwrap();
        let groups = report["groups"].as_array().unwrap().iter().filter(|group| group["kind"] == "unmeasured");
        groups.map(|group| group["subject"].as_str().unwrap().to_owned()).collect()
    }
}

#[test]
fn each_thing_that_a_capture_lacks_is_a_fault() {
    let folder = Folder::new();
    let (tap, stop) = (folder.game(TAP), folder.game(STOP));
    let only = |lines: &[Value], keeps: fn(usize) -> bool| -> Vec<Value> {
        lines.iter().enumerate().filter(|(line, _)| *line == 0 || keeps(*line)).map(|(_, line)| line.clone()).collect()
    };
    let after_a_drop = edited(&tap, |tick, frame| frame["teleport"] = (tick == 69).into());
    let mut named_model = without(&tap, "pose");
    (named_model[0]["character"], named_model[0]["model"]) = ("mannequin.glb".into(), "art/mannequin.glb".into());
    let cases = [
        (without(&tap, "pose"), "poses"),
        (named_model, "the model"),
        (without(&stop, "root"), "the root"),
        (edited(&stop, |_, frame| frame["time"] = json!(1000.0 * frame["time"].as_f64().unwrap())), "frames"),
        (only(&stop, |line| line % 6 == 0), "frames"),
        (only(&stop, |line| !(168..176).contains(&line)), "frames"),
        (only(&after_a_drop, |line| !(66..70).contains(&line)), "dropped frames"),
        (edited(&tap, |_, frame| frame["teleport"] = true.into()), "teleports"),
        (edited(&tap, |_, frame| frame["pose"] = tap[1]["pose"].clone()), "still poses"),
        (edited(&stop, |_, frame| frame["pose"] = stop[1]["pose"].clone()), "still poses"),
    ];
    for (lines, subject) in cases {
        folder.write_lines("game.capture", &lines);
        assert_eq!(folder.unmeasured("game.capture"), [subject]);
    }
    folder.write_lines("game.capture", &stop[..30]);
    let whole = folder.read("game.capture");
    folder.write("game.capture", &whole[..whole.len() - 40]);
    assert_eq!(folder.unmeasured("game.capture"), ["the file's end"]);
}

#[test]
fn a_hitch_and_a_teleport_only_lower_the_coverage() {
    let folder = Folder::new();
    let mut idle = edited(&folder.game("5 end"), |tick, frame| frame["teleport"] = (tick == 200).into());
    idle.drain(100..108);
    folder.write_lines("game.capture", &idle);
    let out = folder.run("check game.capture").out;
    assert!(out.contains("Measured 4.8 of 5.0 s. Took 0 different transitions."), "{out}");
}

#[test]
fn a_check_that_is_off_needs_nothing() {
    let folder = Folder::new();
    folder.write_lines("game.capture", &without(&folder.game("2 end"), "root"));
    assert_eq!(folder.unmeasured("game.capture --set checks.off=['pop']"), ["the root"]);
    assert!(folder.run("check game.capture --set checks.off=['foot_slide']").out.contains("0.0 s for foot slides"));
    folder.refuses("check game.capture --set checks.off=['slides']", "foot_slide");
}

#[test]
fn only_the_user_can_say_that_there_are_no_feet() {
    let folder = Folder::copy_of("faults/pop-of-end-joint-missed");
    folder.write("still.keys", "1 end");
    assert_eq!(folder.unmeasured("arm.gltf still.keys"), ["feet"]);
    folder.run("record arm.gltf --input still.keys -o guessed.fade");
    folder.run("record guessed.fade -o again.fade");
    assert_eq!(folder.unmeasured("again.fade"), ["feet"]);
    folder.run("record arm.gltf --input still.keys --set character.feet=[] -o declared.fade");
    folder.run("check declared.fade");
}

#[test]
fn a_tour_that_misses_a_transition_fails_and_says_how_many_it_took() {
    let folder = Folder::new();
    let machine = "[states.Idle]\n[states.Run]\n[transitions.Idle.Run]\nwhen = 'seconds > 120 and seconds < 0'\n";
    folder.write("machine.toml", machine);
    assert_eq!(folder.unmeasured("machine.toml"), ["transitions", "states"]);
    assert!(folder.exits(1, "check machine.toml").out.contains("Took 0 of 1 transition."));
    folder.run("check machine.toml --set checks.off=['tour']");
    folder.write("gone.toml", "[clips.Gone]\nmissing = true\n[states.Gone]\n");
    assert!(folder.exits(1, "cure gone.toml").out.contains("no open model has, such as `Gone`"));
}

#[test]
fn a_baseline_forgets_no_fault_that_cannot_be_measured() {
    let folder = Folder::new();
    let tap = folder.game(TAP);
    folder.write_lines("game.capture", &tap);
    folder.write_lines("other.capture", &tap);
    folder.run("check game.capture other.capture --accept known.toml");
    folder.write_lines("game.capture", &without(&tap, "pose"));
    let out = folder.exits(1, "check game.capture --baseline known.toml --junit out.xml").out;
    assert!(out.contains("may be in what was not measured: pop") && !out.contains("Gone"), "{out}");
    assert!(out.contains("the baseline's run `other.capture` was not given"), "{out}");
    assert!(folder.read("out.xml").contains("with the run.</failure>"));
    folder.run("check game.capture --accept known.toml");
    folder.run("check game.capture --baseline known.toml");
    folder.write_lines("game.capture", &tap);
    folder.run("check game.capture --baseline known.toml");
    folder.write_lines("new.capture", &tap);
    assert!(folder.exits(1, "check new.capture --baseline known.toml").out.contains("no run named `new.capture`"));
}

#[test]
fn a_cure_gets_no_credit_where_the_remix_is_as_far_off_as_the_fault() {
    let folder = Folder::new();
    let mut tap = folder.game(TAP);
    tap[0]["character"] = "mannequin.glb".into();
    folder.write_lines("game.capture", &tap);
    assert!(folder.run("cure game.capture").out.contains("the remix gives the game's poses back"));
    // Something other than its clips carries the legs forward while it steps.
    let is_of_a_leg: Vec<bool> = tap[0]["joints"]
        .as_array()
        .unwrap()
        .iter()
        .map(|joint| ["foot", "toe"].iter().any(|part| joint["name"].as_str().unwrap().starts_with(part)))
        .collect();
    let moved = edited(&tap, |tick, frame| {
        let lift = 0.4 * (-((tick as f64 - 66.0) / 12.0).powi(2)).exp();
        for joint in (0..is_of_a_leg.len()).filter(|joint| is_of_a_leg[*joint]) {
            frame["pose"][7 * joint + 1] = json!(frame["pose"][7 * joint + 1].as_f64().unwrap() + lift);
        }
    });
    folder.write_lines("game.capture", &moved);
    let report: Value = folder.exits(1, "cure game.capture --json").out.parse().unwrap();
    assert!(
        report["remix_gap"].as_f64().unwrap() > 0.39 && report["before"]["pop"] == report["after"]["pop"],
        "{report}"
    );
    assert_eq!(report["changes"], json!([]));
}

#[test]
fn diff_compares_poses() {
    let folder = Folder::new();
    let stop = folder.game(STOP);
    folder.write_lines("a.capture", &stop);
    folder.write_lines(
        "b.capture",
        &edited(&stop, |tick, frame| {
            frame["pose"][7 * 5 + 1] =
                json!(frame["pose"][7 * 5 + 1].as_f64().unwrap() + if tick == 90 { 0.01 } else { 0.0 });
        }),
    );
    assert!(
        folder.exits(1, "diff a.capture b.capture").out.contains("first at 1.500000 s (tick 90):\n  pose: A has `")
    );
    folder.run("record --input game.keys -o plain.fade");
    folder.run("record --input game.keys --set foot_lock.enabled=true -o locked.fade");
    assert!(folder.exits(1, "diff plain.fade locked.fade").out.contains("* pose"));
}

#[test]
fn a_capture_reads_the_same_with_any_line_ends() {
    let folder = Folder::new();
    folder.write_lines("game.capture", &folder.game(TAP));
    let (text, report) = (folder.read("game.capture"), folder.exits(1, "check game.capture").out);
    for end in ["\r", "\r\n"] {
        folder.write("game.capture", text.replace('\n', end));
        assert_eq!(folder.exits(1, "check game.capture").out, report);
        folder.write("game.capture", (text.clone() + "\noops\n{}").replace('\n', end));
        assert!(folder.exits(2, "check game.capture").err.contains("line 153"));
    }
}

#[test]
fn a_suggested_setting_works_for_a_name_with_an_equals_sign() {
    let folder = Folder::new();
    folder.write("hero.toml", "roles.walk = 'a=b'\nfade.duration = 0\n[clips.'a=b']\nsource = 'Walk'\n");
    folder.write("walk.keys", "1 T\n2 end");
    let report: Value = folder.exits(1, "check hero.toml walk.keys --json").out.parse().unwrap();
    assert!(report["findings"][0]["subject"].as_str().unwrap().contains("a=b"));
    folder.run("check hero.toml walk.keys --set transitions.Idle.\"a=b\".duration=0.25");
}

#[test]
fn text_that_is_not_utf_8_is_refused_with_the_cause() {
    let folder = Folder::new();
    // 走 as a Chinese spreadsheet saves it.
    folder.write("gbk.csv", b"time,state\n0,Idle\n1,\xd7\xdf\n");
    folder.refuses("diff gbk.csv gbk.csv", "gbk.csv: line 3: this is not text in UTF-8; save it as UTF-8");
    std::fs::File::create(folder.path("zeros.fade")).unwrap().set_len(3 << 30).unwrap();
    folder.refuses("check zeros.fade", "over the limit");
}
