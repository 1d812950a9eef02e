//! All that a check says of one run.

use super::{Checked, Coverage, Cure, Finding, Groups, Row, findings, uncured, vet_all};
use crate::sim::Input;

pub(crate) struct Judgement {
    /// In order of time.
    pub findings: Vec<Finding>,
    pub groups: Groups,
    pub coverage: Coverage,
}

impl Judgement {
    /// Each cure is tried on `input` before it is offered.
    pub fn with_cures(run: &Checked, input: &Input) -> Self {
        let mut findings = findings(run.origin, run.trace);
        vet_all(run.origin, input, run.trace.len(), &mut findings);
        Self::new(run, findings)
    }

    pub fn without_cures(run: &Checked) -> Self {
        Self::new(run, uncured(run.origin, run.trace))
    }

    fn new(run: &Checked, mut findings: Vec<Finding>) -> Self {
        let coverage = run.coverage();
        findings.retain(|finding| run.ticks.contains(&finding.tick));
        findings.extend(coverage.faults.iter().cloned());
        findings.sort_by_key(|finding| finding.tick);
        Self { groups: findings.iter().collect(), findings, coverage }
    }
}

impl<'a> Row<'a> {
    /// The cure of its worst finding or, where one habit causes them all, any that is not for one fade or clip.
    pub fn cure(&self) -> Option<&'a Cure> {
        let mut cures = self.groups.iter().flat_map(|group| &group.findings).filter_map(|one| one.cure.as_ref());
        let any = cures.find(|cure| cure.edits.iter().all(|edit| edit.key.parts().len() == 2));
        self.worst().cure.as_ref().or(any.filter(|_| self.worst().habit.is_some()))
    }
}
