//! Telling a layer's switches from its weights and states, once, as its frames come in.

use super::fade_fit::FadeFit;
use super::slot_table::{Play, SlotTable};
use crate::trace::{Fade, Interrupt, Legend, NodeId, NodeKind, Switch, Trace};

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
    /// The last switch's fade, for as long as frames may add to it.
    fit: Option<FadeFit>,
}

/// What a frame says beside its slots.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    /// The seconds since the frame before.
    pub step: f64,
    pub changed_state: bool,
    /// The slot that is fading in, if the source says.
    pub current: Option<usize>,
    /// The seconds that a fade which begins now was given, if the source says.
    pub duration: Option<f64>,
}

impl Watcher {
    /// Looks at a layer that has just been filled, and keeps its current slot up to date. A switch that it returns
    /// must be the trace's next change.
    pub fn watch(&mut self, table: &mut SlotTable, trace: &Trace, moment: Moment) -> Option<Switch> {
        let (Moment { step, changed_state, current, duration }, legend) = (moment, &*trace.legend);
        self.state_is_new = if changed_state { STATE_LEAD + 1 } else { self.state_is_new.saturating_sub(1) };
        let target = match current {
            Some(slot) => self.told_target(table, slot, trace.len() == 0),
            None if table.told.is_some() => None,
            None => self.guessed_target(table, legend, step),
        };
        let switch = target.map(|(slot, play)| {
            let switch = self.switch_to(table, legend, &play, step);
            let head_start = table.earlier(&play).map_or(0.0, |was| was.weight);
            self.fit = Some(FadeFit::new(trace.changes.len(), self.outgoing.clone(), head_start, duration));
            (self.state_is_new, table.current) = (0, slot);
            switch
        });
        let left = |slots: &[Option<Play>]| -> f64 {
            slots.iter().flatten().filter(|play| self.is_outgoing(play)).map(|play| play.weight).sum()
        };
        let (had, has) = (left(&table.before), left(&table.slots));
        if step > 0.0 {
            self.fade_rate = (had - has) / step;
        }
        if has <= 0.0 || (switch.is_none() && step > 0.0 && has >= had) {
            self.outgoing.clear();
        }
        let heaviest = table.plays().max_by(|(_, a), (_, b)| a.weight.total_cmp(&b.weight)).map(|(slot, _)| slot);
        let settled = heaviest.filter(|_| self.outgoing.is_empty() || table.at(table.current).is_none());
        table.current = current.or(settled).unwrap_or(table.current);
        self.last_node = table.at(table.current).map(|play| play.node).or(self.last_node);
        switch
    }

    /// Brings the last switch's fade up to date with a frame. The switch must be in the trace by now.
    pub fn follow_fade(&mut self, table: &SlotTable, trace: &mut Trace, step: f64) {
        let Some(mut fit) = self.fit.take() else { return };
        let goes_on = fit.follow(table, step);
        trace.revise_switch(fit.change, |switch| switch.iter_mut().for_each(|switch| fit.describe(switch)));
        self.fit = goes_on.then_some(fit);
    }

    fn is_outgoing(&self, play: &Play) -> bool {
        self.outgoing.iter().any(|old| old.is(play))
    }

    /// The play in the slot that the source calls current, if it has only now become so.
    fn told_target(&mut self, table: &mut SlotTable, slot: usize, is_first_frame: bool) -> Option<(usize, Play)> {
        let play = table.at(slot)?.clone();
        // A run that was joined in the middle of a fade begins with that switch.
        if is_first_frame {
            table.before = table.slots.iter().map(|other| other.clone().filter(|other| !other.is(&play))).collect();
            self.last_node = table.before.iter().flatten().next().map(|other| other.node);
        }
        let was_current = table.before.get(table.current).and_then(Option::as_ref).is_some_and(|was| was.is(&play));
        (self.last_node.is_some() && !was_current).then_some((slot, play))
    }

    /// The play that the game has switched to on this frame, if it has.
    fn guessed_target(&self, table: &SlotTable, legend: &Legend, step: f64) -> Option<(usize, Play)> {
        let last_node = self.last_node?;
        let was_empty = table.before.iter().all(Option::is_none);
        let rise = |play: &Play| play.weight - table.earlier(play).map_or(0.0, |was| was.weight);
        let sudden_fall = JUMP.max(2.0 * self.fade_rate * step);
        let is_switch = |play: &Play| {
            let is_fresh = play.time.abs() <= FRESH_STEPS * step * play.speed.abs().max(1.0);
            let is_outgoing = self.is_outgoing(play);
            match table.earlier(play) {
                _ if legend.node(play.node).is_held() => false,
                None if was_empty => play.node != last_node,
                None => self.state_is_new > 0 || table.state.is_none() || is_fresh || play.weight >= 0.5,
                // A clip that was on its way out is started again, and its weight falls further than its fade takes it.
                Some(was)
                    if is_outgoing && is_fresh && play.time < was.time && was.weight - play.weight > sudden_fall =>
                {
                    true
                }
                Some(was) if is_outgoing => {
                    play.weight > was.weight && (self.state_is_new > 0 || table.state.is_none())
                }
                // Some games name the new state only once they have faded to it.
                Some(was) => self.state_is_new > 0 && self.outgoing.is_empty() && play.weight > was.weight,
            }
        };
        let is_started = |play: &Play| table.earlier(play).is_none_or(|was| play.time < was.time);
        let targets = table.plays().filter(|(_, play)| is_switch(play));
        let likeliest =
            targets.max_by(|(_, a), (_, b)| is_started(a).cmp(&is_started(b)).then(rise(a).total_cmp(&rise(b))));
        likeliest.map(|(slot, play)| (slot, play.clone()))
    }

    fn switch_to(&mut self, table: &SlotTable, legend: &Legend, play: &Play, step: f64) -> Switch {
        let interrupted_at = (!self.outgoing.is_empty()).then(|| {
            table.before.iter().flatten().filter(|old| !self.is_outgoing(old)).map(|old| old.weight).sum::<f64>()
        });
        let was_current = table.before.get(table.current).and_then(Option::as_ref);
        let leap = was_current.map_or(0.0, |was| {
            table.plays().find(|(_, now)| now.is(was)).map_or(0.0, |(_, now)| now.weight) - was.weight
        });
        let held = || table.plays().map(|(_, play)| play).filter(|play| legend.node(play.node).is_held());
        // A mixer that goes on playing all that it has keeps the pose and its velocity, as extrapolating does.
        let interrupt = match held().next().map(|play| legend.node(play.node).kind) {
            Some(NodeKind::Frozen | NodeKind::Drawn) => Interrupt::Freeze,
            None if interrupted_at.is_none() || leap > (2.0 * self.fade_rate * step).clamp(0.0, JUMP) => {
                Interrupt::Restart
            }
            _ => Interrupt::Extrapolate,
        };
        let fade = Fade { interrupt, start: (play.time - step * play.speed).max(0.0), ..Fade::default() };
        self.outgoing = table.before.iter().flatten().chain(held()).filter(|old| !old.is(play)).cloned().collect();
        Switch {
            from: self.last_node,
            to: play.node,
            fade,
            frames_seen: None,
            interrupted_at,
            is_on_the_spot: false,
            states: None,
        }
    }
}
