use super::Replay;
use crate::analysis::{Finding, Kind, jump_at};
/// A cure may move its fault by this much, and it is still the same fault.
const TRIAL_SECONDS: f64 = 0.3;

/// A finding whose cure is being tried.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub before: Finding,
    pub cure: String,
}

impl Trial {
    /// Its size now, if that is known. A mixer that holds a pose has no pop by its own account, so a pop that is no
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
        let (margin, ticks) = (replay.trace.clock.frames_in(TRIAL_SECONDS), &self.before.ticks);
        let near = replay.findings.within(ticks.start.saturating_sub(margin)..ticks.end + margin, usize::MAX);
        near.filter(|finding| finding.kind == self.before.kind).min_by(|a, b| Finding::worst_first(a, b))
    }
}
