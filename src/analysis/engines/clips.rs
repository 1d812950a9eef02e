//! How to change a clip's settings in each engine.

use super::{Notes, notes};
use crate::plan::Plan;
use crate::setup::Value;

pub(super) fn notes(plan: &Plan, clip: &str, name: &str, value: &Value) -> Option<Notes> {
    let import = format!("`fadescope cure --clips OUT.glb` writes {clip} repaired");
    Some(match name {
        "close_seam" | "plant_feet" => {
            let loop_pose = if name == "close_seam" {
                "Tick Loop Time and Loop Pose in the clip's import settings, or import ours. "
            } else {
                ""
            };
            notes![
                "{loop_pose}{import}; Unity reads glTF with the glTFast package, or convert it to FBX in Blender.",
                "There is no setting. {import}; import it onto the same Skeleton.",
                "There is no setting. {import}; import it in place of the model.",
                "There is no setting. {import}; load it in place of the model.",
                "There is no setting. {import}; load it in place of the model.",
            ]
        }
        "ground_speed" => {
            let (speed, centimetres) = value.as_float().map(|speed| (speed, (speed * 100.0).round()))?;
            notes![
                "Move the character at {speed} m/s while {clip} plays, and make that its Threshold in a blend tree by speed.",
                "Set Max Walk Speed, or the Blend Space sample of {clip}, to {centimetres} cm/s.",
                "Give `CharacterBody3D.velocity` a length of {speed} m/s while {clip} plays.",
                "Move the character at {speed} m/s while {clip} plays.",
                "Move the character at {speed} m/s while {clip} plays.",
            ]
        }
        "speed" => {
            let rate = value.as_float()?;
            notes![
                "Multiply the Speed of the state that plays {clip} by {rate}.",
                "Multiply the Play Rate of {clip} by {rate}.",
                "Put an `AnimationNodeTimeScale` with a `scale` of {rate} after {clip}, or multiply `custom_speed` in `play()` by that.",
                "For {clip}: `action.timeScale *= {rate}`.",
                "For {clip}: `active.set_speed(active.speed() * {rate:?})`.",
            ]
        }
        "loop" => notes![
            "Untick Loop Time in the import settings of {clip}.",
            "Untick Loop Animation (`bLoopAnimation`) on the player of {clip}.",
            "Set `loop_mode` of {clip} to `LOOP_NONE`.",
            "For {clip}: `action.setLoop(THREE.LoopOnce)` and `action.clampWhenFinished = true`.",
            "Play {clip} without `repeat()`.",
        ],
        "range" => {
            let ends: Vec<f64> = value.as_array()?.iter().filter_map(Value::as_float).collect();
            let frame =
                plan.character.clips[plan.find_clip(clip).ok()?.index()].health(&plan.character).frame_seconds?;
            let [first, last, rate] = [ends.first()? / frame, ends.last()? / frame, 1.0 / frame].map(f64::round);
            notes![
                "In the import settings of {clip}, set Start to frame {first} and End to {last}, at {rate} frames a second.",
                "Import {clip} with `FrameImportRange` {first} to {last}, at {rate} frames a second.",
                "In the import settings of {clip}, add a slice with `start_frame` {first} and `end_frame` {last}, at {rate} frames a second.",
                "`AnimationUtils.subclip(clip, '{clip}', {first}, {last} + 0.5, {rate})`.",
                "There is no setting. Export frames {first} to {last} of {clip}, at {rate} frames a second.",
            ]
        }
        _ => return None,
    })
}
