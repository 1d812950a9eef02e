//! The input that `check` plays when it is given none.

use std::sync::Arc;

use crate::controller::ClipId;
use crate::plan::Plan;
use crate::player::{Keys, Source};
use crate::sim::{Action, Input, MAX_TICKS};

/// No step waits longer than this many seconds, however slow the setup.
const LONGEST_WAIT: f64 = 20.0;

/// The seconds that a clip takes when the player plays it on its own.
pub(super) fn playing_time(plan: &Plan, clip: ClipId) -> f64 {
    (plan.clip(clip).duration / plan.clip(clip).speed).min(LONGEST_WAIT)
}

/// The seconds that Shift takes to reach a full run.
pub(super) fn run_up_time(plan: &Plan) -> f64 {
    (1.0 / plan.settings().player.walk_to_run_rate).min(LONGEST_WAIT)
}

/// The seconds of one lap of Move, at a walk or at a run.
pub(super) fn lap_time(plan: &Plan, running: bool) -> f64 {
    let tuning = plan.settings().player;
    let (clip, speed) = if running { (plan.roles.run, tuning.run_speed) } else { (plan.roles.walk, tuning.walk_speed) };
    (plan.clip(clip).duration / speed).min(LONGEST_WAIT)
}

/// Long enough for any of the setup's fades to end.
pub(super) fn settling_time(plan: &Plan) -> f64 {
    let settings = plan.settings();
    let longest = settings.transitions.values().filter_map(|rule| rule.duration).fold(settings.fade.duration, f64::max);
    (longest + 0.25 + 2.0 / plan.rate()).min(LONGEST_WAIT)
}

/// Every transition that the player has, each way of interrupting one, and two turns. A machine is explored.
pub(crate) fn tour(plan: &Arc<Plan>) -> Input {
    if let Some(exploration) = super::explore(plan) {
        return exploration.input();
    }
    let mut input = Input::default();
    let mut hold = |keys: Keys, seconds: f64| {
        input.push(input.end, Action::Keys(keys));
        input.end += (seconds * plan.rate()).ceil().max(1.0) / plan.rate();
    };
    let (roles, settle, run) = (plan.roles, settling_time(plan), Keys::W | Keys::SHIFT);
    let (idle, walk, moving) = (Source::Clip(roles.idle), Source::Clip(roles.walk), plan.move_source());
    let part_of = |from: Source, to: Source| 0.4 * plan.timing(from, to).fade.duration;
    let length = |clip: Option<ClipId>| clip.map_or(0.0, |clip| playing_time(plan, clip));
    let (run_up, lap, stop) = (run_up_time(plan) + settle, lap_time(plan, true), length(roles.run_stop));

    // Each loop plays a whole lap, to show its seam.
    hold(Keys::NONE, playing_time(plan, roles.idle) + settle);
    hold(Keys::T, playing_time(plan, roles.walk) + settle);
    hold(Keys::NONE, settle);
    hold(Keys::W, lap_time(plan, false) + settle);
    hold(Keys::NONE, settle);
    // A stop that is fine from one foot may be bad from the other.
    for laps in [1.0, 1.25, 1.5, 1.75] {
        hold(run, run_up + laps * lap);
        hold(Keys::NONE, stop + settle);
    }
    if roles.jump.is_some() {
        hold(Keys::SPACE, length(roles.jump) + settle);
        hold(Keys::W, settle);
        hold(Keys::W | Keys::SPACE, length(roles.jump) + settle);
        hold(Keys::NONE, settle);
    }

    hold(Keys::T, part_of(idle, walk));
    hold(Keys::NONE, settle);
    hold(Keys::W, part_of(idle, moving));
    hold(Keys::NONE, settle);
    hold(Keys::T, settle);
    hold(Keys::W, settle);
    hold(Keys::NONE, part_of(moving, idle));
    hold(run, run_up);
    if let Some(clip) = roles.run_stop {
        hold(Keys::NONE, 0.4 * stop);
        hold(run, stop + run_up);
        if roles.jump.is_some() {
            hold(Keys::NONE, part_of(moving, Source::Clip(clip)));
            hold(Keys::SPACE, length(roles.jump));
        }
    }
    hold(Keys::NONE, stop + settle);
    // A quarter turn from a stand, and a half turn at a walk.
    hold(Keys::A, lap_time(plan, false) + settle);
    hold(Keys::D, lap_time(plan, false) + settle);
    hold(Keys::NONE, settle);
    input.cut(input.ticks(plan.rate()).min(MAX_TICKS), plan.rate());
    input
}
