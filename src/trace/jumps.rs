//! Whether a playing clip's time ran on from one frame to the next.

use super::{Slot, Trace};

/// A clip's time may miss its course by this many seconds, and as much again as it was to advance.
const PLAY_IN_TIME: f64 = 0.02;
/// No clip is taken to play faster than this.
const FASTEST: f64 = 8.0;
/// In seconds: the laps that are told from restarts by their repeating, where the clip's length is not known.
const SHORTEST_LAP: f64 = 0.3;
const LONGEST_LAP: f64 = 3.0;
/// How many frames back to look for one on which time passed.
const LOOK_BACK: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TimeJump {
    /// It passed the clip's end, and began another lap.
    Wrap,
    /// It was set, from and to these seconds.
    Set([f64; 2]),
}

/// The seconds that one of a slot's leaves is at. A game gives none for a leaf that does not play.
fn seconds_of(slot: Slot, leaf: usize) -> Option<f64> {
    match slot.has_own_seconds() {
        true => slot.leaves().nth(leaf).filter(|leaf| leaf.share != 0.0).map(|leaf| leaf.time),
        false => Some(slot.time),
    }
}

impl Trace {
    /// The seconds of its clip that a slot played in a second, as last seen up to a tick. Times must be in seconds.
    pub fn rate_of(&self, tick: usize, layer: usize, slot: usize) -> f64 {
        self.rate_of_leaf(tick, layer, slot, self.frame(tick).layer(layer).slot(slot).lead_index())
    }

    fn rate_of_leaf(&self, tick: usize, layer: usize, slot: usize, leaf: usize) -> f64 {
        let at = |tick: usize| self.frame(tick).layer(layer).slot(slot);
        let steps = (tick.saturating_sub(LOOK_BACK) + 1..=tick).rev().take_while(|&k| at(k - 1).node == at(tick).node);
        let mut rates = steps.filter(|&k| self.clock.step(k) > 0.0).map_while(|k| {
            let step = seconds_of(at(k), leaf)? - seconds_of(at(k - 1), leaf)?;
            Some((step / self.clock.step(k), step.abs() > PLAY_IN_TIME && step * at(k).speed < 0.0))
        });
        // One step against the clip's direction is a wrap or a restart. Several are a clip that plays backward.
        let mut next = || rates.next().filter(|rate| rate.0.abs() <= FASTEST);
        let first = next();
        match [first, if matches!(first, Some((_, false))) { None } else { next() }] {
            [Some((rate, false)), _] | [_, Some((rate, false))] | [Some((rate, true)), Some(_)] => rate,
            _ => at(tick).speed,
        }
    }

    /// What happened to a slot's time between two ticks, unless it ran on or the slot changed its node.
    pub fn time_jump(&self, [earlier, tick]: [usize; 2], layer: usize, slot: usize) -> Option<TimeJump> {
        let [was, is]: [Slot; 2] = [earlier, tick].map(|tick| self.frame(tick).layer(layer).slot(slot));
        let (leaf, lead) = (is.lead().filter(|_| was.node == is.node)?, is.lead_index());
        let (was, is) = (seconds_of(was, lead)?, seconds_of(is, lead)?);
        let (seconds, step) = (self.clock.between(earlier, tick), is - was);
        // Nearly every step is a plain one, which needs no look at the frames before.
        let is_plain = (0.0..=FASTEST / 2.0 * seconds).contains(&step);
        let rate = if is_plain { step / seconds } else { self.rate_of_leaf(earlier, layer, slot, lead) };
        let (due, play) = (rate * seconds, PLAY_IN_TIME + (rate * seconds).abs().max(seconds));
        let is_on_course = is_plain || (step - due).abs() <= play;
        match leaf.entry.duration {
            Some(lap) if is_on_course => {
                let laps = [was, is].map(|time| (time / lap - 1e-4).floor().max(0.0));
                (laps[0] != laps[1]).then_some(TimeJump::Wrap)
            }
            None if is_on_course => None,
            // A clip that is set back to its start just as it would have wrapped is no different from one that wraps.
            Some(lap) if (step + lap * due.signum() - due).abs() <= play => Some(TimeJump::Wrap),
            // A new start is at 0, or one whole step on. A wrap leaves a part of the step.
            None if step < 0.0 && is > 1e-4 && is < due - 1e-4 => Some(TimeJump::Wrap),
            None if step < 0.0 && is < 2.0 * due && self.laps_again(tick, layer, slot, was, was / rate) => {
                Some(TimeJump::Wrap)
            }
            _ => Some(TimeJump::Set([was, is])),
        }
    }

    /// Whether a slot's time also goes back from about `from` a lap of so many seconds before or after a tick.
    fn laps_again(&self, tick: usize, layer: usize, slot: usize, from: f64, lap: f64) -> bool {
        let at = |tick: usize| self.frame(tick).layer(layer).slot(slot);
        let goes_back = |near: usize| {
            let (was, is) = (at(near.saturating_sub(1)), at(near));
            was.node == at(tick).node
                && is.time < was.time
                && (was.time - from).abs() <= 2.0 * PLAY_IN_TIME * from / lap
        };
        let laps = [self.clock.before(tick, lap), self.clock.after(tick, lap)].into_iter();
        let mut near = laps.flat_map(|middle| middle.saturating_sub(LOOK_BACK)..middle + LOOK_BACK);
        (SHORTEST_LAP..=LONGEST_LAP).contains(&lap)
            && self.switch_on(layer, tick).is_none()
            && near.any(|near| near != tick && near < self.len() && goes_back(near))
    }
}
