//! What got better and what got worse, between two runs of one input.

use std::collections::BTreeMap;
use std::fmt;

use super::{Groups, Kind};

/// A cure may move its fault by so many seconds, and it is still the same fault.
pub(crate) const SAME_FAULT_SECONDS: f64 = 0.3;
/// A change of less than this share is none.
const NOISE: f64 = 0.05;

pub(crate) fn differs(kind: Kind, [before, after]: [f64; 2]) -> bool {
    (before - after).abs() > NOISE * before && kind.format(before) != kind.format(after)
}

/// Whether a finding has grown. A pop skips the way between two poses, so being rid of `pop_removed` metres of it may
/// show as much slide, and any jolt.
pub(super) fn is_harm(kind: Kind, [before, after]: [f64; 2], pop_removed: f64) -> bool {
    let hidden = match kind {
        Kind::FootSlide => pop_removed.max(0.0),
        Kind::Jolt if pop_removed > 0.0 => f64::INFINITY,
        _ => 0.0,
    };
    after > before + hidden && differs(kind, [before, after])
}

/// The worst finding of one kind in one transition or clip, before and after. It is 0 where there is none.
#[derive(Clone, Debug)]
pub(crate) struct Shift {
    pub kind: Kind,
    pub subject: String,
    pub sizes: [f64; 2],
}

/// Faults and jolts, each list with its largest change first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Comparison {
    pub better: Vec<Shift>,
    pub worse: Vec<Shift>,
}

impl Comparison {
    pub fn between(before: &Groups, after: &Groups) -> Self {
        let mut sizes = BTreeMap::<_, [f64; 2]>::new();
        for (side, groups) in [before, after].into_iter().enumerate() {
            for worst in groups
                .worst_first()
                .into_iter()
                .map(|group| group.worst())
                .filter(|one| one.kind.is_fault() || one.kind == Kind::Jolt)
            {
                let size = &mut sizes.entry((worst.kind, &worst.subject)).or_default()[side];
                *size = size.max(worst.value);
            }
        }
        let mut shifts: Vec<Shift> =
            sizes.into_iter().map(|((kind, subject), sizes)| Shift { kind, subject: subject.clone(), sizes }).collect();
        shifts.retain(|shift| differs(shift.kind, shift.sizes));
        let change = |shift: &Shift| (shift.sizes[0] - shift.sizes[1]).abs();
        shifts.sort_by(|a, b| b.kind.is_fault().cmp(&a.kind.is_fault()).then(change(b).total_cmp(&change(a))));
        let (better, worse) = shifts.into_iter().partition(|shift| shift.sizes[1] < shift.sizes[0]);
        Self { better, worse }
    }

    /// What got worse, but for the slides and jolts that a pop in the same place had hidden by skipping them.
    pub fn harms(&self) -> impl Iterator<Item = &Shift> {
        self.worse.iter().filter(|shift| {
            let pop = self.better.iter().find(|pop| pop.kind == Kind::Pop && pop.subject == shift.subject);
            is_harm(shift.kind, shift.sizes, pop.map_or(0.0, |pop| pop.sizes[0] - pop.sizes[1]))
        })
    }
}

/// Such as "slide in Move → Idle, 14 cm → 34 cm".
impl fmt::Display for Shift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] =
            self.sizes.map(|size| if size > 0.0 { self.kind.format(size) } else { "none".to_owned() });
        let place = if self.subject.is_empty() { String::new() } else { format!(" in {}", self.subject) };
        write!(f, "{}{place}, {before} → {after}", self.kind.short_label().to_lowercase())
    }
}
