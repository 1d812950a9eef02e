use super::{Cause, Change, Keys, State, Update, idle, locomotion};
use crate::controller::ClipId;

/// A request to play any clip by hand.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Preview {
    /// The clip.
    pub clip: ClipId,
    /// The playback rate, if not the clip's own.
    pub speed: Option<f64>,
    /// The fade's seconds, if not the transition's own.
    pub fade: Option<f64>,
    /// Whether to start again if the clip is playing already.
    pub refresh: bool,
}

impl Preview {
    /// Plays `clip` as the setup says.
    pub fn new(clip: ClipId) -> Self {
        Self { clip, speed: None, fade: None, refresh: false }
    }
}

pub(super) fn enter(update: &mut Update, request: Preview) -> Option<Change> {
    update.player.walk_to_run = 0.0;
    let mut play = update.planned_clip(request.clip);
    play.speed = request.speed.unwrap_or(play.speed);
    play.fade.duration = request.fade.unwrap_or(play.fade.duration);
    play.refresh = request.refresh;
    update.go(State::Preview, play, Cause::Requested)
}

pub(super) fn update(update: &mut Update) -> Option<Change> {
    if update.moving() {
        locomotion::enter_move(update, Cause::Moving)
    } else if update.controls.keys.contains(Keys::T) {
        idle::enter(update, Cause::THeld)
    } else {
        None
    }
}
