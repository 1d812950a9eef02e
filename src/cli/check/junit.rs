//! The report for a CI server: a suite for each run, and a case for each fault.

use std::io::{self, Write};

use super::gate::Gate;
use super::runs::Judged;
use crate::analysis::baseline::name_of;
use crate::cli::common::set_options;
use crate::error::Result;
use crate::text::xml_text;

pub(super) fn report(runs: &[(String, Result<Judged>)], gate: &Gate, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"fadescope check\">")?;
    for (name, run) in runs {
        // Each is a name, the element that says how it ended unless it passed, and a message.
        let failure = run.as_ref().map_or_else(Some, |run| run.played.failure.as_ref()).map(ToString::to_string);
        let mut cases = vec![("it plays".to_owned(), failure.as_ref().map(|_| "error"), failure.unwrap_or_default())];
        for (run, group) in
            run.iter().flat_map(|run| run.groups.worst_first().into_iter().map(move |group| (run, group)))
        {
            let worst = group.worst();
            let remedy = worst
                .cure
                .as_ref()
                .map(|cure| format!("{}: {}", cure.label, set_options(&cure.edits)))
                .or(worst.advice.clone());
            let message = format!(
                "At {:.2} s, the worst of {}: {} {}",
                run.played.trace.time(worst.tick),
                group.count,
                worst.message,
                remedy.unwrap_or_default()
            );
            let ending = if gate.fails(run, group) { "failure" } else { "skipped" };
            cases.extend(worst.kind.is_fault().then(|| (name_of(group), Some(ending), message)));
        }
        let [failures, errors, skipped] =
            ["failure", "error", "skipped"].map(|ending| cases.iter().filter(|case| case.1 == Some(ending)).count());
        let (suite, tests) = (attribute(name), cases.len());
        writeln!(
            out,
            r#"  <testsuite name="{suite}" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}">"#
        )?;
        for (name, ending, message) in cases {
            let ending =
                ending.map_or(String::new(), |ending| format!(r#"<{ending} message="{}"/>"#, attribute(&message)));
            writeln!(out, r#"    <testcase classname="{suite}" name="{}">{ending}</testcase>"#, attribute(&name))?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn attribute(text: &str) -> String {
    xml_text(text).replace('"', "&quot;")
}
