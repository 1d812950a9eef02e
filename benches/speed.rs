//! Timings. The workloads need private items, so they are in `src/bench`.

/// As in the command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    fadescope::bench::speed(env!("CARGO_BIN_EXE_fadescope").as_ref())
}
