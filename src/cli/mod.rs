//! The subcommands and their reports. Results go to standard output, and all else to standard error.

mod check;
mod diff;
mod inspect;
mod pose;
mod record;
mod sweep;
mod view;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueHint};

use crate::error::{Error, Result};
use crate::session::open::{Opened, Sources};
use crate::setup::Role;
use crate::sim::Plan;

const EXAMPLES: &str = "Examples:
  fadescope                                       drive the bundled character
  fadescope hero.glb run_stop.glb                 drive yours, with a clip from another file
  fadescope record --input stop.keys -o stop.csv  play a script with no window
  fadescope check hero.toml --json                list pops and foot slides, for CI
  fadescope sweep hero.glb -o hero.toml           find good settings for each transition

Exit status: 0 fine; 1 `diff` found a difference or `check` a fault; 2 bad usage or a bad file.";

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
    Inspect(inspect::Inspect),
    Pose(pose::Pose),
    Diff(diff::Diff),
    Check(check::Check),
    Sweep(sweep::Sweep),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  fadescope completions bash > ~/.local/share/bash-completion/completions/fadescope"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// What every command opens.
#[derive(Args)]
struct Files {
    /// glTF models (.glb, .gltf, .vrm), one setup (.toml) and one recording (.fade); with none, the bundled character
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
    /// Change a setting, such as fade.duration=0.1; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
}

impl Files {
    fn sources(self, input: Option<PathBuf>) -> Sources {
        Sources { files: self.files, assignments: self.assignments, input }
    }

    /// Opens them for a command that needs the models, and prints the warnings that are not the models' own.
    fn open(self, input: Option<PathBuf>) -> Result<Opened> {
        let opened = self.open_or_stored(input)?;
        match (&opened.stored, &opened.recording) {
            (Some(stored), Some(path)) if stored.models_missing => {
                Err(Error::new("this command needs the recording's models; name them after it").in_file(path))
            }
            _ => Ok(opened),
        }
    }

    /// As `open`, for a command that can make do with a recording's stored trace.
    fn open_or_stored(self, input: Option<PathBuf>) -> Result<Opened> {
        let opened = self.sources(input).open(&|_| {})?;
        warn(&opened.warnings);
        if let Some((path, _)) = &opened.table {
            return Err(
                Error::new("this command reads no CSV trace; to replay its keys, give it as --input").in_file(path)
            );
        }
        Ok(opened)
    }
}

/// How a command that ran to its end came out.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Fine,
    /// A difference or a fault.
    Found,
}

fn warn(warnings: &[String]) {
    for warning in warnings {
        let _ = writeln!(io::stderr(), "warning: {warning}");
    }
}

/// Says what a check or a sweep of this plan cannot see.
fn warn_of_gaps(plan: &Plan) {
    warn(&plan.surprises());
    let missing = [(Role::Idle, plan.bound(Role::Idle).is_none()), (Role::Walk, plan.roles.no_gait)];
    missing.into_iter().filter(|role| role.1).for_each(|(role, _)| warn(&[plan.explain_role(role)]));
    if plan.feet.feet.is_empty() {
        warn(&["no feet were found, so foot slides are not measured; set character.feet".to_owned()]);
    }
}

/// Writes to standard output. A reader that stops early, as `head` does, is no error.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

fn print_json(value: &serde_json::Value) -> Result<()> {
    print(|out| writeln!(out, "{value:#}"))
}

fn completions(shell: clap_complete::Shell) -> Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "fadescope", &mut script);
    print(|out| out.write_all(&script)).map(|()| Verdict::Fine)
}

/// Runs the `fadescope` command with the process's arguments.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        None => cli.view.run(),
        Some(Command::Record(command)) => command.run(),
        Some(Command::Inspect(command)) => command.run(),
        Some(Command::Pose(command)) => command.run(),
        Some(Command::Diff(command)) => command.run(),
        Some(Command::Check(command)) => command.run(),
        Some(Command::Sweep(command)) => command.run(),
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
