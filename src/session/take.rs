use std::path::Path;
use std::sync::Arc;

use super::open::{FileKind, Sources};
use super::{Findings, Waker};
use crate::setup::Setup;
use crate::sim::{Input, Plan, Run};
use crate::trace::{Marker, Trace, export};

/// An input as one plan plays it.
pub(crate) struct Replay {
    pub plan: Arc<Plan>,
    pub trace: Trace,
    pub findings: Findings,
    /// None for a recording's stored trace, which `plan` did not make.
    pub(super) run: Option<Run>,
}

impl Replay {
    pub fn new(plan: Arc<Plan>, input: &Input) -> Self {
        let (trace, run) = Trace::replay(&plan, input);
        Self { plan, trace, findings: Findings::default(), run: Some(run) }
    }

    pub(super) fn stored(plan: Arc<Plan>, trace: Trace) -> Self {
        Self { plan, trace, findings: Findings::default(), run: None }
    }

    /// Whether it can be posed, analysed and played on.
    pub fn has_models(&self) -> bool {
        self.run.is_some()
    }

    /// Plays the input again, and returns the replay that this was.
    /// The old findings show until the new ones are in, so nothing blinks under a slider.
    pub(super) fn redo(&mut self, plan: Arc<Plan>, input: &Input) -> Self {
        let mut old = std::mem::replace(self, Self::new(plan, input));
        if old.trace.legend.rate == self.trace.legend.rate && old.trace.len() == self.trace.len() {
            self.findings = std::mem::take(&mut old.findings).outdated();
        }
        old
    }

    pub(super) fn catch_up(&mut self, input: &Input) {
        let Some(run) = &mut self.run else { return };
        while self.trace.len() < input.ticks(self.plan.rate()) {
            self.trace.advance(run, input);
        }
    }

    pub(super) fn analyse(&mut self, first_at: f64, growing: bool, waker: &Waker) {
        if self.has_models() {
            self.findings.update(&self.plan, &self.trace, self.trace.tick_at(first_at), growing, waker);
        }
    }
}

/// One setup, and all the input that it has been given.
pub(crate) struct Take {
    pub replay: Replay,
    /// It covers at least one tick.
    pub input: Input,
    /// In order of time.
    pub markers: Vec<Marker>,
    /// What was opened to make it.
    pub sources: Sources,
    /// The setup as it was opened or last saved.
    pub(super) saved_setup: Setup,
}

impl Take {
    pub fn new(plan: Arc<Plan>, mut input: Input) -> Self {
        input.end = input.end.max(1.0 / plan.rate());
        let saved_setup = plan.setup.clone();
        Self { replay: Replay::new(plan, &input), input, markers: Vec::new(), sources: Sources::default(), saved_setup }
    }

    /// Another input for the same files.
    pub(super) fn with(&self, plan: Arc<Plan>, input: Input) -> Self {
        Self { sources: self.sources.clone(), saved_setup: self.saved_setup.clone(), ..Self::new(plan, input) }
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.replay.plan
    }

    pub fn setup_path(&self) -> Option<&Path> {
        self.sources.one(FileKind::Setup).ok().flatten()
    }

    pub fn has_unsaved_settings(&self) -> bool {
        let (mut now, saved) = (self.plan().settings().clone(), self.saved_setup.settings());
        now.models.clone_from(&saved.models);
        now != *saved
    }

    pub(super) fn for_export(&self) -> export::Take<'_> {
        export::Take { plan: self.plan(), input: &self.input, trace: &self.replay.trace, markers: &self.markers }
    }
}
