//! How to take each step in Bevy.

use super::add_the_smoother;
use super::step::Step;

/// How to use the smoother.
const USE: &str =
    "Copy `smoother.rs`, and add `SmootherPlugin` to the app. Put a `Smoother` beside the `AnimationPlayer`.";

pub(super) fn how(step: &Step) -> String {
    match step {
        Step::Duration { on, seconds } => format!("For {on}: `AnimationTransitions::play(&mut player, node, Duration::from_secs_f32({seconds:?}))`."),
        Step::Ease { on, seconds } => format!("`AnimationTransitions` is linear. For {on}, call `ActiveAnimation::set_weight(p * p * (3.0 - 2.0 * p))` with p = t / {seconds}, and 1 minus that on the old clip."),
        Step::MatchStart { on, table } => format!("For {on}, call `set_seek_time` (s) on what `play` returns, from a table: {table}."),
        Step::Interrupt { .. } => "Nothing to set: `AnimationTransitions` fades each clip out from the weight that it has.".to_owned(),
        Step::RepairClip { clip, .. } => format!("There is no setting. `fadescope cure --clips OUT.glb` writes {clip} repaired; load it in place of the model."),
        Step::GroundSpeed { clip, speed } => format!("Move the character at {speed} m/s while {clip} plays."),
        Step::Rate { clip, rate } => format!("For {clip}: `active.set_speed(active.speed() * {rate:?})`."),
        Step::PlayOnce { clip } => format!("Play {clip} without `repeat()`."),
        Step::Trim { clip, first, last, frame_rate } => format!("There is no setting. Export frames {first} to {last} of {clip}, at {frame_rate} frames a second."),
        Step::RootFollowsFade => "There is no root motion, so move the character by each clip's speed times its weight, in every state (`ActiveAnimation::weight`).".to_owned(),
        Step::TravelInAir { when } => format!("{when}, by `ActiveAnimation::seek_time()`."),
        Step::JumpExit { clip, seconds, .. } => format!("Leave {clip} for Move once `seek_time()` passes {seconds:.2} s."),
        Step::SyncBlend => "Call `set_speed` on each with its length over the mean of their lengths, by weight.".to_owned(),
        Step::EventWeight { weight } => format!("`AnimationClip::add_event_fn` is given the weight: return unless it is above {weight}."),
        Step::LeaveStop { when } => format!("Leave the run-stop for Move {when}."),
        Step::Inertial { on, .. } => format!("Make {on} a cut, with no fade, which the smoother hides.\n{}", add_the_smoother(USE)),
        Step::Smoother { .. } | Step::FootLock { .. } => add_the_smoother(USE),
    }
}
