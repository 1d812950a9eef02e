//! Which fade a switch gets: the exact pair's keys, else those for `any` source, else `[fade]`.

use super::settings::{Rule, Start};
use crate::trace::Fade;

/// A fade as the setup gives it, before it is known what it leaves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// Its `start` is left at 0.
    pub fade: Fade,
    pub start: Start,
    /// The duration, where it is given in laps of the node that fades out.
    pub laps: Option<f64>,
}

impl Timing {
    /// The new node's normalized time. `carried` gives the old node's phase, and `matched` the time that fits its feet.
    pub fn start_time(&self, lap_seconds: f64, carried: impl FnOnce() -> f64, matched: impl FnOnce() -> f64) -> f64 {
        match self.start {
            Start::Seconds(seconds) => seconds / lap_seconds,
            Start::Phase(laps) => laps,
            Start::Carry => carried(),
            Start::Match => matched(),
        }
    }
}

/// One table under `[transitions]`, for one pair of ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairRule<End> {
    /// `None` for `any`.
    pub from: Option<End>,
    pub to: End,
    pub rule: Rule,
}

/// The ends of a switch are the built-in player's nodes, or a machine's states.
#[derive(Debug)]
pub(crate) struct FadeRules<End> {
    /// What `[fade]` says.
    pub usual: Fade,
    /// The widest first, since later ones override.
    pub pairs: Vec<PairRule<End>>,
}

impl<End: Copy + PartialEq> FadeRules<End> {
    pub fn timing(&self, from: End, to: End) -> Timing {
        self.resolve(Some(from), to, None)
    }

    /// For a transition with a table to itself, whose keys override those for `any` source alone.
    pub fn timing_of_table(&self, to: End, table: Option<&Rule>) -> Timing {
        self.resolve(None, to, table)
    }

    fn resolve(&self, from: Option<End>, to: End, last: Option<&Rule>) -> Timing {
        let fitting = self.pairs.iter().filter(|pair| pair.to == to && (pair.from.is_none() || pair.from == from));
        let rule = fitting.map(|pair| &pair.rule).chain(last).fold(Rule::default(), |wider, rule| rule.over(&wider));
        let mut fade = self.usual;
        rule.apply(&mut fade);
        Timing { fade, start: rule.start.unwrap_or(Start::Seconds(0.0)), laps: rule.laps }
    }
}
