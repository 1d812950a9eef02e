//! How far the clips of a simulated take slide a sole by themselves. That is the animator's doing, and no fade's.

use glam::DVec2;

use crate::character::Character;
use crate::character::motion::on_ground;
use crate::trace::{Footing, Leaf, Slot, StateId, Trace};

/// Two clips whose contacts are within this share of a lap take the same step.
const IN_STEP: f64 = 0.15;

/// Whether a tick shows a gait on the spot, or fades from one, so that there is no ground for its feet to slide over.
pub(super) fn is_on_the_spot(trace: &Trace, tick: usize) -> bool {
    trace.last_switch(tick).is_some_and(|(_, change)| change.switch.is_some_and(|switch| switch.is_on_the_spot))
}

/// Takes what the clips do on a tick from the `slips` of one foot's sole points, each given with its index.
pub(super) fn excuse(character: &Character, trace: &Trace, tick: usize, foot: usize, slips: &mut [(usize, DVec2)]) {
    let (before, frame, last_switch) = (trace.frame_before(tick), trace.frame(tick), trace.last_switch(tick));
    let stands =
        |state: Option<StateId>| state.is_some_and(|state| frame.legend.state(state).footing == Footing::Still);
    // What the layers above leave of the leg to those below.
    let mut left = 1.0;
    for (index, entry) in trace.legend.layers.iter().enumerate().rev() {
        let (layer, ankle) = (frame.layer(index), character.feet.feet[foot].node);
        let weight = match &entry.overlay {
            _ if index == 0 => left,
            Some(overlay) if !overlay.is_additive && overlay.nodes[ankle] => left * layer.weight(),
            _ => continue,
        };
        for slot in layer.slots().filter(|slot| weight * slot.weight != 0.0) {
            let is_current = slot.index == layer.current().index;
            let entered = trace.switch_on(index, tick).filter(|_| is_current);
            let start = entered.map_or(before.layer(index).slot(slot.index), |switch| slot.rewound(switch.fade.start));
            let was_standing = || last_switch.is_none_or(|(_, change)| stands(change.from));
            let travels = index == 0 && !(stands(layer.state()) && (is_current || was_standing()));
            Step { character, foot, slots: [start, slot], weight: weight * slot.weight, travels }.take_from(slips);
            left -= if slot.is_held() || slot.leaves().len() > 0 { weight * slot.weight } else { 0.0 };
        }
    }
}

/// One node's step with one foot.
struct Step<'a> {
    character: &'a Character,
    foot: usize,
    /// At the tick's start and end.
    slots: [Slot<'a>; 2],
    weight: f64,
    /// Whether its clips are meant to carry the root.
    travels: bool,
}

impl Step<'_> {
    /// Whether a blend's clips take the same step. A run's step is longer and ends sooner, and what the mix drags
    /// between the two, as its shares change too, is then the gait's own doing.
    fn is_in_step(&self) -> bool {
        let middle = |leaf: Leaf| leaf.laps() - leaf.measured(self.character).motion.track.feet[self.foot].mid_stance;
        let mut laps = self.slots[1].leaves().map(middle);
        laps.next().zip(laps.next()).is_some_and(|(a, b)| (a - b - (a - b).round()).abs() <= IN_STEP)
    }

    fn take_from(&self, slips: &mut [(usize, DVec2)]) {
        let (character, in_step) = (self.character, self.is_in_step());
        for (from, to) in self.slots[0].leaves().zip(self.slots[1].leaves()) {
            let (clip, weight) = (to.measured(character), self.weight * f64::from(to.share));
            let (track, phases) = (&clip.motion.track, [from.phase(), to.phase()]);
            // A lesser clip that swings the foot while the others keep it down drags it, as it never would alone.
            let is_planted = |phase: &f64| track.feet[self.foot].planted[track.step_at(*phase)];
            if !(in_step || weight > 0.5 || phases.iter().any(is_planted)) {
                continue;
            }
            // A time that has just wrapped began its step in the lap before.
            let lap = f64::from(clip.looping && from.laps() < 0.0);
            let way = |leaf: Leaf| clip.travel.at((leaf.laps() + lap).max(0.0), clip.looping);
            let travel = if self.travels { (way(to) - way(from)) * weight } else { DVec2::ZERO };
            let old_share = if in_step { from.share } else { to.share };
            let (was, is) = (track.points_at(phases[0]), track.points_at(phases[1]));
            for (point, slip) in &mut *slips {
                let moved = is(*point) * to.share - was(*point) * old_share;
                let moved = character.placement.character_from_model.transform_vector3a(moved);
                *slip -= on_ground(moved.into()) * self.weight + travel;
            }
        }
    }
}
