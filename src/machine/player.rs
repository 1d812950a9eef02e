//! The built-in player in a machine's terms, for states that a game's code switches.

use std::collections::HashSet;

use super::names::Resources;
use crate::controller::ClipId;
use crate::player::Tuning;
use crate::setup::{BlendSettings, MachineSettings, Moving, ParamSettings, Role, StateSettings, Turn};

/// One of the player's states. It counts the walk on the spot as Idle, and a machine needs a state for that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PlayerPart {
    Idle,
    Walk,
    Move,
    Stop,
    Jump,
}

/// The player's rules as expressions.
pub(crate) struct PlayerRules<'a> {
    pub tuning: Tuning,
    /// The name of the param that is 0 at a walk and 1 at a run.
    pub pace: &'a str,
}

/// A clip that a state plays.
pub(crate) struct Leaf {
    pub clip: ClipId,
    /// Each blend on the way to it, by its index, with the point that leads on.
    way: Vec<(usize, Vec<f64>)>,
}

/// A state of the base layer, with its clips.
pub(crate) struct BaseState<'a> {
    pub name: &'a str,
    pub leaves: Vec<Leaf>,
    index: usize,
}

/// A machine with the player's parts given to its states.
pub(super) struct Cast {
    /// The user's machine, with any states that the player lacked.
    pub settings: MachineSettings,
    /// The index of the state that plays each [`PlayerPart`].
    pub states: [Option<usize>; 5],
    pub pace: String,
}

impl PlayerPart {
    pub const ALL: [Self; 5] = [Self::Idle, Self::Walk, Self::Move, Self::Stop, Self::Jump];

    pub fn name(self) -> &'static str {
        ["Idle", "Walk", "Move", "Stop", "Jump"][self as usize]
    }
}

impl PlayerRules<'_> {
    /// Each transition with its condition. Those out of one state are in the order in which they are tried.
    pub fn links(&self) -> Vec<(PlayerPart, PlayerPart, String)> {
        use PlayerPart::{Idle, Jump, Move, Stop, Walk};
        let stops = format!("not moving and {} > {}", self.pace, self.tuning.stop_threshold);
        let lands = format!("time >= {} and moving", self.tuning.jump_exit_time);
        let jumps = [Idle, Walk, Move, Stop].map(|from| (from, Jump, "pressed(Space)"));
        let others = [
            (Idle, Move, "moving"),
            (Idle, Walk, "T"),
            (Walk, Move, "moving"),
            (Walk, Idle, "not T"),
            (Move, Stop, &stops),
            (Move, Idle, "not moving"),
            (Stop, Move, if self.tuning.stop_interruptible { "moving" } else { "" }),
            (Stop, Idle, "time >= 1"),
            (Jump, Move, &lands),
            (Jump, Idle, "time >= 1"),
        ];
        let all = jumps.into_iter().chain(others).filter(|(.., when)| !when.is_empty());
        let mut links: Vec<_> = all.map(|(from, to, when)| (from, to, when.to_owned())).collect();
        links.sort_by_key(|(from, ..)| *from as usize);
        links
    }

    /// What the pace becomes on each tick of Move.
    pub fn next_pace(&self) -> String {
        format!("approach({}, Shift, {} * dt)", self.pace, self.tuning.walk_to_run_rate)
    }

    /// Move's playback rate, unless that is always 1.
    pub fn move_speed(&self) -> Option<String> {
        let Tuning { walk_speed, run_speed, .. } = self.tuning;
        ((walk_speed, run_speed) != (1.0, 1.0)).then(|| format!("lerp({walk_speed}, {run_speed}, {})", self.pace))
    }

    pub fn motion(&self, part: PlayerPart) -> Moving {
        match part {
            PlayerPart::Idle if self.tuning.fade_root_motion => Moving::Root,
            PlayerPart::Idle | PlayerPart::Walk => Moving::None,
            PlayerPart::Move | PlayerPart::Stop => Moving::Root,
            PlayerPart::Jump => Moving::Keep,
        }
    }
}

impl<'a> BaseState<'a> {
    /// A name that is neither a blend's nor a clip's is passed over, since compiling will tell of it.
    pub fn all(machine: &'a MachineSettings, find_clip: &dyn Fn(&str) -> Option<ClipId>) -> Vec<Self> {
        let base = machine.states.iter().enumerate().filter(|(_, (_, state))| state.layer.is_none());
        let with_leaves = |(index, (name, state)): (usize, &'a (String, StateSettings))| {
            let (mut leaves, mut seen) = (Vec::new(), HashSet::new());
            let mut next = vec![(state.play.as_ref().unwrap_or(name), Vec::new())];
            while let Some((play, way)) = next.pop() {
                match machine.blends.iter().enumerate().find(|(_, (name, _))| name == play) {
                    Some((blend, (_, BlendSettings { at, .. }))) if seen.insert(blend) => next.extend(
                        at.iter().rev().map(|(child, point)| (child, [&way[..], &[(blend, point.clone())]].concat())),
                    ),
                    Some(_) => {}
                    None => leaves.extend(find_clip(play).map(|clip| Leaf { clip, way })),
                }
            }
            Self { name, leaves, index }
        };
        base.map(with_leaves).filter(|state| !state.leaves.is_empty()).collect()
    }

    pub fn is_a_blend(&self) -> bool {
        self.leaves.iter().any(|leaf| !leaf.way.is_empty())
    }

    fn leaf(&self, clip: ClipId) -> Option<&Leaf> {
        self.leaves.iter().find(|leaf| leaf.clip == clip)
    }
}

impl Cast {
    /// Each part goes to a state that plays its role's clip, or else to a new one.
    pub fn new(given: &MachineSettings, resources: Resources, tuning: Tuning) -> Self {
        let (roles, base) = (resources.roles, BaseState::all(given, &|name| (resources.find_clip)(name).ok()));
        let pace = free_name(&["walk_to_run"], "_", |name| given.params.iter().any(|(taken, _)| taken == name));
        let mut cast = Self { settings: given.clone(), states: [None; 5], pace };
        cast.settings.params.push((cast.pace.clone(), ParamSettings { number: Some(0.0), ..Default::default() }));
        let name_of = |clip: ClipId| if clip != resources.rest() { resources.clips[clip.index()].name() } else { "" };

        let gaits = base.iter().filter_map(|state| Some((state, [state.leaf(roles.walk)?, state.leaf(roles.run)?])));
        match gaits.min_by_key(|(state, _)| (!Role::names_getting_about(state.name), !state.is_a_blend())) {
            Some((state, leaves)) => {
                cast.steer(leaves);
                cast.states[PlayerPart::Move as usize] = Some(state.index);
            }
            None if roles.no_gait => {}
            None if roles.walk == roles.run => cast.add_state(PlayerPart::Move, name_of(roles.walk)),
            None => {
                let blend = cast.add_blend([roles.walk, roles.run].map(name_of), resources);
                cast.add_state(PlayerPart::Move, &blend);
            }
        }
        for (part, role, clip) in [
            (PlayerPart::Idle, Role::Idle, Some(roles.idle)),
            (PlayerPart::Walk, Role::Walk, (!roles.no_gait).then_some(roles.walk)),
            (PlayerPart::Stop, Role::RunStop, roles.run_stop),
            (PlayerPart::Jump, Role::Jump, roles.jump),
        ] {
            let Some(clip) = clip else { continue };
            let is_free = |state: &&BaseState| state.leaf(clip).is_some() && !cast.states.contains(&Some(state.index));
            let fitting: Vec<_> =
                base.iter().filter(is_free).filter(|state| part != PlayerPart::Walk || !state.is_a_blend()).collect();
            let named = role.guess(&fitting.iter().map(|state| state.name).collect::<Vec<_>>());
            match named.map(|place| &fitting[place]).or(fitting.iter().find(|state| !state.is_a_blend())) {
                Some(state) => cast.states[part as usize] = Some(state.index),
                None => cast.add_state(part, name_of(clip)),
            }
        }
        cast.direct_states(tuning);
        cast
    }

    /// Makes each blend on the way to the walk and to the run follow the pace.
    fn steer(&mut self, [walk, run]: [&Leaf; 2]) {
        for (blend, point) in walk.way.iter().chain(&run.way) {
            let point_of =
                |leaf: &Leaf| leaf.way.iter().find(|(other, _)| other == blend).map_or(point, |(_, at)| at).clone();
            let axes = point_of(walk).into_iter().zip(point_of(run));
            let (_, blend) = &mut self.settings.blends[*blend];
            blend.by = axes.map(|(slow, fast)| format!("lerp({slow}, {fast}, {})", self.pace)).collect();
            blend.follow = Some(false);
        }
    }

    /// Returns its name.
    fn add_blend(&mut self, [walk, run]: [&str; 2], resources: Resources) -> String {
        // A blend hides a clip of its name.
        let name = free_name(&["Move", "Walk and run"], " blend", |name| {
            (resources.find_clip)(name).is_ok() || self.settings.blends.iter().any(|(taken, _)| taken == name)
        });
        let at = vec![(walk.to_owned(), vec![0.0]), (run.to_owned(), vec![1.0])];
        let blend = BlendSettings { by: vec![self.pace.clone()], at, follow: Some(false), ..Default::default() };
        self.settings.blends.push((name.clone(), blend));
        name
    }

    fn add_state(&mut self, part: PlayerPart, play: &str) {
        let states = &mut self.settings.states;
        let name = free_name(&[part.name()], " (player)", |name| states.iter().any(|(taken, _)| taken == name));
        self.states[part as usize] = Some(states.len());
        states.push((name, StateSettings { play: Some(play.to_owned()), ..Default::default() }));
    }

    /// Makes the parts' states move, turn and keep the pace as the player's do.
    fn direct_states(&mut self, tuning: Tuning) {
        let rules = PlayerRules { tuning, pace: &self.pace };
        for (part, index) in PlayerPart::ALL.into_iter().zip(self.states) {
            let Some((_, state)) = index.map(|index| &mut self.settings.states[index]) else { continue };
            // Its own `motion` says whether its game applies the root motion of a stop.
            if part != PlayerPart::Stop {
                state.motion = rules.motion(part);
            }
            if state.turn != Turn::Never {
                state.turn = Turn::None;
            }
            match part {
                PlayerPart::Idle | PlayerPart::Walk => state.on_enter.push((self.pace.clone(), "0".to_owned())),
                PlayerPart::Stop | PlayerPart::Jump => state.looping = Some(false),
                PlayerPart::Move => {
                    state.turn = Turn::Input;
                    state.each_tick.push((self.pace.clone(), rules.next_pace()));
                    state.speed = match (state.speed.take(), rules.move_speed()) {
                        (Some(own), Some(paced)) => Some(format!("({own}) * {paced}")),
                        (own, paced) => own.or(paced),
                    };
                }
            }
        }
    }

    /// The player's transitions, between states by their indices.
    pub fn links(&self, tuning: Tuning) -> Vec<(usize, usize, String)> {
        let links = PlayerRules { tuning, pace: &self.pace }.links().into_iter();
        links
            .filter_map(|(from, to, when)| Some((self.states[from as usize]?, self.states[to as usize]?, when)))
            .collect()
    }

    /// Where the keys lead from a state that has no part, and when.
    pub fn ways_back(&self) -> impl Iterator<Item = (usize, &'static str)> {
        let ways =
            [(PlayerPart::Jump, "pressed(Space)"), (PlayerPart::Move, "moving"), (PlayerPart::Idle, "T or moving")];
        ways.into_iter().filter_map(|(part, when)| Some((self.states[part as usize]?, when)))
    }
}

/// The first wanted name that is free, else the last with `suffix` as often as it takes.
fn free_name(wanted: &[&str], suffix: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let longer = (1..).map(|count| format!("{}{}", wanted[wanted.len() - 1], suffix.repeat(count)));
    wanted.iter().map(|name| (*name).to_owned()).chain(longer).find(|name| !is_taken(name)).unwrap_or_default()
}
