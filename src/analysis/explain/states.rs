//! Keys that wait and states that flicker, in words.

use crate::analysis::Kind;
use crate::analysis::measure::Candidate;
use crate::analysis::measure::Fate;
use crate::text::count;
use crate::trace::{Change, Legend, Trace};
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
        Fate::Used(change) => {
            format!("only used {size} later, by {}", trace.legend.change_name(&trace.changes[change].1))
        }
        Fate::Dropped => format!("dropped {size} later, since no transition used it"),
        Fate::StillRaised => format!("still unused {size} later"),
    };
    format!("`{name}` is raised in {}, and {end}.", states.join(" and "))
}
