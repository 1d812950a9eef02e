//! The report for people.

use std::io::{self, Write};

use super::gate::Gate;
use super::runs::Judged;
use crate::analysis::baseline::{Standing, may_be_hidden};
use crate::analysis::{Finding, Group, Kind};
use crate::cli::common::set_options;
use crate::text::count;

/// A line for each group or, with `all`, for each finding.
pub(super) fn report(run: &Judged, gate: &Gate, all: bool, out: &mut dyn Write) -> io::Result<()> {
    let (trace, groups) = (&run.played.trace, run.groups.worst_first());
    writeln!(out, "{}: {:.1} s of {}", run.played.origin.name(), trace.clock.between(0, trace.len()), run.played.what)?;
    for kind in Kind::ALL {
        let own: Vec<&Group> = groups.iter().copied().filter(|group| group.worst().kind == kind).collect();
        if own.is_empty() {
            continue;
        }
        writeln!(out, "\n{}: {}", kind.label(), count(own.len(), kind.severity()))?;
        let (line, mut remedies) =
            (|one: &Finding| format!("  {:7.2} s  {}", trace.time(one.tick), one.message), Vec::new());
        for group in own {
            let times = match group.count {
                1 => String::new(),
                more if kind == Kind::Unmeasured => format!(" --all lists the other {}.", more - 1),
                all => format!(" The worst of {all}."),
            };
            let standing = match gate.standing(run, group) {
                None => String::new(),
                Some(Standing::New) => " NEW.".to_owned(),
                Some(Standing::Grown(count, worst)) => format!(" GROWN from {count} of up to {}.", kind.format(worst)),
                Some(Standing::Accepted) => " Accepted.".to_owned(),
            };
            writeln!(out, "{}{times}{standing}", line(group.worst()))?;
            let is_member = |one: &&Finding| run.groups.of(one).is_some_and(|own| std::ptr::eq(own, group));
            let is_worst = |one: &&Finding| one.is(group.worst()) && one.message == group.worst().message;
            let others = run.findings.iter().filter(|one| all && is_member(one) && !is_worst(one));
            others.into_iter().try_for_each(|one| writeln!(out, "  {}", line(one)))?;
            let Finding { cure, advice, .. } =
                group.findings.iter().map(|one| &**one).find(|one| one.cure.is_some()).unwrap_or(group.worst());
            for remedy in
                cure.iter().map(|cure| format!("{}: {}", cure.label, set_options(&cure.edits))).chain(advice.clone())
            {
                remedies.extend((!remedies.contains(&remedy)).then_some(remedy));
            }
        }
        remedies.iter().try_for_each(|remedy| writeln!(out, "  {remedy}"))?;
    }
    let faults = run.groups.faults();
    writeln!(out, "\n{}\n{}, {}", run.coverage, count(faults, "fault"), count(groups.len() - faults, "note"))?;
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
