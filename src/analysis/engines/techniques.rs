//! How to change the foot lock, the player and the events in each engine.

use super::{Notes, notes};
use crate::plan::Plan;
use crate::setup::Value;

pub(super) fn notes(plan: &Plan, name: &str, value: &Value) -> Option<Notes> {
    let (lock, number) = (plan.settings().foot_lock, value.as_float().unwrap_or(0.0));
    let jump = plan.roles.jump.map(|jump| plan.clip(jump));
    Some(match name {
        "enabled" => {
            let (step, release, centimetres) = (lock.step, lock.release, (lock.step * 100.0).round());
            let recipe = format!(
                "Keep each foot's target where it came down for its contact (`fadescope inspect --json` lists them). Beyond {step} m, lift it and rejoin over {release} s"
            );
            notes![
                "Tick IK Pass on the layer, and in `OnAnimatorIK` call `SetIKPosition` and `SetIKPositionWeight`; for a generic rig use Animation Rigging's Two Bone IK Constraint. {recipe}.",
                "Add a Foot Placement node and a Leg IK node, with Plant Settings > `UnplantRadius` {centimetres} cm. It lets go by a spring, `UnplantLinearStiffness`: tune that to about {release} s.",
                "Add a `TwoBoneIK3D` for the legs. It has no lock of its own. {recipe}.",
                "There is no lock. Solve the legs after `mixer.update`, with `CCDIKSolver` or two-bone IK of your own. {recipe}.",
                "There is no IK. Solve two bones in a system after `AnimationSystems`. {recipe}.",
            ]
        }
        "step" | "release" => {
            let (elsewhere, centimetres) = (
                format!("In your foot lock, set the {name} to {number} {}.", if name == "step" { "m" } else { "s" }),
                (number * 100.0).round(),
            );
            let unreal = match name {
                "step" => format!("Set the Foot Placement node's `UnplantRadius` to {centimetres} cm."),
                _ => format!(
                    "Tune the Foot Placement node's `UnplantLinearStiffness` until a foot rejoins in about {number} s."
                ),
            };
            notes!["{elsewhere}", "{unreal}", "{elsewhere}", "{elsewhere}", "{elsewhere}"]
        }
        "fade_root_motion" => {
            let advice = "move the character by each clip's speed times its weight, in every state";
            notes![
                "Turn on `Animator.applyRootMotion` in Idle too. With in-place clips, {advice}.",
                "Set the Animation Blueprint's `RootMotionMode` to Root Motion from Everything. With in-place clips, {advice}.",
                "Set `root_motion_track`, and move by `get_root_motion_position()` in Idle too. With in-place clips, {advice}.",
                "There is no root motion, so {advice} (`getEffectiveWeight`).",
                "There is no root motion, so {advice} (`ActiveAnimation::weight`).",
            ]
        }
        "jump_speed_in_air" => {
            let (clip, length) = jump.map(|clip| (clip, clip.duration))?;
            let times = clip
                .flights
                .iter()
                .map(|flight| flight.map(|phase| format!("{:.2}", phase.clamp(0.0, 1.0) * length)).join(" to "));
            let when = Some(times.collect::<Vec<_>>().join(" and ")).filter(|times| !times.is_empty());
            let advice = when
                .map_or(format!("{} never leaves the ground, so stand still while it plays", clip.name), |when| {
                    format!("Move over the ground only from {when} s of {}", clip.name)
                });
            notes![
                "{advice}: Animation Events can mark that.",
                "{advice}: an Anim Notify State can mark that.",
                "{advice}: a Call Method track can mark that.",
                "{advice}, by `action.time`.",
                "{advice}, by `ActiveAnimation::seek_time()`.",
            ]
        }
        "jump_exit_time" => {
            let (clip, seconds) = jump.map(|clip| (clip.name(), number * clip.duration))?;
            let (left, timeline) = (1.0 - number, seconds + plan.settings().fade.duration);
            notes![
                "On {clip} → Move, tick Has Exit Time and set Exit Time to {number}.",
                "Give {clip} → Move the rule Time Remaining (ratio) (`GetRelevantAnimTimeRemainingFraction`) ≤ {left:.2}.",
                "Give {clip} → Move `SWITCH_MODE_AT_END`, and {clip} a custom timeline with `timeline_length` {timeline:.2} s and `stretch_time_scale` off.",
                "Leave {clip} for Move once `action.time` passes {seconds:.2} s.",
                "Leave {clip} for Move once `seek_time()` passes {seconds:.2} s.",
            ]
        }
        "blend_sync" => notes![
            "Put walk and run in one Blend Tree, which plays them in normalized time.",
            "Put walk and run in one Blend Space, or give their players one Sync `GroupName`.",
            "Set the `AnimationNodeBlendSpace1D`'s `sync_mode` to `SYNC_MODE_CYCLIC_MUTABLE` (4.7 on), or scale each clip to one length with `AnimationNodeTimeScale`.",
            "Call `setDuration` on both actions with the mean of their lengths, by weight.",
            "Call `set_speed` on each with its length over the mean of their lengths, by weight.",
        ],
        "min_weight" => notes![
            "In the handler, return unless `animationEvent.animatorClipInfo.weight` > {number}.",
            "Set each notify's `TriggerWeightThreshold` to {number}.",
            "There is no field. In the called method, return unless the clip's blend amount is above {number}.",
            "There are no clip events. Fire yours only if `action.getEffectiveWeight()` > {number}.",
            "`AnimationClip::add_event_fn` is given the weight: return unless it is above {number}.",
        ],
        "stop_interruptible" => {
            let advice = if value.as_bool()? { "as soon as a direction is held" } else { "only once it has ended" };
            notes![
                "Leave the run-stop for Move {advice}: that is Has Exit Time on its transition.",
                "Leave the run-stop for Move {advice}: that is its transition's rule.",
                "Leave the run-stop for Move {advice}: that is its transition's `switch_mode`.",
                "Leave the run-stop for Move {advice}.",
                "Leave the run-stop for Move {advice}.",
            ]
        }
        _ => return None,
    })
}
