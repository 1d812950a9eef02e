//! Which way a character faces, and how it turns.

use glam::DVec2;

use crate::character::motion::wrap_degrees;
use crate::trace::SLACK;

/// A turn with less than this many degrees to go is finished, so that the heading comes to rest.
const SETTLED: f64 = 1e-9;

/// A heading with its sine and cosine, which are worked out only when it changes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facing {
    degrees: f64,
    sin: f64,
    cos: f64,
}

impl Default for Facing {
    fn default() -> Self {
        Self { degrees: 0.0, sin: 0.0, cos: 1.0 }
    }
}

impl Facing {
    pub fn degrees(self) -> f64 {
        self.degrees
    }

    #[inline]
    pub fn turn_to(&mut self, degrees: f64) {
        if degrees != self.degrees {
            let (sin, cos) = libm::sincos(degrees.to_radians());
            *self = Self { degrees, sin, cos };
        }
    }

    /// A step in the character's space as one over the ground.
    #[inline]
    pub fn to_world(self, step: DVec2) -> DVec2 {
        DVec2::new(step.x * self.cos + step.y * self.sin, step.y * self.cos - step.x * self.sin)
    }

    /// A step over the ground as one in the character's space.
    #[inline]
    pub fn to_character(self, step: DVec2) -> DVec2 {
        DVec2::new(step.x * self.cos - step.y * self.sin, step.y * self.cos + step.x * self.sin)
    }
}

/// The heading after a share of the turn. `None` if it is there already.
#[inline]
pub(crate) fn turn_toward(heading: f64, target: f64, share: f64) -> Option<f64> {
    let turn = wrap_degrees(target - heading);
    let turn = if turn.abs() >= 180.0 - SLACK { 180.0 } else { turn };
    (turn.abs() > SETTLED).then(|| wrap_degrees(heading + turn * share.min(1.0)))
}
