//! The fade that a remix gives a switch: the game's own, but for the keys that the user gives.

use crate::game::Game;
use crate::player::{Outgoing, Source};
use crate::setup::{Key, Rule, Start};
use crate::trace::{ClipId, Fade, Interrupt, Leaf, Slot, Switch, Trace};

/// A switch of the game's base layer.
pub(super) struct Recovered {
    pub tick: usize,
    pub slot: usize,
    /// How many frames its fade took.
    pub ticks: usize,
    pub switch: Switch,
    pub is_restart: bool,
    /// The slots that still play once it has ended, as when two states share a clip.
    pub lasting: Vec<usize>,
}

pub(super) struct Wanted {
    pub fade: Fade,
    /// In seconds, where it is not the game's.
    pub start: Option<f64>,
    /// Whether all that plays goes on playing while it fades out, as it does in the game.
    pub keeps_mixing: bool,
    pub is_changed: bool,
}

impl Game {
    /// The keys that the setup gives for a switch on a tick, the later of two the more particular.
    pub fn rule(&self, trace: &Trace, tick: usize, switch: &Switch) -> Rule {
        let mut all = Rule::default();
        for name in ["duration", "curve", "interrupt", "half_life", "blend"] {
            if self.setup.has(&Key::new(&["fade", name])) {
                all.take(name, &self.setup.settings().fade);
            }
        }
        let names = |state: &str, node| {
            [vec!["any".to_owned(), state.to_owned()], self.names_of(trace.legend.node_name(node))].concat()
        };
        let targets = names(trace.frame(tick).base().state_name(), Some(switch.to));
        for from in names(trace.frame_before(tick).base().state_name(), switch.from) {
            for rule in
                targets[1..].iter().filter_map(|to| self.setup.settings().transitions.get(&(from.clone(), to.clone())))
            {
                all = rule.over(&all);
            }
        }
        all
    }

    /// How many times as fast as in the game the setup plays a slot. A blend's clips count by their shares.
    pub(super) fn haste(&self, slot: Slot) -> f64 {
        let Some(plan) = self.plan.as_ref().filter(|_| !self.setup.settings().clips.is_empty()) else { return 1.0 };
        let given = |leaf: Leaf| plan.clips.get(leaf.entry.measured?).map(|clip| clip.speed);
        1.0 + slot.leaves().map(|leaf| f64::from(leaf.share) * (given(leaf).unwrap_or(1.0) - 1.0)).sum::<f64>()
    }

    /// The table that has the last word on a switch.
    pub fn table(trace: &Trace, switch: &Switch) -> Key {
        Key::new(&[
            "transitions",
            switch.from.map_or("any", |node| &trace.legend.node(node).name),
            &trace.legend.node(switch.to).name,
        ])
    }
}

/// `is_fading` says whether the remix, which may take longer than the game did, is in the middle of a fade.
pub(super) fn wanted(game: &Game, reported: &Trace, recovered: &Recovered, is_fading: bool) -> Wanted {
    let Recovered { tick, switch, .. } = *recovered;
    let rule = game.rule(reported, tick, &switch);
    let mut fade = switch.fade;
    if switch.interrupted_at.is_none() {
        // The game did not have to interrupt here, so it is taken to do as it last did.
        let mut earlier =
            reported.changes.range(reported.changes_in(0..tick)).rev().filter_map(|change| change.1.switch);
        let habit = earlier.by_ref().take(64).find(|earlier| earlier.interrupted_at.is_some());
        fade.interrupt = habit.map_or(Interrupt::Extrapolate, |earlier| earlier.fade.interrupt);
    }
    let (own, keeps_mixing) = (fade, rule.interrupt.is_none() && fade.interrupt == Interrupt::Extrapolate);
    rule.apply(&mut fade);
    let (from, to) = (reported.frame_before(tick).base().current(), reported.frame(tick).base().slot(recovered.slot));
    let seconds = |slot: Slot, laps: f64| Some(laps * slot.lead()?.entry.duration?);
    fade.duration = rule.laps.and_then(|laps| seconds(from, laps)).unwrap_or(fade.duration);
    let start = rule.start.and_then(|start| match start {
        Start::Seconds(seconds) => Some(seconds),
        Start::Phase(laps) => seconds(to, laps),
        Start::Carry => seconds(to, from.phase()),
        Start::Match => matched_start(game, from, to),
    });
    let is_changed = (fade.duration, start) != (own.duration, None)
        || fade.is_inertial()
        || (fade.duration > 0.0 && fade.curve != own.curve)
        || (is_fading && rule.interrupt.is_some());
    Wanted { fade: Fade { start: start.unwrap_or(fade.start), ..fade }, start, keeps_mixing, is_changed }
}

/// In seconds.
fn matched_start(game: &Game, from: Slot, to: Slot) -> Option<f64> {
    let (plan, from, to) = (game.plan.as_ref()?, from.lead()?, to.lead()?);
    let source = |measured: Option<usize>| Some(Source::Clip(ClipId(measured? as u16)));
    let outgoing = Outgoing { source: source(from.entry.measured)?, time: from.phase(), share: 0.0 };
    Some(plan.matched_start(outgoing, source(to.entry.measured)?, 0.0) * to.entry.duration?)
}
