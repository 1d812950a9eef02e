//! `check --json` and `sweep --json` keep every field and value that a release gave. Fields may be added.

use std::path::Path;

use serde_json::Value;

#[track_caller]
fn assert_keeps(now: &Value, released: &Value, place: &str) {
    match released {
        Value::Object(fields) => {
            for (name, field) in fields {
                match (name.as_str(), field.as_str()) {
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
