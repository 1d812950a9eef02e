//! The built-in player as a driver, and the names that it gives its frames.

use std::sync::Arc;

use super::frames::{Root, add_clip, add_held_nodes, legend_with_keys};
use super::input::{Action, Entry, Request};
use super::run::{Driver, Run};
use crate::controller::{Clip, ClipId, Controller, Mixer};
use crate::plan::Plan;
use crate::player::{self, Cause, Controls, Keys, Player, Preview, Roles, State, Tuning};
use crate::setup::Role;
use crate::trace::{Change, Footing, LayerEntry, Legend, Node, NodeKind, Param, SLACK, StateEntry, StateId, Switch};

/// The legend's first reasons. The next three are a release: above the threshold, below it, and with no run-stop.
const CAUSES: [Cause; 7] = [
    Cause::Moving,
    Cause::THeld,
    Cause::TReleased,
    Cause::SpacePressed,
    Cause::ClipEnded,
    Cause::Requested,
    Cause::ExitTime,
];
const RELEASES: [&str; 3] = [
    "keys released, walk_to_run {} > {}",
    "keys released, walk_to_run {} ≤ {}",
    "keys released, with no run_stop clip",
];

/// For each of [`State::ALL`]: how it moves, where it is drawn, and what it does.
#[rustfmt::skip]
const STATES: [(Footing, [f32; 2], &str); 5] = [
    (Footing::Still, [0.0, 0.6], "Plays idle, or walk on the spot while T is held. A direction goes to Move."),
    (Footing::Steered, [0.5, 0.2],
        "Plays the walk/run blend. Letting go above stop_threshold goes to Stop, and below it to Idle."),
    (Footing::Carried, [0.5, 1.0], "Plays the run-stop to its end, then goes to Idle."),
    (Footing::Coasting, [1.0, 0.6], "Space comes here from any other state. It plays the jump to its end."),
    (Footing::Still, [0.0, 0.0], "Plays a clip chosen under Clips, from any state. A direction or T leaves it."),
];

pub(crate) type PlayerRun = Run<PlayerDriver>;

#[derive(Debug)]
pub(crate) struct PlayerDriver {
    player: Player,
    /// What the last tick changed.
    change: Option<player::Change>,
}

impl PlayerRun {
    pub fn new(plan: &Arc<Plan>) -> Self {
        let mut controller = Controller::new(plan.clips.clone(), plan.rate());
        controller.mixer.min_event_weight = plan.settings().min_event_weight;
        let player = Player::new(controller, plan.roles, plan.settings().player);
        Self::with_driver(plan.clone(), PlayerDriver { player, change: None })
    }
}

impl Driver for PlayerDriver {
    const READS_STICK_AND_CAMERA: bool = false;

    fn legend(&self, plan: &Plan) -> Legend {
        player_legend(&plan.clips, &plan.roles, &plan.settings().player)
    }

    #[inline]
    fn step(&mut self, plan: &Plan, controls: &Controls, due: &[Entry]) {
        let preview = due.iter().rev().find_map(|entry| {
            let Action::Play(request) = &entry.action else { return None };
            let Request { speed, fade, refresh, .. } = **request;
            Some(Preview { clip: plan.find_clip(&request.clip).ok()?, speed, fade, refresh })
        });
        self.change = self.player.tick_with(controls, preview, plan);
    }

    #[inline]
    fn root(&self) -> Root {
        let (position, heading) = (self.player.position().into(), self.player.heading());
        Root { position, heading, ground_speed: self.player.ground_speed(), ..Root::default() }
    }

    #[inline]
    fn params(&self) -> &[f64] {
        std::slice::from_ref(&self.player.walk_to_run)
    }

    #[inline]
    fn layers(&self) -> impl Iterator<Item = (StateId, &Mixer)> + Clone {
        std::iter::once((state_id(self.player.state()), &self.player.controller().mixer))
    }

    #[inline]
    fn has_changed(&self) -> bool {
        self.change.is_some()
    }

    fn changes(&self, plan: &Plan) -> impl Iterator<Item = Change> {
        self.change.iter().map(|change| player_change(change, &plan.roles))
    }

    fn is_at_rest(&self) -> bool {
        self.player.state() == State::Idle
    }
}

pub(crate) fn player_legend(clips: &[Clip], roles: &Roles, tuning: &Tuning) -> Legend {
    let mut legend = legend_with_keys(Keys::ALL);
    for (index, clip) in clips.iter().enumerate() {
        add_clip(&mut legend, clip, index);
        let leaves = vec![(ClipId(index as u16), 0.0)];
        legend.add_node(Node { name: clip.name.clone(), kind: NodeKind::Synced, leaves });
    }
    legend.add_node(Node {
        name: "Move".to_owned(),
        kind: if tuning.blend_sync { NodeKind::Synced } else { NodeKind::Unsynced },
        leaves: [roles.walk, roles.run].map(|clip| (clip, clips[clip.index()].shift())).into(),
    });
    add_held_nodes(&mut legend);
    legend.layers.push(LayerEntry { name: "Player".to_owned(), slots: 2, overlay: None });
    add_states(&mut legend, roles, tuning);
    legend.params.push(Param {
        name: "walk_to_run".to_owned(),
        help: "The run's share of the blend. Letting go above the dashed line plays the run-stop.".to_owned(),
        range: Some([0.0, 1.0]),
        threshold: Some(("stop threshold".to_owned(), tuning.stop_threshold)),
        used_by: None,
    });
    legend.reasons = CAUSES.iter().map(Cause::to_string).chain(RELEASES.map(str::to_owned)).collect();
    legend
}

fn add_states(legend: &mut Legend, roles: &Roles, tuning: &Tuning) {
    use State::{Idle, Jump, Move, Preview, Stop};
    for (state, (footing, place, help)) in State::ALL.into_iter().zip(STATES) {
        let missing = match state {
            Stop if roles.run_stop.is_none() => Some(Role::RunStop),
            Jump if roles.jump.is_none() => Some(Role::Jump),
            _ => None,
        };
        legend.states.push(StateEntry {
            name: state.name().to_owned(),
            layer: 0,
            footing,
            group: [Move, Stop].contains(&state).then(|| "moving".to_owned()),
            help: missing.map_or(help, |role| role.when_missing(false)).to_owned(),
            is_unreachable: missing.is_some(),
            keeps_unkeyed: false,
            place: Some(place),
        });
    }
    let walking = [(Idle, Move), (Move, Idle), (Move, Stop), (Stop, Idle), (Preview, Idle)];
    let jumping = [(Move, Jump), (Jump, Move), (Stop, Jump), (Idle, Jump), (Jump, Idle)];
    let arrows = walking.into_iter().chain(jumping).chain(tuning.stop_interruptible.then_some((Stop, Move)));
    legend.arrows = arrows.map(|(from, to)| (state_id(from), state_id(to))).collect();
}

fn state_id(state: State) -> StateId {
    StateId::new(state as usize)
}

/// The state that an id stands for, in a trace that the built-in player wrote.
pub(crate) fn player_state(state: Option<StateId>) -> State {
    state.and_then(|state| State::ALL.get(state.index()).copied()).unwrap_or(State::Idle)
}

/// Whether a change in a trace that the built-in player wrote has this cause, which quotes no values.
pub(crate) fn was_caused_by(change: &Change, cause: Cause) -> bool {
    CAUSES.get(usize::from(change.reason)) == Some(&cause)
}

/// A change by the numbers of [`player_legend`].
pub(crate) fn player_change(change: &player::Change, roles: &Roles) -> Change {
    let (reason, values) = match change.cause {
        Cause::Released { walk_to_run, threshold } => {
            let release = if roles.run_stop.is_some() { usize::from(walk_to_run <= threshold + SLACK) } else { 2 };
            (CAUSES.len() + release, [walk_to_run, threshold])
        }
        cause => (CAUSES.iter().position(|known| *known == cause).unwrap_or(0), [0.0; 2]),
    };
    let is_on_the_spot = matches!(change.cause, Cause::THeld | Cause::TReleased);
    let switch = change.switch.map(|switch| Switch { is_on_the_spot, ..switch });
    let [from, to] = [change.from, change.to].map(|state| Some(state_id(state)));
    Change { layer: 0, from, to, reason: reason as u16, values, switch }
}
