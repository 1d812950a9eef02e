//! Where a take's frames come from. What the take can do follows from that, here and nowhere else.

use std::path::PathBuf;
use std::sync::Arc;

use crate::character::{Character, Models};
use crate::controller::Fade;
use crate::error::Result;
use crate::game::{Follower, Game};
use crate::plan::Plan;
use crate::setup::{Key, Setup, Start, Timing};
use crate::sim::{Input, Simulation};
use crate::trace::{NodeKind, Slot, Trace, Transition};

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    /// The built-in player or a user's machine, which can play any input again under any settings.
    Simulated(Arc<Plan>),
    /// A recording whose models are gone or have changed. It can only be looked at.
    Stored(Arc<Trace>),
    /// The user's own game, from a file or as it plays. It takes no input, and with its clips it can be remixed.
    Captured(Arc<Game>),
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

    pub fn game(&self) -> Option<&Arc<Game>> {
        if let Self::Captured(game) = self { Some(game) } else { None }
    }

    /// Whether the frames are a game's switches, played again under the setup's fades.
    pub fn is_remixed(&self) -> bool {
        self.game().is_some_and(|game| game.is_remixed)
    }

    /// Whether a game is still sending frames.
    pub fn is_being_sent(&self) -> bool {
        self.game().is_some_and(|game| game.feed.is_open())
    }

    /// The plan that has the character's clips, whoever plays them.
    pub fn clips_plan(&self) -> Option<&Arc<Plan>> {
        self.plan().or(self.game().and_then(|game| game.plan.as_ref()))
    }

    /// The user's models, or the bundled ones where those are played.
    pub fn models(&self) -> Option<&Arc<Models>> {
        self.game().map_or(self.plan().map(|plan| &plan.character.models), |game| game.models.as_ref())
    }

    /// What it takes to pose a frame, and to draw or measure that pose.
    pub fn character(&self) -> Option<&Arc<Character>> {
        self.game().map_or(self.plan().map(|plan| &plan.character), |game| game.character.as_ref())
    }

    /// Why the models that were opened do not show the run.
    pub fn why_no_character(&self) -> Option<String> {
        Some(format!("the run has no poses, and {}", self.game()?.misfit.as_ref()?))
    }

    /// Whether the bundled character is posed in place of one that was not given or not found.
    pub fn has_a_stand_in(&self) -> bool {
        let is_for_a_controller =
            |plan: &Arc<Plan>| plan.setup.translation.is_some() && plan.character.models.files.is_empty();
        self.game().map_or(self.plan().is_some_and(is_for_a_controller), |game| game.has_a_stand_in())
    }

    /// What it takes to change a setting, and to judge the frames.
    pub fn setup(&self) -> Option<&Setup> {
        self.game().map(|game| &game.setup).or(self.plan().map(|plan| &plan.setup))
    }

    /// The frames for an input, and the simulation that can add more.
    pub fn play(&self, input: &Input) -> (Trace, Option<Simulation>) {
        match self {
            Self::Simulated(plan) => {
                let (trace, simulation) = Simulation::replay(plan, input);
                (trace, Some(simulation))
            }
            Self::Stored(trace) => (Trace::clone(trace), None),
            Self::Captured(game) => {
                let (trace, _) = Follower::new(game);
                (trace, None)
            }
        }
    }

    pub fn trace(&self, input: &Input) -> Trace {
        let (trace, _) = self.play(input);
        trace
    }

    /// The same source under another setup.
    pub fn with_setup(&self, setup: Setup) -> Result<Self> {
        match self {
            Self::Simulated(plan) => self.with_models(plan.character.models.clone(), setup),
            Self::Stored(_) => Ok(self.clone()),
            Self::Captured(game) => game.with(game.models.clone(), setup).map(Self::Captured),
        }
    }

    /// What a cure of a game's own run is held against. `None` where a cure changes nothing but the settings.
    pub fn unchanged_remix(&self) -> Option<Self> {
        self.game().filter(|game| !game.is_remixed)?.unchanged_remix().ok().map(Self::Captured)
    }

    pub fn with_models(&self, models: Arc<Models>, setup: Setup) -> Result<Self> {
        match self.game() {
            Some(game) => game.with(Some(models), setup).map(Self::Captured),
            None => Plan::new(models, setup).map(Self::Simulated),
        }
    }

    /// `None` if no setting shapes the transition.
    pub fn pair_settings(&self, trace: &Trace, transition: &Transition) -> Option<PairSettings> {
        if let Some(game) = self.game() {
            let Transition { tick, switch, port, .. } = transition;
            let (rule, mut fade) = (game.rule(trace, *tick, switch), switch.fade);
            let length = trace.frame(*tick).base().slot(*port).leaves().next()?.entry.duration?;
            if game.is_remixed {
                rule.apply(&mut fade);
            }
            let start = rule
                .start
                .filter(|_| game.is_remixed)
                .unwrap_or(Start::Seconds((fade.start * 1000.0).round() / 1000.0));
            return Some(PairSettings { table: Game::table(trace, switch), fade, start, length });
        }
        let (_, change) = &trace.changes[transition.index];
        let (table, Timing { mut fade, start, laps }) = self.plan()?.fade_settings(change)?;
        fade.duration = laps.map_or(fade.duration, |_| transition.switch.fade.duration);
        let length = lap_seconds(trace.frame(transition.tick).layer(transition.layer).current());
        Some(PairSettings { table, fade, start, length })
    }

    /// What a setup may call one of a run's nodes, the most particular last.
    pub fn names_of(&self, node: &str) -> Vec<String> {
        self.clips_plan().map_or(vec![node.to_owned()], |plan| plan.names_of(node))
    }

    /// Why an input is too long to play, if it is.
    pub fn check_length(&self, input: &Input) -> Result<(), String> {
        self.plan().map_or(Ok(()), |plan| input.check_length(plan.rate()))
    }

    /// What the setup or the clips ask for, and a run will not do.
    pub fn surprises(&self) -> Vec<String> {
        self.plan().map(|plan| plan.surprises()).or(self.game().map(|game| game.warnings())).unwrap_or_default()
    }

    pub fn model_paths(&self) -> Vec<PathBuf> {
        self.models().map_or(Vec::new(), |models| models.paths())
    }

    pub fn name(&self) -> String {
        match self {
            Self::Simulated(plan) => plan.character.models.name(),
            Self::Stored(_) => "Stored run".to_owned(),
            Self::Captured(game) => game.feed.name.clone(),
        }
    }
}

/// The seconds of a node's lap at speed 1. A blend that is out of step goes by its first clip.
fn lap_seconds(slot: Slot) -> f64 {
    let seconds = slot.leaves().map(|leaf| (f64::from(leaf.share), leaf.entry.duration.unwrap_or(1.0)));
    match slot.definition().map(|node| node.kind) {
        Some(NodeKind::Unsynced) => seconds.map(|(_, seconds)| seconds).next(),
        _ => seconds.map(|(share, seconds)| share * seconds).reduce(|a, b| a + b),
    }
    .unwrap_or(1.0)
}
