//! The input axes and the state machine that drives a [`Controller`].

mod idle;
mod jump;
mod keys;
mod locomotion;
mod preview;
mod state;

use glam::DVec2;

use crate::controller::{ClipId, Controller, Fade, Play, Port, Source, Switch};
use keys::Axes;
pub use keys::Keys;
pub use preview::Preview;
pub use state::{Cause, State};

/// The clip that plays each part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Roles {
    /// Played while standing.
    pub idle: ClipId,
    /// Played while T is held, and the first clip of the Move blend.
    pub walk: ClipId,
    /// The second clip of the Move blend. It may be the walk.
    pub run: ClipId,
    /// Without it, a release goes to Idle.
    pub run_stop: Option<ClipId>,
    /// Without it, Space does nothing.
    pub jump: Option<ClipId>,
    /// There is nothing to blend: Move plays `walk` alone.
    pub(crate) no_gait: bool,
}

impl Roles {
    /// Roles with no run-stop and no jump.
    pub fn new(idle: ClipId, walk: ClipId, run: ClipId) -> Self {
        Self { idle, walk, run, run_stop: None, jump: None, no_gait: false }
    }

    /// What Move plays.
    pub(crate) fn move_source(&self, synced: bool) -> Source {
        if self.no_gait { Source::Clip(self.walk) } else { Source::Blend { clips: [self.walk, self.run], synced } }
    }
}

/// The setup file's `[player]` table.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// How much `walk_to_run` changes in a second.
    pub walk_to_run_rate: f64,
    /// The blend's playback rate at a walk.
    pub walk_speed: f64,
    /// The blend's playback rate at a run.
    pub run_speed: f64,
    /// The share of the remaining turn that is made in a second.
    pub rotate_speed: f64,
    /// A release above this `walk_to_run` plays the run-stop.
    pub stop_threshold: f64,
    /// Whether moving again cuts the run-stop short.
    pub stop_interruptible: bool,
    /// Whether walk and run share one normalized time.
    pub blend_sync: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            walk_to_run_rate: 1.0,
            walk_speed: 1.0,
            run_speed: 1.0,
            rotate_speed: 5.0,
            stop_threshold: 0.4,
            stop_interruptible: false,
            blend_sync: true,
        }
    }
}

/// Chooses the fade for each switch. A [`Fade`] chooses itself every time.
pub trait Transitions {
    /// The fade from the current node to `to`. If that is a blend, its second clip will have `share`.
    fn fade(&self, from: &Port, to: Source, share: f64) -> Fade;
}

impl Transitions for Fade {
    fn fade(&self, _: &Port, _: Source, _: f64) -> Fade {
        *self
    }
}

/// One tick's input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Controls {
    /// The held keys.
    pub keys: Keys,
    /// In degrees; at 0 the camera looks along +Z.
    pub camera_yaw: f64,
    /// A clip to play, in place of this tick's update.
    pub preview: Option<Preview>,
}

impl From<Keys> for Controls {
    fn from(keys: Keys) -> Self {
        Self { keys, ..Self::default() }
    }
}

/// A change of state, a switch of node, or both.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The state before. It may be the same as the state after.
    pub from: State,
    /// The state after.
    pub to: State,
    /// Why.
    pub cause: Cause,
    /// What the controller did, if anything.
    pub switch: Option<Switch>,
}

/// A character on the ground: Idle, Move with its child states Move and Stop, Jump and Preview.
#[derive(Debug)]
pub struct Player {
    controller: Controller,
    roles: Roles,
    tuning: Tuning,
    state: State,
    axes: Axes,
    walk_to_run: f64,
    position: DVec2,
    heading: f64,
    /// The sine and cosine of `heading`.
    facing: (f64, f64),
    ground_step: DVec2,
}

/// What a state sees, and may do, in one tick.
struct Update<'a> {
    player: &'a mut Player,
    controls: &'a Controls,
    transitions: &'a dyn Transitions,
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
            heading: 0.0,
            facing: (0.0, 1.0),
            ground_step: DVec2::ZERO,
        }
    }

    /// Runs one tick: the axes, the state, the controller, then the move over the ground.
    pub fn tick(&mut self, controls: &Controls, transitions: &dyn Transitions) -> Option<Change> {
        let space_pressed = self.axes.update(controls.keys, self.controller.dt());
        let (state, jump) = (self.state, self.roles.jump);
        let mut update = Update { player: self, controls, transitions };
        let change = match (controls.preview, jump) {
            (Some(request), _) => preview::enter(&mut update, request),
            (None, Some(clip)) if space_pressed && state != State::Jump => jump::enter(&mut update, clip),
            _ => match state {
                State::Idle => idle::update(&mut update),
                State::Move => locomotion::update_move(&mut update),
                State::Stop => locomotion::update_stop(&mut update),
                State::Jump => jump::update(&mut update),
                State::Preview => preview::update(&mut update),
            },
        };
        self.controller.step();
        self.ground_step = match self.state {
            State::Idle | State::Preview => DVec2::ZERO,
            State::Move | State::Stop => {
                let ([x, z], (sin, cos)) = (self.controller.root_motion(), self.facing);
                DVec2::new(x * cos + z * sin, z * cos - x * sin)
            }
            State::Jump => self.ground_step,
        };
        self.position += self.ground_step;
        change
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
        self.heading
    }

    /// The last tick's speed over the ground, in metres a second.
    pub fn ground_speed(&self) -> f64 {
        self.ground_step.length_squared().sqrt() / self.controller.dt()
    }
}

impl Update<'_> {
    fn moving(&self) -> bool {
        self.controls.keys.moving()
    }

    fn current(&self) -> Port {
        self.player.controller.port(self.player.controller.current_port())
    }

    fn clip_ended(&self) -> bool {
        self.current().time >= 1.0 - crate::controller::SLACK
    }

    /// The arguments that the setup gives for playing `source` now.
    fn planned(&self, source: Source, speed: f64) -> Play {
        let share = self.player.walk_to_run;
        Play { source, speed, share, refresh: false, fade: self.transitions.fade(&self.current(), source, share) }
    }

    fn planned_clip(&self, clip: ClipId) -> Play {
        self.planned(Source::Clip(clip), self.player.controller.clip(clip).speed)
    }

    fn go(&mut self, to: State, play: Play, cause: Cause) -> Option<Change> {
        let from = std::mem::replace(&mut self.player.state, to);
        let switch = self.player.controller.play(play);
        (from != to || switch.is_some()).then_some(Change { from, to, cause, switch })
    }
}

/// The same angle in (-180, 180].
pub(crate) fn wrap_degrees(degrees: f64) -> f64 {
    if -180.0 < degrees && degrees <= 180.0 { degrees } else { 180.0 - (180.0 - degrees).rem_euclid(360.0) }
}
