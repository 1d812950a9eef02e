//! The tracks of keys and states: a lane for each, with a bar wherever it was on, for one tick too.

use super::canvas::Anchor;
use super::{FAINT_INK, LANE, LEFT, Plot};
use crate::player::{Keys, State};
use crate::trace::Peak;
use crate::trace::export::stretches::stretches;

const KEY_BAR: &str = "#7d8796";
const STATE_BAR: &str = "#3c4554";

impl Plot<'_> {
    pub(super) fn keys(&mut self) {
        self.lanes("keys", &Keys::NAMED, KEY_BAR, |peak, key| peak.keys.contains(key));
    }

    pub(super) fn states(&mut self) {
        let states = State::ALL.map(|state| (state.name(), state));
        self.lanes("state", &states, STATE_BAR, |peak, state| peak.states & (1 << state as u8) != 0);
    }

    fn lanes<T: Copy>(&mut self, name: &str, all: &[(&str, T)], fill: &str, is_on: fn(&Peak, T) -> bool) {
        let used: Vec<_> = all.iter().filter(|lane| self.slots.iter().any(|slot| is_on(&slot.1, lane.1))).collect();
        let mut top = self.track(name, used.len().max(1) as f64 * LANE).start;
        for &(label, thing) in used {
            self.canvas.text([LEFT - 6.0, top + LANE / 2.0], Anchor::End, FAINT_INK, label);
            let runs = stretches(0..self.slots.len(), |slot| is_on(&self.slots[slot].1, thing));
            for (slots, _) in runs.filter(|run| run.1) {
                let x = self.xs(&(self.slots[slots.start].0.start..self.slots[slots.end - 1].0.end));
                self.canvas.rect(x, top + 3.0..top + LANE - 3.0, fill);
            }
            top += LANE;
        }
    }
}
