//! The run with some changes, measured from the joints that come out.

use crate::analysis::measure::Strain;
use crate::analysis::{Comparison, Cure, Groups, Kind, tour, uncured};
use crate::origin::Origin;
use crate::sim::Input;
use crate::trace::Trace;

/// A cured run's sharpest move may be this many times what it was.
const SHARPER: f64 = 1.05;
/// It must stand on something for this share as long as it did. Each foot is allowed less, since a step lifts it.
const SUPPORTED: f64 = 0.9;
const GROUNDED: f64 = 0.8;
/// Each fault counts 1, and 1 more for each so many metres.
const METRES: f64 = 0.05;
/// What a harm counts as while the search goes on. None is left at its end.
const HARM: f64 = 2.0;

#[derive(Clone)]
pub(super) struct Attempt {
    pub changes: Vec<Cure>,
    pub origin: Origin,
    pub groups: Groups,
    pub ticks: usize,
    /// 0 with no fault.
    pub badness: f64,
    strain: Strain,
}

pub(super) fn play_or_tour(origin: &Origin, input: Option<&Input>) -> Trace {
    origin.play(&input.cloned().or_else(|| origin.plan().map(tour)).unwrap_or_default()).0
}

impl Attempt {
    /// `origin` has the changes already. `before` has the run's own faults, of which any that a remix cannot judge are
    /// no reason for a change.
    pub fn play(origin: Origin, changes: Vec<Cure>, input: Option<&Input>, before: &Groups) -> Option<Self> {
        let trace = play_or_tour(&origin, input);
        let (strain, findings) = (Strain::of(origin.character()?, &trace), uncured(&origin, &trace));
        let size = |kind: Kind, value: f64| if kind == Kind::Weights { value } else { value / METRES };
        let badness = findings
            .iter()
            .filter(|one| one.kind.is_fault() && !before.is_beyond_the_remix(one))
            .map(|one| 1.0 + size(one.kind, one.value))
            .sum();
        Some(Self { changes, origin, groups: findings.iter().collect(), ticks: trace.len(), badness, strain })
    }

    /// The ways in which it is worse than the run as it was.
    pub fn damage(&self, first: &Self) -> Vec<String> {
        let (now, was) = (self.strain, first.strain);
        let is_sharper = now.sharpest > SHARPER * was.sharpest.max(3.0);
        let strains = [
            is_sharper.then(|| format!("sharpest move, {:.1} → {:.1} m/s", was.sharpest, now.sharpest)),
            (now.grounded < GROUNDED * was.grounded).then(|| {
                format!("each foot's time on the floor, {:.0}% → {:.0}%", 100.0 * was.grounded, 100.0 * now.grounded)
            }),
            (now.supported < SUPPORTED * was.supported)
                .then(|| format!("time on its feet, {:.0}% → {:.0}%", 100.0 * was.supported, 100.0 * now.supported)),
        ];
        Comparison::between(&first.groups, &self.groups)
            .harms()
            .map(ToString::to_string)
            .chain(strains.into_iter().flatten())
            .collect()
    }

    pub fn harms(&self, first: &Self) -> usize {
        self.damage(first).len()
    }

    /// The lower the better.
    pub fn score(&self, first: &Self) -> f64 {
        self.badness + HARM * self.harms(first) as f64
    }
}
