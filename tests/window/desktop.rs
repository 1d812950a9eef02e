use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Only so that a failure does not hang. No test depends on how long anything takes.
const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub fn wait_for(what: &str, mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting for `{what}`");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Dropping it is `kill -9`.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// An X server, and a folder to work in.
pub struct Desktop {
    _server: Process,
    display: String,
    folder: TempDir,
}

impl Desktop {
    pub fn new() -> Self {
        let mut command = Command::new("Xvfb");
        command.args("-displayfd 1 -noreset -screen 0 1440x900x24".split(' ')).stdout(Stdio::piped());
        let mut server = Process(command.spawn().expect("Xvfb is installed"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { _server: server, display: format!(":{}", number.trim()), folder: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command.env("FADESCOPE_HOME", self.path("home")).env("XDG_RUNTIME_DIR", self.folder.path());
        command
    }

    /// Starts the viewer, and gives its window the keyboard. `.ci/wine` names another build in `FADESCOPE_VIEWER`.
    pub fn launch(&self, arguments: &[&str]) -> Process {
        let program = std::env::var("FADESCOPE_VIEWER").unwrap_or(super::BINARY.to_owned());
        let viewer = Process(self.command(&program).args(arguments).spawn().unwrap());
        let focus = "search --onlyvisible --name mannequin.glb windowfocus --sync".split(' ');
        wait_for("the window", || self.command("xdotool").args(focus.clone()).status().unwrap().success());
        viewer
    }

    pub fn xdotool(&self, arguments: &str) {
        assert!(self.command("xdotool").args(arguments.split(' ')).status().unwrap().success());
    }
}
