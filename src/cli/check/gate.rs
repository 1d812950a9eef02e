//! Whether a group of findings fails the check.

use super::runs::Judged;
use crate::analysis::Group;
use crate::analysis::baseline::{Accepted, Standing};

/// With none accepted, every fault fails.
pub(super) struct Gate(pub Option<Accepted>);

impl Gate {
    /// `None` for a note, and where there is no baseline.
    pub fn standing(&self, run: &Judged, group: &Group) -> Option<Standing> {
        self.0.as_ref().filter(|_| group.worst().kind.is_fault()).map(|accepted| accepted.standing(&run.name, group))
    }

    pub fn fails(&self, run: &Judged, group: &Group) -> bool {
        group.worst().kind.is_fault() && self.standing(run, group) != Some(Standing::Accepted)
    }

    pub fn failures(&self, run: &Judged) -> usize {
        run.groups.worst_first().into_iter().filter(|group| self.fails(run, group)).count()
    }
}
