//! Two-bone IK. It only turns joints, about a knee's own hinge, so no bone stretches and no knee flips.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::legs::{Ankle, Leg, Legs};
use crate::pose::Pose;
use crate::rig::Skeleton;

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

pub(crate) fn about(axis: Vec3, angle: f32) -> Quat {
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
        let axis = (parent.transpose() * by.xyz()).normalize_or_zero() * parent.determinant().signum();
        let local = Quat::from_vec4((axis * by.xyz().length()).extend(by.w));
        if local.is_finite() && axis != Vec3::ZERO {
            self.pose.set_rotation(node, (local * self.pose.rotation(node)).normalize());
        }
    }

    /// Returns how far the end did move, and how the shin turned.
    fn bend(&mut self, leg: &Leg, shift: Vec3, yaw: f32) -> (Vec3, Quat) {
        let [hip, knee, end] = leg.joints(self.space_from_node);
        let (thigh, shin, wanted, parent) =
            (knee - hip, end - knee, end + shift - hip, self.space_from_parent(leg.knee));
        let hinge = (parent * leg.hinge).normalize_or(Vec3::X) * parent.determinant().signum();
        let [upper, lower] = [thigh, shin].map(|bone| bone.reject_from_normalized(hinge));
        let bend = libm::atan2f(upper.cross(lower).dot(hinge), upper.dot(lower));
        let nearer = ((end - hip).length_squared() - wanted.length_squared()) / (4.0 * upper.length() * lower.length());
        let at_knee = about(hinge, if nearer.is_finite() { bent(bend, nearer) - bend } else { 0.0 });
        let reached = thigh + at_knee * shin;
        let (from, to) = (reached.normalize_or(Vec3::NEG_Y), wanted.normalize_or(Vec3::NEG_Y));
        // The knee follows half of the foot's turn, or all of it where there is no ankle.
        let twist = about(-to, if leg.ankle == Ankle::Stiff { yaw } else { yaw / 2.0 });
        // Unlike `Quat::from_rotation_arc`, this does not round a small turn to none.
        let at_hip = twist * Quat::from_vec4(from.cross(to).extend(1.0 + from.dot(to)).normalize_or(glam::Vec4::W));
        self.turn(leg.knee, at_knee);
        self.turn(leg.hip, at_hip);
        (hip + at_hip * reached - end, at_hip * at_knee)
    }
}

/// A knee's angle once the squared sine of half of it has grown by `more`.
fn bent(angle: f32, more: f32) -> f32 {
    let sine = libm::sinf(angle.abs() / 2.0);
    let (had, wanted) = (sine * sine, (sine * sine + more).min(0.97f32.max(sine * sine)));
    let soft = |square: f32| {
        if square >= SOFT * SOFT { square.sqrt() } else { SOFT * libm::expf((square / (SOFT * SOFT) - 1.0) / 2.0) }
    };
    if more < 0.0 {
        return (2.0 * libm::asinf(sine * soft(wanted) / soft(had))).copysign(angle);
    }
    let exact = 2.0 * libm::asinf(wanted.sqrt().min(1.0));
    // An overstretched knee comes through straight, and bends the right way.
    if angle < 0.0 { exact + 2.0 * angle * libm::expf((-angle - exact) / SOFT) } else { exact }
}
