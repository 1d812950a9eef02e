//! The edits that several cures make.

use crate::controller::{Interrupt, Switch};
use crate::plan::Plan;
use crate::setup::{Edit, Key, Value};

/// Sets one key of the pair that a switch is between.
pub(super) fn for_pair(plan: &Plan, switch: &Switch, name: &str, value: impl Into<Value>) -> Edit {
    Edit::set(plan.transition_key(switch.from, switch.entry.source).child(name), value)
}

/// Makes a switch extrapolate: everywhere, unless a rule for its pair would override that.
pub(super) fn extrapolate(plan: &Plan, switch: &Switch) -> Edit {
    let name = Interrupt::Extrapolate.name();
    if plan.settings().transitions.values().any(|rule| rule.interrupt == Some(switch.fade.interrupt)) {
        for_pair(plan, switch, "interrupt", name)
    } else {
        Edit::set(Key::new(&["fade", "interrupt"]), name)
    }
}

/// False where a preview request brought its own fade, which no setting changes.
pub(super) fn setup_chose_duration(plan: &Plan, switch: &Switch) -> bool {
    let set = plan.rule(switch.from, switch.entry.source).0.duration;
    set == switch.fade.duration || (switch.fade.duration == 0.0 && is_hard_cut(plan, set))
}

pub(super) fn is_hard_cut(plan: &Plan, duration: f64) -> bool {
    duration <= 1.0 / plan.rate() + crate::trace::SLACK
}
