//! How to change a fade's settings in each engine.

use super::{Notes, notes};
use crate::plan::Plan;
use crate::setup::{Key, Role, Setup, Value};
use crate::trace::Blend;

/// `pair` is `None` for every transition.
pub(super) fn notes(plan: &Plan, setup: &Setup, pair: Option<[&str; 2]>, name: &str, value: &Value) -> Option<Notes> {
    let shown = |name: &str| match Role::named(name).and_then(|role| plan.bound(role)) {
        Some(clip) => plan.clip(clip).name().to_owned(),
        None => if name == "move" { "Move" } else { name }.to_owned(),
    };
    let on = pair.map_or("every transition".to_owned(), |pair| pair.map(shown).join(" → "));
    let rule = pair.and_then(|[from, to]| setup.settings().transitions.get(&(from.to_owned(), to.to_owned())));
    let (rule_duration, blend) =
        (rule.and_then(|rule| rule.duration), rule.and_then(|rule| rule.blend).unwrap_or(setup.settings().fade.blend));
    let seconds =
        value.as_float().filter(|_| name == "duration").or(rule_duration).unwrap_or(setup.settings().fade.duration);
    let half_life = setup.settings().fade.half_life;
    let sweep = pair.map_or(String::new(), |pair| {
        format!("`fadescope sweep --pair {}` prints it", pair.map(|name| Key::new(&[name]).to_string()).join(" "))
    });
    Some(match (name, value.as_str()) {
        ("duration", _) if blend == Blend::Inertial => {
            std::array::from_fn(|_| format!("On {on}, let the inertial blend take {seconds} s."))
        }
        ("duration", _) => notes![
            "On {on}, tick Fixed Duration and set Transition Duration (s) to {seconds}. From code: `Animator.CrossFadeInFixedTime(state, {seconds}f)`.",
            "On {on}, set Blend Settings > Duration (`CrossfadeDuration`) to {seconds} s.",
            "On {on}, set `AnimationNodeStateMachineTransition.xfade_time` to {seconds} s.",
            "For {on}: `from.crossFadeTo(to.reset().play(), {seconds}, false)`.",
            "For {on}: `AnimationTransitions::play(&mut player, node, Duration::from_secs_f32({seconds:?}))`.",
        ],
        ("curve", Some("smoothstep")) => notes![
            "An Animator transition has no curve. For {on}, use an `AnimationMixerPlayable` and `SetInputWeight(1, Mathf.SmoothStep(0, 1, t / {seconds}f))`.",
            "On {on}, set Blend Settings > Mode (`BlendMode`) to Hermite Cubic.",
            "On {on}, give `xfade_curve` a `Curve` from (0, 0) to (1, 1) with flat tangents.",
            "`crossFadeTo` is linear. For {on}, call `setEffectiveWeight(MathUtils.smoothstep(t, 0, {seconds}))` on the new action each frame, and 1 minus that on the old.",
            "`AnimationTransitions` is linear. For {on}, call `ActiveAnimation::set_weight(p * p * (3.0 - 2.0 * p))` with p = t / {seconds}, and 1 minus that on the old clip.",
        ],
        ("start", Some("match")) => notes![
            "There is no field. For {on}, look the start up by the old state's `normalizedTime`, and pass it as `fixedTimeOffset` (s) to `CrossFadeInFixedTime`. It is a table: {sweep}.",
            "For {on}, put sync markers at each clip's contacts and give both players one Sync `GroupName`; or drive `StartPosition` (s on a Sequence Player, 0 to 1 on a Blend Space) from a table: {sweep}.",
            "There is no field. For {on}, turn on `use_custom_timeline` on the new `AnimationNodeAnimation` and set `start_offset` (s) from a table before `travel()`: {sweep}.",
            "For {on}, set `to.time` (s) after `reset()`, from a table: {sweep}.",
            "For {on}, call `set_seek_time` (s) on what `play` returns, from a table: {sweep}.",
        ],
        ("interrupt", _) => notes![
            "On {on}, set Interruption Source to Current State Then Next State. The Animator then fades from a still copy of the last pose. To keep its velocity too (half-life {half_life} s), write an `IAnimationJob`.",
            "Nothing to set: an interrupted transition goes on blending under the new one.",
            "A state machine waits for its fade to end, so it does not pop. To switch at once, drive `AnimationNodeBlend2` weights from where they are.",
            "`fadeOut` and `fadeIn` start from 1 and 0, which pops. Move each action's weight from where it is, with `setEffectiveWeight`.",
            "Nothing to set: `AnimationTransitions` fades each clip out from the weight that it has.",
        ],
        ("blend", Some("inertial")) => {
            let recipe = format!(
                "keep each joint's difference x from the last pose and its velocity v, and add x·(1 − 10p³ + 15p⁴ − 6p⁵) + v·t·(1 − p)², with p = t / {seconds}"
            );
            notes![
                "There is no field. Give {on} a duration of 0, and in an `IAnimationJob` {recipe}.",
                "On {on}, set Blend Logic (`LogicType`) to Inertialization and Duration to {seconds} s, and put an Inertialization node after the state machine.",
                "There is no field. Give {on} an `xfade_time` of 0, and in a `SkeletonModifier3D` {recipe}.",
                "There is none. For {on}, switch at once, and after `mixer.update` {recipe}.",
                "There is none. For {on}, play with `Duration::ZERO`, and in a system after `AnimationSystems` {recipe}.",
            ]
        }
        ("blend", _) => std::array::from_fn(|_| format!("Leave {on} as a plain crossfade of {seconds} s.")),
        _ => return None,
    })
}
