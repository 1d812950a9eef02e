//! A take, and the frames that it plays.

use std::path::Path;

use super::{Findings, Waker};
use crate::formats::Exportable;
use crate::game::Follower;
use crate::open::{FileKind, Sources};
use crate::origin::Origin;
use crate::setup::{Settings, Setup};
use crate::sim::{Input, Simulation};
use crate::trace::{Marker, Trace};

/// The frames that one origin gives for an input.
pub(crate) struct Replay {
    pub origin: Origin,
    pub trace: Trace,
    pub findings: Findings,
    /// Adds frames as the input grows.
    pub simulation: Option<Simulation>,
    /// Adds frames as a game sends them.
    pub follower: Option<Follower>,
}

impl Replay {
    pub fn new(origin: Origin, input: &Input) -> Self {
        let ((trace, simulation), follower) = match origin.game().map(Follower::new) {
            Some((trace, follower)) => ((trace, None), Some(follower)),
            None => (origin.play(input), None),
        };
        Self { origin, trace, findings: Findings::default(), simulation, follower }
    }

    /// Plays the input again, and returns the replay that this was.
    /// The old findings show until the new ones are in, so nothing blinks under a slider.
    pub(super) fn redo(&mut self, origin: Origin, input: &Input) -> Self {
        let mut old = std::mem::replace(self, Self::new(origin, input));
        if old.trace.clock.mean_step() == self.trace.clock.mean_step() && old.trace.len() == self.trace.len() {
            self.findings = std::mem::take(&mut old.findings).outdated();
        }
        old
    }

    pub(super) fn catch_up(&mut self, input: &Input) {
        self.simulation.iter_mut().for_each(|simulation| simulation.catch_up(&mut self.trace, input));
        self.follower.iter_mut().for_each(|follower| follower.catch_up(&mut self.trace));
    }

    pub(super) fn analyse(&mut self, first_at: f64, growing: bool, waker: &Waker) {
        if self.origin.setup().is_some() {
            self.findings.update(&self.origin, &self.trace, self.trace.tick_at(first_at), growing, waker);
        }
    }
}

/// One setup, and all the input that it has been given.
pub(crate) struct Take {
    pub replay: Replay,
    /// The input covers at least one tick.
    pub input: Input,
    /// In order of time.
    pub markers: Vec<Marker>,
    /// What was opened to make it.
    pub sources: Sources,
    /// The setup as it was opened or last saved.
    pub(super) saved_setup: Setup,
    /// The input and the markers as a file gave them.
    pub(super) as_opened: (Input, Vec<Marker>),
}

impl Take {
    pub fn new(origin: Origin, mut input: Input) -> Self {
        input.end = input.end.max(origin.plan().map_or(0.0, |plan| 1.0 / plan.rate()));
        let saved_setup = origin.setup().cloned().unwrap_or_default();
        Self {
            replay: Replay::new(origin, &input),
            as_opened: Default::default(),
            input,
            markers: Vec::new(),
            sources: Sources::default(),
            saved_setup,
        }
    }

    /// Another input for the same files.
    pub(super) fn with(&self, origin: Origin, input: Input) -> Self {
        Self { sources: self.sources.clone(), saved_setup: self.saved_setup.clone(), ..Self::new(origin, input) }
    }

    /// With the same models and setup file, and nothing of this take's run.
    pub(super) fn of_another_run(&self, origin: Origin) -> Self {
        let mut take = self.with(origin, Input::default());
        take.sources.files.retain(|file| matches!(FileKind::of(file), FileKind::Model | FileKind::Setup));
        (take.sources.input, take.sources.remix) = (None, false);
        take
    }

    /// Whether it has input or markers that no file gave it.
    pub(super) fn is_new_work(&self) -> bool {
        let (input, markers) = &self.as_opened;
        input.entries != self.input.entries || *markers != self.markers
    }

    /// Whether its frames follow from its input, so that it can be driven on and journalled.
    pub fn is_driven(&self) -> bool {
        self.replay.origin.plan().is_some()
    }

    pub fn setup_path(&self) -> Option<&Path> {
        self.sources.setup_path(&self.saved_setup)
    }

    pub fn has_unsaved_settings(&self) -> bool {
        let saved = self.saved_setup.settings();
        self.replay
            .origin
            .setup()
            .is_some_and(|now| Settings { models: saved.models.clone(), ..now.settings().clone() } != *saved)
    }

    pub(super) fn for_export(&self) -> Exportable<'_> {
        Exportable {
            origin: &self.replay.origin,
            input: &self.input,
            trace: &self.replay.trace,
            markers: &self.markers,
        }
    }
}
