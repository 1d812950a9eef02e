//! Rotations in degrees, and the waves that cyclic motion is made of.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

/// A turn about +X: positive tips the top forward, and the toes down.
pub fn pitch(degrees: f64) -> DQuat {
    DQuat::from_rotation_x(degrees.to_radians())
}

/// A turn about +Y: positive looks to the character's left.
pub fn yaw(degrees: f64) -> DQuat {
    DQuat::from_rotation_y(degrees.to_radians())
}

/// A turn about +Z: positive raises the left side.
pub fn roll(degrees: f64) -> DQuat {
    DQuat::from_rotation_z(degrees.to_radians())
}

/// The rotation for (pitch, yaw, roll).
pub fn turn(angles: DVec3) -> DQuat {
    yaw(angles.y) * pitch(angles.x) * roll(angles.z)
}

/// A sine with a period of 1.
pub fn sine(cycles: f64) -> f64 {
    libm::sin(TAU * cycles)
}

/// A cosine with a period of 1: `cosine(phase - peak)` is highest at `peak`.
pub fn cosine(cycles: f64) -> f64 {
    libm::cos(TAU * cycles)
}

pub fn lerp(a: f64, b: f64, share: f64) -> f64 {
    a * (1.0 - share) + b * share
}

/// Eases from 0 at `from` to 1 at `to`.
pub fn ease(from: f64, to: f64, x: f64) -> f64 {
    let u = ((x - from) / (to - from)).clamp(0.0, 1.0);
    u * u * (3.0 - 2.0 * u)
}
