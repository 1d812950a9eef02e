//! A debugger for character animation transitions.
//!
//! The library is the part that a game could use: a two-port [`controller`] and the [`player`] that drives it.
//! Neither does any pose maths. Each tick they say which clips play, at what times and with what weights.
//!
//! The [`runtime`] is the smoother, which changes a pose after any mixer.
//!
//! Space is glTF's: right-handed, +Y up, in metres. Times are in seconds, and angles in degrees.
//!
//! ```
//! use fadescope::controller::{Clip, ClipId, Controller, Fade};
//! use fadescope::player::{Keys, Player, Roles, State, Tuning};
//!
//! let clips = [Clip::new("Idle", 2.0), Clip::new("Walk", 1.0).with_ground_speed(1.2)];
//! let roles = Roles::new(ClipId(0), ClipId(1), ClipId(1));
//! let mut player = Player::new(Controller::new(clips, 60.0), roles, Tuning::default());
//! player.tick(&Keys::W.into(), &Fade::default());
//! assert_eq!(player.state(), State::Move);
//! assert!((player.controller().weight(1) - 1.0 / 15.0).abs() < 1e-9);
//! ```

// Much of the core serves the viewer alone. The default build is the one that finds dead code.
#![cfg_attr(not(feature = "viewer"), allow(dead_code, unused_imports))]

// A module imports only from those before it. The blank lines keep this order from being sorted.
mod error;

mod interrupt;

mod text;

mod files;

mod plotting;

/// Hiding a cut:
///
/// ```
/// use fadescope::glam::Quat;
/// use fadescope::runtime::{Cures, Frame, Play, Smoother, Transform};
///
/// let mut smoother = Smoother::new(&Cures::default());
/// let mut draw = |clip: u64, degrees: f32| {
///     let mut joints = [Transform { rotation: Quat::from_rotation_x(degrees.to_radians()), ..Transform::IDENTITY }];
///     let plays = [Play { id: clip, weight: 1.0, ..Play::default() }];
///     smoother.update(&Frame { seconds: 1.0 / 60.0, plays: &plays, ..Frame::default() }, &mut joints, &mut []);
///     joints[0].rotation.to_axis_angle().1.to_degrees()
/// };
/// assert_eq!([draw(1, 0.0), draw(1, 0.0)], [0.0; 2]);
/// assert!(draw(2, 90.0) < 1.0);
/// ```
pub mod runtime;

mod rig;

mod import;

mod character;

mod trace;

mod posing;

pub mod controller;

pub mod player;

mod setup;

mod machine;

mod plan;

mod sim;

mod game;

mod origin;

mod formats;

mod link;

mod analysis;

mod share;

mod open;

mod session;

#[cfg(feature = "viewer")]
mod viewer;

mod cli;

#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;

#[cfg(test)]
mod testing;

#[doc(hidden)]
pub use cli::main;
pub use glam;
