//! `adapter` hands over an engine's files, and replaces none of the user's.

use std::fs;
use std::path::Path;

use crate::Folder;

#[test]
fn each_engine_gets_its_files_and_a_second_time_changes_nothing() {
    let folder = Folder::new();
    let engines: [(&str, &[&str]); 4] = [
        ("godot", &["fadescope_capture.gd", "fadescope_smoother.gd"]),
        ("three", &["fadescope.js", "fadescope-smoother.js"]),
        ("bevy", &["fadescope.rs", "smoother.rs"]),
        ("unity", &["FadescopeCapture.cs", "FadescopeSmoother.cs"]),
    ];
    for (engine, names) in engines {
        let ours = Path::new(env!("CARGO_MANIFEST_DIR")).join("adapters").join(engine);
        let said = folder.run(&format!("adapter {engine} game/{engine}")).out;
        for (given, name) in names.iter().map(|name| (*name, *name)).chain([("README.fadescope.md", "README.md")]) {
            assert_eq!(folder.read(&format!("game/{engine}/{given}")), fs::read_to_string(ours.join(name)).unwrap());
            assert!(said.contains(given), "{said}");
        }
        assert!(!folder.run(&format!("adapter {engine} game/{engine}")).out.contains("Wrote"));
    }
    // Bevy's smoother needs every module of the runtime.
    let runtime = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/runtime")).unwrap().map(Result::unwrap);
    for module in runtime.filter(|module| !module.file_name().to_string_lossy().starts_with("tests")) {
        let given = folder.read(&format!("game/bevy/runtime/{}", module.file_name().display()));
        assert_eq!(given, fs::read_to_string(module.path()).unwrap());
    }
    folder.refuses("adapter unreal game", "godot, three, bevy, unity");
    folder.refuses("adapter godot setup.toml", "setup.toml");
}

#[test]
fn nothing_is_written_where_a_file_of_the_users_is_in_the_way() {
    let folder = Folder::new();
    folder.write("README.md", "my game");
    folder.write("README.fadescope.md", "my notes");
    folder.refuses("adapter three.js .", "README.fadescope.md: it exists and differs");
    assert!(folder.read("README.fadescope.md") == "my notes" && !folder.path("fadescope.js").exists());

    fs::remove_file(folder.path("README.fadescope.md")).unwrap();
    folder.run("adapter threejs .");
    let checked_out = folder.read("fadescope.js").lines().map(|line| format!("{line}\r\n")).collect::<String>();
    folder.write("fadescope.js", &checked_out);
    folder.run("adapter three .");
    assert_eq!((folder.read("README.md").as_str(), folder.read("fadescope.js")), ("my game", checked_out));
}
