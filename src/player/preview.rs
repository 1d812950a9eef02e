use super::body::Update;
use super::{Cause, Change, Keys, State};
use crate::controller::ClipId;

/// A request to play any clip by hand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Preview {
    pub clip: ClipId,
    /// The playback rate, in place of the clip's.
    pub speed: Option<f64>,
    /// The fade's seconds, in place of the transition's.
    pub fade: Option<f64>,
    /// Whether to start again if the clip is playing already.
    pub refresh: bool,
}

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
