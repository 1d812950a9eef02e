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

#[test]
fn the_bundled_characters_page_is_small_and_says_what_it_holds() {
    let folder = Folder::new();
    let listed = folder.exits(1, "check --all --html report.html").out;
    let page = folder.read("report.html");
    assert!(
        page.len() < 3_000_000
            && page.contains("This page holds the character's mesh")
            && page.contains("\"positions\":")
    );
    let coverage = listed.lines().find(|line| line.starts_with("Measured")).unwrap();
    assert!(page.contains(coverage) && page.matches("<article").count() == listed.matches("\n\n").count() - 1);
    folder.exits(1, "check --html report.html --no-mesh");
    let page = folder.read("report.html");
    assert!(
        page.contains("This page holds no mesh") && page.contains("\"mesh\":null") && !page.contains("\"positions\":")
    );
}

#[test]
fn a_page_has_each_run_with_its_standing_or_its_error() {
    let folder = Folder::new();
    ["old.keys", "new.keys"].into_iter().for_each(|name| folder.write(name, "1 T\n1.1 -\n2 end\n"));
    folder.run("check old.keys --accept known.toml");
    folder.exits(2, "check old.keys new.keys <lost>.keys --baseline known.toml --html report.html");
    let page = folder.read("report.html");
    for part in [r#"<span class="accepted">"#, r#"<span class="new">"#, "Not checked: &lt;lost&gt;.keys", "in 2 runs"] {
        assert!(page.contains(part), "{part}");
    }
    assert_eq!(page.matches("\"positions\":").count(), 1, "the runs share a mesh");
}

#[test]
fn a_page_replaces_only_a_page_of_ours() {
    let folder = Folder::new();
    folder.write("index.html", "<!doctype html><title>My game</title>");
    folder.refuses("check --html index.html", "fadescope did not write it");
    folder.refuses("check --html rig.gltf", "ends in .html");
    folder.refuses("check --html nowhere/report.html", "nowhere");
    assert!(folder.read("index.html").contains("My game"));
}
