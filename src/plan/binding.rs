//! Which clip plays which role: as the setup says, else by its state's name or its own, else by its motion.

use std::sync::Arc;

use glam::DVec2;

use super::names::ClipNames;
use super::state_roles::StateRoles;
use crate::character::motion::Examined;
use crate::controller::ClipId;
use crate::error::Result;
use crate::player::Roles;
use crate::setup::{Key, Role, Setup};

/// A gait must be this many times as fast as the walk to be taken for the run.
const RUN_OVER_WALK: f64 = 1.5;

/// What a role's clip was chosen by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reason {
    Setup,
    State,
    Name,
    Motion,
}

#[derive(Clone, Copy, Debug)]
struct Binding {
    clip: ClipId,
    reason: Reason,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bindings {
    by_role: [Option<Binding>; 5],
}

/// A clip whose feet take even steps.
#[derive(Clone, Copy)]
struct Gait {
    clip: ClipId,
    velocity: DVec2,
}

impl Bindings {
    pub fn new(names: &ClipNames, motions: &[Arc<Examined>], setup: &Setup) -> Result<Self> {
        let (mut bound, given) = (Self::default(), &setup.settings().roles);
        let all: Vec<&str> = names.all().iter().map(String::as_str).collect();
        let states = StateRoles::new(setup.settings(), names);
        for role in Role::ALL {
            let find = |name| names.find(name).map_err(|cause| setup.error(&Key::new(&["roles", role.name()]), cause));
            let choice = match given.get(&role).map(String::as_str) {
                None if let Some(clip) = states.clip(role) => Some((clip.index(), Reason::State)),
                None if let Some(index) = role.guess(&all) => Some((index, Reason::Name)),
                None => states.first_clip().filter(|_| role == Role::Idle).map(|clip| (clip.index(), Reason::State)),
                Some("") => None,
                Some(name) => Some((find(name)?, Reason::Setup)),
            };
            bound.by_role[role as usize] = choice.map(|(index, reason)| Binding { clip: ClipId(index as u16), reason });
        }
        if [Role::Walk, Role::Run].iter().all(|role| bound.clip(*role).is_none() && !given.contains_key(role)) {
            let tree = states.move_tree();
            let is_open =
                |index: usize| tree.is_none_or(|tree| tree.leaves.iter().any(|leaf| leaf.clip.index() == index));
            bound.bind_gaits(&all, motions, is_open);
        }
        Ok(bound)
    }

    /// The slowest gait walks, and the fastest that goes the same way runs.
    fn bind_gaits(&mut self, names: &[&str], motions: &[Arc<Examined>], is_open: impl Fn(usize) -> bool) {
        let is_free = |index: usize| is_open(index) && !self.has(ClipId(index as u16));
        let gaits = (0..names.len())
            .filter(|&index| motions[index].track.is_gait && is_free(index) && !Role::names_another_move(names[index]));
        let gait = |index: usize| Gait { clip: ClipId(index as u16), velocity: motions[index].velocity() };
        let mut gaits: Vec<Gait> = gaits.map(gait).collect();
        // Where they go several ways, glTF's forward is the likeliest.
        let Some(ahead) = gaits.iter().map(|gait| gait.velocity.normalize()).max_by(|a, b| a.y.total_cmp(&b.y)) else {
            return;
        };
        gaits.retain(|gait| gait.velocity.normalize().dot(ahead) > 0.9);
        gaits.sort_by(|a, b| a.velocity.length().total_cmp(&b.velocity.length()));
        let Some((walk, run)) = gaits.first().zip(gaits.last()) else { return };
        let binding = |gait: &Gait| Binding { clip: gait.clip, reason: Reason::Motion };
        self.by_role[Role::Walk as usize] = Some(binding(walk));
        self.by_role[Role::Run as usize] =
            (run.velocity.length() >= RUN_OVER_WALK * walk.velocity.length()).then(|| binding(run));
    }

    pub fn clip(&self, role: Role) -> Option<ClipId> {
        self.by_role[role as usize].map(|binding| binding.clip)
    }

    pub fn reason(&self, role: Role) -> Option<Reason> {
        self.by_role[role as usize].map(|binding| binding.reason)
    }

    pub fn has(&self, clip: ClipId) -> bool {
        self.by_role.iter().flatten().any(|binding| binding.clip == clip)
    }

    pub fn with_stand_ins(&self, rest: ClipId) -> Roles {
        let [idle, walk, run, run_stop, jump] = Role::ALL.map(|role| self.clip(role));
        Roles {
            idle: idle.unwrap_or(rest),
            walk: walk.or(run).unwrap_or(rest),
            run: run.or(walk).unwrap_or(rest),
            run_stop,
            jump,
            no_gait: walk.or(run).is_none(),
        }
    }
}
