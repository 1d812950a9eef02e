//! How to take each step in Unity.

use super::step::{Pair, Step, add_the_smoother};
use crate::text::quoted;

/// How to use the smoother.
const USE: &str = "Copy `FadescopeSmoother.cs` into Assets, and add the component beside the Animator. Give it `cures.json` as a Text Asset.";

pub(super) fn how(step: &Step) -> String {
    match step {
        Step::Duration { on, seconds } => fade(on, *seconds),
        Step::Ease { on, seconds } => format!(
            "An Animator transition has no curve. For {on}, use an `AnimationMixerPlayable`, and on each frame of the fade: \
            `float w = Mathf.SmoothStep(0, 1, t / {seconds}f); mixer.SetInputWeight(to, w); mixer.SetInputWeight(from, 1 - w);`"
        ),
        Step::MatchStart { on, table } => format!("There is no field. For {on}, look the start up by the old state's `normalizedTime`, and pass it as `fixedTimeOffset` (s) to `CrossFadeInFixedTime`. It is a table: {table}."),
        Step::Interrupt => format!(
            "An interrupted Animator fades from a still copy of the last pose. The smoother keeps its velocity too, with the fades as they are.\n{}",
            add_the_smoother(USE)
        ),
        Step::RepairClip { clip, is_seam } => format!(
            "{}The same `fadescope cure` with `--clips OUT.glb` writes {clip} repaired, from FBX too. Unity reads glTF with the glTFast package; for a Humanoid rig, convert it to FBX in Blender.",
            if *is_seam { format!("Tick Loop Time and Loop Pose in the import settings of {clip}, or import ours. ") } else { String::new() }
        ),
        Step::GroundSpeed { clip, speed } => format!("Move the character at {speed} m/s while {clip} plays, and make that its Threshold in a blend tree by speed."),
        Step::Rate { clip, rate } => format!("Multiply the Speed of the state that plays {clip} by {rate}, or in a Blend Tree that of its motion. In a graph, multiply what `SetSpeed` gives its playable."),
        Step::Turn { degrees } => format!("Add {} to the Y rotation of the model, below the object that the game moves.", -degrees),
        Step::PlayOnce { clip } => format!("Untick Loop Time in the import settings of {clip}."),
        Step::Trim { clip, first, last, frame_rate } => format!("In the import settings of {clip}, set Start to frame {first} and End to {last}, at {frame_rate} frames a second."),
        Step::RootFollowsFade => "Turn on `Animator.applyRootMotion` in Idle too. With in-place clips, move the character by each clip's speed times its weight, in every state.".to_owned(),
        Step::TravelInAir { when } => format!("{when}: Animation Events can mark that."),
        Step::JumpExit { clip, share, .. } => format!("On {clip} → Move, tick Has Exit Time and set Exit Time to {share}."),
        Step::SyncBlend => "Put walk and run in one Blend Tree, which plays them in normalized time.".to_owned(),
        Step::EventWeight { weight } => format!("In the handler, return unless `animationEvent.animatorClipInfo.weight` > {weight}."),
        Step::LeaveStop { when } => format!("Leave the run-stop for Move {when}: that is Has Exit Time on its transition."),
        Step::Inertial { on, .. } => format!("Make {on} a cut, with no fade, which the smoother hides.\n{}\n{}", fade(on, 0.0), add_the_smoother(USE)),
        Step::Smoother { .. } | Step::FootLock { .. } => add_the_smoother(USE),
    }
}

/// The adapter says whether a transition or a call made the fade.
fn fade(on: &Pair, seconds: f64) -> String {
    let state = on.ends.as_ref().map_or("state".to_owned(), |[_, to]| serde_json::Value::from(to.as_str()).to_string());
    let call = format!("`animator.CrossFadeInFixedTime({state}, {seconds}f)`");
    let field = |on: &str| format!("On {on}, tick Fixed Duration and set Transition Duration (s) to {seconds}.");
    match &on.named[..] {
        [one] if one.setting == "Transition Duration" => field(&format!("the transition {}", quoted(&one.name))),
        [one] if one.setting.contains("CrossFade") => format!("For {on}, call {call}."),
        _ => format!("{} From code: {call}.", field(&on.to_string())),
    }
}
