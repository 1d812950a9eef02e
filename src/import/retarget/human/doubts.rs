//! Signs that the wrong joints were taken for a humanoid's bones.

use super::figure::Figure;
use crate::files::file_name;
use crate::import::Model;
use crate::import::humanoid::{Part, is_below};
use crate::import::oddities::{Oddities, Oddity};

/// The two bones of a limb differ in length by less than this factor, even on a cartoon.
const MOST_BONE_RATIO: f32 = 3.0;
/// And a bone from its twin on the other side by less than this one.
const MOST_SIDE_RATIO: f32 = 1.3;

pub(super) fn note(figure: &Figure, model: &Model, oddities: &mut Oddities) {
    let bones = &figure.bones;
    if bones.is_by_shape {
        oddities.note(Oddity::BonesByShape, &file_name(&model.files.path));
    }
    let differ = |a: f32, b: f32, most: f32| a.max(b) > most * a.min(b);
    for (side, upper) in [0, 1].into_iter().flat_map(|side| [(side, Part::UpperArm), (side, Part::UpperLeg)]) {
        let (length, lower) = (|side, part| figure.bone(side, part).length(), upper.next());
        let has_end = bones.part(side, lower.next()).is_some();
        if !is_below(figure.skeleton, bones.limb(side, lower), bones.limb(side, upper))
            || differ(length(side, upper), length(1 - side, upper), MOST_SIDE_RATIO)
            || (has_end && differ(length(side, upper), length(side, lower), MOST_BONE_RATIO))
        {
            oddities.note(Oddity::OddLimb, &figure.skeleton.nodes[bones.limb(side, upper)].name);
        }
    }
}

/// For the character: a limb may be turned just as the source's is, and show nothing.
pub(super) fn note_still_skin(character: &Figure, oddities: &mut Oddities) {
    for node in &character.bones.limbs_without_skin {
        oddities.note(Oddity::LimbWithoutSkin, &character.skeleton.nodes[*node].name);
    }
}
