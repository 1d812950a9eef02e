use glam::DVec2;

use super::body::{Play, Update};
use super::{Cause, Change, Player, State};
use crate::controller::ClipId;
use crate::trace::{Curve, SLACK};

/// The time in which a jump gains its speed after take-off, and loses it before landing.
const PUSH_SECONDS: f64 = 0.1;

pub(super) fn enter(update: &mut Update, clip: ClipId) -> Option<Change> {
    update.player.jump_step = update.player.ground_step;
    update.go(State::Jump, Play { refresh: true, ..update.planned_clip(clip) }, Cause::SpacePressed)
}

pub(super) fn next(update: &Update) -> Option<(State, Cause)> {
    if update.clip_ended() {
        return Some((if update.moving() { State::Move } else { State::Idle }, Cause::ClipEnded));
    }
    (update.moving() && update.time() >= update.player.tuning.jump_exit_time - SLACK)
        .then_some((State::Move, Cause::ExitTime))
}

/// This tick's step over the ground.
pub(super) fn step(player: &Player) -> DVec2 {
    let Some(clip) = player.roles.jump.filter(|_| player.tuning.jump_speed_in_air) else { return player.jump_step };
    let (clip, mixer) = (player.controller.clip(clip), &player.controller.mixer);
    // Stored recordings replay only with the speed in single precision.
    let (time, speed) = (mixer.time(mixer.current), f64::from(mixer.speed() as f32));
    let aloft = |[from, to]: &[f64; 2]| (time - from).min(to - time) * clip.duration / speed;
    player.jump_step * Curve::Smoothstep.weight(clip.flights.iter().map(aloft).fold(0.0, f64::max) / PUSH_SECONDS)
}
