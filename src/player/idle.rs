use super::body::Update;
use super::{Cause, Change, Keys, Source, State};

/// From another state it plays the idle first, even with T held.
pub(super) fn enter(update: &mut Update, cause: Cause) -> Option<Change> {
    let (roles, walks) = (update.player.roles, update.player.state == State::Idle && cause == Cause::THeld);
    update.player.walk_to_run = 0.0;
    update.go(State::Idle, update.planned_clip(if walks { roles.walk } else { roles.idle }), cause)
}

pub(super) fn next(update: &Update) -> Option<(State, Cause)> {
    if update.moving() {
        return Some((State::Move, Cause::Moving));
    }
    let (roles, held) = (update.player.roles, update.controls.keys.contains(Keys::T));
    let (clip, cause) = if held { (roles.walk, Cause::THeld) } else { (roles.idle, Cause::TReleased) };
    (update.player.playing != Source::Clip(clip)).then_some((State::Idle, cause))
}
