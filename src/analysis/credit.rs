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
    /// The findings of a cured remix where the cure made a difference, and elsewhere the game's own. A fault that the
    /// cure made worse is never shown as smaller than the game's, nor one that it made better as larger.
    pub fn credit(self, cured: &Groups) -> Groups {
        let is_touched = |like: &Finding| {
            let [game, remix, cured] = [self.game, self.remix, cured].map(|side| side.size_of(like));
            differs(like.kind, [remix, cured]) && (cured < remix) == (cured < game)
        };
        let (mut touched, mut untouched) = (cured.clone(), self.game.clone());
        touched.retain(is_touched);
        untouched.retain(|worst| !is_touched(worst));
        touched.joined(untouched)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Kind;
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
