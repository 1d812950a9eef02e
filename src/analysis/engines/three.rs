//! How to take each step in three.js. The adapter's tests run the code in these lines as it stands.

use super::step::{Pair, Step, add_the_smoother};

/// How to use the smoother.
const USE: &str = "Copy `fadescope-smoother.js`. Once: `const smoother = new Smoother(character, mixer, cures)`. \
    Each frame, after the mixer and the movement: `smoother.update(delta)`.";

/// What the mixer's own fades lack: any curve, and a start from the weights as they are.
const BY_HAND: &str = "At a switch, note `start = action.isScheduled() ? action.weight : 0` for each action. Play the \
    new one with `if (!to.isRunning() || to.weight === 0) to.reset().play()`, since a reset pops while an action has \
    weight. Then, as `p` goes from 0 to 1 over the fade, before the mixer and for each action: \
    `action.setEffectiveWeight(THREE.MathUtils.lerp(start, action === to ? 1 : 0, p))`.";

pub(super) fn how(step: &Step) -> String {
    match step {
        Step::Duration { on, seconds } => fade(on, *seconds),
        Step::Ease { on, .. } => {
            format!("The mixer's fades are linear, so make every fade by hand, and for {on} first set `p = THREE.MathUtils.smoothstep(p, 0, 1)`.\n{BY_HAND}")
        }
        Step::MatchStart { on, table } => {
            format!("For {on}, set `{}.time` (s) after `reset()`, from a table: {table}.", actions(on)[1])
        }
        Step::Interrupt => format!(
            "`fadeIn`, `fadeOut` and `reset` all jump when a fade is interrupted, and the mixer cannot carry the last pose on. \
            The smoother does, with the fades as they are.\n{}",
            add_the_smoother(USE)
        ),
        Step::RepairClip { clip, .. } => format!(
            "There is no setting. The same `fadescope cure` with `--clips OUT.glb` writes {clip} repaired; play that file's {clip} in place of yours."
        ),
        Step::GroundSpeed { clip, speed } => format!("Move the character at {speed} m/s while {clip} plays."),
        Step::Rate { clip, rate } => {
            format!("Once: `{}.timeScale *= {rate}`. If the game sets that itself, multiply what it sets. A cross-fade that warps ends at a rate of 1, so turn its warping off.", action(clip))
        }
        Step::Turn { degrees } => format!("Once: `model.rotateOnWorldAxis(new THREE.Vector3(0, 1, 0), THREE.MathUtils.degToRad({degrees}))`, where `model` is the child that shows the object that you move."),
        Step::PlayOnce { clip } => {
            format!("Once: `{}.setLoop(THREE.LoopOnce, 1).clampWhenFinished = true`.", action(clip))
        }
        Step::Trim { clip, first, last, frame_rate } => format!(
            "Play a shifted copy in place of the clip {clip}, since `subclip` drops keys and tracks: \
            `clip = clip.clone(); clip.tracks.forEach((track) => track.shift(-{first} / {frame_rate})); clip.duration = {} / {frame_rate}`.",
            last - first
        ),
        Step::RootFollowsFade => "There is no root motion, so move the character by each clip's speed times its weight, in every state (`getEffectiveWeight`).".to_owned(),
        Step::TravelInAir { when } => format!("{when}, by `action.time`."),
        Step::JumpExit { clip, seconds, .. } => {
            format!("Leave {clip} for Move once `{}.time > {seconds:.2}`.", action(clip))
        }
        Step::SyncBlend => "Each frame, call `setDuration` on the walk and the run with the mean of their lengths, by weight.".to_owned(),
        Step::EventWeight { weight } => {
            format!("There are no clip events. Fire yours only if `action.getEffectiveWeight() > {weight}`.")
        }
        Step::LeaveStop { when } => format!("Leave the run-stop for Move {when}."),
        Step::Inertial { on, .. } => {
            let [from, to] = actions(on);
            format!("Make {on} a cut, which the smoother hides: `{from}.stop(); {to}.reset().play()`.\n{}", add_the_smoother(USE))
        }
        Step::Smoother { .. } | Step::FootLock { .. } => add_the_smoother(USE),
    }
}

fn fade(on: &Pair, seconds: f64) -> String {
    let [from, to] = actions(on);
    match &on.ends {
        Some([old, new]) if old == new => format!(
            "An action cannot fade to itself, so give {new} a twin. Once: `twin = mixer.clipAction({to}.getClip().clone())`. \
            To start it again: `{to}.crossFadeTo(twin.reset().play(), {seconds}, false); [{to}, twin] = [twin, {to}]`."
        ),
        _ if on.is_interrupted => format!(
            "Fade {on} over {seconds} s. The next switch can come sooner, and the mixer's fades then pop, so make every fade by hand.\n{BY_HAND}"
        ),
        _ => format!(
            "For {on}: `{from}.crossFadeTo({to}.reset().play(), {seconds}, false)`. If the game calls `fadeIn` and `fadeOut`, give both {seconds}."
        ),
    }
}

/// The code for the old action and the new one.
fn actions(on: &Pair) -> [String; 2] {
    on.ends.as_ref().map_or(["from", "to"].map(str::to_owned), |ends| ends.each_ref().map(|name| action(name)))
}

fn action(clip: &str) -> String {
    format!("actions[{}]", serde_json::Value::from(clip))
}
