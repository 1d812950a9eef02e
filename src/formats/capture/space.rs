//! From a game's axes and unit to fadescope's.

use glam::{Affine3A, DQuat, DVec3, DVec4, Mat3, Quat, Vec3};

/// In metres. Further out, single precision could not draw a character.
const FURTHEST: f64 = 1e9;

#[derive(Clone, Copy, Debug)]
pub(super) struct Space {
    pub is_left_handed: bool,
    pub is_z_up: bool,
    /// Metres in one of the game's units.
    pub unit: f64,
}

impl Space {
    fn vector(&self, [x, y, z]: [f64; 3]) -> DVec3 {
        match (self.is_left_handed, self.is_z_up) {
            (false, false) => DVec3::new(x, y, z),
            (true, false) => DVec3::new(-x, y, z),
            (false, true) => DVec3::new(x, z, -y),
            (true, true) => DVec3::new(x, z, y),
        }
    }

    pub fn point(&self, at: Vec3) -> Vec3 {
        (self.vector(at.as_dvec3().to_array()) * self.unit).as_vec3()
    }

    pub fn rotation(&self, turn: Quat) -> Quat {
        let axis = self.vector(turn.xyz().as_dvec3().to_array()) * self.angle(1.0);
        Quat::from_vec4(axis.as_vec3().extend(turn.w))
    }

    pub fn scale(&self, scale: Vec3) -> Vec3 {
        if self.is_z_up { Vec3::new(scale.x, scale.z, scale.y) } else { scale }
    }

    pub fn matrix(&self, matrix: Affine3A) -> Affine3A {
        let [x, y, z] = DVec3::AXES.map(|axis| self.vector(axis.to_array()).as_vec3());
        let axes = Mat3::from_cols(x, y, z);
        let turned = axes * Mat3::from(matrix.matrix3) * axes.transpose();
        Affine3A::from_mat3_translation(turned, self.point(matrix.translation.into()))
    }

    /// A mirror reverses each turn.
    pub fn angle(&self, angle: f64) -> f64 {
        if self.is_left_handed { 0.0 - angle } else { angle }
    }

    /// Seven numbers: a position, then a rotation.
    pub fn transform(&self, numbers: &[f64]) -> Result<(DVec3, DQuat), &'static str> {
        let at = self.vector([numbers[0], numbers[1], numbers[2]]) * self.unit;
        let turn = (self.vector([numbers[3], numbers[4], numbers[5]]) * self.angle(1.0)).extend(numbers[6]);
        match DVec4::try_normalize(turn) {
            _ if at.abs().max_element() > FURTHEST => Err("its position is over a million kilometres away"),
            Some(turn) => Ok((at, DQuat::from_vec4(turn))),
            None => Err("its last four numbers are no rotation; one that does not turn is 0,0,0,1"),
        }
    }
}
