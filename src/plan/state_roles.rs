//! Roles by the names of a machine's states, for the built-in player to drive them by.

use super::names::ClipNames;
use crate::controller::ClipId;
use crate::machine::BaseState;
use crate::setup::{Driver, Role, Settings};

/// It holds no state unless the player drives a machine.
pub(super) struct StateRoles<'a> {
    states: Vec<BaseState<'a>>,
    clips: &'a ClipNames,
}

impl<'a> StateRoles<'a> {
    pub fn new(settings: &'a Settings, clips: &'a ClipNames) -> Self {
        let find_clip = |name: &str| clips.find(name).ok().map(|index| ClipId(index as u16));
        let states = (settings.machine.driver == Driver::Player).then(|| BaseState::all(&settings.machine, &find_clip));
        Self { states: states.unwrap_or_default(), clips }
    }

    pub fn clip(&self, role: Role) -> Option<ClipId> {
        let in_move_tree = || self.within(self.move_tree()?, role);
        let of_named_state = || {
            let state = &self.states[role.guess(&self.states.iter().map(|state| state.name).collect::<Vec<_>>())?];
            let is_a_gait_tree = state.is_a_blend() && [Role::Walk, Role::Run].contains(&role);
            self.within(state, role).or((!is_a_gait_tree).then(|| state.leaves[0].clip))
        };
        match role {
            Role::Walk | Role::Run => in_move_tree().or_else(of_named_state),
            Role::Idle => of_named_state().or_else(in_move_tree),
            Role::RunStop | Role::Jump => of_named_state(),
        }
    }

    /// The blend that the character gets about with.
    pub fn move_tree(&self) -> Option<&BaseState<'a>> {
        let trees = self.states.iter().filter(|state| state.is_a_blend() && !Role::names_another_move(state.name));
        let merits = |state: &BaseState| {
            let gaits = [Role::Walk, Role::Run].into_iter().filter_map(|role| self.within(state, role));
            (Role::names_getting_about(state.name), gaits.count())
        };
        trees.rev().max_by_key(|state| merits(state)).filter(|state| merits(state) > (false, 0))
    }

    /// The clip of the first state that plays one alone.
    pub fn first_clip(&self) -> Option<ClipId> {
        self.states.iter().find(|state| !state.is_a_blend()).map(|state| state.leaves[0].clip)
    }

    fn within(&self, state: &BaseState, role: Role) -> Option<ClipId> {
        let names: Vec<&str> = state.leaves.iter().map(|leaf| self.clips.all()[leaf.clip.index()].as_str()).collect();
        role.guess(&names).map(|place| state.leaves[place].clip)
    }
}
