//! Events that fire twice, or never.

use std::ops::Range;

use super::{Cure, Finding, Kind, SETTLE_SECONDS, ticks_in};
use crate::controller::{PassedEvent, SLACK, Source};
use crate::player::{Cause, State};
use crate::sim::Plan;
use crate::trace::{Trace, Transition};

/// Events of one name within this many seconds stand for the same thing.
const SAME_MOMENT: f64 = 0.2;
/// With this filter, only one of two clips can fire at a time.
const HALF: f32 = 0.5;

pub(super) fn findings(plan: &Plan, trace: &Trace, ticks: Range<usize>) -> Vec<Finding> {
    let first = trace.events_in(0..ticks.start).len();
    let passed = trace.events_in(ticks.clone()).enumerate().filter_map(|(index, (tick, event))| match event.fired {
        true => doubled(plan, trace, first + index),
        false => filtered(plan, trace, *tick, event),
    });
    passed.chain(trace.transitions_in(ticks).filter_map(|transition| cut_off(plan, trace, &transition))).collect()
}

fn is_twin(plan: &Plan, event: &PassedEvent, other: &PassedEvent) -> bool {
    let same_playhead = (event.clip, event.port) == (other.clip, other.port);
    other.fired && !same_playhead && event.name(&plan.clips) == other.name(&plan.clips)
}

fn doubled(plan: &Plan, trace: &Trace, index: usize) -> Option<Finding> {
    let (tick, event) = trace.events[index];
    let last_tick = tick + ticks_in(SAME_MOMENT, plan.rate());
    let later = trace.events.range(index + 1..trace.events.len());
    let (again, twin) = later.take_while(|other| other.0 <= last_tick).find(|other| is_twin(plan, &event, &other.1))?;
    let gap = trace.time(again - tick);
    let when = if gap == 0.0 { "on one tick".to_owned() } else { format!("{} apart", Kind::DoubleEvent.format(gap)) };
    let [first, second] =
        [&event, twin].map(|one| format!("{} at weight {:.2}", plan.clip(one.clip).name(), one.weight));
    let message = format!("`{}` fires twice, {when}: from {first} and from {second}.", event.name(&plan.clips));
    let one_is_left = event.weight.min(twin.weight) <= HALF && event.weight.max(twin.weight) > HALF + 1e-4;
    let cure = one_is_left
        .then(|| Cure::setting("Fire only the heavier clip's events", &["events", "min_weight"], f64::from(HALF)));
    Some(Finding { ticks: tick..again + 1, cure, ..Finding::new(Kind::DoubleEvent, tick, gap, message) })
}

/// An event that the weight filter dropped, with no other clip firing in its place.
fn filtered(plan: &Plan, trace: &Trace, tick: usize, event: &PassedEvent) -> Option<Finding> {
    let reach = ticks_in(SAME_MOMENT, plan.rate());
    if trace.events_in(tick.saturating_sub(reach)..tick + reach + 1).any(|other| is_twin(plan, event, &other.1)) {
        return None;
    }
    let (weight, filter) = (f64::from(event.weight), plan.settings().min_event_weight);
    let (name, clip) = (event.name(&plan.clips), plan.clip(event.clip).name());
    let message =
        format!("`{name}` does not fire, because {clip} has weight {weight:.2} and events.min_weight is {filter}.");
    let lower = ((weight - 1e-4) * 20.0).floor().max(0.0) / 20.0;
    let cure = Some(Cure::setting(format!("Fire events above weight {lower}"), &["events", "min_weight"], lower));
    Some(Finding { cure, ..Finding::new(Kind::MissedEvent, tick, weight, message) })
}

/// The events that a clip which plays once had still to come, and does not reach before it has faded out.
fn cut_off(plan: &Plan, trace: &Trace, transition: &Transition) -> Option<Finding> {
    let (tick, switch) = (transition.tick, &transition.switch);
    let Source::Clip(id) = switch.from else { return None };
    let (clip, before) = (plan.clip(id), trace.row_before(tick));
    let fade = tick..tick + transition.ticks;
    if clip.looping || switch.fade.duration >= SETTLE_SECONDS - 1.0 || fade.end >= trace.len() {
        return None;
    }
    let passed = |index: usize| {
        let mut outgoing =
            trace.events_in(fade.clone()).filter(|(_, event)| usize::from(event.port) != transition.port);
        outgoing.any(|(_, event)| event.index as usize == index)
    };
    let mut names = Vec::new();
    for (index, event) in clip.events.iter().enumerate() {
        let name = format!("`{}`", event.name);
        if event.phase > before.current().time + SLACK && !passed(index) && !names.contains(&name) {
            names.push(name);
        }
    }
    let subject = match names.split_last()? {
        (only, []) => format!("{only} does"),
        (last, others) => format!("{} and {last} do", others.join(", ")),
    };
    let message = format!("{subject} not fire, because {} cuts {} short.", trace.transition_name(switch), clip.name());
    let left_stop = before.state == State::Stop && transition.cause == Cause::Moving;
    let cure = left_stop.then(|| Cure::setting("Let the run-stop play out", &["player", "stop_interruptible"], false));
    Some(Finding { cure, ..Finding::new(Kind::MissedEvent, tick, 0.0, message) })
}
