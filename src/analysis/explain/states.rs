//! Keys that wait and states that flicker, in words.

use crate::analysis::Kind;
use crate::analysis::measure::Candidate;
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
