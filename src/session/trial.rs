//! A cure on trial, and what it has changed.

use super::Replay;
use crate::analysis::{Comparison, Finding, Kind, SAME_FAULT_SECONDS, Unchanged, jump_at};

/// A finding whose cure is being tried.
pub(crate) struct Trial {
    pub before: Finding,
    pub cure: String,
    /// Where the baseline is a game's own run, its remix with nothing changed.
    pub unchanged: Option<Replay>,
}

impl Trial {
    /// What the cure has made better and worse. `None` until the findings are in.
    pub fn effects(&self, baseline: &Replay, now: &Replay) -> Option<Comparison> {
        if [now, baseline].into_iter().chain(&self.unchanged).any(|replay| replay.findings.is_busy()) {
            return None;
        }
        let (game, cured) = (&baseline.findings.groups, &now.findings.groups);
        let credited =
            self.unchanged.as_ref().map(|remix| Unchanged { game, remix: &remix.findings.groups }.credit(cured));
        Some(Comparison::between(game, credited.as_ref().unwrap_or(cured)))
    }

    /// The fault's size without the cure, as the mixer that plays the cure has it.
    pub fn size_uncured(&self) -> f64 {
        let remix = self.unchanged.as_ref().filter(|remix| remix.findings.is_current_in(self.before.ticks.clone()));
        remix.map_or(self.before.value, |remix| self.after(remix).map_or(0.0, |finding| finding.value))
    }

    /// The fault's size now, if that is known. A mixer that holds a pose has no pop by its own account, so a pop that is no
    /// longer found is measured from the poses on either side of each switch near it.
    pub fn size_after(&self, replay: &Replay) -> Option<f64> {
        let from_poses = || {
            let (character, trace) =
                (replay.origin.character().filter(|_| self.before.kind == Kind::Pop)?, &replay.trace);
            let switches = trace.transitions_in(self.before.tick.saturating_sub(1)..self.before.tick + 2);
            switches.map(|switch| jump_at(character, trace, switch.tick)).reduce(f64::max)
        };
        self.after(replay).map(|finding| finding.value).or_else(from_poses)
    }

    /// The worst finding of the same kind at the same moment, if one is left.
    pub fn after<'a>(&self, replay: &'a Replay) -> Option<&'a Finding> {
        let (margin, ticks) = (replay.trace.clock.frames_in(SAME_FAULT_SECONDS), &self.before.ticks);
        let near = replay.findings.within(ticks.start.saturating_sub(margin)..ticks.end + margin, usize::MAX);
        near.filter(|finding| finding.kind == self.before.kind).min_by(|a, b| Finding::worst_first(a, b))
    }
}
