mod cures;
mod mannequin;
mod sizes;

use std::sync::Arc;

use super::{Finding, Kind, analyse};
use crate::sim::{Input, Plan};
use crate::trace::Trace;

fn script(plan: &Plan, text: &str) -> Input {
    Input::parse_script(&text.replace(';', "\n"), plan).unwrap()
}

fn findings(plan: &Arc<Plan>, input: &Input) -> Vec<Finding> {
    let trace = Trace::replay(plan, input).0;
    analyse(plan, &trace, 0..trace.len()).findings
}

fn of_kind(plan: &Arc<Plan>, input: &Input, kind: Kind) -> Vec<Finding> {
    findings(plan, input).into_iter().filter(|finding| finding.kind == kind).collect()
}
