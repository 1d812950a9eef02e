//! The report for a CI server: a suite for each run, and a case for each fault.

use std::io::{self, Write};

use super::gate::Gate;
use super::runs::Judged;
use crate::analysis::Group;
use crate::analysis::baseline::name_of;
use crate::cli::common::set_options;
use crate::error::Result;
use crate::text::xml_text;

struct Case {
    name: String,
    /// The element that says how it ended, and its text. One that passed has none.
    ending: Option<(&'static str, String)>,
}

/// `not_given` has the runs that only the baseline knows.
pub(super) fn report(
    runs: &[(String, Result<Judged>)],
    gate: &Gate,
    not_given: &[&str],
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"fadescope check\">")?;
    let plays = |ending| Case { name: "it plays".to_owned(), ending };
    for (name, run) in runs {
        let error = run.as_ref().map_or_else(Some, |run| run.played.failure.as_ref());
        let first = plays(error.map(|error| ("error", error.to_string())));
        let cases: Vec<Case> = [first].into_iter().chain(run.iter().flat_map(|run| faults(run, gate))).collect();
        suite(name, &cases, run.as_ref().ok().map(|run| run.coverage.to_string()), out)?;
    }
    for name in not_given {
        suite(
            name,
            &[plays(Some(("skipped", "The baseline has this run, but it was not given.".to_owned())))],
            None,
            out,
        )?;
    }
    writeln!(out, "</testsuites>")
}

fn faults(run: &Judged, gate: &Gate) -> Vec<Case> {
    let case = |group: &Group| {
        let worst = group.worst();
        let cure = worst.cure.as_ref().map(|cure| format!("{}: {}", cure.label, set_options(&cure.edits)));
        let (time, remedy) = (run.played.trace.time(worst.tick), cure.or(worst.advice.clone()).unwrap_or_default());
        let text = format!("At {time:.2} s, the worst of {}: {} {remedy}", group.count, worst.message);
        Case { name: name_of(group), ending: Some((if gate.fails(run, group) { "failure" } else { "skipped" }, text)) }
    };
    run.groups.worst_first().into_iter().filter(|group| group.worst().is_fault()).map(case).collect()
}

fn suite(name: &str, cases: &[Case], coverage: Option<String>, out: &mut dyn Write) -> io::Result<()> {
    let endings = || cases.iter().filter_map(|case| case.ending.as_ref()).map(|(element, _)| *element);
    let [failures, errors, skipped] =
        ["failure", "error", "skipped"].map(|kind| endings().filter(|one| *one == kind).count());
    let (suite, tests) = (attribute(name), cases.len());
    writeln!(
        out,
        r#"  <testsuite name="{suite}" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}">"#
    )?;
    for Case { name, ending } in cases {
        // Jenkins shows the attribute, and GitLab the text.
        let element = |(element, text): &(&str, String)| {
            format!(r#"<{element} message="{}">{}</{element}>"#, attribute(text), xml_text(text))
        };
        let ending = ending.as_ref().map(element).unwrap_or_default();
        writeln!(out, r#"    <testcase classname="{suite}" name="{}">{ending}</testcase>"#, attribute(name))?;
    }
    coverage.iter().try_for_each(|coverage| writeln!(out, "    <system-out>{coverage}</system-out>"))?;
    writeln!(out, "  </testsuite>")
}

fn attribute(text: &str) -> String {
    xml_text(text).replace('"', "&quot;")
}
