//! A machine partway through an input that is still being written.

use std::sync::Arc;

use crate::machine::{Cause, Machine, Runner};
use crate::plan::Plan;
use crate::player::Keys;
use crate::sim::{Action, Input, MachineRun};

/// Mashed keys go up and down this often, in seconds.
const MASH: f64 = 0.1;

/// What a player does.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stimulus {
    pub keys: Keys,
    /// The keys among those that are pressed again and again.
    pub mashed: Keys,
    /// Params with their values.
    pub sets: Vec<(usize, f64)>,
}

#[derive(Clone)]
pub(crate) struct Probe {
    pub run: MachineRun,
    pub input: Input,
}

impl Probe {
    pub fn new(plan: &Arc<Plan>) -> Option<Self> {
        Some(Self { run: MachineRun::new(plan)?, input: Input::default() })
    }

    pub fn machine(&self) -> &Arc<Machine> {
        &self.run.driver.machine
    }

    pub fn runner(&self) -> &Runner {
        &self.run.driver.runner
    }

    pub fn ticks_in(&self, seconds: f64) -> usize {
        (seconds * self.run.plan.rate()).ceil() as usize
    }

    pub fn act(&mut self, action: Action) {
        self.input.push(self.input.end, action);
    }

    pub fn hold(&mut self, keys: Keys) {
        if keys != self.run.held {
            self.act(Action::Keys(keys));
        }
    }

    pub fn step(&mut self) {
        self.run.step(&self.input);
        self.input.end = self.run.ticks as f64 / self.run.plan.rate();
    }

    /// Goes to a state, whatever the transitions say. It takes a tick.
    pub fn goto(&mut self, state: usize) {
        self.act(Action::goto(&self.machine().states[state].name, None));
        self.step();
    }

    /// What made a layer switch on the last tick.
    pub fn switched(&self, layer: usize) -> Option<Cause> {
        self.runner().entered.iter().find(|entered| entered.layer == layer).map(|entered| entered.cause)
    }

    pub fn wait(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.step());
    }

    /// Waits for some ticks. `None` if the layer switches in that time.
    pub fn stay(mut self, layer: usize, ticks: usize) -> Option<Self> {
        (0..ticks)
            .all(|_| {
                self.step();
                self.switched(layer).is_none()
            })
            .then_some(self)
    }

    pub fn begin(&mut self, stimulus: &Stimulus) {
        self.hold(stimulus.keys);
        for (param, value) in &stimulus.sets {
            self.act(Action::set(&self.machine().params[*param].name, *value));
        }
    }

    /// Holds the keys that another holds, and sets the params as it has them. Returns whether that changes any.
    pub fn take_after(&mut self, other: &Self) -> bool {
        let (params, [own, wanted]) = (&self.machine().params, [&*self, other].map(|one| &one.runner().facts.params));
        let differing = (0..params.len()).filter(|param| params[*param].can_be_set() && own[*param] != wanted[*param]);
        let sets = Vec::from_iter(differing.map(|param| (param, wanted[param])));
        let differs = !sets.is_empty() || self.run.held != other.run.held;
        self.begin(&Stimulus { keys: other.run.held, sets, ..Stimulus::default() });
        differs
    }

    /// Keeps a stimulus up until the layer switches, for some ticks at most.
    pub fn provoke(&mut self, stimulus: &Stimulus, layer: usize, ticks: usize) -> Option<Cause> {
        let period = self.ticks_in(MASH).max(1);
        self.begin(stimulus);
        (0..ticks).find_map(|tick| {
            if tick > 0 && tick % period == 0 {
                self.hold(stimulus.keys.without(if tick / period % 2 == 1 { stimulus.mashed } else { Keys::NONE }));
            }
            self.step();
            self.switched(layer)
        })
    }

    /// In seconds, within what is worth waiting for.
    pub fn lap(&self, layer: usize) -> f64 {
        self.runner().layers[layer].lap_seconds(self.machine()).min(10.0)
    }
}
