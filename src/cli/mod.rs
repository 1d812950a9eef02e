//! The subcommands and their reports. Results go to standard output, and all else to standard error.

mod adapter;
mod check;
mod common;
mod cure;
mod diff;
mod import;
mod inspect;
mod inspect_game;
mod listen;
mod pose;
mod record;
mod sweep;
mod view;
mod wildcards;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::cli::common::{Verdict, print};
use crate::error::Result;

const EXAMPLES: &str = "Examples:
  fadescope                               drive the bundled character
  fadescope hero.glb run_stop.fbx         drive yours, with a clip from another file
  fadescope --listen                      watch your own game as it plays
  fadescope cure hero.glb -o hero.toml    find the changes that clear its faults

Exit status: 0 fine; 1 a fault or a difference was found; 2 bad usage or a bad file.";

/// A debugger for character animation transitions. With no command, it opens the viewer.
#[derive(Parser)]
#[command(name = "fadescope", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: view::View,
}

#[derive(Subcommand)]
enum Command {
    Record(record::Record),
    Import(import::Import),
    Inspect(inspect::Inspect),
    Pose(pose::Pose),
    Diff(diff::Diff),
    Check(check::Check),
    Cure(cure::Cure),
    Sweep(sweep::Sweep),
    Adapter(adapter::Adapter),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  fadescope completions bash > ~/.local/share/bash-completion/completions/fadescope"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

fn completions(shell: clap_complete::Shell) -> Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "fadescope", &mut script);
    print(|out| out.write_all(&script)).map(|()| Verdict::Fine)
}

/// Runs the `fadescope` command with the process's arguments.
pub fn main() -> ExitCode {
    let cli =
        if cfg!(windows) { Cli::parse_from(std::env::args_os().flat_map(wildcards::expand)) } else { Cli::parse() };
    let outcome = match cli.command {
        None => cli.view.run(),
        Some(Command::Record(command)) => command.run(),
        Some(Command::Import(command)) => command.run(),
        Some(Command::Inspect(command)) => command.run(),
        Some(Command::Pose(command)) => command.run(),
        Some(Command::Diff(command)) => command.run(),
        Some(Command::Check(command)) => command.run(),
        Some(Command::Cure(command)) => command.run(),
        Some(Command::Sweep(command)) => command.run(),
        Some(Command::Adapter(command)) => command.run(),
        Some(Command::Completions { shell }) => completions(shell),
    };
    match outcome {
        Ok(verdict) => ExitCode::from(u8::from(verdict == Verdict::Found)),
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::from(2)
        }
    }
}
