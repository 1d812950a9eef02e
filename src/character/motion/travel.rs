//! Vectors and headings on the ground, and a clip's travel over it.

use glam::{DVec2, Vec3};

/// How far a clip has carried the character over the ground, as (x, z), by phase. Empty for a clip that stays put.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Travel {
    /// Rising from 0 to 1.
    phases: Vec<f64>,
    offsets: Vec<DVec2>,
}

impl Travel {
    /// Joins (phase, offset) knots, which run from phase 0 to 1, with straight lines.
    pub fn through(knots: impl IntoIterator<Item = (f64, DVec2)>) -> Self {
        let mut knots: Vec<_> = knots.into_iter().collect();
        knots.dedup_by(|(later, _), (earlier, _)| later <= earlier);
        let (phases, offsets) = knots.into_iter().unzip();
        Self { phases, offsets }
    }

    pub fn steady(per_lap: DVec2) -> Self {
        if per_lap == DVec2::ZERO { Self::default() } else { Self::through([(0.0, DVec2::ZERO), (1.0, per_lap)]) }
    }

    pub fn is_still(&self) -> bool {
        self.phases.len() < 2
    }

    pub fn per_lap(&self) -> DVec2 {
        self.offsets.last().copied().unwrap_or_default()
    }

    pub fn map(&self, change: impl Fn(DVec2) -> DVec2) -> Self {
        Self { phases: self.phases.clone(), offsets: self.offsets.iter().copied().map(change).collect() }
    }

    /// The offset at a normalized time, which may be past 1 or below 0.
    #[inline(always)]
    pub fn at(&self, time: f64, looping: bool) -> DVec2 {
        if self.is_still() {
            return DVec2::ZERO;
        }
        let laps = if looping { whole_laps(time) } else { 0.0 };
        let phase = (time - laps).clamp(0.0, 1.0);
        let next = self.knot_after(phase);
        let fraction = (phase - self.phases[next - 1]) / (self.phases[next] - self.phases[next - 1]);
        self.per_lap() * laps + self.offsets[next - 1].lerp(self.offsets[next], fraction)
    }

    #[inline(always)]
    fn knot_after(&self, phase: f64) -> usize {
        let last = self.phases.len() - 1;
        if last == 1 {
            return 1;
        }
        // Most clips are keyed evenly, so the first guess is right.
        let guess = ((phase * f64::from(last as u32)) as u32 as usize + 1).min(last);
        if self.phases[guess - 1] <= phase && phase <= self.phases[guess] {
            guess
        } else {
            self.phases.partition_point(|&knot| knot <= phase).clamp(1, last)
        }
    }
}

/// Rounds down. This is far cheaper than `floor` without SSE4.
#[inline(always)]
pub(crate) fn whole_laps(time: f64) -> f64 {
    let whole = (time as i64) as f64;
    if whole > time { whole - 1.0 } else { whole }
}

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
