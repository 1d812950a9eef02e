//! The legs, and two-bone IK. It only turns joints, about a knee's own hinge, so no bone stretches and no knee flips.

use super::glam::{Affine3A, Mat3A, Quat, Vec2, Vec3, Vec3A, Vec4};
use super::glide::ramp;

/// A leg is straightened to this share of its length, unless its clip goes further.
const REACH: f32 = 0.98;

/// A foot that is or would be within this share of its leg from the hip is moved ever less, or the leg would swing right round.
const TUCKED: f32 = 0.7;
/// A knee is bent no further than to this square of the sine of half its angle, unless its clip does.
const FOLDED: f32 = 0.97;

/// A joint in its parent's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In the parent's units.
    pub translation: Vec3,
    /// Of unit length.
    pub rotation: Quat,
    /// Along the joint's own axes.
    pub scale: Vec3,
}

impl Transform {
    /// A joint that is its parent.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// The parent's space from the joint's.
    #[inline]
    pub fn to_affine(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// How a foot hangs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ankle {
    /// From the shin.
    Joined,
    /// From something else, as in an IK rig.
    Loose,
    /// It is the shin's own end.
    Stiff,
}

/// A place on a sole that can touch the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SolePoint {
    /// The joint that carries it.
    pub joint: usize,
    /// In that joint's space.
    pub at: Vec3,
    /// How far above the ground it is when it stands: 0 on a mesh, and more for a bare joint.
    pub lift: f32,
}

/// Joints are given by their places in the pose.
#[derive(Clone, Debug, PartialEq)]
pub struct Leg {
    /// The joint at the top of the thigh.
    pub hip: usize,
    /// The joint at the top of the shin.
    pub knee: usize,
    /// The foot's topmost joint.
    pub foot: usize,
    /// How the foot hangs.
    pub ankle: Ankle,
    /// Where the leg ends, in the foot's space.
    pub end: Vec3,
    /// The axis about which the knee bends, in its parent's space.
    pub hinge: Vec3,
    /// At least one point.
    pub sole: Vec<SolePoint>,
}

/// A joint that places a leg or a sole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// Its place in the pose.
    pub joint: usize,
    /// `None` for a child of the base.
    pub parent: Option<usize>,
}

/// The character's space is in metres, with the floor at y = 0 and +Y up.
#[derive(Clone, Debug, PartialEq)]
pub struct Legs {
    /// The base is the parent of the topmost joint above the legs that clips move.
    pub character_from_base: Affine3A,
    /// Parents come before their children.
    pub chain: Vec<Link>,
    /// Those that have a knee to bend.
    pub legs: Vec<Leg>,
}

/// A joint of the chain, in the character's space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placed {
    own: Affine3A,
    parent: Mat3A,
}

/// How a leg's end is moved from its animated place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Nudge {
    /// In the character's space.
    pub shift: Vec3,
    /// In radians about +Y.
    pub yaw: f32,
}

impl Legs {
    /// Fills `placed`, by the joints' places in the pose.
    pub fn place(&self, joints: &[Transform], placed: &mut Vec<Placed>) {
        placed.resize(joints.len(), Placed::default());
        for &Link { joint, parent } in &self.chain {
            let parent = parent.map_or(self.character_from_base, |parent| placed[parent].own);
            placed[joint] = Placed { own: parent * joints[joint].to_affine(), parent: parent.matrix3 };
        }
    }
}

impl SolePoint {
    pub(super) fn position(&self, placed: &[Placed]) -> Vec3A {
        placed[self.joint].own.transform_point3a(self.at.into()) - Vec3A::Y * self.lift
    }
}

impl Leg {
    /// The hip, the knee and the end.
    pub(super) fn joints(&self, placed: &[Placed]) -> [Vec3; 3] {
        let [hip, knee] = [self.hip, self.knee].map(|joint| placed[joint].own.translation.into());
        [hip, knee, placed[self.foot].own.transform_point3(self.end)]
    }

    /// The nearest shift that the leg can make.
    pub fn within_reach(&self, placed: &[Placed], shift: Vec3) -> Vec3 {
        if shift == Vec3::ZERO {
            return shift;
        }
        let [hip, knee, end] = self.joints(placed);
        let (animated, length) = (end - hip, hip.distance(knee) + knee.distance(end));
        let nearest = animated.length().min((animated + shift).length());
        let wanted = animated + shift * ramp(nearest, 0.0, TUCKED * length);
        // It straightens ever less as it nears its reach, so that the knee does not snap.
        let (room, more) = ((REACH * length - animated.length()).max(1e-6), wanted.length() - animated.length());
        let reach = animated.length() + more.max(0.0) * room / (room * room + more * more).sqrt();
        wanted.clamp_length_max(reach) - animated
    }

    /// Moves the foot by a shift that is within reach, and keeps its tilt. `placed` is of the pose as it was.
    pub fn reach(&self, placed: &[Placed], Nudge { shift, yaw }: Nudge, joints: &mut [Transform]) {
        let [hip, knee, end] = self.joints(placed);
        let (thigh, shin, wanted, parent) = (knee - hip, end - knee, end + shift - hip, placed[self.knee].parent);
        let hinge = (parent * self.hinge).normalize_or(Vec3::X) * parent.determinant().signum();
        let [upper, lower] = [thigh, shin].map(|bone| bone.reject_from_normalized(hinge));
        let lengths = (upper.length_squared() * lower.length_squared()).sqrt();
        let half = Vec2::new(lengths + upper.dot(lower), upper.cross(lower).dot(hinge)).normalize_or(Vec2::Y);
        let nearer = ((end - hip).length_squared() - wanted.length_squared()) / (4.0 * lengths);
        let change = if nearer.is_finite() { bent(half, nearer).rotate(half * Vec2::new(1.0, -1.0)) } else { Vec2::X };
        let at_knee = Quat::from_vec4((hinge * change.y).extend(change.x));
        let reached = thigh + at_knee * shin;
        // Unlike `Quat::from_rotation_arc`, this does not round a small turn to none.
        let cosine = (reached.length_squared() * wanted.length_squared()).sqrt() + reached.dot(wanted);
        let mut at_hip = Quat::from_vec4(reached.cross(wanted).extend(cosine).normalize_or(Vec4::W));
        if yaw != 0.0 {
            // The knee follows half of the foot's turn, or all of it where there is no ankle.
            let share = if self.ankle == Ankle::Stiff { 1.0 } else { 0.5 };
            at_hip = Quat::from_axis_angle((-wanted).normalize_or(Vec3::Y), share * yaw) * at_hip;
        }
        let mut turn = |joint: usize, by: Quat| placed[joint].turn(&mut joints[joint], by);
        turn(self.knee, at_knee);
        turn(self.hip, at_hip);
        match self.ankle {
            Ankle::Joined => turn(self.foot, (at_hip * at_knee).inverse() * Quat::from_rotation_y(yaw)),
            Ankle::Loose => {
                turn(self.foot, Quat::from_rotation_y(yaw));
                let moved = placed[self.foot].parent.inverse() * (hip + at_hip * reached - end);
                joints[self.foot].translation += if moved.is_finite() { moved } else { Vec3::ZERO };
            }
            Ankle::Stiff => {}
        }
    }
}

impl Placed {
    /// `by` is in the character's space. The parent may be scaled or mirrored.
    fn turn(&self, joint: &mut Transform, by: Quat) {
        let given = Vec3A::from_vec4(by.into());
        let axis = self.parent.transpose() * given;
        let scale = (given.length_squared() / axis.length_squared()).sqrt().copysign(self.parent.determinant());
        if scale.is_finite() && scale != 0.0 {
            joint.rotation = Quat::from_vec4((axis * scale).extend(by.w)) * joint.rotation;
        }
    }
}

/// The cosine and sine of half a knee's angle, once the square of that sine has grown by `more`.
fn bent(half: Vec2, more: f32) -> Vec2 {
    let had = half.y * half.y;
    let exact = (had + more).clamp(0.0, had.max(FOLDED)).sqrt();
    // An overstretched knee comes through straight, and then bends the right way.
    let sine =
        if half.y >= 0.0 { exact } else { exact + 2.0 * half.y * (1.0 - 5.0 * (exact + half.y)).clamp(0.0, 1.0) };
    Vec2::new((1.0 - sine * sine).max(0.0).sqrt(), sine)
}
