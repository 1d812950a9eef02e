//! Findings that are one thing, said once.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Cause, Finding, Kind};
use crate::character::motion::FlawKind;

/// How many of a group's findings are kept.
const KEPT: usize = 100;

type Key = (Kind, Cause, String, Option<FlawKind>, Option<&'static str>);

/// The findings of one kind and cause, in one transition or clip.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub count: usize,
    /// The worst first. It is never empty.
    pub findings: Vec<Arc<Finding>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Groups(BTreeMap<Key, Group>);

fn key(finding: &Finding) -> Key {
    (finding.kind, finding.cause, finding.subject.clone(), finding.flaw.map(|flaw| flaw.kind), finding.habit)
}

impl Group {
    pub fn worst(&self) -> &Finding {
        &self.findings[0]
    }
}

impl Groups {
    pub fn add(&mut self, finding: &Arc<Finding>) {
        let group = self.0.entry(key(finding)).or_insert(Group { count: 0, findings: Vec::new() });
        group.count += 1;
        let place = group.findings.partition_point(|known| Finding::worst_first(known, finding).is_le());
        if place < KEPT {
            group.findings.truncate(KEPT - 1);
            group.findings.insert(place, finding.clone());
        }
    }

    pub fn of(&self, finding: &Finding) -> Option<&Group> {
        self.0.get(&key(finding))
    }

    pub fn worst_first(&self) -> Vec<&Group> {
        let mut groups: Vec<&Group> = self.0.values().collect();
        groups.sort_by(|a, b| Finding::worst_first(a.worst(), b.worst()));
        groups
    }

    /// How many findings of a kind there are, and the largest value among them.
    pub fn tally(&self, kind: Kind) -> (usize, f64) {
        let own = self.0.values().filter(|group| group.worst().kind == kind);
        own.fold((0, 0.0), |(count, worst), group| (count + group.count, group.worst().value.max(worst)))
    }

    /// How many findings are in the groups that are faults.
    pub fn times_at_fault(&self) -> usize {
        self.0.values().filter(|group| group.worst().is_fault()).map(|group| group.count).sum()
    }

    /// The largest fault of a kind. It is 0 if there is none.
    pub fn worst_fault(&self, kind: Kind) -> f64 {
        let own = self.0.values().map(Group::worst).filter(|worst| worst.kind == kind && worst.is_fault());
        own.map(|worst| worst.value).fold(0.0, f64::max)
    }

    /// The largest value of a finding's kind in its transition or clip, whatever the cause. It is 0 if there is none.
    pub fn size_of(&self, like: &Finding) -> f64 {
        let own = self.0.iter().filter(|(key, _)| (key.0, &key.2) == (like.kind, &like.subject));
        own.map(|(_, group)| group.worst().value).fold(0.0, f64::max)
    }

    /// Whether the worst of a finding's kind in its transition or clip is one that no remix can judge. A script's
    /// pop says nothing of the others.
    pub fn is_beyond_the_remix(&self, like: &Finding) -> bool {
        let alike =
            self.0.values().map(Group::worst).filter(|one| (one.kind, &one.subject) == (like.kind, &like.subject));
        let alike = alike.filter(|one| !one.is_scripted());
        alike.max_by(|a, b| a.value.total_cmp(&b.value)).is_some_and(|worst| worst.is_beyond_the_remix)
    }

    /// Judges each group by its worst.
    pub fn retain(&mut self, keeps: impl Fn(&Finding) -> bool) {
        self.0.retain(|_, group| keeps(group.worst()));
    }

    /// Where both have a group, it is the other's that stays.
    pub fn joined(mut self, mut other: Self) -> Self {
        self.0.append(&mut other.0);
        self
    }
}

impl<'a> FromIterator<&'a Finding> for Groups {
    fn from_iter<T: IntoIterator<Item = &'a Finding>>(findings: T) -> Self {
        let mut groups = Self::default();
        findings.into_iter().for_each(|finding| groups.add(&Arc::new(finding.clone())));
        groups
    }
}
