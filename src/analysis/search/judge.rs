//! The one judge: how bad a run is with some changes, and whether they harm it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use super::strain::Strain;
use crate::analysis::comparison::{Shift, is_harm};
use crate::analysis::{Comparison, Cure, Finding, Groups, Kind, analyse, tour};
use crate::error::{Error, Result};
use crate::origin::Origin;
use crate::sim::Input;
use crate::trace::Trace;

/// The worst slide may grow by this share, if others shrink by more: a cure moves the phase of every later switch.
const CHANCE: f64 = 0.5;

/// How much a finding of some size counts. A pop is seen at half the size of a slide.
pub(in crate::analysis) fn badness(kind: Kind, size: f64) -> f64 {
    match kind {
        Kind::Pop | Kind::LoopSeam => size / 0.025,
        Kind::Jolt => size / 5.0,
        Kind::Weights | Kind::Unmeasured => size,
        _ => size / 0.05,
    }
}

/// The run with some changes.
pub(in crate::analysis) struct Attempt {
    pub changes: Vec<Cure>,
    pub origin: Origin,
    pub findings: Vec<Finding>,
    pub groups: Groups,
    /// 0 with no fault. A fault that the changes made worse counts again for what it gained.
    pub score: f64,
    /// What no gain makes up for.
    pub harms: Vec<String>,
    strain: Strain,
}

pub(in crate::analysis) struct Judge<'a> {
    /// `None` for the tour.
    input: Option<&'a Input>,
    /// The run with no change. For a game, that is its remix.
    pub first: Arc<Attempt>,
    pub ticks: usize,
    /// A game's own findings. Those that a remix cannot judge are no reason for a change.
    of_the_game: &'a Groups,
    cancelled: &'a AtomicBool,
    /// By their settings, since many findings ask for the same changes.
    played: Mutex<HashMap<String, Option<Arc<Attempt>>>>,
}

pub(super) fn play_or_tour(origin: &Origin, input: Option<&Input>) -> Trace {
    match input {
        Some(input) => origin.trace(input),
        None => origin.trace(&origin.plan().map(tour).unwrap_or_default()),
    }
}

fn measure(origin: Origin, changes: Vec<Cure>, trace: &Trace, of_the_game: &Groups) -> Option<Attempt> {
    let (strain, findings) = (Strain::of(origin.character()?, trace), analyse(&origin, trace, 0..trace.len()).findings);
    let faults = findings.iter().filter(|one| one.is_fault() && !of_the_game.is_beyond_the_remix(one));
    let score = faults.map(|one| 1.0 + badness(one.kind, one.value)).sum();
    Some(Attempt { changes, origin, groups: findings.iter().collect(), findings, score, harms: Vec::new(), strain })
}

impl<'a> Judge<'a> {
    pub fn new(
        origin: &Origin,
        input: Option<&'a Input>,
        of_the_game: &'a Groups,
        cancelled: &'a AtomicBool,
    ) -> Result<Self> {
        let start = origin.game().map_or(Ok(origin.clone()), |game| game.remixed(true).map(Origin::Captured))?;
        let trace = play_or_tour(&start, input);
        let first = measure(start, Vec::new(), &trace, of_the_game)
            .ok_or_else(|| Error::new("a cure needs the run's models; open them with it"))?;
        Ok(Self { input, first: Arc::new(first), ticks: trace.len(), of_the_game, cancelled, played: Mutex::default() })
    }

    pub fn trace_of(&self, attempt: &Attempt) -> Trace {
        play_or_tour(&attempt.origin, self.input)
    }

    /// How many runs it has played, beyond the first.
    pub fn tries(&self) -> usize {
        self.played.lock().len()
    }

    /// `None` if the setup cannot hold the changes, or once it is cancelled.
    pub fn play(&self, changes: Vec<Cure>) -> Option<Arc<Attempt>> {
        if changes.is_empty() {
            return Some(self.first.clone());
        }
        let settings = changes.iter().map(Cure::settings).collect::<Vec<_>>().join("\n");
        if let Some(known) = self.played.lock().get(&settings) {
            return known.clone();
        }
        let attempt = self.play_anew(changes).map(Arc::new);
        self.played.lock().insert(settings, attempt.clone());
        attempt
    }

    fn play_anew(&self, changes: Vec<Cure>) -> Option<Attempt> {
        let (first, edits) = (&self.first, Vec::from_iter(changes.iter().flat_map(|change| change.edits.clone())));
        let setup = first.origin.setup().filter(|_| !self.cancelled.load(Relaxed))?.edited(&edits).ok()?;
        let origin = first.origin.with_setup(setup).ok()?;
        let trace = play_or_tour(&origin, self.input);
        let mut attempt = measure(origin, changes, &trace, self.of_the_game)?;
        let comparison = Comparison::between(&first.groups, &attempt.groups);
        let grown = comparison.harms().filter(|shift| shift.kind.is_fault() && attempt.score > 0.0);
        let growth: f64 = grown.map(|Shift { kind, sizes: [was, now], .. }| badness(*kind, now - was)).sum();
        attempt.score += growth;

        let worst = |kind: Kind| [first, &attempt].map(|side| side.groups.worst_fault(kind));
        let [pop_removed, seam_removed] = [Kind::Pop, Kind::LoopSeam].map(worst).map(|[had, has]| had - has);
        let new_worst = |kind: Kind| {
            let [was, now] = worst(kind);

            let allowed = if kind == Kind::FootSlide { was * (1.0 + CHANCE) } else { was };
            is_harm(kind, [allowed, now], pop_removed.max(seam_removed))
                .then(|| format!("the worst {}", Shift { kind, subject: String::new(), sizes: [was, now] }))
        };
        let new_worsts: Vec<String> = Kind::ALL.into_iter().filter_map(new_worst).collect();
        attempt.harms = new_worsts.into_iter().chain(attempt.strain.harms(&first.strain)).collect();
        Some(attempt)
    }
}
