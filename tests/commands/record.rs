use std::fs;

use crate::Folder;

const RUN: &str = "record setup.toml --input input.keys";

#[test]
fn with_no_files_the_bundled_character_plays() {
    let folder = Folder::new();
    folder.write("walk.keys", "0.5 T\n1 end");
    let output = folder.run("record --input walk.keys -o -");
    assert_eq!((output.out.lines().count(), output.err.as_str()), (61, ""));
    assert!(output.out.lines().nth(31).unwrap().starts_with("30,0.500000,T,Idle,1,Idle,0.933333,"));
}

#[test]
fn a_recording_and_a_script_each_give_the_run_again() {
    let folder = Folder::new();
    let expected = folder.run(&format!("{RUN} -o -")).out;
    fs::create_dir(folder.path("out")).unwrap();
    for name in ["a.CSV", "a.fade", "a.keys"] {
        assert_eq!(folder.run(&format!("{RUN} -o out/{name}")).out, "");
    }
    assert_eq!(folder.read("out/a.CSV"), expected);
    assert!(folder.read("out/a.fade").contains("\"path\":\"../rig.gltf\""));
    for sources in ["out/a.fade", "setup.toml --input out/a.keys", "setup.toml --input out/a.fade"] {
        assert_eq!(folder.run(&format!("record {sources} -o -")).out, expected, "{sources}");
    }
}

#[test]
fn a_changed_setting_on_a_recording_equals_a_fresh_run() {
    let folder = Folder::new();
    let [replayed, fresh] = ["record take.fade", RUN].map(|run| folder.run(&format!("{run} --set rate=50 -o -")).out);
    assert!(replayed == fresh && fresh.lines().count() == 141);
}

#[test]
fn an_embedded_model_takes_its_buffers_along() {
    let folder = Folder::new();
    let mut model: serde_json::Value = serde_json::from_str(&folder.read("rig.gltf")).unwrap();
    let uri = std::mem::replace(&mut model["buffers"][0]["uri"], "rig.bin".into());
    let data = uri.as_str().unwrap().split_once(',').unwrap().1;
    folder.write("rig.bin", base64::Engine::decode(&base64::engine::general_purpose::STANDARD, data).unwrap());
    folder.write("rig.gltf", model.to_string());
    folder.run(&format!("{RUN} --embed -o whole.fade"));
    ["rig.gltf", "rig.bin"].into_iter().for_each(|name| fs::remove_file(folder.path(name)).unwrap());
    assert_eq!(folder.run("record whole.fade -o now.csv").err, "");
    folder.run("diff trace.csv now.csv");
}

#[test]
fn a_range_keeps_its_ticks_also_through_a_recording() {
    let folder = Folder::new();
    let (whole, part) = (folder.run(&format!("{RUN} -o -")).out, folder.run(&format!("{RUN} --range 1 2 -o -")).out);
    assert!(part.lines().skip(1).eq(whole.lines().skip(31).take(30)));
    folder.run(&format!("{RUN} --range 1 2 -o part.fade"));
    assert_eq!(folder.run("record part.fade -o -").out, part);
    assert_eq!(folder.run(&format!("{RUN} --range 0 99 -o -")).out, whole);
    for (range, message) in
        [("2 1", "TO after it"), ("-1 1", "0 or more"), ("NaN 1", "found NaN"), ("7 8", "lasts 2.800 s")]
    {
        folder.refuses(&format!("{RUN} --range {range} -o -"), message);
    }
}

#[test]
fn a_games_log_replays_its_keys() {
    let folder = Folder::new();
    folder.write("run.keys", "0.1 W Shift\n0.7 D\n1 Space\n1.1 -");
    folder.run("record setup.toml --input run.keys -o log.csv");
    assert_eq!(folder.run("record setup.toml --input log.csv -o -").out, folder.read("log.csv"));
    folder.refuses("record setup.toml --input log.csv -o ./log.csv", "this file is also read");
}

#[test]
fn without_its_model_a_recording_exports_but_does_not_replay() {
    let folder = Folder::new();
    fs::remove_file(folder.path("rig.gltf")).unwrap();
    for name in ["a.csv", "a.json", "a.svg", "a.keys"] {
        assert!(folder.run(&format!("record take.fade -o {name}")).err.contains("rig.gltf: cannot read it"));
        assert!(folder.read(name).contains("Short wave"), "{name}");
    }
    folder.refuses("record take.fade -o a.fade", "needs the models");
    folder.refuses("record take.fade --set fade.duration=0 -o -", "its models cannot be used");
    folder.refuses("inspect take.fade", "needs the recording's models");
}

#[test]
fn a_cut_recording_runs_with_a_warning() {
    let folder = Folder::new();
    let text = folder.read("take.fade");
    folder.write("cut.fade", &text[..text.len() - 8]);
    let output = folder.run("record cut.fade -o -");
    assert!(output.err.starts_with("warning: cut.fade: the recording is cut short"), "{}", output.err);
    assert_eq!(output.out, folder.run("record take.fade -o -").out);
}
