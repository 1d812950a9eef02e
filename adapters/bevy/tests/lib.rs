//! Stands in for the `bevy` crate, which only renames these, so that the two files build here as they do in a game.

extern crate self as bevy;

pub use {
    bevy_animation as animation, bevy_app as app, bevy_asset as asset, bevy_camera as camera, bevy_ecs as ecs,
    bevy_gltf as gltf, bevy_math as math, bevy_mesh as mesh, bevy_reflect as reflect, bevy_time as time,
    bevy_transform as transform,
};

#[path = "../fadescope.rs"]
pub mod fadescope;

#[path = "../smoother.rs"]
pub mod smoother;
