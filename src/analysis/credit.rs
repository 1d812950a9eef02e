//! A remix plays a game's switches with our own mixer, which may show a fault at another size, or not at all. No cure
//! gets the credit or the blame for that.

use super::comparison::differs;
use super::measure::{Candidate, Evidence};
use super::{Finding, Groups, Kind, Subject};
use crate::game::RemixGap;

/// The findings of a game's own run, and of its remix with nothing changed.
#[derive(Clone, Copy)]
pub(crate) struct Unchanged<'a> {
    pub game: &'a Groups,
    pub remix: &'a Groups,
}

/// How many frames of a finding are compared with the remix.
const COMPARED: usize = 6;

/// Whether the game made a pop after its mixer, or the clips put a fault's joint as far from the game's own pose as the
/// fault is large, around its ticks.
pub(super) fn is_beyond_the_remix(Subject { trace, character, .. }: Subject, candidate: &Candidate) -> bool {
    let gap = || {
        let joint = candidate.joint.as_deref().filter(|_| candidate.kind.is_fault())?;
        let (mut gap, ticks) =
            (RemixGap::new(character?, trace)?, candidate.ticks.start.saturating_sub(1)..candidate.ticks.end);
        let step = ticks.len().div_ceil(COMPARED).max(1);
        ticks.step_by(step).map(|tick| gap.of_joint(tick, joint)).reduce(f64::max)
    };
    let is_after_the_mixer = candidate.kind == Kind::Pop && matches!(candidate.evidence, Evidence::Jump(None));
    gap().is_some_and(|gap| is_after_the_mixer || gap >= candidate.value)
}

impl Unchanged<'_> {
    /// The findings of a cured remix where the cure made a difference, and elsewhere the game's own. A fault that the
    /// cure made worse is never shown as smaller than the game's, nor one that it made better as larger.
    pub fn credit(self, cured: &Groups) -> Groups {
        // A script's pop stays, whatever becomes of the clips' pops in the same transition.
        let (mut scripted, mut mixed) = (self.game.clone(), self.game.clone());
        scripted.retain(Finding::is_scripted);
        mixed.retain(|worst| !worst.is_scripted());
        let is_touched = |like: &Finding| {
            let [game, remix, cured] = [&mixed, self.remix, cured].map(|side| side.size_of(like));
            !self.game.is_beyond_the_remix(like)
                && differs(like.kind, [remix, cured])
                && (cured < remix) == (cured < game)
        };
        let (mut touched, mut untouched) = (cured.clone(), mixed.clone());
        touched.retain(is_touched);
        untouched.retain(|worst| !is_touched(worst));
        touched.joined(untouched).joined(scripted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TestGame;

    #[test]
    fn a_cure_moves_a_games_fault_only_the_way_that_it_moves_the_remixs() {
        let pop =
            TestGame::walking(60.0).fade_to("Run", 0.0).run(1.0).pose().with_model("").findings(Kind::Pop).remove(0);
        let sized = |value: f64| Some(&Finding { value, ..pop.clone() }).filter(|_| value > 0.0).into_iter().collect();
        for (sizes, shown) in [
            ([0.3, 0.1, 0.0], 0.0),
            ([0.3, 0.1, 0.1], 0.3),
            ([0.3, 0.1, 0.2], 0.3),
            ([0.3, 0.1, 0.4], 0.4),
            ([0.1, 0.3, 0.2], 0.1),
            ([0.0, 0.3, 0.2], 0.0),
            ([0.3, 0.0, 0.0], 0.3),
        ] {
            let [game, remix, cured]: [Groups; 3] = sizes.map(sized);
            assert_eq!(Unchanged { game: &game, remix: &remix }.credit(&cured).size_of(&pop), shown, "{sizes:?}");
        }
    }
}
