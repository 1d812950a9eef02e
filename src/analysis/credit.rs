//! A remix plays a game's switches with our own mixer, which may show a fault at another size, or not at all. No cure
//! gets the credit or the blame for that.

use super::comparison::differs;
use super::{Finding, Groups};

/// The findings of a game's own run, and of its remix with nothing changed.
#[derive(Clone, Copy)]
pub(crate) struct Unchanged<'a> {
    pub game: &'a Groups,
    pub remix: &'a Groups,
}

impl Unchanged<'_> {
    /// The findings of a cured remix where the cure made a difference, and elsewhere the game's own.
    pub fn credit(self, cured: &Groups) -> Groups {
        let is_touched = |like: &Finding| differs(like.kind, [self.remix, cured].map(|side| side.size_of(like)));
        let (mut touched, mut untouched) = (cured.clone(), self.game.clone());
        touched.retain(is_touched);
        untouched.retain(|worst| !is_touched(worst));
        touched.joined(untouched)
    }
}
