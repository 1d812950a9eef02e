//! What would help a finding that no setting here does.

use super::explain::{SlideCause, account};
use super::measure::{Candidate, Evidence, JumpCause};
use super::{Cause, Kind, Subject};

pub(super) fn give(subject: Subject, candidate: &Candidate, cause: Cause) -> String {
    if let Evidence::Flaw(clip, flaw) = &candidate.evidence
        && let Some((_, advice)) = subject.describe(*clip, flaw)
    {
        return advice;
    }
    if let Some(account) = account(subject.trace, candidate) {
        return account.advice;
    }
    match &candidate.evidence {
        Evidence::Slide(drift) => {
            return SlideCause::of(subject.trace, candidate, drift).advice(subject.trace, candidate.tick);
        }
        Evidence::Jump(Some(JumpCause::LayerWeight(..))) => {
            return "Move the layer's weight over 0.15 s or so, and not at once.".to_owned();
        }
        Evidence::Jump(Some(JumpCause::Shares { .. })) => {
            return "Move the blend's param over 0.15 s or so, or fade between states in place of it.".to_owned();
        }
        Evidence::Jump(Some(JumpCause::FellBack(_))) => {
            return "Hold the clip's last frame when it ends, or fade out of it before then.".to_owned();
        }
        Evidence::Jump(Some(JumpCause::LayerChange(_))) => {
            return "Give the layer one mask for all its clips, or put clips with other masks on a layer each."
                .to_owned();
        }
        _ => {}
    }
    let (is_flip, is_of_root) =
        (matches!(candidate.evidence, Evidence::Jump(Some(JumpCause::Flip { .. }))), candidate.joint.is_none());
    // Godot alone mixes from the rest pose.
    let rules = subject.character.and_then(|character| character.engine.as_ref());
    let sinks_to_rest = rules.is_some_and(|rules| rules.rule.is_from_rest && !rules.rule.normalizes);
    match (candidate.kind, cause) {
        _ if is_flip => "Start the new clip where that joint is nearer, or blend inertially, which keeps to one side.",
        (Kind::Pop, Cause::Root) if is_of_root => {
            "Spread the correction over some frames, or mark the frame as a teleport."
        }
        (Kind::Pop, Cause::Root) => "Take the root motion out of the clip, and move the character by it.",
        (Kind::Pop, Cause::Interrupt) if matches!(candidate.evidence, Evidence::Jump(Some(JumpCause::Time { .. }))) => {
            "Do not reset a clip that still has weight: fade it back in from its time and its weight as they are."
        }
        (Kind::Pop | Kind::Jolt, Cause::Interrupt) => {
            "Start each fade from the pose or the weights as they are, and not from 1 and 0."
        }
        (Kind::Pop, Cause::Restart) => "Do not play a clip that is playing already, or fade to a second copy of it.",
        (Kind::Pop | Kind::Jolt, Cause::Cut | Cause::Fade) => {
            "Give it a longer fade, or start the new clip in a pose nearer to the old one's."
        }
        (Kind::Pop | Kind::Weights, Cause::Weights) if sinks_to_rest => {
            "Turn off `deterministic` on the AnimationPlayer or AnimationTree. While it is on, what the weights lack of 1 goes to the rest pose, as in each of a player's fades."
        }
        (Kind::Pop | Kind::Weights, Cause::Weights) => {
            "Keep the weights summing to 1: fade one clip out exactly as the other fades in."
        }
        (Kind::Overweight, _) => "Fade out every clip that has weight, each from the weight that it has.",

        (Kind::TurnSlide, _) => {
            "Lock the planted foot with IK, or add a start or stop clip that steps from one stance to the other."
        }
        (Kind::LoopSeam, _) => "Copy the clip's first frame to its last, and export it again.",
        (Kind::Jolt, Cause::Root) => "Let the root speed up and slow down over the fade.",
        (Kind::InterruptedFade, _) => "This is normal in play, and does no harm unless it pops.",
        (Kind::DoubleEvent | Kind::MissedEvent, _) => {
            "Take such events from the heavier clip alone, and ignore repeats within a step."
        }
        (Kind::IgnoredInput, _) => "Let the key leave that state, or shorten its clip.",
        (Kind::Trigger, _) => "Under States, see which term held each transition back on that tick.",
        (Kind::Flicker, _) => "Leave a state at a lower threshold than enters it, or hold it for a least time.",
        _ => "Look at what else moves that joint on this frame: IK, physics or a script.",
    }
    .to_owned()
}

/// The way of doing things that a finding comes from, where one change mends it everywhere.
pub(super) fn habit(subject: Subject, candidate: &Candidate, cause: Cause) -> Option<&'static str> {
    Some(match (&candidate.evidence, candidate.kind, cause) {
        (Evidence::Flaw(..), ..) => return None,
        (Evidence::Slide(drift), ..) => match SlideCause::of(subject.trace, candidate, drift) {
            SlideCause::Fade { .. } | SlideCause::Halt(_) | SlideCause::Change { .. } => "starts, stops and fades",
            SlideCause::Facing { .. } => "facing",
            SlideCause::Carried { .. } | SlideCause::Coast { .. } | SlideCause::OnTheSpot { .. } => {
                "clips that do not go with the root"
            }
            SlideCause::AfterTheMixer => "what clips do not explain",
            SlideCause::Speed { .. } | SlideCause::Blend | SlideCause::Scuff => return None,
        },

        (_, Kind::Pop, Cause::Interrupt) => "interrupted fades",
        (_, Kind::Pop, Cause::Restart) => "restarts",
        (_, Kind::Pop, Cause::Root) => "the root",
        (Evidence::Jump(Some(JumpCause::Leap { .. })), Kind::Pop, _) => "weights that leap",
        (Evidence::Jump(Some(JumpCause::Shares { .. })), Kind::Pop, _) => "params that leap",
        (Evidence::Jump(Some(JumpCause::Corner { .. })), Kind::Pop, _) => "quick fades",
        (Evidence::Jump(Some(JumpCause::Sum(_))), Kind::Pop, _) => "weights",
        (_, Kind::Pop, Cause::Unknown) => "what clips do not explain",
        (_, Kind::Weights | Kind::Overweight, _) => "weights",
        (_, Kind::Judder | Kind::ChoppyClip, _) => "the time step",
        (_, Kind::TurnSlide | Kind::Heading, _) => "turns",
        (_, Kind::Jolt | Kind::InterruptedFade, _) => "switches",
        _ => return None,
    })
}
