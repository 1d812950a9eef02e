//! Events that fire twice or never, keys that wait, states that flicker and unused triggers, in words.

use std::collections::HashSet;

use crate::analysis::measure::{Candidate, Fate};
use crate::analysis::{Kind, Subject};
use crate::controller::ClipId;
use crate::text::count;
use crate::trace::{Change, Event, Legend, Trace, Transition};

fn clip_name<'a>(legend: &'a Legend, event: &Event) -> &'a str {
    event.clip.map_or("the game", |clip| &legend.clip(clip).name)
}

pub(super) fn doubled(legend: &Legend, pair: &[Event; 2], gap: f64) -> String {
    let when = if gap == 0.0 { "on one tick".to_owned() } else { format!("{} apart", Kind::DoubleEvent.format(gap)) };
    let [first, second] = pair.map(|one| format!("{} at weight {:.2}", clip_name(legend, &one), one.weight));
    format!("`{}` fires twice, {when}: from {first} and from {second}.", legend.event_name(&pair[0]))
}

pub(super) fn filtered(Subject { trace, settings, .. }: Subject, event: &Event) -> String {
    let (name, clip) = (trace.legend.event_name(event), clip_name(&trace.legend, event));
    let (weight, filter) = (f64::from(event.weight), settings.min_event_weight);
    format!("`{name}` does not fire, because {clip} has weight {weight:.2} and events.min_weight is {filter}.")
}

pub(super) fn cut_off(legend: &Legend, transition: &Transition, clip: ClipId, events: &[u32]) -> Option<String> {
    let (mut names, mut seen): (Vec<_>, _) =
        (events.iter().map(|name| format!("`{}`", legend.event_names[*name as usize])).collect(), HashSet::new());
    names.retain(|name| seen.insert(name.clone()));
    let subject = match names.split_last()? {
        (only, []) => format!("{only} does"),
        (last, others) => format!("{} and {last} do", others.join(", ")),
    };
    Some(format!(
        "{subject} not fire, because {} cuts {} short.",
        legend.switch_name(&transition.switch),
        legend.clip(clip).name
    ))
}

pub(super) fn wait(trace: &Trace, candidate: &Candidate, goes_on: bool) -> String {
    let frame = trace.frame(candidate.tick);
    let keys: Vec<&str> = frame.held_keys().filter(|name| ["W", "A", "S", "D"].contains(name)).collect();
    let (size, more) = (Kind::IgnoredInput.format(candidate.value), if goes_on { " or more" } else { "" });
    format!("{} is ignored for {size}{more}, because {} plays to its end.", keys.join("+"), frame.base().state_name())
}

pub(super) fn flicker(legend: &Legend, [entered, left]: &[Change; 2], ticks: usize) -> String {
    let [before, state, after] = [entered.from, entered.to, left.to].map(|state| legend.state_name(state));
    format!("{state} lasts only {}, between {before} and {after} ({}).", count(ticks, "tick"), legend.reason(left))
}

pub(super) fn trigger(trace: &Trace, candidate: &Candidate, param: usize, fate: Fate) -> String {
    let (name, size) = (&trace.legend.params[param].name, Kind::Trigger.format(candidate.value));
    let states: Vec<&str> = trace.frame(candidate.tick).layers().map(|layer| layer.state_name()).collect();
    let end = match fate {
        Fate::Used(index) => {
            let (_, change) = &trace.changes[index];
            format!("only used {size} later, by {}", trace.legend.change_name(change))
        }
        Fate::Dropped => format!("dropped {size} later, since no transition used it"),
        Fate::StillRaised => format!("still unused {size} later"),
    };
    format!("`{name}` is raised in {}, and {end}.", states.join(" and "))
}
