//! How to take each step in three.js.

use super::add_the_smoother;
use super::step::Step;

/// How to use the smoother.
const USE: &str = "Copy `fadescope-smoother.js`. Once: `const smoother = new Smoother(character, mixer, cures)`. Each frame, after the mixer and the movement: `smoother.update(delta)`.";

pub(super) fn how(step: &Step) -> String {
    match step {
        Step::Duration { on, seconds } => format!("For {on}: `from.crossFadeTo(to.reset().play(), {seconds}, false)`."),
        Step::Ease { on, seconds } => format!("`crossFadeTo` is linear. For {on}, call `setEffectiveWeight(MathUtils.smoothstep(t, 0, {seconds}))` on the new action each frame, and 1 minus that on the old."),
        Step::MatchStart { on, table } => format!("For {on}, set `to.time` (s) after `reset()`, from a table: {table}."),
        Step::Interrupt { .. } => "`fadeOut` and `fadeIn` start from 1 and 0, which pops. Move each action's weight from where it is, with `setEffectiveWeight`.".to_owned(),
        Step::RepairClip { clip, .. } => format!("There is no setting. `fadescope cure --clips OUT.glb` writes {clip} repaired; load it in place of the model."),
        Step::GroundSpeed { clip, speed } => format!("Move the character at {speed} m/s while {clip} plays."),
        Step::Rate { clip, rate } => format!("For {clip}: `action.timeScale *= {rate}`."),
        Step::PlayOnce { clip } => format!("For {clip}: `action.setLoop(THREE.LoopOnce)` and `action.clampWhenFinished = true`."),
        Step::Trim { clip, first, last, frame_rate } => format!("`AnimationUtils.subclip(clip, '{clip}', {first}, {last} + 0.5, {frame_rate})`."),
        Step::RootFollowsFade => "There is no root motion, so move the character by each clip's speed times its weight, in every state (`getEffectiveWeight`).".to_owned(),
        Step::TravelInAir { when } => format!("{when}, by `action.time`."),
        Step::JumpExit { clip, seconds, .. } => format!("Leave {clip} for Move once `action.time` passes {seconds:.2} s."),
        Step::SyncBlend => "Call `setDuration` on both actions with the mean of their lengths, by weight.".to_owned(),
        Step::EventWeight { weight } => format!("There are no clip events. Fire yours only if `action.getEffectiveWeight()` > {weight}."),
        Step::LeaveStop { when } => format!("Leave the run-stop for Move {when}."),
        Step::Inertial { on, .. } => format!("Make {on} a cut, with no fade, which the smoother hides.\n{}", add_the_smoother(USE)),
        Step::Smoother { .. } | Step::FootLock { .. } => add_the_smoother(USE),
    }
}
