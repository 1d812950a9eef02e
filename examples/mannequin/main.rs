//! Writes the bundled character: `cargo run --example mannequin [OUT]`, by default to `assets/mannequin.glb`.
//! The clips that the example machines add go beside it, in `moves.glb`.
//!
//! The mannequin is 1.75 m tall, stands on y = 0 and faces +Z, with its left side toward +X. Each clip gives a
//! [`posture`] for the trunk and arms and a plan of footsteps; [`gait`] moves the feet along that plan and [`ik`] fits
//! the legs between the two, so a planted foot cannot slide.
//!
//! Lengths are in metres, times in seconds and angles in degrees. All trigonometry goes through `libm`, so the output
//! is the same to the byte on every platform.

mod body;
mod clips;
mod curve;
mod gait;
mod glb;
mod ik;
mod math;
mod mesh;
mod posture;
mod skeleton;

use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut args = std::env::args_os().skip(1);
    let out = PathBuf::from(args.next().unwrap_or_else(|| "assets/mannequin.glb".into()));
    if args.next().is_some() || out.to_string_lossy().starts_with('-') {
        eprintln!("usage: cargo run --example mannequin [OUT]");
        return ExitCode::from(2);
    }
    let files = [
        (out.with_file_name("moves.glb"), glb::encode(None, &clips::moves::all())),
        (out, glb::encode(Some(&body::build()), &clips::all())),
    ];
    for (out, bytes) in files {
        if let Err(error) = std::fs::write(&out, &bytes) {
            eprintln!("cannot write {}: {error}", out.display());
            return ExitCode::FAILURE;
        }
        println!("wrote {} ({} bytes)", out.display(), bytes.len());
    }
    ExitCode::SUCCESS
}
