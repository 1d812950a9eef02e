//! What-if: changes to the setup and the input, and the baseline that they are held against.

use std::mem::replace;
use std::sync::Arc;

use super::history::Past;
use super::{Level, Mode, Replay, Session, Take};
use crate::analysis::Finding;
use crate::setup::Edit;
use crate::sim::{Input, Plan};
use crate::trace::Marker;

/// A cure may move its fault by this much, and it is still the same fault.
const TRIAL_SECONDS: f64 = 0.3;

/// A finding whose cure is being tried.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    pub before: Finding,
    pub cure: String,
}

impl Trial {
    /// The worst finding of the same kind at the same moment, if one is left.
    pub fn after<'a>(&self, replay: &'a Replay) -> Option<&'a Finding> {
        let (margin, ticks) = ((TRIAL_SECONDS * replay.trace.legend.rate) as usize, &self.before.ticks);
        let near = replay.findings.within(ticks.start.saturating_sub(margin)..ticks.end + margin, usize::MAX);
        near.filter(|finding| finding.kind == self.before.kind).min_by(|a, b| Finding::worst_first(a, b))
    }
}

impl Session {
    /// Says why not, if the take cannot be run.
    pub(super) fn can_replay(&mut self) -> bool {
        if !self.take.replay.has_models() {
            self.notices.add(Level::Info, "Without the models that it was made with, it can only be looked at.");
        }
        self.take.replay.has_models()
    }

    /// Replays the take under changed settings. The first edit to a rewound take pins how it was.
    pub fn edit(&mut self, edits: &[Edit]) {
        if !self.can_replay() {
            return;
        }
        let Some(plan) = self.notices.report(self.take.plan().edited(edits)) else { return };
        if plan.setup.text() == self.take.plan().setup.text() {
            return;
        }
        let Some((past, old)) = self.swap_replay(plan) else { return };
        let only_hides = edits.iter().all(|edit| edit.key.parts() == ["character", "hide"]);
        if self.baseline.is_none() && !self.playhead.is_live() && !only_hides {
            self.baseline = Some(old);
        }
        self.history.push(edits.iter().map(|edit| edit.key.to_string()).collect::<Vec<_>>().join(", "), past);
    }

    pub fn pin_baseline(&mut self) {
        if self.can_replay() {
            self.baseline = Some(Replay::new(self.take.plan().clone(), &self.take.input));
            self.trial = None;
        }
    }

    pub fn unpin_baseline(&mut self) {
        (self.baseline, self.trial) = (None, None);
    }

    /// Makes the baseline's settings the take's again.
    pub fn back_to_baseline(&mut self) {
        let plan = self.baseline.take_if(|baseline| baseline.has_models()).map(|baseline| baseline.plan);
        if let Some(past) = plan.and_then(|plan| self.swap_plan(plan)) {
            self.history.push("back to the baseline", past);
        }
        self.trial = None;
    }

    /// Pins a baseline, and applies a finding's cure.
    pub fn try_cure(&mut self, finding: &Finding) {
        let Some(cure) = &finding.cure else { return };
        self.pin_baseline();
        self.edit(&cure.edits);
        self.trial = Some(Trial { before: finding.clone(), cure: cure.label.clone() });
    }

    /// Drops the input after the playhead, and drives on from there.
    pub fn take_over(&mut self) {
        if !self.is_at_end() && self.can_replay() {
            self.pause();
            let (mut input, mut markers) = (self.take.input.clone(), self.take.markers.clone());
            input.cut(self.tick() + 1, self.take.plan().rate());
            markers.retain(|marker| marker.time < input.end);
            let past = self.swap_input(input, markers);
            self.history.push("take over", past);
            self.notices.add(Level::Info, "Driving on from here. Undo brings back what came after.");
        }
        self.go_live();
    }

    pub fn new_take(&mut self) {
        self.replace_take("new take", self.take.with(self.take.plan().clone(), Input::default()));
        self.go_live();
    }

    /// Makes a take of another input, under edited settings, and pauses it at `time`.
    pub fn load_case(&mut self, label: &str, input: Input, edits: &[Edit], time: f64) {
        if let Some(plan) = self.notices.report(self.take.plan().edited(edits)) {
            self.replace_take(label, self.take.with(plan, input));
            self.seek(time);
            let edits: Vec<String> = edits.iter().map(ToString::to_string).collect();
            let text = format!("This case sets {}. Undo brings back your take and settings.", edits.join(", "));
            self.notices.add(Level::Info, text);
        }
    }

    pub fn add_marker(&mut self) {
        let (time, mut markers) = (self.trace().time(self.tick()), self.take.markers.clone());
        let mut names = (1..).map(|number| format!("Marker {number}"));
        let name = names.find(|name| markers.iter().all(|marker| marker.name != *name)).unwrap_or_default();
        markers.insert(markers.partition_point(|marker| marker.time <= time), Marker { time, name });
        self.set_markers("add a marker", markers);
    }

    pub fn set_markers(&mut self, label: &str, markers: Vec<Marker>) {
        self.history.push(label, Past::Markers(replace(&mut self.take.markers, markers)));
    }

    pub(super) fn replace_take(&mut self, label: &str, take: Take) {
        self.pause();
        self.select(None);
        let past = self.swap_take(take);
        self.history.push(label, past);
    }

    /// Fails, saying why, if the take would be too long at the plan's rate.
    pub(super) fn swap_plan(&mut self, plan: Arc<Plan>) -> Option<Past> {
        self.swap_replay(plan).map(|(past, _)| past)
    }

    /// As `swap_plan`, and hands back the take as the old plan played it.
    fn swap_replay(&mut self, plan: Arc<Plan>) -> Option<(Past, Replay)> {
        self.notices.report(self.take.input.check_length(plan.rate()))?;
        self.stop_recording();
        let past = Past::Setup(Box::new(self.take.plan().setup.clone()));
        let old = self.take.replay.redo(plan, &self.take.input);
        // What was tried is no longer what is set.
        self.trial = None;
        self.revise();
        Some((past, old))
    }

    pub(super) fn swap_input(&mut self, input: Input, markers: Vec<Marker>) -> Past {
        self.stop_recording();
        let past = Past::Input(replace(&mut self.take.input, input), replace(&mut self.take.markers, markers));
        let replays = [Some(&mut self.take.replay), self.baseline.as_mut()].into_iter().flatten();
        for replay in replays.filter(|replay| replay.has_models()) {
            *replay = Replay::new(replay.plan.clone(), &self.take.input);
        }
        self.trial = None;
        self.revise();
        past
    }

    pub(super) fn swap_take(&mut self, take: Take) -> Past {
        self.stop_recording();
        self.unpin_baseline();
        self.playhead.mode = Mode::Paused;
        self.take_number += 1;
        let past = Past::Take(Box::new(replace(&mut self.take, take)));
        self.revise();
        past
    }

    fn revise(&mut self) {
        self.revision += 1;
        self.clamp_playhead();
    }
}
