//! Where a take's frames come from. What the take can do follows from that, here and nowhere else.

use std::path::PathBuf;
use std::sync::Arc;

use crate::character::{Character, Models};
use crate::controller::Fade;
use crate::error::Result;
use crate::plan::Plan;
use crate::setup::{Key, Setup, Start};
use crate::sim::{Input, Simulation, change_of};
use crate::trace::{Trace, Transition};
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    /// The built-in player, which can play any input again under any settings.
    Simulated(Arc<Plan>),
    /// A recording whose models are gone or have changed. It can only be looked at.
    Stored(Arc<Trace>),
}

/// What a setup says of one transition.
pub(crate) struct PairSettings {
    /// The table that has the last word on it.
    pub table: Key,
    pub fade: Fade,
    pub start: Start,
    /// The seconds of the new node's lap.
    pub length: f64,
}

impl Origin {
    /// What it takes to drive on, to replay and to sweep.
    pub fn plan(&self) -> Option<&Arc<Plan>> {
        if let Self::Simulated(plan) = self { Some(plan) } else { None }
    }

    /// What it takes to pose a frame, and to draw or measure that pose.
    pub fn character(&self) -> Option<&Arc<Character>> {
        self.plan().map(|plan| &plan.character)
    }

    /// What it takes to change a setting, and to judge the frames.
    pub fn setup(&self) -> Option<&Setup> {
        self.plan().map(|plan| &plan.setup)
    }

    /// The frames for an input, and the simulation that can add more.
    pub fn play(&self, input: &Input) -> (Trace, Option<Simulation>) {
        match self {
            Self::Simulated(plan) => {
                let (trace, simulation) = Simulation::replay(plan, input);
                (trace, Some(simulation))
            }
            Self::Stored(trace) => (Trace::clone(trace), None),
        }
    }

    /// The same source under another setup.
    pub fn with_setup(&self, setup: Setup) -> Result<Self> {
        self.character().map_or(Ok(self.clone()), |character| self.with_models(character.models.clone(), setup))
    }

    pub fn with_models(&self, models: Arc<Models>, setup: Setup) -> Result<Self> {
        Plan::new(models, setup).map(Self::Simulated)
    }

    /// `None` if no setting shapes the transition.
    pub fn pair_settings(&self, trace: &Trace, transition: &Transition) -> Option<PairSettings> {
        let (plan, switch) = (self.plan()?, change_of(trace, transition.index).switch?);
        let (from, to) = (switch.from, switch.entry.source);
        let (fade, start) = plan.rule(from, to);
        Some(PairSettings {
            table: plan.transition_key(from, to),
            fade,
            start,
            length: plan.node_duration(to, switch.entry.share.into()),
        })
    }

    /// Why an input is too long to play, if it is.
    pub fn check_length(&self, input: &Input) -> Result<(), String> {
        self.plan().map_or(Ok(()), |plan| input.check_length(plan.rate()))
    }

    /// What the setup or the clips ask for, and a run will not do.
    pub fn surprises(&self) -> Vec<String> {
        self.plan().map_or(Vec::new(), |plan| plan.surprises())
    }

    pub fn model_paths(&self) -> Vec<PathBuf> {
        self.character().map_or(Vec::new(), |character| character.models.paths())
    }

    pub fn name(&self) -> String {
        self.character().map_or("Stored run".to_owned(), |character| character.models.name())
    }
}
