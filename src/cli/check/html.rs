//! The report as a web page.

use super::gate::Gate;
use super::runs::Judged;
use crate::analysis::baseline::Standing;
use crate::error::Error;
use crate::share::page::{Page, Run};

pub(super) fn report<'a>(runs: &[&'a Judged], errors: &[Error], gate: &Gate, holds_mesh: bool) -> Page<'a> {
    let run = |run: &&'a Judged| Run {
        name: format!("{}: {}", run.name, run.played.what),
        origin: &run.played.origin,
        input: &run.played.input,
        trace: &run.played.trace,
        judgement: run,
        standings: run.groups.rows().iter().map(|row| gate.standing_of_row(run, row).map(Standing::word)).collect(),
    };
    Page { runs: runs.iter().map(run).collect(), errors: errors.iter().map(Error::to_string).collect(), holds_mesh }
}
