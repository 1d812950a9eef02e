use super::body::Update;
use super::{Cause, Change, Keys, Preview, State};

pub(super) fn enter(update: &mut Update, request: Preview) -> Option<Change> {
    update.player.walk_to_run = 0.0;
    let mut play = update.planned_clip(request.clip);
    play.speed = request.speed.unwrap_or(play.speed);
    play.fade.duration = request.fade.unwrap_or(play.fade.duration);
    play.refresh = request.refresh;
    update.go(State::Preview, play, Cause::Requested)
}

pub(super) fn next(update: &Update) -> Option<(State, Cause)> {
    if update.moving() {
        Some((State::Move, Cause::Moving))
    } else if update.controls.keys.contains(Keys::T) {
        Some((State::Idle, Cause::THeld))
    } else {
        None
    }
}
