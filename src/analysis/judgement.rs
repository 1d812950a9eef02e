//! All that a check says of one run.

use std::collections::HashMap;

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
        refuse_rates_that_disagree(&mut findings);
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

/// Where no one rate would do for a clip, its findings get advice in place of a rate each.
fn refuse_rates_that_disagree(findings: &mut [Finding]) {
    let mut ranges = HashMap::<String, [f64; 2]>::new();
    for (clip, rate) in findings.iter().filter_map(|finding| finding.cure.as_ref()?.rate()) {
        let [slowest, fastest] = ranges.entry(clip.to_owned()).or_insert([rate; 2]);
        (*slowest, *fastest) = (slowest.min(rate), fastest.max(rate));
    }
    for finding in findings {
        let Some((clip, _)) = finding.cure.as_ref().and_then(Cure::rate) else { continue };
        let [slowest, fastest] = ranges[clip];
        if fastest > ONE_RATE * slowest {
            let advice = format!(
                "Let the rate of {clip} follow the root's speed: its steps need from {slowest}× to {fastest}×."
            );
            (finding.cure, finding.advice) = (None, Some(advice));
        }
    }
}

impl<'a> Row<'a> {
    /// The cure of its worst finding or, where one habit causes them all, any that is for all fades and clips.
    pub fn cure(&self) -> Option<&'a Cure> {
        let mut cures = self.groups.iter().flat_map(|group| &group.findings).filter_map(|one| one.cure.as_ref());
        let any = cures.find(|cure| cure.is_general());
        self.worst().cure.as_ref().or(any.filter(|_| self.worst().habit.is_some()))
    }
}
