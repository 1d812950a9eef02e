//! The real binary in a real window, driven with xdotool. Each test starts an X server of its own.
#![cfg(all(feature = "viewer", target_os = "linux"))]

mod desktop;
mod manual;

// The library's own test files, which the manual's commands need too.
#[allow(dead_code)]
#[path = "../../src/import"]
mod import {
    pub mod test_fbx;
}
#[allow(dead_code)]
#[path = "../../src/setup/unity/fixture.rs"]
mod unity_project;

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::Command;

use desktop::{Desktop, Process, wait_for};

const BINARY: &str = env!("CARGO_BIN_EXE_fadescope");

/// The values of a CSV trace's column, with repeats left out. A last line that is not whole is left out too.
fn changes(trace: &str, column: usize) -> Vec<&str> {
    let whole = trace.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    let mut values: Vec<&str> = whole.skip(1).filter_map(|line| line.split(',').nth(column)).collect();
    values.dedup();
    values
}

const TIME: usize = 1;
const KEYS: usize = 2;
const STATE: usize = 3;
const PORT1_NODE: usize = 8;
const WALK_TO_RUN: usize = 11;

/// Waits until the last row of the trace has a value.
fn wait_for_row(desktop: &Desktop, column: usize, value: &str) {
    wait_for(value, || changes(&desktop.read("trace.csv"), column).last() == Some(&value));
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn real_keys_drive_the_character_and_are_recorded() {
    let desktop = Desktop::new();
    let _viewer = desktop.launch(&["--record", "trace.csv"]);
    let steps = [
        ("keydown t", "T"),
        ("keyup t", ""),
        ("keydown Shift_L", "Shift"),
        ("keyup Shift_L", ""),
        ("keydown w", "W"),
        ("keydown a", "W A"),
        ("keyup w", "A"),
        ("keydown s", "A S"),
        ("keyup a", "S"),
        ("keydown d", "S D"),
        ("keyup s", "D"),
        ("keydown Shift_L", "D Shift"),
    ];
    for (keys, held) in steps {
        desktop.xdotool(keys);
        wait_for_row(&desktop, KEYS, held);
    }
    wait_for_row(&desktop, WALK_TO_RUN, "1.000000");
    desktop.xdotool("keyup 40");
    wait_for_row(&desktop, KEYS, "Shift");
    desktop.xdotool("keyup Shift_L");
    wait_for_row(&desktop, STATE, "Idle");
    desktop.xdotool("key --delay 0 space");
    wait_for("the jump", || changes(&desktop.read("trace.csv"), STATE).ends_with(&["Jump", "Idle"]));

    let trace = desktop.read("trace.csv");
    let expected: Vec<&str> =
        [""].into_iter().chain(steps.map(|step| step.1)).chain(["Shift", "", "Space", ""]).collect();
    assert_eq!(changes(&trace, KEYS), expected);
    assert_eq!(changes(&trace, STATE), ["Idle", "Move", "Stop", "Idle", "Jump", "Idle"]);
    assert_eq!(changes(&trace, PORT1_NODE)[..3], ["", "Walk", "Move"]);
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn a_killed_viewer_leaves_its_take_to_be_recovered() {
    let desktop = Desktop::new();
    let viewer = desktop.launch(&["--record", "trace.csv", "--set", "fade.duration=0.4"]);
    desktop.xdotool("keydown w keydown Shift_L");
    wait_for_row(&desktop, WALK_TO_RUN, "1.000000");
    desktop.xdotool("keyup w keyup Shift_L");
    wait_for_row(&desktop, STATE, "Idle");
    drop(viewer);

    let journal = std::fs::read_dir(desktop.path("home/journals")).unwrap().flatten().map(|entry| entry.path());
    let journal = journal.filter(|path| path.extension().is_some_and(|extension| extension == "fade"));
    let recovered = Command::new(BINARY).arg("record").args(journal).args(["-o", "-"]).output().unwrap();
    let (recovered, recorded) = (String::from_utf8(recovered.stdout).unwrap(), desktop.read("trace.csv"));
    let end = |trace: &str| changes(trace, TIME).last().unwrap().parse::<f64>().unwrap();
    assert!(end(&recovered) >= end(&recorded) - 1.0, "{} s of {} s", end(&recovered), end(&recorded));
    assert!(recorded.starts_with(&recovered) || recovered.starts_with(&recorded));
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn a_killed_viewer_leaves_a_games_frames_to_be_recovered() {
    let desktop = Desktop::new();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let viewer = desktop.launch(&["--listen", &address.port().to_string()]);
    let (mut game, sent) = (TcpStream::connect(address).unwrap(), include_str!("../samples/v2/game.capture"));
    game.write_all(sent.as_bytes()).unwrap();
    let kept = || {
        std::fs::read_dir(desktop.path("home/journals"))
            .unwrap()
            .flatten()
            .any(|file| std::fs::read_to_string(file.path()).is_ok_and(|text| text == sent))
    };
    wait_for("the frames on disk", kept);
    drop(viewer);
    assert!(kept());
}

#[test]
fn with_no_display_the_viewer_says_what_to_do() {
    let home = tempfile::tempdir().unwrap();
    let output = Command::new(BINARY).env_clear().env("FADESCOPE_HOME", home.path()).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(message.contains("there is no display") && message.contains("xvfb-run") && !message.contains("panicked"));
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn with_no_gpu_the_viewer_says_what_to_install() {
    let desktop = Desktop::new();
    let mut command = desktop.command(BINARY);
    let output = command.env("WGPU_BACKEND", "vulkan").env("VK_ICD_FILENAMES", "none.json").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(message.contains("there is no usable GPU") && !message.contains("panicked"), "{message}");
}

#[test]
#[ignore = "needs Weston, Xvfb and a Vulkan driver"]
fn the_window_opens_and_records_on_wayland() {
    let desktop = Desktop::new();
    let mut weston = desktop.command("weston");
    weston.env_remove("DISPLAY").args([
        "--backend=headless-backend.so",
        "--use-pixman",
        "--socket=wayland-test",
        "--no-config",
    ]);
    let _compositor = Process(weston.spawn().expect("Weston is installed"));
    wait_for("the compositor", || desktop.path("wayland-test").exists());
    let mut viewer = desktop.command(BINARY);
    viewer.env_remove("DISPLAY").env("WAYLAND_DISPLAY", "wayland-test").args(["--record", "trace.csv"]);
    let _viewer = Process(viewer.spawn().unwrap());
    wait_for("a second of frames", || desktop.read("trace.csv").contains("\n60,1.000000,,Idle,"));
}
