//! `inspect`, `pose`, `completions` and the help.

use serde_json::{Value, json};

use crate::Folder;

fn json_of(folder: &Folder, arguments: &str) -> Value {
    serde_json::from_str(&folder.run(arguments).out).unwrap()
}

#[test]
fn inspect_lists_clips_and_roles() {
    let folder = Folder::new();
    let report = json_of(&folder, "inspect setup.toml --set roles.jump= --json");
    assert_eq!(
        report["roles"],
        json!({ "idle": "Idle", "walk": "Walk", "run": "Run", "run_stop": "RunStop", "jump": null })
    );
    let cut = report["clips"].as_array().unwrap().last().unwrap();
    assert!(cut["name"] == "Short wave" && (cut["duration"].as_f64().unwrap() - 0.5).abs() < 1e-6);
    let text = folder.run("inspect take.fade").out;
    assert!(text.starts_with("rig.gltf: 4 nodes") && text.contains("Walk, guessed from its name"), "{text}");
}

#[test]
fn pose_leaves_root_motion_in() {
    let folder = Folder::new();
    let z_of_root =
        |options: &str| json_of(&folder, &format!("pose rig.gltf{options}"))["nodes"][0]["world"][14].as_f64().unwrap();
    assert_eq!(z_of_root(""), 0.0);
    assert!(z_of_root(" --clip Walk --time 0.5") > 0.1);
    assert_eq!(z_of_root(" --clip #1 --time 0.5"), z_of_root(" --clip Walk --time 0.5"));
    folder.refuses("pose rig.gltf --clip Wlak", "did you mean `Walk`?");
    folder.refuses("pose rig.gltf --clip Walk --time inf", "--time");
}

#[test]
fn every_shell_gets_completions() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(folder.run(&format!("completions {shell}")).out.contains("left-handed"), "{shell}");
    }
}

#[test]
fn every_commands_help_has_an_example() {
    let folder = Folder::new();
    assert!(folder.run("--help").out.contains("Exit status"));
    for command in ["record", "inspect", "pose", "diff", "completions"] {
        assert!(
            folder.run(&format!("{command} --help")).out.contains(&format!("\n  fadescope {command} ")),
            "{command}"
        );
    }
}
