//! The commands as a user runs them: what they print and write, and how they exit.

mod adapter;
mod bad_files;
mod cure;
mod diff;
mod faults;
mod games;
mod gate;
mod machines;
mod record;
mod replacing;
mod reports;
mod samples;
mod seen;
mod unmeasured;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

/// A working folder that starts with a copy of the samples: `rig.gltf`, `setup.toml`, `input.keys`, `trace.csv` and
/// `take.fade`.
struct Folder(TempDir);

struct Output {
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        Self::copy_of("samples/v1")
    }

    /// `name` is a folder under `tests`.
    fn copy_of(name: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for sample in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)).unwrap() {
            let sample = sample.unwrap();
            fs::write(folder.0.path().join(sample.file_name()), fs::read(sample.path()).unwrap()).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// The lines of a game's capture, whose keys are those of a script.
    fn game(&self, script: &str) -> Vec<Value> {
        self.write("game.keys", script.replace(';', "\n"));
        self.run("record --input game.keys -o simulated.capture");
        let mut lines: Vec<Value> = self.read("simulated.capture").lines().map(|line| line.parse().unwrap()).collect();
        (lines[0]["character"], lines[0]["source"]) = ("Hero".into(), "a game".into());
        lines
    }

    fn write_lines(&self, name: &str, lines: &[Value]) {
        self.write(name, lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    }

    /// Runs `fadescope` with arguments that are split at spaces, and checks its exit status.
    #[track_caller]
    fn exits(&self, status: i32, arguments: &str) -> Output {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_fadescope"));
        let output = command.current_dir(self.0.path()).args(arguments.split(' ')).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "fadescope {arguments}\n{out}\n{err}");
        Output { out, err }
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> Output {
        self.exits(0, arguments)
    }

    /// Checks that it exits with 2, prints no result, and says `message`.
    #[track_caller]
    fn refuses(&self, arguments: &str, message: &str) {
        let Output { out, err } = self.exits(2, arguments);
        assert!(out.is_empty() && err.contains(message), "fadescope {arguments}\n{out}\n{err}");
    }
}
