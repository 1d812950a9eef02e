//! The names that the built-in player gives its frames.

use std::sync::Arc;

use crate::controller::Clip;
use crate::plan::Plan;
use crate::player::{Cause, Keys, Roles, State};
use crate::setup::Role;
use crate::trace::{ClipEntry, Footing, Frame, LayerEntry, Legend, Param, SLACK, StateEntry, StateId};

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

#[rustfmt::skip]
const STATES: [(Footing, [f32; 2], &str); 5] = [
    (Footing::Still, [0.0, 0.6], "Plays idle, or walk on the spot while T is held. A direction goes to Move."),
    (Footing::Steered, [0.5, 0.2],
        "Plays the walk/run blend. Letting go above stop_threshold goes to Stop, and below it to Idle."),
    (Footing::Carried, [0.5, 1.0], "Plays the run-stop to its end, then goes to Idle."),
    (Footing::Coasting, [1.0, 0.6], "Space comes here from any other state. It plays the jump to its end."),
    (Footing::Still, [0.0, 0.0], "Plays a clip chosen under Clips, from any state. A direction or T leaves it."),
];

/// What a legend says of the built-in player. A recording stores it, so it needs no model.
pub(crate) struct PlayerSetup {
    pub rate: f64,
    pub clips: Arc<[Clip]>,
    pub roles: Roles,
    pub stop_threshold: f64,
    pub stop_interruptible: bool,
}

impl PlayerSetup {
    pub fn of(plan: &Plan) -> Self {
        let (rate, clips, tuning) = (plan.rate(), plan.clips.clone(), plan.settings().player);
        Self {
            rate,
            clips,
            roles: plan.roles,
            stop_threshold: tuning.stop_threshold,
            stop_interruptible: tuning.stop_interruptible,
        }
    }

    pub(super) fn legend(&self) -> Legend {
        use State::{Idle, Jump, Move, Preview, Stop};
        let mut legend = legend_with_keys();
        self.clips.iter().enumerate().for_each(|(index, clip)| add_clip(&mut legend, clip, index));
        legend.layers.push(LayerEntry { name: "Player".to_owned(), slots: 2, overlay: None });
        for (state, (footing, place, help)) in State::ALL.into_iter().zip(STATES) {
            let needs = [(Stop, Role::RunStop, self.roles.run_stop), (Jump, Role::Jump, self.roles.jump)];
            let missing = needs.into_iter().find(|need| need.0 == state && need.2.is_none());
            legend.states.push(StateEntry {
                name: state.name().to_owned(),
                layer: 0,
                footing,
                group: [Move, Stop].contains(&state).then(|| "moving".to_owned()),
                help: missing.map_or(help, |(_, role, _)| role.when_missing(false)).to_owned(),
                is_unreachable: missing.is_some(),
                place: Some(place),
            });
        }
        let walking = [(Idle, Move), (Move, Idle), (Move, Stop), (Stop, Idle), (Preview, Idle)];
        let jumping = [(Move, Jump), (Jump, Move), (Stop, Jump), (Idle, Jump), (Jump, Idle)];
        let arrows = walking.into_iter().chain(jumping).chain(self.stop_interruptible.then_some((Stop, Move)));
        legend.arrows = arrows.map(|(from, to)| (StateId::new(from as usize), StateId::new(to as usize))).collect();
        legend.params.push(Param {
            name: "walk_to_run".to_owned(),
            help: "The run's share of the blend. Letting go above the dashed line plays the run-stop.".to_owned(),
            range: Some([0.0, 1.0]),
            threshold: Some(("stop threshold".to_owned(), self.stop_threshold)),
            used_by: None,
        });
        legend.reasons = CAUSES.iter().map(Cause::to_string).chain(RELEASES.map(str::to_owned)).collect();
        legend
    }
}

/// `measured` is its place among the character's.
pub(super) fn add_clip(legend: &mut Legend, clip: &Clip, measured: usize) {
    let events = clip.events.iter().map(|event| {
        legend.event_names.push(event.name.clone());
        (event.phase, legend.event_names.len() as u32 - 1)
    });
    let (name, events) = (clip.name.clone(), events.collect());
    legend.clips.push(ClipEntry {
        name,
        duration: Some(clip.duration),
        looping: clip.looping,
        measured: Some(measured),
        events,
    });
}

/// A legend whose first keys and key sets are those of [`Keys`], so that a set's index is its bits.
pub(crate) fn legend_with_keys() -> Legend {
    let mut legend = Legend::default();
    legend.key_names = Keys::NAMED.map(|key| key.0.to_owned()).into();
    legend.key_sets = (0..1 << Keys::NAMED.len()).collect();
    legend
}

/// Those of a frame's keys that the built-in player knows.
pub(crate) fn keys_of(frame: Frame) -> Keys {
    Keys::from_bits(frame.legend.key_sets.get(usize::from(frame.keys)).copied().unwrap_or(0))
}

/// Those that a machine knows.
pub(crate) fn all_keys_of(frame: Frame) -> Keys {
    frame.held_keys().filter_map(Keys::named).fold(Keys::NONE, |all, key| all | key)
}

/// For a state of a trace that the built-in player wrote.
pub(crate) fn state_of(state: Option<StateId>) -> State {
    state.and_then(|state| State::ALL.get(state.index()).copied()).unwrap_or(State::Idle)
}

/// A cause as one of the legend's reasons, with the values that it quotes.
pub(super) fn reason_of(cause: Cause, has_run_stop: bool) -> (u16, [f64; 2]) {
    let Cause::Released { walk_to_run, threshold } = cause else {
        return (CAUSES.iter().position(|known| *known == cause).unwrap_or(0) as u16, [0.0; 2]);
    };
    let release = if has_run_stop { usize::from(walk_to_run <= threshold + SLACK) } else { 2 };
    ((CAUSES.len() + release) as u16, [walk_to_run, threshold])
}

pub(super) fn cause_of(reason: u16, [walk_to_run, threshold]: [f64; 2]) -> Cause {
    CAUSES.get(usize::from(reason)).copied().unwrap_or(Cause::Released { walk_to_run, threshold })
}
