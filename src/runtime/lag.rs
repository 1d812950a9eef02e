//! An offset that takes up each change of velocity and hands it on over a few frames, which rounds off every corner.
//!
//! It is a critically damped spring, whose damper works against the motion's recent course. So it begins with no jolt,
//! and then trails the motion. Carrying the old velocity for a whole glide would throw a fast limb wide.

use super::glam::Vec4;

/// The course is that of the last so many time constants.
const COURSE: f32 = 20.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Lag {
    pub offset: Vec4,
    velocity: Vec4,
    /// The course's velocity, less the motion's.
    drift: Vec4,
}

/// One frame of any lag with the same time constant.
#[derive(Clone, Copy)]
pub(super) struct Spring {
    seconds: f32,
    /// What the offset, the velocity and the drift each give to the new velocity.
    shares: [f32; 3],
    drift_kept: f32,
}

impl Spring {
    /// With a time constant of 0, every offset ends.
    pub fn new(seconds: f32, time_constant: f32) -> Self {
        let (span, course) = (time_constant + seconds, COURSE * time_constant);
        let shares = [-seconds, time_constant * time_constant, 2.0 * time_constant * seconds];
        Self { seconds, shares: shares.map(|share| share / (span * span)), drift_kept: course / (course + seconds) }
    }
}

impl Lag {
    /// `change` is that of the motion's velocity on this frame.
    #[inline]
    pub fn follow(&mut self, change: Vec4, &Spring { seconds, shares, drift_kept }: &Spring) {
        let drift = self.drift - change;
        self.velocity = self.offset * shares[0] + (self.velocity - change) * shares[1] + drift * shares[2];
        self.offset += self.velocity * seconds;
        self.drift = drift * drift_kept;
    }
}
