//! Every command that the manual shows, typed into a shell with files of those names at hand.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::BINARY;
use crate::desktop::{Desktop, Process, wait_for};
use crate::import::test_fbx;
use crate::unity_project::TestProject;

const COMMANDS: [&str; 10] =
    ["record", "import", "inspect", "pose", "diff", "check", "cure", "sweep", "adapter", "completions"];

/// Each page's commands: the lines of its code blocks, and the quotes in its text.
fn pages() -> Vec<Vec<String>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages =
        fs::read_dir(root.join("docs")).unwrap().map(|page| page.unwrap().path()).chain([root.join("README.md")]);
    let commands = |text: String| {
        let quotes = text.split('`').skip(1).step_by(2).flat_map(str::lines);
        let lines = quotes.map(|line| line.trim_start_matches("$ ")).filter(|line| line.starts_with("fadescope "));
        lines.map(str::to_owned).collect()
    };
    pages.map(|page| commands(fs::read_to_string(page).unwrap())).collect()
}

/// It shows what a command takes, with capitals or brackets for the user's own words.
fn is_a_synopsis(line: &str) -> bool {
    line.contains(['[', '…'])
        || line.split(' ').any(|word| ["MODEL", "SHELL", "CONTROLLER", "ENGINE"].contains(&word))
        || line == "fadescope inspect"
        || line == "fadescope cure"
}

fn subcommand(line: &str) -> Option<&str> {
    line.split(' ').nth(1).filter(|word| COMMANDS.contains(word))
}

fn shell(desktop: &Desktop, line: &str) -> Command {
    let mut command = desktop.command("sh");
    command.arg("-c").arg(line.replacen("fadescope", "exec \"$0\"", 1)).arg(BINARY);
    command
}

fn desktop_with_files() -> Desktop {
    let (desktop, project) = (Desktop::new(), TestProject::new());
    let write = |name: &str, bytes: &[u8]| {
        fs::create_dir_all(desktop.path(name).parent().unwrap()).unwrap();
        fs::write(desktop.path(name), bytes).unwrap();
    };
    for name in ["hero.glb", "hero_v2.glb", "Mixamo/hero.glb"] {
        write(name, include_bytes!("../../assets/mannequin.glb"));
    }
    write("walk.glb", include_bytes!("../../assets/moves.glb"));
    write("run.fbx", test_fbx::text("Take 001").as_bytes());
    write("hero.toml", b"models = [\"hero.glb\"]\n");
    write("tap.keys", include_bytes!("../../assets/examples/pop.keys"));
    for name in ["stop.keys", "run.keys"] {
        write(name, include_bytes!("../../assets/examples/run-stop.keys"));
    }
    for (from, to) in [("Art", "Art"), ("Logic", "Hero")] {
        for file in fs::read_dir(project.path(from)).unwrap().map(Result::unwrap) {
            write(&format!("Assets/{to}/{}", file.file_name().display()), &fs::read(file.path()).unwrap());
        }
    }
    write("sent.capture", include_bytes!("../samples/v4/complete.capture"));
    for run in ["game.capture", "log.csv", "ours.csv", "game.csv"] {
        assert!(
            shell(&desktop, &format!("fadescope record hero.glb --input stop.keys -o {run}"))
                .status()
                .unwrap()
                .success()
        );
    }
    desktop
}

fn opens_a_window(desktop: &Desktop, line: &str) {
    let mut viewer = Process(shell(desktop, line).spawn().unwrap());
    let search = ["search", "--onlyvisible", "--pid", &viewer.0.id().to_string()].map(str::to_owned);
    wait_for(line, || {
        assert_eq!(viewer.0.try_wait().unwrap(), None, "{line}");
        desktop.command("xdotool").args(&search).output().unwrap().status.success()
    });
}

fn records_a_game(desktop: &Desktop, line: &str) {
    // An earlier run is never replaced.
    fs::remove_file(desktop.path("game.capture")).unwrap();
    let mut recorder = Process(shell(desktop, line).stderr(Stdio::piped()).spawn().unwrap());
    let mut said = BufReader::new(recorder.0.stderr.take().unwrap()).lines();
    let first = said.next().unwrap().unwrap();
    assert!(first.contains("127.0.0.1:7420") && !first.contains("error"), "{first}");
    TcpStream::connect("127.0.0.1:7420").unwrap().write_all(desktop.read("sent.capture").as_bytes()).unwrap();
    assert!(recorder.0.wait().unwrap().success(), "{line}");
}

#[test]
#[ignore = "needs Xvfb, xdotool, a Vulkan driver and port 7420"]
fn each_command_in_the_manual_runs() {
    let mut ran = 0;
    for page in pages().into_iter().filter(|page| !page.iter().all(|line| is_a_synopsis(line))) {
        let desktop = desktop_with_files();
        for line in page.iter().filter(|line| !is_a_synopsis(line)) {
            if line.contains("-o hero.toml") {
                fs::remove_file(desktop.path("hero.toml")).unwrap();
            }
            match subcommand(line) {
                None => opens_a_window(&desktop, line),
                Some(_) if line.contains("--listen") => records_a_game(&desktop, line),
                Some(command) => {
                    let output = shell(&desktop, line).output().unwrap();
                    let may_find = ["check", "diff"].contains(&command) && output.status.code() == Some(1);
                    assert!(output.status.success() || may_find, "{line}\n{}", String::from_utf8_lossy(&output.stderr));
                }
            }
            ran += 1;
        }
    }
    assert!(ran >= 25, "only {ran} commands were found");
}

#[test]
fn each_option_in_a_synopsis_is_one_that_its_command_takes() {
    let mut seen = 0;
    for line in pages().concat().iter().filter(|line| is_a_synopsis(line)) {
        let help = Command::new(BINARY).args(subcommand(line)).arg("--help").output().unwrap().stdout;
        for option in line.split([' ', '[', ']']).filter(|word| word.starts_with('-')) {
            assert!(
                String::from_utf8_lossy(&help).split([' ', ',', '\n']).any(|word| word == option),
                "{option} in {line}"
            );
            seen += 1;
        }
    }
    assert!(seen >= 20, "only {seen} options were found");
}
