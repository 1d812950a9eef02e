//! How to take each step in Unity.

use super::add_the_smoother;
use super::step::Step;

/// How to use the smoother.
const USE: &str = "Copy `FadescopeSmoother.cs` into Assets, and add the component beside the Animator. Give it `cures.json` as a Text Asset.";

pub(super) fn how(step: &Step) -> String {
    match step {
        Step::Duration { on, seconds } => format!("On {on}, tick Fixed Duration and set Transition Duration (s) to {seconds}. From code: `Animator.CrossFadeInFixedTime(state, {seconds}f)`."),
        Step::Ease { on, seconds } => format!("An Animator transition has no curve. For {on}, use an `AnimationMixerPlayable` and `SetInputWeight(1, Mathf.SmoothStep(0, 1, t / {seconds}f))`."),
        Step::MatchStart { on, table } => format!("There is no field. For {on}, look the start up by the old state's `normalizedTime`, and pass it as `fixedTimeOffset` (s) to `CrossFadeInFixedTime`. It is a table: {table}."),
        Step::Interrupt { on, half_life } => format!("On {on}, set Interruption Source to Current State Then Next State. The Animator then fades from a still copy of the last pose. To keep its velocity too (half-life {half_life} s), write an `IAnimationJob`."),
        Step::RepairClip { clip, is_seam } => format!("{}`fadescope cure --clips OUT.glb` writes {clip} repaired; Unity reads glTF with the glTFast package, or convert it to FBX in Blender.", if *is_seam { "Tick Loop Time and Loop Pose in the clip's import settings, or import ours. " } else { "" }),
        Step::GroundSpeed { clip, speed } => format!("Move the character at {speed} m/s while {clip} plays, and make that its Threshold in a blend tree by speed."),
        Step::Rate { clip, rate } => format!("Multiply the Speed of the state that plays {clip} by {rate}."),
        Step::PlayOnce { clip } => format!("Untick Loop Time in the import settings of {clip}."),
        Step::Trim { clip, first, last, frame_rate } => format!("In the import settings of {clip}, set Start to frame {first} and End to {last}, at {frame_rate} frames a second."),
        Step::RootFollowsFade => "Turn on `Animator.applyRootMotion` in Idle too. With in-place clips, move the character by each clip's speed times its weight, in every state.".to_owned(),
        Step::TravelInAir { when } => format!("{when}: Animation Events can mark that."),
        Step::JumpExit { clip, share, .. } => format!("On {clip} → Move, tick Has Exit Time and set Exit Time to {share}."),
        Step::SyncBlend => "Put walk and run in one Blend Tree, which plays them in normalized time.".to_owned(),
        Step::EventWeight { weight } => format!("In the handler, return unless `animationEvent.animatorClipInfo.weight` > {weight}."),
        Step::LeaveStop { when } => format!("Leave the run-stop for Move {when}: that is Has Exit Time on its transition."),
        Step::Inertial { on, .. } => format!("Make {on} a cut, with no fade, which the smoother hides.\n{}", add_the_smoother(USE)),
        Step::Smoother { .. } | Step::FootLock { .. } => add_the_smoother(USE),
    }
}
