//! The range and unit of every number in a setup. The parser and the viewer's controls both read them here.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Limits {
    pub min: f64,
    pub max: f64,
    /// With a leading space, or empty.
    pub unit: &'static str,
}

impl Limits {
    pub const RATE: Self = Self::new(1.0, 1000.0, " Hz");
    pub const PLAYBACK: Self = Self::new(0.01, 100.0, "×");
    pub const DURATION: Self = Self::new(0.0, 60.0, " s");
    pub const FRACTION: Self = Self::new(0.0, 1.0, "");
    pub const PER_SECOND: Self = Self::new(0.0, 1000.0, " /s");
    pub const SCALE: Self = Self::new(1e-6, 1e6, "×");
    pub const ANGLE: Self = Self::new(-360.0, 360.0, "°");
    pub const SPEED: Self = Self::new(0.0, 1000.0, " m/s");
    pub const DISTANCE: Self = Self::new(0.0, 1000.0, " m");
    pub const CLIP_TIME: Self = Self::new(-1e6, 1e6, " s");
    pub const ANY: Self = Self::new(-1e12, 1e12, "");
    pub const LAPS: Self = Self::new(0.0, 100.0, "");
    pub const CLIP_LENGTH: Self = Self::new(0.0, 1e5, " s");
    pub const BEZIER_Y: Self = Self::new(-100.0, 100.0, "");

    const fn new(min: f64, max: f64, unit: &'static str) -> Self {
        Self { min, max, unit }
    }

    pub fn check(self, value: f64) -> Result<f64, String> {
        if (self.min..=self.max).contains(&value) {
            // Adding 0 turns -0 into 0.
            Ok(value + 0.0)
        } else {
            Err(format!("{value} is out of range; it must be from {} to {}{}", self.min, self.max, self.unit))
        }
    }
}
