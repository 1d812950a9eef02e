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

/// The rates that one speed's steps seem to need differ by up to this factor. A diagonal that is not normalized makes 1.41.
const ONE_RATE: f64 = 1.35;

impl<'a> Row<'a> {
    /// The cure of its worst finding or, where one habit causes them all, any that is not for one fade or clip.
    pub fn cure(&self) -> Option<&'a Cure> {
        let mut cures = self.groups.iter().flat_map(|group| &group.findings).filter_map(|one| one.cure.as_ref());
        let any = cures.find(|cure| cure.edits.iter().all(|edit| edit.key.parts().len() == 2));
        let cure = self.worst().cure.as_ref().or(any.filter(|_| self.worst().habit.is_some()));
        cure.filter(|_| self.many_rates().is_none())
    }

    /// What to do where it has no cure.
    pub fn advice(&self) -> Option<String> {
        let follow = |(clip, [slowest, fastest]): (&str, [f64; 2])| {
            format!("Let the rate of {clip} follow the root's speed: its steps need from {slowest}× to {fastest}×.")
        };
        self.many_rates().map(follow).or(self.worst().advice.clone())
    }

    /// The clip of its worst finding and the range of rates that it needs, if no one rate would do.
    fn many_rates(&self) -> Option<(&'a str, [f64; 2])> {
        let rate = |finding: &'a Finding| finding.cure.as_ref()?.rate();
        let (clip, _) = rate(self.worst())?;
        let all = self.groups.iter().flat_map(|group| &group.findings).filter_map(|finding| rate(finding));
        let rates = all.filter(|(other, _)| *other == clip).map(|(_, rate)| rate);
        let [slowest, fastest] = rates.fold([f64::MAX, 0.0], |[low, high], rate| [rate.min(low), rate.max(high)]);
        (fastest > ONE_RATE * slowest).then_some((clip, [slowest, fastest]))
    }
}
