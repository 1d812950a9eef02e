//! From a game's axes and unit to fadescope's.

use glam::{DQuat, DVec3, DVec4};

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
