use super::{Cause, Change, Keys, State, Update, locomotion};
use crate::controller::Source;

pub(super) fn enter(update: &mut Update, cause: Cause) -> Option<Change> {
    update.player.walk_to_run = 0.0;
    update.go(State::Idle, update.planned_clip(update.player.roles.idle), cause)
}

pub(super) fn update(update: &mut Update) -> Option<Change> {
    if update.moving() {
        return locomotion::enter_move(update, Cause::Moving);
    }
    let roles = update.player.roles;
    let held = update.controls.keys.contains(Keys::T);
    let (clip, cause) = if held { (roles.walk, Cause::THeld) } else { (roles.idle, Cause::TReleased) };
    // The controller would ignore it too, but only after the fade had been looked up.
    if update.current().source == Source::Clip(clip) {
        return None;
    }
    update.go(State::Idle, update.planned_clip(clip), cause)
}
