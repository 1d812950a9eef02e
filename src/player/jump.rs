use super::{Cause, Change, State, Update, idle, locomotion};
use crate::controller::{ClipId, Play};

pub(super) fn enter(update: &mut Update, clip: ClipId) -> Option<Change> {
    update.go(State::Jump, Play { refresh: true, ..update.planned_clip(clip) }, Cause::SpacePressed)
}

pub(super) fn update(update: &mut Update) -> Option<Change> {
    match (update.clip_ended(), update.moving()) {
        (false, _) => None,
        (true, true) => locomotion::enter_move(update, Cause::ClipEnded),
        (true, false) => idle::enter(update, Cause::ClipEnded),
    }
}
