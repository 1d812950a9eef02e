//! The bones of a human's limbs.

pub(super) const SIDES: [&str; 2] = ["left", "right"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Shoulder,
    UpperArm,
    LowerArm,
    Hand,
    UpperLeg,
    LowerLeg,
    Foot,
    Toes,
}

impl Part {
    pub const ALL: [Self; 8] = [
        Self::Shoulder,
        Self::UpperArm,
        Self::LowerArm,
        Self::Hand,
        Self::UpperLeg,
        Self::LowerLeg,
        Self::Foot,
        Self::Toes,
    ];
    /// What every humanoid has.
    pub const LIMBS: [Self; 4] = [Self::UpperArm, Self::LowerArm, Self::UpperLeg, Self::LowerLeg];

    /// Such as `left_upper_arm`.
    pub fn name(self, side: usize) -> String {
        let part = ["shoulder", "upper_arm", "lower_arm", "hand", "upper_leg", "lower_leg", "foot", "toes"];
        format!("{}_{}", SIDES[side], part[self as usize])
    }

    /// The part at a limb bone's far end.
    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1).min(Self::ALL.len() - 1)]
    }
}

/// Left and right, by [`Part`].
pub(super) type Parts = [[Option<usize>; 8]; 2];
