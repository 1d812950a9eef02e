//! How much a finding catches a player's eye.

use super::explain::SlideCause;
use super::measure::{Candidate, Evidence, JumpCause};
use super::{Kind, Subject};

/// A jump under this share of the height is not seen, and one of so many metres always is.
const UNSEEN: f64 = 1.0 / 60.0;
const SEEN: f64 = 0.05;
/// With no mesh, the joints of a real foot roll this share of the height further than its sole.
const ROLL: f64 = 0.02;
/// In a gait that keeps up with its root, a foot's scuff of under this share of the height is not seen.
const SCUFF: f64 = 0.1;
/// So much of the rest pose is not seen.
const LITTLE_WEIGHT: f64 = 0.2;
/// In a game's first so many seconds, its character is still being set up.
const SPAWNING: f64 = 0.1;
/// Against a pop of the same size.
const SLIDE_SALIENCE: f64 = 0.3;
const FINGER_SALIENCE: f64 = 0.1;

fn height(subject: Subject) -> f64 {
    subject.character.map_or(1.8, |character| character.height())
}

/// Its size against the character's height, and against the motion around it.
pub(super) fn salience(subject: Subject, &Candidate { kind, value, usual_step, is_of_fingers, .. }: &Candidate) -> f64 {
    let weight = match kind {
        Kind::FootSlide | Kind::TurnSlide | Kind::Weights => SLIDE_SALIENCE,
        _ if is_of_fingers => FINGER_SALIENCE,
        _ => 1.0,
    };
    weight * value / height(subject) * value / (value + usual_step).max(f64::MIN_POSITIVE)
}

/// Whether a candidate that is over the default limit would go unseen.
pub(super) fn is_slight(subject: Subject, candidate: &Candidate) -> bool {
    let (&Candidate { kind, value, tick, .. }, trace) = (candidate, subject.trace);
    let is_spawning = trace.legend.has_snapshots && trace.clock.between(0, tick) <= SPAWNING;
    match (kind, &candidate.evidence) {
        // The whole limb is flying, with no gap in its path, and many games want it so.
        (Kind::Pop, Evidence::Jump(Some(JumpCause::Corner { .. }))) => true,
        (Kind::Pop | Kind::LoopSeam, _) => {
            let is_hidden = value < UNSEEN * height(subject) || value < candidate.usual_step || candidate.is_of_fingers;
            is_spawning || (value < SEEN && is_hidden)
        }
        (Kind::Weights, _) => is_spawning || value < LITTLE_WEIGHT,
        (Kind::FootSlide, Evidence::Slide(drift)) => {
            let has_only_joints = subject.character.is_some_and(|character| !character.body.has_mesh());
            let is_a_scuff = matches!(SlideCause::of(trace, candidate, drift), SlideCause::Scuff);
            (is_a_scuff && value < SCUFF * height(subject))
                || (has_only_joints && value < subject.settings.checks.foot_slide + ROLL * height(subject))
        }
        _ => false,
    }
}
