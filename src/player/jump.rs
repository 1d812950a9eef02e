use super::body::Update;
use super::{Cause, Change, State};
use crate::controller::{ClipId, Play};

pub(super) fn enter(update: &mut Update, clip: ClipId) -> Option<Change> {
    update.go(State::Jump, Play { refresh: true, ..update.planned_clip(clip) }, Cause::SpacePressed)
}

pub(super) fn next(update: &Update) -> Option<(State, Cause)> {
    update.clip_ended().then(|| (if update.moving() { State::Move } else { State::Idle }, Cause::ClipEnded))
}
