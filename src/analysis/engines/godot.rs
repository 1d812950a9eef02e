//! How to take each step in Godot. The adapter's tests do as these lines say, and run the code in them.

use super::step::{Pair, Step, add_the_smoother};
use crate::text::quoted;
use crate::trace::NamedSwitch;

/// How to use the smoother.
const USE: &str = "Copy `fadescope_smoother.gd` into the project, add a FadescopeSmoother under the `Skeleton3D` \
    (with none, under the model), and drop `cures.json` on its `cures`.";

/// Turning on a custom timeline alone would make any clip play once, in one second.
const TIMELINE: &str = "`use_custom_timeline = true`, `loop_mode = clip.loop_mode`";

/// What makes a switch, as the adapter names it.
enum Maker<'a> {
    /// An object with a field for the fade's length, whose curve is named alike.
    Field { object: String, field: &'a str },
    /// A state machine that goes to a state by no transition.
    Teleport([&'a str; 2]),
    /// An AnimationPlayer, and whether `play` is given the length.
    Player { ends: [&'a str; 2], by_argument: bool },
    /// A one-shot that is aborted or fired again, or a state that is started again.
    Request(&'a str),
}

impl<'a> Maker<'a> {
    fn of(NamedSwitch { name, setting, .. }: &'a NamedSwitch) -> Option<Self> {
        let field = |kind: &str| Self::Field { object: format!("{kind} {}", quoted(name)), field: setting };
        Some(match (setting.as_str(), name.split_once(" -> ").map(<[&str; 2]>::from)) {
            ("xfade_time", Some(_)) => field("the state machine's transition"),
            ("xfade_time", None) => field("the Transition node"),
            ("fadein_time" | "fadeout_time", _) => field("the OneShot"),
            ("custom_blend", Some(ends)) => Self::Player { ends, by_argument: true },
            ("blend_times" | "playback_default_blend_time", Some(ends)) => Self::Player { ends, by_argument: false },
            ("", Some(ends)) => Self::Teleport(ends),
            ("", None) => Self::Request(name),
            _ => return None,
        })
    }

    fn fade(&self, seconds: f64) -> String {
        match self {
            Self::Field { object, field } => format!("On {object}: `{field} = {seconds}`."),
            // A blend time of 0 stands for the default one.
            Self::Player { ends: [from, to], by_argument: false } if seconds > 0.0 => {
                format!("On the AnimationPlayer, once: `set_blend_time({}, {}, {seconds})`.", text(from), text(to))
            }
            Self::Player { ends: [from, to], .. } => {
                format!("On the AnimationPlayer, leave {} with `play({}, {seconds})`.", quoted(from), text(to))
            }
            Self::Teleport([from, to]) => format!(
                "`start()` cuts, and so does `travel()` with no path. Add the state machine's transition {} with \
                `xfade_time = {seconds}`, and go by `travel({})`.",
                quoted(&format!("{from} -> {to}")),
                text(to)
            ),
            Self::Request(name) => format!(
                "{} is aborted or started again there, which no field fades. Use `ONE_SHOT_REQUEST_FADE_OUT` with \
                `fadeout_time = {seconds}` in place of an abort, or let the smoother hide it.",
                quoted(name)
            ),
        }
    }

    /// A cut has nothing to ease.
    fn ease(&self) -> Option<String> {
        Some(match self {
            Self::Field { object, field } => format!(
                "On {object}, give `{}` a `Curve` from (0, 0) to (1, 1) with flat tangents.",
                field.replace("_time", "_curve")
            ),
            Self::Player { .. } => {
                "An AnimationPlayer's fades have no curve. Play its clips through an AnimationTree's \
                Transition node, and give `xfade_curve` a `Curve` from (0, 0) to (1, 1) with flat tangents."
                    .to_owned()
            }
            Self::Teleport(_) | Self::Request(_) => return None,
        })
    }
}

/// A string in GDScript.
fn text(name: &str) -> String {
    serde_json::Value::from(name).to_string()
}

/// A line for each thing in the game that makes the switch. With none named, it has to name them all.
fn for_each_maker(on: &Pair, line: impl Fn(&Maker) -> Option<String>, otherwise: String) -> String {
    let lines: Vec<String> = on.named.iter().filter_map(Maker::of).filter_map(|maker| line(&maker)).collect();
    if lines.is_empty() { otherwise } else { lines.join("\n") }
}

fn fade(on: &Pair, seconds: f64) -> String {
    let otherwise = format!(
        "Fade {on} over {seconds} s. That is `xfade_time` on a state machine's transition or a Transition node, and the \
        second argument of an AnimationPlayer's `play`. Where a script sets a blend amount, move that from 0 to 1 in this time."
    );
    let waits =
        on.is_interrupted && on.named.iter().any(|one| one.setting == "xfade_time" && one.name.contains(" -> "));
    let warning =
        if waits { "\nThe next switch can come sooner, and a state machine makes it wait for this fade." } else { "" };
    for_each_maker(on, |maker| Some(maker.fade(seconds)), otherwise) + warning
}

fn ease(on: &Pair) -> String {
    let otherwise = format!(
        "For {on}, give `xfade_curve` a `Curve` from (0, 0) to (1, 1) with flat tangents, on a state machine's transition or \
        a Transition node. Where a script moves a blend amount, pass it through `smoothstep(0, 1, amount)`."
    );
    for_each_maker(on, |maker| maker.ease(), otherwise)
}

pub(super) fn how(step: &Step) -> String {
    match step {
        Step::Duration { on, seconds } => fade(on, *seconds),
        Step::Ease { on, .. } => ease(on),
        Step::MatchStart { on, table } => format!(
            "For {on}, take the start from a table: {table}. On an AnimationPlayer, `seek(start)` after `play`. On the new clip's \
            `AnimationNodeAnimation`, once: {TIMELINE}, `stretch_time_scale = false`, `timeline_length = clip.length`; \
            and before each switch, `start_offset = start + delta`."
        ),
        Step::Interrupt => format!(
            "No node carries the last pose on when a fade is interrupted. The smoother does, with the fades as they are.\n{}",
            add_the_smoother(USE)
        ),
        Step::RepairClip { clip, .. } => format!(
            "There is no setting. The same `fadescope cure` with `--clips OUT.glb` writes {clip} repaired. Import it in place of the model. \
            Or, as you must after a game's recording, copy the keys into your {clip} with `copy_keys` from the adapter's README."
        ),
        Step::GroundSpeed { clip, speed } => format!("Give `CharacterBody3D.velocity` a length of {speed} m/s while {clip} plays."),
        Step::Rate { clip, rate } => format!(
            "On each `AnimationNodeAnimation` that plays {}: {TIMELINE}, `stretch_time_scale = true`, \
            `timeline_length = clip.length / {rate}`. On an AnimationPlayer, pass {rate} as the third argument of `play`.",
            quoted(clip)
        ),
        Step::Turn { degrees } => format!("On the model, below the node that the game moves: `rotation_degrees.y += {degrees}`."),
        Step::PlayOnce { clip } => format!("Set `loop_mode` of {clip} to `LOOP_NONE`."),
        Step::Trim { clip, first, last, frame_rate } => format!("In the import settings of {clip}, add a slice with `start_frame` {first} and `end_frame` {last}, at {frame_rate} frames a second."),
        Step::RootFollowsFade => "Set `root_motion_track`, and move by `get_root_motion_position()` in Idle too. With in-place clips, move the character by each clip's speed times its weight, in every state.".to_owned(),
        Step::TravelInAir { when } => format!("{when}: a Call Method track can mark that."),
        Step::JumpExit { clip, seconds, fade, .. } => format!("Give {clip} → Move `SWITCH_MODE_AT_END`. On the node of {clip}: {TIMELINE}, `stretch_time_scale = false`, `timeline_length = {:.2}`.", seconds + fade),
        Step::SyncBlend => "Set the `AnimationNodeBlendSpace1D`'s `sync_mode` to `SYNC_MODE_CYCLIC_MUTABLE` (4.7 on), or scale each clip to one length with `AnimationNodeTimeScale`.".to_owned(),
        Step::EventWeight { weight } => format!("There is no field. In the called method, return unless the clip's blend amount is above {weight}."),
        Step::LeaveStop { when } => format!("Leave the run-stop for Move {when}: that is its transition's `switch_mode`."),
        Step::Inertial { on, .. } => {
            let cut = |maker: &Maker| matches!(maker, Maker::Field { .. } | Maker::Player { .. }).then(|| maker.fade(0.0));
            let cuts = for_each_maker(on, cut, String::new());
            format!("Make {on} a cut, with no fade, which the smoother hides.\n{}\n{cuts}", add_the_smoother(USE))
        },
        Step::Smoother { .. } | Step::FootLock { .. } => add_the_smoother(USE),
    }
}
