//! The `fadescope` command.

fn main() -> std::process::ExitCode {
    fadescope::main()
}
