//! `check` and `sweep`, as a user runs them.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;

struct Ran {
    status: i32,
    out: String,
    err: String,
}

fn fadescope(folder: &Path, arguments: &[&str]) -> Ran {
    let output = Command::new(env!("CARGO_BIN_EXE_fadescope")).current_dir(folder).args(arguments).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code().unwrap(), out, err }
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn conformance() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance")
}

#[test]
fn check_finds_the_pops_of_the_conformance_cases() {
    let cases = json(&fs::read_to_string(conformance().join("pops.json")).unwrap());
    for (name, expected) in cases.as_object().unwrap() {
        let (setup, keys) = (format!("{name}.toml"), format!("{name}.keys"));
        let report = json(&fadescope(&conformance(), &["check", &setup, "--input", &keys, "--json"]).out);
        let pops: Vec<&Value> = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|one| one["kind"] == "pop" && one["cause"] != "fade")
            .collect();
        assert_eq!(pops.len(), expected.as_array().unwrap().len(), "{name}");
        for (pop, expected) in pops.iter().zip(expected.as_array().unwrap()) {
            assert_eq!((&pop["tick"], &pop["severity"], &pop["unit"]), (&expected[0], &"fault".into(), &"m".into()));
            assert!((pop["value"].as_f64().unwrap() - expected[1].as_f64().unwrap()).abs() < 1e-4, "{name}: {pop}");
        }
    }
}

#[test]
fn a_fault_fails_the_check_until_the_printed_cure_is_set() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("tap.keys"), "1 T\n1.1 -").unwrap();
    let popping = fadescope(folder.path(), &["check", "--input", "tap.keys"]);
    assert!(
        popping.status == 1 && popping.out.contains("Idle → Walk was interrupted at weight 0.40"),
        "{}",
        popping.out
    );
    let cure = popping.out.split_whitespace().skip_while(|word| *word != "--set").nth(1).unwrap();
    let cured = fadescope(folder.path(), &["check", "--input", "tap.keys", "--set", cure]);
    assert!(cured.status == 0 && cured.out.contains("0 faults, 1 note"), "{}", cured.out);
}

#[test]
fn with_no_input_check_plays_the_tour() {
    let ran = fadescope(&conformance(), &["check"]);
    assert!(ran.status == 1 && ran.out.contains("tour") && ran.err.is_empty(), "{}{}", ran.out, ran.err);
}

#[test]
fn sweep_updates_a_setup_and_keeps_its_comments() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.toml");
    fs::write(&path, "# Our hero\n[player]\nrotate_speed = 7.0 # snappy\n").unwrap();
    let arguments = ["sweep", "hero.toml", "--pair", "move", "run_stop", "-o", "hero.toml"];
    let ran = fadescope(folder.path(), &arguments);
    assert!(ran.status == 0 && ran.err.is_empty() && ran.out.contains("start RunStop at these seconds"), "{}", ran.err);
    let text = fs::read_to_string(&path).unwrap();
    for kept in ["# Our hero", "rotate_speed = 7.0 # snappy", "[transitions.move.run_stop]", "start = \"match\""] {
        assert!(text.contains(kept), "{text}");
    }
    assert!(fadescope(folder.path(), &arguments).out.contains("Keep the"));
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
}

#[test]
fn sweep_names_its_models_in_a_new_setup_and_prints_every_cell() {
    let folder = tempfile::tempdir().unwrap();
    let rig = conformance().join("rig.gltf");
    let ran = fadescope(folder.path(), &["sweep", rig.to_str().unwrap(), "--json", "-o", "new.toml"]);
    let stop = &json(&ran.out)["transitions"][0];
    assert_eq!((&stop["from"], &stop["to"]), (&"Move".into(), &"RunStop".into()));
    assert!(stop["grids"][0]["cells"][7][15]["jolt"].is_f64() && ran.err.contains("no feet"));
    assert!(fadescope(folder.path(), &["inspect", "new.toml"]).out.starts_with("rig.gltf"));
}

#[test]
fn bad_usage_is_explained_and_overwrites_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mine.toml"), "rate = 30").unwrap();
    for (arguments, wanted) in [
        (&["sweep", "--pair", "Wlak", "Idle"][..], "did you mean `Walk`?"),
        (&["sweep", "--pair", "move", "move"], "no input makes Move → Move"),
        (&["sweep", "-o", "hero.glb"], "ends in .toml"),
        (&["sweep", "-o", "mine.toml"], "it exists"),
        (&["check", "--input", "gone.keys"], "gone.keys"),
    ] {
        let ran = fadescope(folder.path(), arguments);
        assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains(wanted), "{}", ran.err);
    }
    assert_eq!(fs::read_to_string(folder.path().join("mine.toml")).unwrap(), "rate = 30");
}
