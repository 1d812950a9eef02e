//! Where a captured person's limbs are, in one pose and over the clip.

use glam::{Mat3, Quat, Vec3};

use crate::import::humanoid::{Humanoid, Part, Placed};
use crate::rig::Rig;
use crate::rig::pose::reference::PlainPose;

const MOST_FRAMES: usize = 240;
/// Directions agree if the cosine between them is above this.
const ALIGNED: f32 = 0.9;

/// Times that are spread evenly over the clip, from its first frame to its last.
pub(super) fn times(rig: &Rig) -> impl Iterator<Item = f64> {
    let clip = &rig.clips[0];
    let count = clip.channels.first().map_or(1, |channel| channel.times.len()).min(MOST_FRAMES);
    (0..count).map(move |step| clip.end * step as f64 / (count - 1).max(1) as f64)
}

pub(super) fn poses(rig: &Rig) -> impl Iterator<Item = PlainPose> {
    times(rig).map(|time| PlainPose::sample(&rig.skeleton, &rig.clips[0], time))
}

pub(super) fn outlines(rig: &Rig, human: &Humanoid) -> Vec<Outline> {
    poses(rig).map(|pose| Outline::of(human, &Placed::of(&rig.skeleton, &pose))).collect()
}

/// The node at the far end of a shin.
pub(super) fn ankle(human: &Humanoid, side: usize) -> usize {
    human.part(side, Part::Foot).unwrap_or(human.limb(side, Part::LowerLeg))
}

pub(super) struct Outline {
    /// Halfway between the thighs.
    pub pelvis: Vec3,
    /// From the right thigh to the left, of unit length.
    pub left: Vec3,
    /// From the pelvis to the shoulders, of unit length.
    pub up: Vec3,
    pub ankles: [Vec3; 2],
    pub leg_length: f32,
}

impl Outline {
    pub fn of(human: &Humanoid, placed: &Placed) -> Self {
        let at = |side: usize, part: Part| placed.at(human.limb(side, part));
        let (pelvis, ankles) = (human.middle(Part::UpperLeg, placed), [0, 1].map(|side| placed.at(ankle(human, side))));
        let knee = at(0, Part::LowerLeg);
        Self {
            pelvis,
            left: (at(0, Part::UpperLeg) - at(1, Part::UpperLeg)).normalize_or_zero(),
            up: (human.middle(Part::UpperArm, placed) - pelvis).normalize_or_zero(),
            ankles,
            leg_length: at(0, Part::UpperLeg).distance(knee) + knee.distance(ankles[0]),
        }
    }

    /// Where the hips face on the floor. It is short if they face up or down.
    pub fn ahead(&self) -> Vec3 {
        self.left.cross(Vec3::Y)
    }
}

/// The turn that takes `up` to +Y, and `left` as near to +X as it can.
pub(super) fn upright(left: Vec3, up: Vec3) -> Option<Quat> {
    let up = up.try_normalize()?;
    let ahead = left.cross(up).try_normalize()?;
    Some(Quat::from_mat3(&Mat3::from_cols(up.cross(ahead), up, ahead)).inverse().normalize())
}

/// The quarter turns that stand the offsets' pose up to face +Z. `None` unless that is a T, an A or an I pose: where
/// each joint has axes of its own, the offsets alone make a heap.
pub(super) fn upright_offsets(rig: &Rig, human: &Humanoid) -> Option<Quat> {
    let placed = Placed::of(&rig.skeleton, &PlainPose::rest(&rig.skeleton));
    let outline = Outline::of(human, &placed);
    let axis = |direction: Vec3| {
        Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).find(|axis| axis.dot(direction) > ALIGNED)
    };
    let (left, up) = (axis(outline.left)?, axis(outline.up)?);
    let bone = |from: usize, to: usize| (placed.at(to) - placed.at(from)).normalize_or_zero();
    let [arms, thighs] = [Part::UpperArm, Part::UpperLeg]
        .map(|part| [0, 1].map(|side| bone(human.limb(side, part), human.limb(side, part.next()))));
    let toes = human.part(0, Part::Toes).map(|toes| bone(ankle(human, 0), toes));
    let stands = thighs.iter().all(|thigh| thigh.dot(up) < -0.8)
        && arms[0].reflect(left).dot(arms[1]) > ALIGNED
        && arms[0].dot(up) < 0.5
        && toes.is_none_or(|toes| toes.dot(left.cross(up)) > 0.3);
    upright(left, up).filter(|_| stands)
}
