//! `check` as a team's gate: accepted faults, limits of one place, several runs and JUnit.

use crate::Folder;

fn with_scripts() -> Folder {
    let folder = Folder::new();
    folder.write("tap.keys", "1 T\n1.1 -\n2 end");
    folder.write("calm.keys", "1 T\n2 -\n3 end");
    folder
}

#[test]
fn a_baseline_fails_only_on_what_is_new_or_has_grown() {
    let folder = with_scripts();
    folder.run("check tap.keys calm.keys --accept known.toml");
    assert!(folder.run("check tap.keys calm.keys --baseline known.toml").out.contains("Accepted."));
    assert!(folder.exits(1, "check tap.keys --baseline known.toml --set fade.duration=0.6").out.contains("GROWN"));
    assert!(folder.exits(1, "check calm.keys --baseline known.toml --set fade.duration=0").out.contains("NEW."));
    assert!(folder.run("check tap.keys --baseline known.toml --set fade.interrupt=freeze").out.contains("Gone"));

    let known = folder.read("known.toml");
    folder.run("check calm.keys --accept known.toml");
    assert_eq!(folder.read("known.toml"), known, "accepting one run keeps the others");
    folder.write("windows.toml", format!("\u{feff}{}", known.replace('\n', "\r\n")));
    folder.run("check tap.keys --baseline windows.toml");
}

#[cfg(windows)]
#[test]
fn a_star_names_the_scripts_where_no_shell_expands_it() {
    let folder = with_scripts();
    std::fs::remove_file(folder.path("input.keys")).unwrap();
    let by_name = folder.run("check calm.keys tap.keys --accept named.toml").out;
    assert_eq!(folder.run("check *.keys --accept starred.toml").out.replace("starred", "named"), by_name);
    assert_eq!(folder.read("starred.toml"), folder.read("named.toml"));
    folder.refuses("check *.fbx", "*.fbx");
}

#[test]
fn the_sample_of_accepted_faults_opens() {
    let folder = Folder::copy_of("samples/v2");
    folder.write("tap.keys", "1 T\n1.1 -\n2 end");
    assert!(folder.run("check tap.keys --baseline accepted.toml").out.contains("Accepted."));
}

#[test]
fn accepting_replaces_no_other_kind_of_file() {
    let folder = with_scripts();
    let setup = folder.read("setup.toml");
    folder.refuses("check tap.keys --accept setup.toml", "not a file of accepted faults");
    folder.refuses("check tap.keys --junit setup.toml", ".xml");
    folder.refuses("check tap.keys --baseline none.toml", "none.toml");
    assert_eq!(folder.read("setup.toml"), setup);
}

#[test]
fn a_limit_can_hold_for_one_transition() {
    let folder = with_scripts();
    folder.run("check tap.keys --set checks.transitions.walk.idle.pop=1");
    folder.exits(1, "check tap.keys --set checks.transitions.idle.walk.pop=1");
    folder.exits(1, "check tap.keys --set checks.pop=1 --set checks.transitions.any.Idle.pop=0.01");
    assert!(folder.exits(1, "check tap.keys --set checks.clips.Wlak.pop=1").err.contains("did you mean `walk`?"));
}

#[test]
fn junit_has_a_suite_for_each_run_and_keeps_names_as_text() {
    let folder = with_scripts();
    folder.write("a&b.keys", "nonsense");
    folder.exits(2, "check tap.keys calm.keys a&b.keys --junit out.xml");
    let xml = folder.read("out.xml");
    for suite in [
        r#"name="tap.keys" tests="2" failures="1" errors="0""#,
        r#"name="calm.keys" tests="1" failures="0" errors="0""#,
        r#"name="a&amp;b.keys" tests="1" failures="0" errors="1""#,
    ] {
        assert!(xml.contains(suite), "{xml}");
    }
}
