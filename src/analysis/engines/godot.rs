//! How to take each step in Godot.

use super::add_the_smoother;
use super::step::Step;

/// How to use the smoother.
const USE: &str =
    "Copy `fadescope_smoother.gd` into the project, and add it as a child of the `Skeleton3D`. Give it `cures.json`.";

pub(super) fn how(step: &Step) -> String {
    match step {
        Step::Duration { on, seconds } => format!("On {on}, set `AnimationNodeStateMachineTransition.xfade_time` to {seconds} s."),
        Step::Ease { on, .. } => format!("On {on}, give `xfade_curve` a `Curve` from (0, 0) to (1, 1) with flat tangents."),
        Step::MatchStart { on, table } => format!("There is no field. For {on}, turn on `use_custom_timeline` on the new `AnimationNodeAnimation` and set `start_offset` (s) from a table before `travel()`: {table}."),
        Step::Interrupt { .. } => "A state machine waits for its fade to end, so it does not pop. To switch at once, drive `AnimationNodeBlend2` weights from where they are.".to_owned(),
        Step::RepairClip { clip, .. } => format!("There is no setting. `fadescope cure --clips OUT.glb` writes {clip} repaired; import it in place of the model."),
        Step::GroundSpeed { clip, speed } => format!("Give `CharacterBody3D.velocity` a length of {speed} m/s while {clip} plays."),
        Step::Rate { clip, rate } => format!("Put an `AnimationNodeTimeScale` with a `scale` of {rate} after {clip}, or multiply `custom_speed` in `play()` by that."),
        Step::PlayOnce { clip } => format!("Set `loop_mode` of {clip} to `LOOP_NONE`."),
        Step::Trim { clip, first, last, frame_rate } => format!("In the import settings of {clip}, add a slice with `start_frame` {first} and `end_frame` {last}, at {frame_rate} frames a second."),
        Step::RootFollowsFade => "Set `root_motion_track`, and move by `get_root_motion_position()` in Idle too. With in-place clips, move the character by each clip's speed times its weight, in every state.".to_owned(),
        Step::TravelInAir { when } => format!("{when}: a Call Method track can mark that."),
        Step::JumpExit { clip, seconds, fade, .. } => format!("Give {clip} → Move `SWITCH_MODE_AT_END`, and {clip} a custom timeline with `timeline_length` {:.2} s and `stretch_time_scale` off.", seconds + fade),
        Step::SyncBlend => "Set the `AnimationNodeBlendSpace1D`'s `sync_mode` to `SYNC_MODE_CYCLIC_MUTABLE` (4.7 on), or scale each clip to one length with `AnimationNodeTimeScale`.".to_owned(),
        Step::EventWeight { weight } => format!("There is no field. In the called method, return unless the clip's blend amount is above {weight}."),
        Step::LeaveStop { when } => format!("Leave the run-stop for Move {when}: that is its transition's `switch_mode`."),
        Step::Inertial { on, .. } => format!("Make {on} a cut, with no fade, which the smoother hides.\n{}", add_the_smoother(USE)),
        Step::Smoother { .. } | Step::FootLock { .. } => add_the_smoother(USE),
    }
}
