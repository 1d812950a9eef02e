//! Two-bone IK. It only turns joints, about a knee's own hinge, so no bone stretches and no knee flips.

use glam::{Affine3A, Mat3A, Quat, Vec2, Vec2Swizzles, Vec3, Vec3A, Vec4};

use super::legs::{Ankle, Leg, Legs};
use crate::rig::Skeleton;
use crate::rig::pose::Pose;

/// A knee that is straightened to below this sine of half its bend gives way ever less, and so never snaps.
const SOFT: f32 = 0.2;

/// How a leg's end is moved from its animated place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Nudge {
    pub shift: Vec3,
    /// In radians about +Y.
    pub yaw: f32,
}

/// A pose, with the matrices that it had before any change.
struct Bending<'a> {
    skeleton: &'a Skeleton,
    space_from_model: Mat3A,
    space_from_node: &'a [Affine3A],
    pose: &'a mut Pose,
}

impl Legs {
    /// Lowers the hips by `drop` and moves each foot, in the space of the pose's matrices.
    pub fn reach(
        &self,
        skeleton: &Skeleton,
        (space_from_model, space_from_node): (Affine3A, &[Affine3A]),
        nudges: &[Nudge],
        drop: f32,
        pose: &mut Pose,
    ) {
        let mut bending = Bending { skeleton, space_from_model: space_from_model.matrix3, space_from_node, pose };
        let hips = self.hips.filter(|_| drop != 0.0);
        hips.into_iter().for_each(|hips| bending.shift(hips, Vec3::NEG_Y * drop));
        for (leg, nudge) in
            self.legs.iter().zip(nudges).filter(|(_, nudge)| hips.is_some() || **nudge != Nudge::default())
        {
            let Some(leg) = leg else { continue };
            let drop = hips.map_or(Vec3::ZERO, |_| Vec3::Y * drop);
            let (moved, turned) = bending.bend(leg, nudge.shift + drop, nudge.yaw);
            match leg.ankle {
                Ankle::Joined => bending.turn(leg.foot, turned.inverse() * about(Vec3::Y, nudge.yaw)),
                Ankle::Loose => {
                    let sinks = skeleton.ancestry(leg.foot).any(|above| Some(above) == hips);
                    bending.shift(leg.foot, if sinks { moved } else { moved - drop });
                    bending.turn(leg.foot, about(Vec3::Y, nudge.yaw));
                }
                Ankle::Stiff => {}
            }
        }
    }
}

fn about(axis: Vec3, angle: f32) -> Quat {
    let (sin, cos) = if angle == 0.0 { (0.0, 1.0) } else { libm::sincosf(angle / 2.0) };
    Quat::from_vec4((axis * sin).extend(cos))
}

impl Bending<'_> {
    fn space_from_parent(&self, node: usize) -> Mat3A {
        self.skeleton.nodes[node].parent.map_or(self.space_from_model, |parent| self.space_from_node[parent].matrix3)
    }

    fn shift(&mut self, node: usize, by: Vec3) {
        let local = self.space_from_parent(node).inverse() * by;
        self.pose.translate(node, if local.is_finite() { local } else { Vec3::ZERO });
    }

    fn turn(&mut self, node: usize, by: Quat) {
        let parent = self.space_from_parent(node);
        let given = Vec3A::from_vec4(by.into());
        let axis = parent.transpose_mul_vec3a(given);
        let scale = (given.length_squared() / axis.length_squared()).sqrt().copysign(parent.determinant());
        if scale.is_finite() && scale != 0.0 {
            self.pose.set_rotation(node, Quat::from_vec4((axis * scale).extend(by.w)) * self.pose.rotation(node));
        }
    }

    /// Returns how far the end did move, and how the shin turned.
    fn bend(&mut self, leg: &Leg, shift: Vec3, yaw: f32) -> (Vec3, Quat) {
        let [hip, knee, end] = leg.joints(self.space_from_node).map(Vec3A::from);
        let (thigh, shin, wanted, parent) =
            (knee - hip, end - knee, end + Vec3A::from(shift) - hip, self.space_from_parent(leg.knee));
        let hinge = (parent * Vec3A::from(leg.hinge)).normalize_or(Vec3A::X) * parent.determinant().signum();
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
            let up = Vec3::from(-wanted).normalize_or(Vec3::Y);
            at_hip = about(up, if leg.ankle == Ankle::Stiff { yaw } else { yaw / 2.0 }) * at_hip;
        }
        self.turn(leg.knee, at_knee);
        self.turn(leg.hip, at_hip);
        ((hip + at_hip * reached - end).into(), at_hip * at_knee)
    }
}

/// The cosine and sine of half a knee's angle, once the square of that sine has grown by `more`.
fn bent(half: Vec2, more: f32) -> Vec2 {
    let had = half.y * half.y;
    let wanted = (had + more).min(had.max(0.97));
    let soft = |square: f32| {
        if square >= SOFT * SOFT { square.sqrt() } else { SOFT * libm::expf((square / (SOFT * SOFT) - 1.0) / 2.0) }
    };
    let of_sine = |sine: f32| Vec2::new((1.0 - sine * sine).max(0.0).sqrt(), sine);
    if more < 0.0 {
        return of_sine(half.y * soft(wanted) / soft(had));
    }
    if half.y >= 0.0 {
        return of_sine(wanted.sqrt());
    }
    // An overstretched knee comes through straight, and bends the right way.
    let [was, exact] = [half.y, wanted.sqrt()].map(|sine| libm::asinf(sine.clamp(-1.0, 1.0)));
    Vec2::from(libm::sincosf(exact + 2.0 * was * libm::expf(-2.0 * (was + exact) / SOFT))).yx()
}
