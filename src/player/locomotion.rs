//! The parent state Move, with its children Move and Stop.

use super::body::Update;
use super::heading::turn_toward;
use super::{Cause, Change, Keys, Player, State};
use crate::trace::SLACK;

fn playback_rate(player: &Player) -> f64 {
    player.tuning.walk_speed + (player.tuning.run_speed - player.tuning.walk_speed) * player.walk_to_run
}

pub(super) fn enter_move(update: &mut Update, cause: Cause) -> Option<Change> {
    let source = update.player.roles.move_source(update.player.tuning.blend_sync);
    update.go(State::Move, update.planned(source, playback_rate(update.player)), cause)
}

pub(super) fn enter_stop(update: &mut Update, cause: Cause) -> Option<Change> {
    update.go(State::Stop, update.planned_clip(update.player.roles.run_stop?), cause)
}

/// While Move goes on, this also blends and turns.
pub(super) fn next_after_move(update: &mut Update) -> Option<(State, Cause)> {
    if !update.moving() {
        let (walk_to_run, threshold) = (update.player.walk_to_run, update.player.tuning.stop_threshold);
        let stops = update.player.roles.run_stop.is_some() && walk_to_run > threshold + SLACK;
        return Some((if stops { State::Stop } else { State::Idle }, Cause::Released { walk_to_run, threshold }));
    }
    let (player, controls) = (&mut *update.player, update.controls);
    let dt = player.controller.mixer.dt;
    let direction = if controls.keys.contains(Keys::SHIFT) { 1.0 } else { -1.0 };
    player.walk_to_run = (player.walk_to_run + direction * dt * player.tuning.walk_to_run_rate).clamp(0.0, 1.0);
    player.controller.mixer.steer(playback_rate(player), [1.0 - player.walk_to_run, player.walk_to_run]);

    let target = controls.camera_yaw + player.axes.direction();
    if let Some(heading) = turn_toward(player.heading(), target, dt * player.tuning.rotate_speed) {
        player.facing.turn_to(heading);
    }
    None
}

pub(super) fn next_after_stop(update: &Update) -> Option<(State, Cause)> {
    if update.moving() && update.player.tuning.stop_interruptible {
        Some((State::Move, Cause::Moving))
    } else if update.clip_ended() {
        Some((State::Idle, Cause::ClipEnded))
    } else {
        None
    }
}
