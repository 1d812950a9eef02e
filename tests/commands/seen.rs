//! Faults that anyone would see on screen, each found and said once.

use serde_json::Value;

use crate::Folder;

/// The groups of one kind that a check of a folder of `tests/faults` finds.
#[track_caller]
fn groups(case: &str, status: i32, arguments: &str, kind: &str) -> Vec<Value> {
    let out = Folder::copy_of(&format!("faults/{case}")).exits(status, &format!("check --json {arguments}")).out;
    let report: Value = serde_json::from_str(&out).unwrap();
    report["groups"].as_array().unwrap().iter().filter(|group| group["kind"] == kind).cloned().collect()
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, within: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= within, "{value}, expected {expected}");
}

#[test]
fn pops_and_seams_are_those_of_the_skin() {
    let cut = "--input t.keys --set fade.duration=0";
    let pops = groups("pop-of-end-joint-missed", 1, &format!("arm.gltf {cut}"), "pop");
    assert_eq!(pops.len(), 2);
    pops.iter().for_each(|pop| assert_near(&pop["worst"]["value"], 1.4, 0.05));
    assert_near(&groups("seam-of-end-joint-missed", 1, "seam.gltf", "loop_seam")[0]["worst"]["value"], 1.4, 0.05);
    assert!(groups("pop-of-ik-handle", 0, &format!("handle.gltf {cut} --set character.feet=[]"), "pop").is_empty());
}

#[test]
fn pops_within_a_fade_are_found() {
    let flips = groups("arm-flips-in-mid-fade", 1, "hero.glb --input take.keys", "pop");
    assert_eq!((flips.len(), &flips[0]["cause"]), (1, &"fade".into()));
    assert_near(&flips[0]["worst"]["time"], 0.52, 0.02);
    assert!(flips[0]["worst"]["joint"].as_str().unwrap().to_lowercase().contains("arm"));
    let hasty = groups("fade-just-over-a-tick", 1, "--input t.keys --set fade.duration=0.017", "pop");
    assert!(!hasty.is_empty() && hasty.iter().all(|pop| pop["cause"] == "fade"));
}

#[test]
fn a_flaw_within_a_clip_is_found_once_with_its_place() {
    let cases = [
        (
            "ground-speed-too-high",
            " --set clips.Walk.ground_speed=2.5",
            "foot_slide",
            "Walk",
            "wrong_speed",
            Some((0.78, 0.08)),
        ),
        ("idle-skates", "", "foot_slide", "Idle", "skating", Some((0.22, 0.03))),
        ("loop-holds-a-frame", "", "clip", "Walk", "held_frame", None),
        ("spike-inside-clip", "", "clip", "Walk", "spike", Some((1.0, 0.3))),
        ("clip-below-floor", "", "clip", "Walk", "below_floor", Some((0.15, 0.02))),
    ];
    for (case, more, kind, clip, flaw, size) in cases {
        let mut found = groups(case, 1, &format!("hero.glb --input take.keys{more}"), kind);
        found.retain(|group| !group["worst"]["clip"].is_null());
        assert_eq!(found.len(), 1, "{case}: {found:#?}");
        let worst = &found[0]["worst"];
        assert!(found[0]["count"] == 1 && worst["clip"]["name"] == clip && worst["clip"]["flaw"] == flaw, "{worst}");
        assert!(worst["advice"].is_string() && worst["clip"]["time"].is_number());
        size.inspect(|(size, within)| assert_near(&worst["value"], *size, *within));
        let health = Folder::copy_of(&format!("faults/{case}")).run(&format!("inspect hero.glb{more}")).out;
        assert!(health.contains(worst["message"].as_str().unwrap()), "{health}");
    }
}

#[test]
fn a_flaw_is_a_note_until_the_setup_makes_it_a_fault() {
    let arguments = "hero.glb --input take.keys --set checks.foot_slide=1";
    assert_eq!(groups("spike-inside-clip", 0, arguments, "clip")[0]["severity"], "note");
    let strict = format!("{arguments} --set checks.clip=fault");
    assert_eq!(groups("spike-inside-clip", 1, &strict, "clip")[0]["severity"], "fault");
    assert!(groups("spike-inside-clip", 0, &format!("{strict} --set checks.clips.Walk.clip=5"), "clip").is_empty());
}

#[test]
fn each_seam_has_one_line() {
    let seams = groups("one-seam-fills-the-list", 1, "hero.glb", "loop_seam");
    let mut clips: Vec<_> = seams.iter().map(|seam| seam["subject"].as_str().unwrap()).collect();
    clips.sort_unstable();
    assert_eq!(clips, ["Run", "Walk"]);
    let text = Folder::copy_of("faults/one-seam-fills-the-list").exits(1, "check hero.glb").out;
    assert_eq!(text.matches("does not end in its first pose").count(), 2, "{text}");
}

#[test]
fn every_finding_has_a_cure_or_advice() {
    let out = Folder::new().exits(1, "check --json --set fade.duration=0.05").out;
    let report: Value = serde_json::from_str(&out).unwrap();
    let findings = report["findings"].as_array().unwrap();
    assert!(findings.len() > 10 && findings.iter().all(|one| one["cure"].is_object() || one["advice"].is_string()));
}
