//! The report for programs.

use serde_json::{Value, json};

use super::gate::Gate;
use super::runs::Judged;
use crate::analysis::baseline::Standing;
use crate::analysis::{Finding, Row};
use crate::cli::common::{assignments, coverage_json};
use crate::text::six_decimals;

pub(super) fn report(runs: &[&Judged], gate: &Gate, not_given: &[&str]) -> Value {
    let findings = runs.iter().flat_map(|run| run.findings.iter().map(|one| finding(run, one)));
    let groups = runs.iter().flat_map(|run| run.groups.rows().into_iter().map(|row| group(run, &row, gate)));
    let run = |run: &&Judged| {
        let is_in_the_baseline = gate.0.as_ref().map(|accepted| accepted.knows(&run.name));
        json!({ "run": run.name, "coverage": coverage_json(&run.coverage), "in_baseline": is_in_the_baseline })
    };
    json!({
        "findings": findings.collect::<Value>(),
        "groups": groups.collect::<Value>(),
        "runs": runs.iter().map(run).collect::<Value>(),
        "runs_not_given": not_given,
    })
}

fn finding(run: &Judged, finding: &Finding) -> Value {
    let trace = &run.played.trace;
    let clip = finding.flaw.zip(run.played.origin.character()).and_then(|(flaw, character)| {
        let entry = trace.legend.clips.iter().find(|clip| clip.name == finding.subject)?;
        let (time, frame) = character.clips[entry.measured?].locate(character, &flaw);
        Some(json!({ "name": entry.name, "flaw": flaw.kind.name(), "time": six_decimals(time), "frame": frame }))
    });
    json!({
        "kind": finding.kind.name(),
        "severity": finding.severity(),
        "tick": finding.tick,
        "time": trace.time(finding.tick),
        "value": six_decimals(finding.value),
        "unit": finding.kind.unit(),
        "joint": finding.joint,
        "cause": finding.cause.name(),
        "message": finding.message,
        "cure": finding.cure.as_ref().map(|cure| json!({ "label": cure.label, "set": assignments(&cure.edits) })),
        "advice": finding.advice,
        "subject": finding.subject,
        "clip": clip,
        "run": run.name,
    })
}

fn group(run: &Judged, row: &Row, gate: &Gate) -> Value {
    let standing = gate.standing_of_row(run, row).map(Standing::word);
    let worst = row.worst();
    json!({
        "kind": worst.kind.name(),
        "severity": worst.severity(),
        "cause": worst.cause.name(),
        "subject": worst.subject,
        "subjects": row.subjects(),
        "count": row.count(),
        "worst": finding(run, worst),
        "baseline": standing,
        "run": run.name,
    })
}
