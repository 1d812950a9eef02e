//! How a mixer goes from one node to the next.

/// How the new node's weight follows the fade's progress.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Curve {
    /// p
    #[default]
    Linear,
    /// 3p² − 2p³
    Smoothstep,
    /// p²
    EaseIn,
    /// 1 − (1 − p)²
    EaseOut,
    /// `[x1, y1, x2, y2]` of a timing curve as in CSS, clamped to 0..1.
    Bezier([f64; 4]),
}

impl Curve {
    pub(crate) const NAMED: [(&str, Self); 4] = [
        ("linear", Self::Linear),
        ("smoothstep", Self::Smoothstep),
        ("ease-in", Self::EaseIn),
        ("ease-out", Self::EaseOut),
    ];

    /// The weight at a progress from 0 to 1.
    pub(crate) fn weight(&self, progress: f64) -> f64 {
        let p = progress;
        let weight = match *self {
            _ if p <= 0.0 || p >= 1.0 => p,
            Self::Linear => p,
            Self::Smoothstep => p * p * (3.0 - 2.0 * p),
            Self::EaseIn => p * p,
            Self::EaseOut => 1.0 - (1.0 - p) * (1.0 - p),
            Self::Bezier([x1, y1, x2, y2]) => bezier(y1, y2, solve_bezier(x1, x2, p)),
        };
        weight.clamp(0.0, 1.0)
    }

    /// The control points of the Bézier curve that is exactly this one.
    pub(crate) fn control_points(&self) -> [f64; 4] {
        let (third, two_thirds) = (1.0 / 3.0, 2.0 / 3.0);
        match *self {
            Self::Linear => [third, third, two_thirds, two_thirds],
            Self::Smoothstep => [third, 0.0, two_thirds, 1.0],
            Self::EaseIn => [third, 0.0, two_thirds, third],
            Self::EaseOut => [third, two_thirds, two_thirds, 1.0],
            Self::Bezier(points) => points,
        }
    }

    pub(crate) fn name(&self) -> &'static str {
        Self::NAMED.iter().find(|(_, curve)| curve == self).map_or("Bézier", |(name, _)| name)
    }
}

fn bezier(a: f64, b: f64, t: f64) -> f64 {
    let u = 1.0 - t;
    (3.0 * u * u * t) * a + (3.0 * u * t * t) * b + t * t * t
}

/// Newton's method, falling back on bisection where the curve is flat.
fn solve_bezier(a: f64, b: f64, x: f64) -> f64 {
    let (mut low, mut high, mut t) = (0.0, 1.0, x);
    for _ in 0..64 {
        let error = bezier(a, b, t) - x;
        if error.abs() < 1e-14 {
            break;
        }
        *(if error < 0.0 { &mut low } else { &mut high }) = t;
        let u = 1.0 - t;
        let newton = t - error / (3.0 * (u * u * a + 2.0 * u * t * (b - a) + t * t * (1.0 - b)));
        t = if low < newton && newton < high { newton } else { (low + high) / 2.0 };
    }
    t
}

/// What the outgoing port holds when a switch comes while a fade is running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Interrupt {
    /// The node that was fading in, its weight jumping to 1: the classic pop.
    #[default]
    Restart,
    /// The last output pose, still.
    Freeze,
    /// The last output pose, moving on at its last velocity, which decays.
    Extrapolate,
}

impl Interrupt {
    pub(crate) const NAMED: [(&str, Self); 3] =
        [("restart", Self::Restart), ("freeze", Self::Freeze), ("extrapolate", Self::Extrapolate)];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

/// How the pose gets from one node to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Blend {
    /// Both nodes play, and their weights cross.
    #[default]
    Crossfade,
    /// The new node has all the weight at once. Its difference from the last pose, with its velocity, dies away.
    Inertial,
}

impl Blend {
    pub(crate) const NAMED: [(&str, Self); 2] = [("crossfade", Self::Crossfade), ("inertial", Self::Inertial)];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

/// How one switch is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fade {
    /// In seconds. One tick or less is a hard cut.
    pub duration: f64,
    /// The weight by progress.
    pub curve: Curve,
    /// What to do if another fade is running.
    pub(crate) interrupt: Interrupt,
    /// The seconds in which an extrapolated pose loses half its velocity.
    pub(crate) half_life: f64,
    /// The new node's normalized time.
    pub start: f64,
    /// An inertial blend takes no notice of `curve`, `interrupt` and `half_life`.
    pub(crate) blend: Blend,
}

impl Default for Fade {
    fn default() -> Self {
        Self {
            duration: 0.25,
            curve: Curve::Linear,
            interrupt: Interrupt::Restart,
            half_life: 0.1,
            start: 0.0,
            blend: Blend::Crossfade,
        }
    }
}

impl Fade {
    /// Whether its first step, of so many seconds, is clearly larger than an eased fade's.
    pub(crate) fn starts_abruptly(&self, step: f64) -> bool {
        !self.is_inertial()
            && Curve::Smoothstep.weight(step / self.duration) < 0.75 * self.curve.weight(step / self.duration)
    }

    /// A hard cut is not.
    pub(crate) fn is_inertial(&self) -> bool {
        self.blend == Blend::Inertial && self.duration > 0.0
    }

    /// The share of an inertial blend's first difference that is left after so many seconds.
    pub(crate) fn left_after(&self, seconds: f64) -> f64 {
        let p = (seconds / self.duration).clamp(0.0, 1.0);
        1.0 - p * p * p * (10.0 - 15.0 * p + 6.0 * p * p)
    }
}
