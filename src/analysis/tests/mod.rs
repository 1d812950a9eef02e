mod cures;
mod flaws;
mod games;
mod habits;
mod mannequin;
mod sizes;

use std::sync::Arc;

use super::{Finding, Kind, analyse};
use crate::origin::Origin;
use crate::plan::Plan;
use crate::sim::{Input, simulate};

fn script(plan: &Plan, text: &str) -> Input {
    Input::parse_script(&text.replace(';', "\n"), plan).unwrap()
}

fn findings(plan: &Arc<Plan>, input: &Input) -> Vec<Finding> {
    let trace = simulate(plan, input);
    analyse(&Origin::simulated(plan), &trace, 0..trace.len()).findings
}

fn of_kind(plan: &Arc<Plan>, input: &Input, kind: Kind) -> Vec<Finding> {
    findings(plan, input).into_iter().filter(|finding| finding.kind == kind).collect()
}
