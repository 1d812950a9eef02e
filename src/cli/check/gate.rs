//! Whether a group of findings fails the check.

use super::runs::Judged;
use crate::analysis::baseline::{Accepted, Standing};
use crate::analysis::{Group, Row};

/// With none accepted, every fault fails.
pub(super) struct Gate(pub Option<Accepted>);

impl Gate {
    /// `None` for a note, and where there is no baseline.
    pub fn standing(&self, run: &Judged, group: &Group) -> Option<Standing> {
        self.0.as_ref().filter(|_| group.worst().is_fault()).map(|accepted| accepted.standing(&run.name, group))
    }

    /// That of the group which fares worst.
    pub fn standing_of_row(&self, run: &Judged, row: &Row) -> Option<Standing> {
        let standings = row.groups.iter().filter_map(|group| self.standing(run, group));
        standings.min_by_key(|standing| (*standing != Standing::New, *standing == Standing::Accepted))
    }

    pub fn fails(&self, run: &Judged, group: &Group) -> bool {
        group.worst().is_fault() && self.standing(run, group) != Some(Standing::Accepted)
    }

    pub fn failures(&self, run: &Judged) -> usize {
        run.groups.worst_first().into_iter().filter(|group| self.fails(run, group)).count()
    }
}
