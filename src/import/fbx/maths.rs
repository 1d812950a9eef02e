//! From ufbx's types to glam's.

use glam::{Affine3A, DQuat, DVec3, Vec3};

pub(super) fn vector(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

pub(super) fn rotation(rotation: ufbx::Quat) -> DQuat {
    DQuat::from_xyzw(rotation.x, rotation.y, rotation.z, rotation.w)
}

pub(super) fn affine(m: &ufbx::Matrix) -> Affine3A {
    let columns = [[m.m00, m.m10, m.m20], [m.m01, m.m11, m.m21], [m.m02, m.m12, m.m22], [m.m03, m.m13, m.m23]];
    let [x, y, z, w] = columns.map(|column| Vec3::from(column.map(|number| number as f32)).into());
    Affine3A::from_cols(x, y, z, w)
}
