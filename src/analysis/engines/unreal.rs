//! How to take each step in Unreal.

use super::step::Step;

pub(super) fn how(step: &Step) -> String {
    match step {
        Step::Duration { on, seconds } => format!("On {on}, set Blend Settings > Duration (`CrossfadeDuration`) to {seconds} s."),
        Step::Ease { on, .. } => format!("On {on}, set Blend Settings > Mode (`BlendMode`) to Hermite Cubic."),
        Step::MatchStart { on, table } => format!("For {on}, put sync markers at each clip's contacts and give both players one Sync `GroupName`; or drive `StartPosition` (s on a Sequence Player, 0 to 1 on a Blend Space) from a table: {table}."),
        Step::Interrupt => "Nothing to set: an interrupted transition goes on blending under the new one.".to_owned(),
        Step::RepairClip { clip, .. } => format!("There is no setting. The same `fadescope cure` with `--clips OUT.glb` writes {clip} repaired; import it onto the same Skeleton."),
        Step::GroundSpeed { clip, speed } => format!("Set Max Walk Speed, or the Blend Space sample of {clip}, to {:.0} cm/s.", speed * 100.0),
        Step::Rate { clip, rate } => format!("Multiply the Play Rate of {clip} by {rate}."),
        Step::Turn { degrees } => format!("Add {} to the yaw of the Mesh component's rotation.", -degrees),
        Step::PlayOnce { clip } => format!("Untick Loop Animation (`bLoopAnimation`) on the player of {clip}."),
        Step::Trim { clip, first, last, frame_rate } => format!("Import {clip} with `FrameImportRange` {first} to {last}, at {frame_rate} frames a second."),
        Step::RootFollowsFade => "Set the Animation Blueprint's `RootMotionMode` to Root Motion from Everything. With in-place clips, move the character by each clip's speed times its weight, in every state.".to_owned(),
        Step::TravelInAir { when } => format!("{when}: an Anim Notify State can mark that."),
        Step::JumpExit { clip, share, .. } => format!("Give {clip} → Move the rule Time Remaining (ratio) (`GetRelevantAnimTimeRemainingFraction`) ≤ {:.2}.", 1.0 - share),
        Step::SyncBlend => "Put walk and run in one Blend Space, or give their players one Sync `GroupName`.".to_owned(),
        Step::EventWeight { weight } => format!("Set each notify's `TriggerWeightThreshold` to {weight}."),
        Step::LeaveStop { when } => format!("Leave the run-stop for Move {when}: that is its transition's rule."),
        Step::Inertial { on, seconds } => format!("On {on}, set Blend Logic (`LogicType`) to Inertialization and Duration to {seconds} s, and put an Inertialization node after the state machine."),
        Step::Smoother { seconds } => format!("Put an Inertialization node after the state machine, and set Blend Logic (`LogicType`) to Inertialization, with a Duration of {seconds} s, on each transition that pops."),
        Step::FootLock { step, release } => format!("Add a Foot Placement node and a Leg IK node, with Plant Settings > `UnplantRadius` {:.0} cm. It lets go by a spring, `UnplantLinearStiffness`: tune that to about {release} s.", step * 100.0),
    }
}
