//! The player's data, and what its states may do with it.

use glam::DVec2;

use super::heading::Facing;
use super::keys::Axes;
use super::{Cause, Change, Controls, Roles, State, Transitions, Tuning};
use crate::controller::{ClipId, Controller, Play, Port, Source};

/// A character on the ground: Idle, Move with its child states Move and Stop, Jump and Preview.
#[derive(Debug)]
pub struct Player {
    pub(super) controller: Controller,
    pub(super) roles: Roles,
    pub(super) tuning: Tuning,
    pub(super) state: State,
    pub(super) axes: Axes,
    pub(super) walk_to_run: f64,
    pub(super) position: DVec2,
    pub(super) facing: Facing,
    pub(super) ground_step: DVec2,
    /// The step that it had on entering Jump.
    pub(super) jump_step: DVec2,
}

/// What a state sees, and may do, in one tick.
pub(super) struct Update<'a> {
    pub player: &'a mut Player,
    pub controls: &'a Controls,
    pub transitions: &'a dyn Transitions,
}

impl Player {
    /// Stands at the origin, facing +Z, in Idle.
    pub fn new(mut controller: Controller, roles: Roles, tuning: Tuning) -> Self {
        controller.play(Play { speed: controller.clip(roles.idle).speed, ..Play::new(Source::Clip(roles.idle)) });
        Self {
            controller,
            roles,
            tuning,
            state: State::Idle,
            axes: Axes::default(),
            walk_to_run: 0.0,
            position: DVec2::ZERO,
            facing: Facing::default(),
            ground_step: DVec2::ZERO,
            jump_step: DVec2::ZERO,
        }
    }

    /// The controller that it drives.
    pub fn controller(&self) -> &Controller {
        &self.controller
    }

    /// The active state.
    pub fn state(&self) -> State {
        self.state
    }

    /// The blend parameter: 0 at a walk, 1 at a run.
    pub fn walk_to_run(&self) -> f64 {
        self.walk_to_run
    }

    /// `[x, z]` on the ground, in metres.
    pub fn position(&self) -> [f64; 2] {
        self.position.to_array()
    }

    /// In degrees about +Y, in (-180, 180]: 0 faces +Z and 90 faces +X.
    pub fn heading(&self) -> f64 {
        self.facing.degrees()
    }

    /// The last tick's speed over the ground, in metres a second.
    pub fn ground_speed(&self) -> f64 {
        self.ground_step.length_squared().sqrt() / self.controller.dt()
    }
}

impl Update<'_> {
    pub fn moving(&self) -> bool {
        self.controls.keys.moving()
    }

    pub fn current(&self) -> Port {
        self.player.controller.port(self.player.controller.current_port())
    }

    pub fn clip_ended(&self) -> bool {
        self.current().time >= 1.0 - crate::trace::SLACK
    }

    /// The arguments that the setup gives for playing `source` now.
    pub fn planned(&self, source: Source, speed: f64) -> Play {
        let share = self.player.walk_to_run;
        Play { source, speed, share, refresh: false, fade: self.transitions.fade(&self.current(), source, share) }
    }

    pub fn planned_clip(&self, clip: ClipId) -> Play {
        self.planned(Source::Clip(clip), self.player.controller.clip(clip).speed)
    }

    pub fn go(&mut self, to: State, play: Play, cause: Cause) -> Option<Change> {
        let from = std::mem::replace(&mut self.player.state, to);
        let switch = self.player.controller.play(play);
        (from != to || switch.is_some()).then_some(Change { from, to, cause, switch })
    }
}
