//! `check --json` and `sweep --json` keep what a release gave. Fields and findings may be added.

use std::path::Path;

use serde_json::Value;

#[track_caller]
fn assert_keeps(now: &Value, released: &Value, place: &str) {
    match released {
        Value::Object(fields) => {
            for (name, field) in fields {
                match (name.as_str(), field.as_str()) {
                    ("findings", _) => assert_finds(&now[name], field, place),
                    // A message may be reworded, but its cause stands.
                    ("because", Some(cause)) => {
                        assert!(now["message"].as_str().unwrap().ends_with(cause), "{place}: {now}")
                    }
                    _ => assert_keeps(
                        now.get(name).unwrap_or_else(|| panic!("{place} has no {name}")),
                        field,
                        &format!("{place}.{name}"),
                    ),
                }
            }
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().unwrap().len(), items.len(), "{place}");
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| assert_keeps(&now[index], item, &format!("{place}[{index}]")));
        }
        Value::Number(number) => {
            assert!((now.as_f64().unwrap() - number.as_f64().unwrap()).abs() < 2e-6, "{place}: {now}, was {number}")
        }
        _ => assert_eq!(now, released, "{place}"),
    }
}

/// A pop is measured on the skin, so it is larger than a release said, and may name another joint. A slide's or a
/// jolt's cure is the first that harms nothing else in the take, so only its shape is fixed.
fn assert_finds(now: &Value, released: &Value, place: &str) {
    let mut left: Vec<&Value> = now.as_array().unwrap().iter().collect();
    for mut finding in released.as_array().unwrap().clone() {
        let (is_pop, place) = (finding["kind"] == "pop", format!("{place}: {finding}"));
        let is_it = |one: &&Value| {
            ["kind", "tick"].iter().all(|name| one[name] == finding[name])
                && (is_pop || one["joint"] == finding["joint"])
        };
        let found = left.remove(left.iter().position(is_it).expect(&place));
        if is_pop {
            let growth = found["value"].as_f64().unwrap() / finding["value"].as_f64().unwrap();
            assert!((0.999..1.7).contains(&growth) && found["joint"].is_string(), "{place}: {found}");
            (finding["value"], finding["joint"]) = (found["value"].clone(), found["joint"].clone());
        } else if finding["kind"] == "foot_slide" || finding["kind"] == "jolt" {
            let has_cure = found["cure"]["label"].is_string() && found["cure"]["set"].is_array();
            assert!(has_cure || found["advice"].is_string(), "{place}: {found}");
            finding["cure"] = found["cure"].clone();
        }
        assert_keeps(found, &finding, &place);
    }
}

#[test]
fn reports_are_as_released() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released");
    let cases = std::fs::read_to_string(folder.join("reports.jsonl")).unwrap();
    assert_eq!(cases.lines().count(), 8);
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let arguments = case["arguments"].as_str().unwrap();
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_fadescope"));
        let output = command.current_dir(&folder).args(arguments.split(' ')).arg("--json").output().unwrap();
        assert_keeps(&serde_json::from_slice(&output.stdout).unwrap(), &case["report"], arguments);
    }
}
