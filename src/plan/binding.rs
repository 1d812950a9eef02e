//! Which clip plays which role: as the setup says, else by its name, else by its motion.

use std::sync::Arc;

use super::names::ClipNames;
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
    Name,
    Motion,
}

/// By [`Role`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Bindings(pub [Option<(ClipId, Reason)>; 5]);

impl Bindings {
    pub fn new(names: &ClipNames, motions: &[Arc<Examined>], setup: &Setup) -> Result<Self> {
        let (mut bound, given) = (Self([None; 5]), &setup.settings().roles);
        let all: Vec<&str> = names.all().iter().map(String::as_str).collect();
        for role in Role::ALL {
            let find = |name| names.find(name).map_err(|cause| setup.error(&Key::new(&["roles", role.name()]), cause));
            let choice = match given.get(&role).map(String::as_str) {
                None => role.guess(&all).map(|index| (index, Reason::Name)),
                Some("") => None,
                Some(name) => Some((find(name)?, Reason::Setup)),
            };
            bound.0[role as usize] = choice.map(|(index, reason)| (ClipId(index as u16), reason));
        }
        if [Role::Walk, Role::Run].iter().all(|role| bound.clip(*role).is_none() && !given.contains_key(role)) {
            bound.bind_gaits(&all, motions);
        }
        Ok(bound)
    }

    /// The slowest gait walks, and the fastest that goes the same way runs.
    fn bind_gaits(&mut self, names: &[&str], motions: &[Arc<Examined>]) {
        let is_free = |index: usize| self.0.iter().flatten().all(|(id, _)| id.index() != index);
        let gaits = (0..names.len())
            .filter(|&index| motions[index].track.is_gait && is_free(index) && !Role::names_another_move(names[index]));
        let mut gaits: Vec<_> = gaits.map(|index| (ClipId(index as u16), motions[index].velocity())).collect();
        // Where they go several ways, glTF's forward is the likeliest.
        let Some(&(_, ahead)) = gaits.iter().max_by(|a, b| a.1.normalize().y.total_cmp(&b.1.normalize().y)) else {
            return;
        };
        gaits.retain(|gait| gait.1.normalize().dot(ahead.normalize()) > 0.9);
        gaits.sort_by(|a, b| a.1.length().total_cmp(&b.1.length()));
        let Some((walk, run)) = gaits.first().zip(gaits.last()) else { return };
        self.0[Role::Walk as usize] = Some((walk.0, Reason::Motion));
        self.0[Role::Run as usize] =
            (run.1.length() >= RUN_OVER_WALK * walk.1.length()).then_some((run.0, Reason::Motion));
    }

    pub fn clip(&self, role: Role) -> Option<ClipId> {
        self.0[role as usize].map(|binding| binding.0)
    }

    pub fn has(&self, clip: ClipId) -> bool {
        self.0.iter().flatten().any(|binding| binding.0 == clip)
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
