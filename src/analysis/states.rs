//! What the state machine does to the player's feel: keys that wait, and states that flicker.

use std::ops::Range;

use super::{Cure, Finding, Kind, SETTLE_SECONDS, ticks_in};
use crate::player::State;
use crate::sim::Plan;
use crate::text::count;
use crate::trace::{Row, Trace};

/// A state that lasts this many ticks or fewer flickers.
const FLICKER_TICKS: usize = 2;

pub(super) fn findings(plan: &Plan, trace: &Trace, ticks: Range<usize>) -> Vec<Finding> {
    let flickers = trace.changes_in(ticks.clone()).filter_map(|index| flicker(plan, trace, index));
    ticks.filter_map(|tick| ignored_input(plan, trace, tick)).chain(flickers).collect()
}

fn interruptible_stop(plan: &Plan) -> Option<Cure> {
    let cure = || Cure::setting("Let a direction interrupt the run-stop", &["player", "stop_interruptible"], true);
    (!plan.settings().player.stop_interruptible).then(cure)
}

/// A direction is held to no effect. A running jump carries on as it was told, so that is no wait.
fn is_waiting(row: &Row) -> bool {
    row.keys.moving() && row.state != State::Move && (row.state != State::Jump || row.ground_speed == 0.0)
}

fn ignored_input(plan: &Plan, trace: &Trace, tick: usize) -> Option<Finding> {
    let row = &trace.rows[tick];
    if !is_waiting(row) || is_waiting(trace.row_before(tick)) {
        return None;
    }
    let longest = ticks_in(SETTLE_SECONDS, plan.rate());
    let waited = trace.rows.range(tick..trace.len()).take(longest).take_while(|row| is_waiting(row)).count();
    let seconds = trace.time(waited);
    if seconds <= plan.settings().checks.ignored_input + crate::controller::SLACK {
        return None;
    }
    let keys: Vec<&str> = row.keys.names().filter(|name| ["W", "A", "S", "D"].contains(name)).collect();
    let (size, more) = (Kind::IgnoredInput.format(seconds), if waited == longest { " or more" } else { "" });
    let message =
        format!("{} is ignored for {size}{more}, because {} plays to its end.", keys.join("+"), row.state.name());
    let cure = interruptible_stop(plan).filter(|_| row.state == State::Stop);
    Some(Finding { ticks: tick..tick + waited, cure, ..Finding::new(Kind::IgnoredInput, tick, seconds, message) })
}

fn flicker(plan: &Plan, trace: &Trace, index: usize) -> Option<Finding> {
    let (tick, entered) = trace.changes.get(index).filter(|(_, change)| change.from != change.to)?;
    let soon = trace.changes.range(trace.changes_in(tick + 1..tick + FLICKER_TICKS + 1));
    let (end, left) = soon.into_iter().find(|(_, change)| change.from != change.to)?;
    let states = [entered.from, entered.to, left.to];
    let [before, state, after] = states.map(State::name);
    let lasted = count(end - tick, "tick");
    let message =
        format!("{state} lasts only {lasted}, between {before} and {after} ({}).", trace.legend.reason(left.cause));
    // A key that goes down only after the run-stop has ended finds Idle whatever the setting.
    let key_waited = states == [State::Stop, State::Idle, State::Move] && trace.rows[*tick].keys.moving();
    let cure = interruptible_stop(plan).filter(|_| key_waited);
    Some(Finding { ticks: *tick..*end, cure, ..Finding::new(Kind::Flicker, *tick, trace.time(end - tick), message) })
}
