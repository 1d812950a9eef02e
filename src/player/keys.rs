use std::fmt;
use std::ops::BitOr;

/// How much a smoothed axis moves in a second.
const AXIS_RATE: f64 = 3.0;
/// The keys that only a machine reads, sorted.
const FURTHER: &str = "B C Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9 E F G H I J K L M \
    Mouse1 Mouse2 Mouse3 N O P PadDown PadEast PadL1 PadL2 PadL3 PadLeft PadNorth PadR1 PadR2 PadR3 PadRight \
    PadSelect PadSouth PadStart PadUp PadWest Q R Tab U V X Y Z";

/// A set of held keys, joined with `|`. It prints as in a trace: `W Shift`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keys(u64);

impl Keys {
    /// No keys.
    pub const NONE: Self = Self(0);
    /// Away from the camera.
    pub const W: Self = Self(1);
    /// Left.
    pub const A: Self = Self(2);
    /// Toward the camera.
    pub const S: Self = Self(4);
    /// Right.
    pub const D: Self = Self(8);
    /// Run.
    pub const SHIFT: Self = Self(16);
    /// Walk on the spot.
    pub const T: Self = Self(32);
    /// Jump.
    pub const SPACE: Self = Self(64);

    pub(crate) const NAMED: [(&str, Self); 7] = [
        ("W", Self::W),
        ("A", Self::A),
        ("S", Self::S),
        ("D", Self::D),
        ("Shift", Self::SHIFT),
        ("T", Self::T),
        ("Space", Self::SPACE),
    ];

    /// Whether all of `keys` are held.
    pub fn contains(self, keys: Self) -> bool {
        self.0 & keys.0 == keys.0
    }

    /// A bit for each of [`Self::NAMED`], in that order.
    pub(crate) fn bits(self) -> u8 {
        self.0 as u8 & 127
    }

    /// A bit for each of [`Self::all`].
    pub(crate) fn all_bits(self) -> u64 {
        self.0
    }

    /// Every key that a machine knows.
    pub(crate) fn all() -> impl Iterator<Item = (&'static str, Self)> + Clone {
        Self::NAMED.into_iter().chain(FURTHER.split(' ').zip((Self::NAMED.len()..).map(|bit| Self(1 << bit))))
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::all().find(|key| key.0 == name).map(|key| key.1)
    }

    /// Each key of the set.
    pub(crate) fn each(self) -> impl Iterator<Item = Self> + Clone {
        (0..64).map(|bit| Self(1 << bit)).filter(move |key| self.contains(*key))
    }

    /// Bits for other keys are dropped.
    pub(crate) fn from_bits(bits: u64) -> Self {
        Self(bits & 127)
    }

    pub(crate) fn without(self, keys: Self) -> Self {
        Self(self.0 & !keys.0)
    }

    /// The keys that are in one set and not in the other.
    pub(crate) fn changed(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }

    pub(crate) fn names(self) -> impl Iterator<Item = &'static str> {
        Self::all().filter(move |(_, key)| self.contains(*key)).map(|(name, _)| name)
    }

    fn axis(self, positive: Self, negative: Self) -> f64 {
        f64::from(i8::from(self.contains(positive)) - i8::from(self.contains(negative)))
    }

    pub(crate) fn moving(self) -> bool {
        self.contains(Self::W) != self.contains(Self::S) || self.contains(Self::D) != self.contains(Self::A)
    }
}

impl BitOr for Keys {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Display for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.names().enumerate().try_for_each(|(index, name)| write!(f, "{}{name}", if index > 0 { " " } else { "" }))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Axes {
    pub vertical: f64,
    pub horizontal: f64,
    space_held: bool,
    /// The last direction worked out, and the axes it was for.
    known_direction: ((f64, f64), f64),
}

impl Axes {
    /// Returns whether Space went down.
    pub fn update(&mut self, keys: Keys, dt: f64) -> bool {
        let smooth = |value: f64, raw: f64| {
            let value = if value * raw < 0.0 { 0.0 } else { value };
            if value < raw { (value + AXIS_RATE * dt).min(raw) } else { (value - AXIS_RATE * dt).max(raw) }
        };
        self.vertical = smooth(self.vertical, keys.axis(Keys::W, Keys::S));
        self.horizontal = smooth(self.horizontal, keys.axis(Keys::D, Keys::A));
        let was_held = std::mem::replace(&mut self.space_held, keys.contains(Keys::SPACE));
        self.space_held && !was_held
    }

    /// The heading that the axes ask for, in degrees from the camera's.
    pub fn direction(&mut self) -> f64 {
        let axes = (self.horizontal, self.vertical);
        if self.known_direction.0 != axes {
            self.known_direction = (axes, libm::atan2(-self.horizontal, self.vertical).to_degrees());
        }
        self.known_direction.1
    }
}
