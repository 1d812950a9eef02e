//! One row for each thing to change: a fade, a clip, a speed or a habit.

use super::{Finding, Group, Groups};

/// Past so many rows of one kind and cause, the rest are one row.
const TOLD_APART: usize = 2;

/// Groups that one change mends, the worst first. It is never empty.
pub(crate) struct Row<'a> {
    pub groups: Vec<&'a Group>,
}

impl<'a> Row<'a> {
    pub fn worst(&self) -> &'a Finding {
        self.groups[0].worst()
    }

    pub fn count(&self) -> usize {
        self.groups.iter().map(|group| group.count).sum()
    }

    /// The transitions or clips that it is in.
    pub fn subjects(&self) -> Vec<&'a str> {
        let mut subjects: Vec<&str> = Vec::new();
        for subject in self.groups.iter().map(|group| group.worst().subject.as_str()) {
            subjects.extend((!subjects.contains(&subject)).then_some(subject));
        }
        subjects
    }

    /// Its subject, or what its subjects have in common.
    pub fn name(&self) -> String {
        match (&self.subjects()[..], self.worst().habit) {
            ([only], _) => (*only).to_owned(),
            (_, Some(habit)) => habit.to_owned(),
            (all, None) => format!("{} and {} more", all[0], all.len() - 1),
        }
    }

    /// A thing that is seen again and again is worse, but less so each time.
    fn salience(&self) -> f64 {
        let findings = self.groups.iter().flat_map(|group| &group.findings);
        findings.map(|finding| finding.salience).fold(0.0, f64::max) * (self.count() as f64).sqrt()
    }
}

impl Groups {
    /// How many of the rows are faults.
    pub fn faults(&self) -> usize {
        self.rows().iter().filter(|row| row.worst().is_fault()).count()
    }

    /// The most visible first.
    pub fn rows(&self) -> Vec<Row<'_>> {
        let mut rows: Vec<Row> = Vec::new();
        for group in self.worst_first() {
            let new = group.worst();
            let is_alike = |row: &&mut Row| {
                let old = row.worst();
                let is_same_cause =
                    new.habit.is_some() || (old.cause == new.cause && old.flaw.is_none() && new.flaw.is_none());
                (old.kind, old.habit) == (new.kind, new.habit) && is_same_cause && new.kind != super::Kind::Unmeasured
            };
            match rows.iter_mut().filter(is_alike).nth(if new.habit.is_some() { 0 } else { TOLD_APART - 1 }) {
                Some(row) if new.habit.is_some() || row.worst().is_fault() == new.is_fault() => row.groups.push(group),
                _ => rows.push(Row { groups: vec![group] }),
            }
        }
        let mut ranked: Vec<(f64, Row)> = rows.into_iter().map(|row| (row.salience(), row)).collect();
        ranked.sort_by(|(a, first), (b, second)| first.worst().tier().cmp(&second.worst().tier()).then(b.total_cmp(a)));
        ranked.into_iter().map(|(_, row)| row).collect()
    }
}
