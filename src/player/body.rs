//! The player's data, and what its states may do with it.

use glam::DVec2;

use super::heading::Facing;
use super::keys::Axes;
use super::{Cause, Change, Controls, Outgoing, Roles, Source, State, Transitions, Tuning};
use crate::controller::{ClipId, Controller, Fade, Mixer, NodeStart};
use crate::trace::{SLACK, Switch};

/// A character on the ground: Idle, Move with its child states Move and Stop, Jump and Preview.
#[derive(Debug)]
pub struct Player {
    pub(super) controller: Controller,
    pub(super) roles: Roles,
    pub(super) tuning: Tuning,
    pub(super) state: State,
    pub(super) axes: Axes,
    /// What the current node plays.
    pub(super) playing: Source,
    /// The blend parameter: 0 at a walk, 1 at a run.
    pub(crate) walk_to_run: f64,
    pub(super) position: DVec2,
    pub(super) facing: Facing,
    pub(super) ground_step: DVec2,
    /// The step that it had on entering Jump.
    pub(super) jump_step: DVec2,
}

/// A node that a state asks for.
#[derive(Clone, Copy)]
pub(super) struct Play {
    pub source: Source,
    /// The playback rate.
    pub speed: f64,
    /// Whether to start again if the current node plays `source` already.
    pub refresh: bool,
    pub fade: Fade,
}

impl Play {
    /// A blend's second clip gets `share`, and its first the rest.
    fn start(self, mixer: &mut Mixer, share: f64) -> Option<Switch> {
        let (leaves, synced): (&[_], _) = match self.source {
            Source::Clip(clip) => (&[(clip, 1.0)], true),
            Source::Blend { clips: [walk, run], synced } => (&[(walk, 1.0 - share), (run, share)], synced),
        };
        mixer.play(&NodeStart { node: self.source.node(&mixer.clips), leaves, synced, speed: self.speed }, self.fade)
    }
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
        let (playing, speed) = (Source::Clip(roles.idle), controller.clip(roles.idle).speed);
        Play { source: playing, speed, refresh: false, fade: Fade::default() }.start(&mut controller.mixer, 0.0);
        Self {
            controller,
            roles,
            tuning,
            state: State::Idle,
            axes: Axes::default(),
            playing,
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

    /// `[x, z]` on the ground, in metres.
    pub fn position(&self) -> [f64; 2] {
        self.position.to_array()
    }

    /// In degrees about +Y, in (-180, 180]: 0 faces +Z and 90 faces +X.
    pub fn heading(&self) -> f64 {
        self.facing.degrees()
    }

    /// The last tick's speed over the ground, in metres a second.
    pub(crate) fn ground_speed(&self) -> f64 {
        self.ground_step.length_squared().sqrt() / self.controller.mixer.dt
    }
}

impl Update<'_> {
    pub fn moving(&self) -> bool {
        self.controls.keys.moving()
    }

    /// The current node's normalized time.
    pub fn time(&self) -> f64 {
        let mixer = &self.player.controller.mixer;
        mixer.time(mixer.current)
    }

    pub fn clip_ended(&self) -> bool {
        self.time() >= 1.0 - SLACK
    }

    /// Playing `source` now, with the fade that the setup gives.
    pub fn planned(&self, source: Source, speed: f64) -> Play {
        let mixer = &self.player.controller.mixer;
        let second_leaf = mixer.ports[mixer.current].as_ref().and_then(|node| node.leaves.get(1));
        let share = second_leaf.map_or(0.0, |leaf| leaf.share as f32);
        let outgoing = Outgoing { source: self.player.playing, time: self.time(), share };
        Play { source, speed, refresh: false, fade: self.transitions.fade(outgoing, source, self.player.walk_to_run) }
    }

    pub fn planned_clip(&self, clip: ClipId) -> Play {
        self.planned(Source::Clip(clip), self.player.controller.clip(clip).speed)
    }

    pub fn go(&mut self, to: State, play: Play, cause: Cause) -> Option<Change> {
        let from = std::mem::replace(&mut self.player.state, to);
        let is_new = std::mem::replace(&mut self.player.playing, play.source) != play.source || play.refresh;
        let switch = is_new.then(|| play.start(&mut self.player.controller.mixer, self.player.walk_to_run)).flatten();
        (from != to || switch.is_some()).then_some(Change { from, to, cause, switch })
    }
}
