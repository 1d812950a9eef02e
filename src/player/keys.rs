//! Keys, and the two axes that they steer.

use std::fmt;
use std::ops::BitOr;

/// How much a smoothed axis moves in a second.
const AXIS_RATE: f64 = 3.0;
/// Each key's name, by its bit: the built-in player's, and then, sorted, those that only a machine reads.
#[rustfmt::skip]
const NAMES: [&str; 58] = [
    "W", "A", "S", "D", "Shift", "T", "Space",
    "B", "C", "Digit0", "Digit1", "Digit2", "Digit3", "Digit4", "Digit5", "Digit6", "Digit7", "Digit8", "Digit9",
    "E", "F", "G", "H", "I", "J", "K", "L", "M", "Mouse1", "Mouse2", "Mouse3", "N", "O", "P",
    "PadDown", "PadEast", "PadL1", "PadL2", "PadL3", "PadLeft", "PadNorth", "PadR1", "PadR2", "PadR3", "PadRight",
    "PadSelect", "PadSouth", "PadStart", "PadUp", "PadWest", "Q", "R", "Tab", "U", "V", "X", "Y", "Z",
];

/// One tick's input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// The held keys.
    pub keys: Keys,
    /// In degrees; at 0 the camera looks along +Z.
    pub camera_yaw: f64,
    /// A gamepad's stick, to the right and forward, which only a machine reads.
    pub(crate) stick: [f64; 2],
}

impl From<Keys> for Controls {
    fn from(keys: Keys) -> Self {
        Self { keys, ..Self::default() }
    }
}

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

    /// The keys above, which are all that the built-in player reads.
    pub(crate) const BUILT_IN: Self = Self(2 * Self::SPACE.0 - 1);
    /// Every key that has a name, mouse and gamepad included.
    pub(crate) const ALL: Self = Self((1 << NAMES.len()) - 1);

    /// Whether all of `keys` are held.
    pub(crate) fn contains(self, keys: Self) -> bool {
        self.0 & keys.0 == keys.0
    }

    /// A bit for each of [`Self::ALL`], in the order of their names.
    pub(crate) fn bits(self) -> u64 {
        self.0
    }

    /// Each key of the set, with its name.
    pub(crate) fn with_names(self) -> impl Iterator<Item = (&'static str, Self)> + Clone {
        NAMES
            .into_iter()
            .enumerate()
            .map(|(bit, name)| (name, Self(1 << bit)))
            .filter(move |(_, key)| self.contains(*key))
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        NAMES.iter().position(|known| *known == name).map(|bit| Self(1 << bit))
    }

    /// Each key of the set.
    pub(crate) fn each(self) -> impl Iterator<Item = Self> + Clone {
        self.with_names().map(|(_, key)| key)
    }

    /// The keys that are in both sets.
    pub(crate) fn within(self, keys: Self) -> Self {
        Self(self.0 & keys.0)
    }

    pub(crate) fn without(self, keys: Self) -> Self {
        Self(self.0 & !keys.0)
    }

    /// The keys that are in one set and not in the other.
    pub(crate) fn changed(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }

    pub(crate) fn names(self) -> impl Iterator<Item = &'static str> + Clone {
        self.with_names().map(|(name, _)| name)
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
    /// The last direction that was worked out.
    direction: f64,
    /// The horizontal and vertical axes that it is for.
    direction_of: [f64; 2],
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
        let axes = [self.horizontal, self.vertical];
        if std::mem::replace(&mut self.direction_of, axes) != axes {
            self.direction = libm::atan2(-self.horizontal, self.vertical).to_degrees();
        }
        self.direction
    }
}
