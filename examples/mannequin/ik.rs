//! Two-bone inverse kinematics for the legs. The thigh and the shin are equally long.

use glam::{DMat3, DQuat, DVec3, dvec3};

use crate::math::{pitch, turn, yaw};
use crate::posture::Posture;
use crate::skeleton::{Joint, Pose, Side};

/// How far the feet and knees point outward. It is the same in every clip, so a crossfade never twists a planted foot.
pub const TOE_OUT: f64 = 6.0;

/// Where a foot is, in the world.
#[derive(Clone, Copy)]
pub struct Foot {
    pub ankle: DVec3,
    /// Positive with the heel up, negative with the toes up.
    pub pitch: f64,
    /// How far the toes bend up from the line of the sole.
    pub toe_bend: f64,
}

/// A leg seen from the side.
#[derive(Clone, Copy)]
pub struct LegAngles {
    /// Forward from the vertical.
    pub thigh: f64,
    /// 0 when straight.
    pub knee: f64,
}

impl LegAngles {
    /// The angles that put the ankle at `reach` from the hip.
    pub fn reaching(reach: DVec3) -> Self {
        let half_knee = half_knee(reach.with_x(0.0).length());
        Self { thigh: libm::atan2(reach.z, -reach.y).to_degrees() + half_knee, knee: 2.0 * half_knee }
    }

    /// The ankle, from the hip.
    pub fn reach(self) -> DVec3 {
        let bone = dvec3(0.0, -bone_length(), 0.0);
        pitch(-self.thigh) * bone + pitch(self.knee - self.thigh) * bone
    }
}

fn bone_length() -> f64 {
    Joint::Shin(Side::Left).offset().length()
}

/// The angle between either bone and the line from hip to ankle.
fn half_knee(distance: f64) -> f64 {
    let stretch = distance / (2.0 * bone_length());
    // Clamping would hide a locked knee and a sliding foot.
    assert!(stretch < 1.0, "a foot is out of reach ({distance:.4} m): lower the hips or shorten the step");
    libm::acos(stretch).to_degrees()
}

/// Poses one leg so that it ends in `foot`.
pub fn solve_leg(pose: &mut Pose, posture: &Posture, side: Side, foot: Foot) {
    let reach = foot.ankle - posture.hip_socket(side);
    let heading = yaw(side.sign() * TOE_OUT);
    let up = -reach.normalize();
    // The knees turn out less than the feet, or a deep bend looks bow-legged.
    let hinge = (yaw(side.sign() * TOE_OUT / 2.0) * DVec3::X).reject_from_normalized(up).normalize();
    let aim = DQuat::from_mat3(&DMat3::from_cols(hinge, up, hinge.cross(up)));
    let bend = half_knee(reach.length()) - half_knee(Joint::Thigh(side).rest().distance(Joint::Foot(side).rest()));
    let chain = [
        (Joint::Thigh(side), aim * pitch(-bend)),
        (Joint::Shin(side), aim * pitch(bend)),
        (Joint::Foot(side), heading * pitch(foot.pitch)),
        (Joint::Toe(side), heading * pitch(foot.pitch - foot.toe_bend)),
    ];
    pose.set_chain(turn(posture.hips), &chain);
}
