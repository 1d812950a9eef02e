//! Telling a layer's switches from its weights and states, one frame at a time.

use super::slot_table::{Play, SlotTable};
use crate::trace::{Fade, Interrupt, Legend, NodeId, NodeKind, Switch};

/// A state may change this many frames before the weights begin to.
const STATE_LEAD: u8 = 2;
/// A clip that is no more than this many steps in has just been started. One of a blend joins in mid-stride.
const FRESH_STEPS: f64 = 2.5;
/// A weight that moves by more than this in a frame, and in the middle of a fade, has jumped.
const JUMP: f64 = 0.1;

#[derive(Debug, Default)]
pub(super) struct Watcher {
    /// For how many more frames the last change of state can begin a switch.
    state_is_new: u8,
    /// What the last switch is fading out. It is empty once that fade has ended.
    outgoing: Vec<Play>,
    /// How fast that fade went on the last frame, in weight a second.
    fade_rate: f64,
    last_node: Option<NodeId>,
}

impl Watcher {
    /// Looks at a layer that has just been filled, and keeps its current slot up to date.
    pub fn watch(&mut self, table: &mut SlotTable, legend: &Legend, step: f64, changed_state: bool) -> Option<Switch> {
        self.state_is_new = if changed_state { STATE_LEAD + 1 } else { self.state_is_new.saturating_sub(1) };
        let switch =
            self.target(table, legend, step).map(|(slot, play)| self.switch_to(table, legend, slot, play, step));
        let left = |slots: &[Option<Play>]| -> f64 {
            slots
                .iter()
                .flatten()
                .filter(|play| self.outgoing.iter().any(|old| old.is(play)))
                .map(|play| play.weight)
                .sum()
        };
        let (had, has) = (left(&table.before), left(&table.slots));
        if step > 0.0 {
            self.fade_rate = (had - has) / step;
        }
        if has <= 0.0 || (switch.is_none() && step > 0.0 && has >= had) {
            self.outgoing.clear();
        }
        let heaviest = table.plays().max_by(|a, b| a.1.weight.total_cmp(&b.1.weight));
        if let Some((slot, _)) = heaviest.filter(|_| self.outgoing.is_empty() || table.at(table.current).is_none()) {
            table.current = slot;
        }
        self.last_node = table.at(table.current).map(|play| play.node).or(self.last_node);
        switch
    }

    /// The play that the game has switched to on this frame, if it has.
    fn target(&self, table: &SlotTable, legend: &Legend, step: f64) -> Option<(usize, Play)> {
        let last_node = self.last_node?;
        let was_empty = table.before.iter().all(Option::is_none);
        let rise = |(slot, play): &(usize, Play)| play.weight - table.was_at(*slot).map_or(0.0, |was| was.weight);
        let is_switch = |&(slot, play): &(usize, Play)| {
            let is_fresh = play.time.abs() <= FRESH_STEPS * step * play.speed.abs().max(1.0);
            let is_outgoing = self.outgoing.iter().any(|old| old.is(&play));
            match table.was_at(slot) {
                _ if legend.node(play.node).kind != NodeKind::Synced => false,
                None if was_empty => play.node != last_node,
                None => self.state_is_new > 0 || table.state.is_none() || is_fresh || play.weight >= 0.5,
                // A clip that was on its way out is started again, and its weight falls to begin with.
                Some(was) if is_outgoing && is_fresh && play.time < was.time && was.weight - play.weight > JUMP => true,
                Some(was) if is_outgoing => {
                    play.weight > was.weight && (self.state_is_new > 0 || table.state.is_none())
                }
                // Some games name the new state only once they have faded to it.
                Some(was) => self.state_is_new > 0 && self.outgoing.is_empty() && play.weight > was.weight,
            }
        };
        let is_started = |(slot, play): &(usize, Play)| table.was_at(*slot).is_none_or(|was| play.time < was.time);
        table
            .plays()
            .filter(is_switch)
            .max_by(|a, b| is_started(a).cmp(&is_started(b)).then(rise(a).total_cmp(&rise(b))))
    }

    fn switch_to(&mut self, table: &mut SlotTable, legend: &Legend, slot: usize, play: Play, step: f64) -> Switch {
        let weight_of =
            |slots: &[Option<Play>], slot: usize| slots.get(slot).copied().flatten().map_or(0.0, |play| play.weight);
        let interrupted_at = (!self.outgoing.is_empty()).then(|| {
            let incoming = table.before.iter().flatten().filter(|play| !self.outgoing.iter().any(|old| old.is(play)));
            incoming.map(|play| play.weight).sum::<f64>()
        });
        let leap = weight_of(&table.slots, table.current) - weight_of(&table.before, table.current);
        let held = table.plays().map(|(_, play)| legend.node(play.node).kind).find(|kind| *kind != NodeKind::Synced);
        // A mixer that goes on playing all that it has keeps the pose and its velocity, as extrapolating does.
        let interrupt = match held {
            Some(NodeKind::Frozen) => Interrupt::Freeze,
            None if interrupted_at.is_none() || leap > (2.0 * self.fade_rate * step).clamp(0.0, JUMP) => {
                Interrupt::Restart
            }
            _ => Interrupt::Extrapolate,
        };
        let fade = Fade { interrupt, start: (play.time - step * play.speed).max(0.0), ..Fade::default() };
        let is_held = |play: &Play| legend.node(play.node).kind != NodeKind::Synced;
        let leaving = table.before.iter().flatten().copied().chain(table.plays().map(|(_, play)| play).filter(is_held));
        self.outgoing = leaving.filter(|old| !old.is(&play)).collect();
        (self.state_is_new, table.current) = (0, slot);
        Switch { from: self.last_node, to: play.node, fade, interrupted_at, is_on_the_spot: false, states: None }
    }
}
