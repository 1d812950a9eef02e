//! The report for people.

use std::io::{self, Write};

use super::gate::Gate;
use super::runs::Judged;
use crate::analysis::baseline::{Standing, may_be_hidden};
use crate::analysis::{Finding, Group, Row};
use crate::cli::common::set_options;
use crate::text::count;

/// So many of a row's other transitions or clips are named.
const NAMED: usize = 3;

/// Each fault with what to do, and a count of the notes. With `all`, every finding.
pub(super) fn report(run: &Judged, gate: &Gate, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let (trace, rows) = (&run.played.trace, run.groups.rows());
    writeln!(out, "{}: {:.1} s of {}", run.played.origin.name(), trace.clock.between(0, trace.len()), run.played.what)?;
    let (faults, notes) = rows.split_at(rows.partition_point(|row| row.worst().is_fault()));
    for row in faults.iter().chain(notes.iter().filter(|_| all)) {
        self::row(run, gate, row, all, out)?;
    }
    writeln!(out, "\n{}", run.coverage)?;
    let mut kinds: Vec<String> = notes.iter().map(|row| row.worst().kind.label().to_lowercase()).collect();
    let mut seen = std::collections::HashSet::new();
    kinds.retain(|kind| seen.insert(kind.clone()));
    let listed =
        if all || notes.is_empty() { String::new() } else { format!(" ({}); --all lists them", kinds.join(", ")) };
    writeln!(out, "{}, {}{listed}", count(faults.len(), "fault"), count(notes.len(), "note"))?;
    let Some(accepted) = &gate.0 else { return Ok(()) };
    if !accepted.knows(&run.name) {
        writeln!(out, "The baseline has no run named `{}`, so all of its faults are new.", run.name)?;
    }
    for name in accepted.not_found(&run.name, &run.groups) {
        match may_be_hidden(&name, &run.coverage) {
            true => writeln!(out, "Not found, but it may be in what was not measured: {name}")?,
            false => writeln!(out, "Gone, so --accept again to keep it so: {name}")?,
        }
    }
    writeln!(out, "{} new or grown", gate.failures(run))
}

fn row(run: &Judged, gate: &Gate, row: &Row, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let (worst, subjects) = (row.worst(), row.subjects());
    let line = |one: &Finding| format!("{:7.2} s  {}", run.played.trace.time(one.tick), one.message);
    let others = match subjects.len() - 1 {
        0 => String::new(),
        1..=NAMED => format!(", also in {}", subjects[1..].join(", ")),
        more => format!(", also in {} and {} more", subjects[1..NAMED].join(", "), more + 1 - NAMED),
    };
    let times = if row.count() > 1 { format!(", {} times", row.count()) } else { String::new() };
    let standing = match gate.standing_of_row(run, row) {
        None => String::new(),
        Some(Standing::New) => ". NEW.".to_owned(),
        Some(Standing::Grown(count, size)) => format!(". GROWN from {count} of up to {}.", worst.kind.format(size)),
        Some(Standing::Accepted) => ". Accepted.".to_owned(),
    };
    let note = if worst.is_fault() { "" } else { " (a note)" };
    writeln!(out, "\n{}{note}{times}{others}{standing}\n{}", worst.kind.label(), line(worst))?;
    let is_listed = |one: &&Finding| {
        let group = run.groups.of(one).filter(|group| row.groups.iter().any(|member| std::ptr::eq(*member, *group)));
        // A gate that fails says on what, even where a larger fault of the row is accepted.
        let fails = |group: &Group| gate.0.is_some() && gate.fails(run, group) && group.worst().is(one);
        group.is_some_and(|group| all || fails(group)) && !(one.is(worst) && one.message == worst.message)
    };
    run.findings.iter().filter(is_listed).try_for_each(|one| writeln!(out, "{}", line(one)))?;
    let remedy =
        row.cure().map(|cure| format!("{}: {}", cure.label, set_options(&cure.edits))).or(worst.advice.clone());
    remedy.iter().try_for_each(|remedy| writeln!(out, "{:11}{remedy}", ""))
}
