//! Timings. The workloads need private items, so they are in `src/bench`.

fn main() -> std::process::ExitCode {
    fadescope::bench::speed(env!("CARGO_BIN_EXE_fadescope").as_ref())
}
