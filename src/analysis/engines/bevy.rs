//! How to take each step in Bevy.

use super::step::{Pair, Step, add_the_smoother};

/// How to use the smoother.
const USE: &str = "Copy `smoother.rs` and `src/runtime`, and add the `serde_json` crate. Once: `app.add_plugins(SmootherPlugin)`. \
    On the entity that the game moves: `Smoother::new(include_str!(\"cures.json\"))?`.";

/// What `AnimationTransitions` lacks: any curve, and a start from the weights as they are.
const BY_HAND: &str = "Remove the `AnimationTransitions`, which overwrites weights. At the switch, note each active \
    animation's `weight()` as its `start`, and play the new one with `player.play(to)`, which leaves its time alone; \
    its `start` is 0 if it was not active. Then, as `p` goes from 0 to 1 over the fade, in `Update` and for each: \
    `active.set_weight(start.lerp(if node == to { 1.0 } else { 0.0 }, p))`. At the end, `stop` the others.";

pub(super) fn how(step: &Step) -> String {
    match step {
        Step::Duration { on, seconds } => fade(on, *seconds),
        Step::Ease { on, .. } => {
            format!("Bevy's fades are linear, so make every fade by hand, and for {on} first set `p = p * p * (3.0 - 2.0 * p)`.\n{BY_HAND}")
        }
        Step::MatchStart { on, table } => {
            format!("For {on}, call `set_seek_time` (s) on what `play` returns, from a table: {table}.")
        }
        Step::Interrupt => format!(
            "`AnimationTransitions` jumps when a fade is interrupted, and cannot carry the last pose on. \
            The smoother does, with the fades as they are.\n{}",
            add_the_smoother(USE)
        ),
        Step::RepairClip { clip, .. } => format!(
            "Bevy has no such setting. Give it with `--set` to `fadescope cure MODEL.glb --clips OUT.glb`, which writes \
            your model with {clip} repaired, and load that in its place. A capture's repaired clips do not play on your \
            model, since Bevy finds joints by their paths."
        ),
        Step::GroundSpeed { clip, speed } => format!("Move the character at {speed} m/s while {clip} plays."),
        Step::Rate { clip, rate } => format!(
            "Each time that {clip} is played, call `set_speed({rate:?})` on what `play` returns. If the game sets a speed itself, multiply that."
        ),
        Step::Turn { degrees } => format!("On the scene's entity, below the one that the game moves, call `Transform::rotate_y(f32::to_radians({degrees:?}))` once."),
        Step::PlayOnce { clip } => format!("Play {clip} without `repeat()`."),
        Step::Trim { clip, first, last, frame_rate } => {
            format!("There is no setting. Export frames {first} to {last} of {clip}, at {frame_rate} frames a second.")
        }
        Step::RootFollowsFade => "There is no root motion, so move the character by each clip's speed times its weight, in every state (`ActiveAnimation::weight`).".to_owned(),
        Step::TravelInAir { when } => format!("{when}, by `ActiveAnimation::seek_time()`."),
        Step::JumpExit { clip, seconds, .. } => format!("Leave {clip} for Move once its `seek_time() > {seconds:.2}`."),
        Step::SyncBlend => "Each frame, call `set_speed` on the walk and the run with its length over the mean of their lengths, by weight.".to_owned(),
        Step::EventWeight { weight } => {
            format!("`AnimationClip::add_event_fn` is given the weight: return unless it is above {weight}.")
        }
        Step::LeaveStop { when } => format!("Leave the run-stop for Move {when}."),
        Step::Inertial { on, .. } => {
            format!("Make {on} a cut, which the smoother hides: play it with `Duration::ZERO`.\n{}", add_the_smoother(USE))
        }
        Step::Smoother { .. } | Step::FootLock { .. } => add_the_smoother(USE),
    }
}

fn fade(on: &Pair, seconds: f64) -> String {
    let play = format!("`transitions.play(&mut player, node, Duration::from_secs_f32({seconds:?}))`");
    match &on.ends {
        Some([old, new]) if old == new => format!(
            "A node cannot fade to itself, so add {new} to the graph a second time. To start it again, take the node that is not playing: {play}."
        ),
        _ if on.is_interrupted => format!(
            "Fade {on} over {seconds} s. The next switch can come sooner, and Bevy's fades then jump, so make every fade by hand.\n{BY_HAND}"
        ),
        _ => format!("For {on}: {play}."),
    }
}
