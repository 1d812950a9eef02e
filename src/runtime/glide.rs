//! An offset that comes to rest at 0 by a deadline, with the least jerk. It may be moved or given more time on the way.

use super::glam::Vec4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Glide {
    pub offset: Vec4,
    velocity: Vec4,
    acceleration: Vec4,
}

/// One frame of any glide with the same deadline: each new value from the three old ones.
#[derive(Clone, Copy)]
pub(super) struct Stride([[f32; 3]; 3]);

impl Stride {
    /// The quintic that ends at rest in `left` seconds, and its two derivatives, after `seconds`.
    pub fn new(seconds: f32, left: f32) -> Self {
        if seconds >= left {
            return Self([[0.0; 3]; 3]);
        }
        let (t, p) = (left, seconds / left);
        let q = 1.0 - p;
        let (q2, q3) = (q * q, q * q * q);
        Self([
            [q3 * (1.0 + 3.0 * p + 6.0 * p * p), q3 * p * (1.0 + 3.0 * p) * t, q3 * p * p * t * t / 2.0],
            [-30.0 * p * p * q2 / t, q2 * (1.0 + 2.0 * p - 15.0 * p * p), q2 * p * (1.0 - 2.5 * p) * t],
            [
                -60.0 * p * q * (1.0 - 2.0 * p) / (t * t),
                -12.0 * p * q * (3.0 - 5.0 * p) / t,
                q * (1.0 - 8.0 * p + 10.0 * p * p),
            ],
        ])
    }
}

impl Glide {
    #[inline]
    pub fn advance(&mut self, Stride(rows): &Stride) {
        let next = |[x, v, a]: [f32; 3]| self.offset * x + self.velocity * v + self.acceleration * a;
        *self = Self { offset: next(rows[0]), velocity: next(rows[1]), acceleration: next(rows[2]) };
    }
}

/// The share that is left after so many time constants. It is near to the exponential, and alike on every system.
pub(super) fn decay(spans: f32) -> f32 {
    1.0 / (1.0 + spans + 0.5 * spans * spans)
}

/// A value that has followed another for so many time constants. It arrives, where an exponential never would.
pub(super) fn ease(from: f32, to: f32, spans: f32) -> f32 {
    let left = (from - to) * decay(spans);
    if left.abs() < 1e-6 { to } else { to + left }
}

/// It goes smoothly from 0 to 1 as the value goes from one bound to the other.
pub(super) fn ramp(value: f32, from: f32, to: f32) -> f32 {
    let share = ((value - from) * (to - from).recip()).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
