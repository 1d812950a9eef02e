//! Vectors and headings on the ground.

use glam::{DVec2, Vec3};

/// A position's place on the ground plane, as (x, z).
pub(crate) fn on_ground(position: Vec3) -> DVec2 {
    DVec2::new(position.x.into(), position.z.into())
}

/// Turns a ground vector about +Y: 90 degrees takes +Z to +X.
pub(crate) fn turned(vector: DVec2, degrees: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    DVec2::new(vector.x * cos + vector.y * sin, vector.y * cos - vector.x * sin)
}

/// The heading of a ground vector, in degrees.
pub(crate) fn heading_of(vector: DVec2) -> f64 {
    libm::atan2(vector.x, vector.y).to_degrees()
}

/// The same angle in (-180, 180].
pub(crate) fn wrap_degrees(degrees: f64) -> f64 {
    if -180.0 < degrees && degrees <= 180.0 { degrees } else { 180.0 - (180.0 - degrees).rem_euclid(360.0) }
}
