//! The commands on a game's own run: a capture, a log, and the link.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::Folder;

/// Tapping T interrupts a fade on tick 36.
fn with_game() -> Folder {
    let folder = Folder::new();
    folder.write("tap.keys", "0.5 T\n0.6 -\n1.2 end\n");
    ["capture", "csv"].iter().for_each(|format| drop(folder.run(&format!("record --input tap.keys -o game.{format}"))));
    folder
}

fn pops(folder: &Folder, arguments: &str) -> Vec<(u64, String)> {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_fadescope"));
    let output =
        command.current_dir(folder.path("")).args(format!("check --json {arguments}").split(' ')).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let pops = report["findings"].as_array().unwrap().iter().filter(|finding| finding["kind"] == "pop");
    pops.map(|pop| (pop["tick"].as_u64().unwrap(), pop["cause"].as_str().unwrap().to_owned())).collect()
}

#[test]
fn a_capture_a_log_and_their_recordings_are_judged_as_the_run_was() {
    let (folder, pop) = (with_game(), [(36, "interrupt".to_owned())]);
    folder.run("record game.capture -o captured.fade");
    folder.run("record game.csv -o logged.fade");
    folder.run("record game.capture -o again.csv");
    for run in [
        "--input tap.keys",
        "game.capture",
        "game.csv",
        "captured.fade",
        "logged.fade",
        "again.csv",
        "--input game.capture",
    ] {
        assert_eq!(pops(&folder, run), pop, "{run}");
    }
    folder.run("diff game.capture captured.fade");
    assert!(
        folder
            .run("inspect game.capture")
            .out
            .contains("Walk → Idle: 0.25 s linear, from 0 s at speed 1; interrupts a fade at 0.40")
    );
    ["svg", "json", "keys"]
        .iter()
        .for_each(|format| drop(folder.run(&format!("record game.capture --range 0.2 1 -o out.{format}"))));
}

#[test]
fn a_log_may_name_its_clips_in_its_columns() {
    let folder = Folder::new();
    let row = |tick: u32| {
        format!("{0},{1},{0},{2},{0},0,0\n", f64::from(tick) / 50.0, u8::from(tick < 20), u8::from(tick >= 20))
    };
    folder.write(
        "log.csv",
        format!("time,Idle weight,Idle time,Run weight,Run time,x,z\n{}", (0..40).map(row).collect::<String>()),
    );
    assert_eq!(pops(&folder, "log.csv"), [(20, "cut".to_owned())]);
}

#[test]
fn only_a_fade_on_the_command_line_remixes_unasked() {
    let folder = with_game();
    folder.write("cured.toml", "fade.interrupt = 'extrapolate'");
    assert_eq!(pops(&folder, "game.capture cured.toml").len(), 1);
    assert_eq!(pops(&folder, "game.capture cured.toml --remix"), []);
    let said = folder.run("record game.capture --set fade.interrupt=extrapolate -o cured.capture").err;
    assert!(said.contains("the remix gives the game's poses back"), "{said}");
    assert_eq!(pops(&folder, "cured.capture"), []);
    folder.write("bare.capture", folder.read("game.capture").replace("mannequin.glb", "Hero"));
    folder.refuses("record bare.capture --remix -o out.capture", "open the game's model");
    folder.refuses("record --input tap.keys --remix -o out.csv", "only a game's run");
    folder.refuses("record game.capture --input tap.keys -o out.csv", "takes no input");
}

#[test]
fn a_bad_line_fails_the_command_after_the_frames_before_it_are_used() {
    let folder = with_game();
    folder.write("bad.capture", folder.read("game.capture") + "{\"time\":1,5}\n");
    let output = folder.exits(2, "record bad.capture -o -");
    assert!(
        output.out.lines().count() == 73
            && output.err.contains("bad.capture: line 74: its numbers have decimal commas")
    );
    assert!(folder.exits(2, "check bad.capture").out.contains("\nPop\n"));
    folder.write("empty.capture", "{\"format\":\"fadescope capture\",\"version\":1}\n{\"time\":0}\n{\"time\":1}\n");
    folder.refuses("check empty.capture", "nothing can be checked");
}

fn listen(folder: &Folder, output: &str) -> (Child, TcpStream, impl Read + use<>) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fadescope"));
    let mut child = command
        .current_dir(folder.path(""))
        .args(["record", "--listen", "0", "-o", output, "--force"])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut said, mut line) = (BufReader::new(child.stderr.take().unwrap()), String::new());
    said.read_line(&mut line).unwrap();
    let port: u16 = line.trim().strip_prefix("Listening on 127.0.0.1:").unwrap().parse().unwrap();
    (child, TcpStream::connect(("127.0.0.1", port)).unwrap(), said)
}

#[test]
fn record_listens_until_the_game_ends() {
    let folder = with_game();
    let expected =
        [("live.capture", folder.read("game.capture")), ("live.csv", folder.run("record game.capture -o -").out)];
    for ((output, expected), (end, status)) in expected.iter().flat_map(|one| [(one, ("", 0)), (one, ("oops\n", 2))]) {
        let (mut child, mut game, _said) = listen(&folder, output);
        game.write_all((folder.read("game.capture") + end).as_bytes()).unwrap();
        drop(game);
        assert_eq!(child.wait().unwrap().code(), Some(status));
        assert!(folder.read(output) == *expected);
    }
    assert_eq!(
        std::fs::read_dir(folder.path(""))
            .unwrap()
            .flatten()
            .filter(|file| file.file_name().to_string_lossy().starts_with("live"))
            .count(),
        2
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_what_has_come() {
    let folder = with_game();
    let (mut child, mut game, _said) = listen(&folder, "live.capture");
    game.write_all(folder.read("game.capture").as_bytes()).unwrap();
    while std::fs::read_to_string(folder.path("live.capture")).unwrap_or_default() != folder.read("game.capture") {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[test]
fn the_first_capture_and_the_first_recording_of_one_still_open() {
    let folder = Folder::copy_of("samples/v2");
    assert_eq!(pops(&folder, "game.capture"), [(12, "interrupt".to_owned())]);
    assert_eq!(pops(&folder, "remix.fade"), []);
    assert!(folder.run("check remix.fade").out.contains("remixed"));
    assert_eq!(folder.run("record game.capture -o -").out.lines().count(), 25);
}
