//! Where `start = "match"` begins a clip.

use std::sync::Arc;

use super::Plan;
use crate::character::motion::{FootState, MatchTable};
use crate::controller::ClipId;
use crate::controller::{Port, Source};
use crate::machine::Matcher;
use crate::setup::Start;

impl Plan {
    /// The start times that `start = "match"` reads.
    pub fn match_table(&self, from: Source, to: Source) -> Arc<MatchTable> {
        let tables = &self.match_tables;
        if let Some(table) = tables.read().get(&(from, to)) {
            return table.clone();
        }
        let feet = |source: Source| {
            move |time: f64, share: f32| {
                let port = Port { source, time, second_time: time, share, ..Port::EMPTY };
                let layers = port.layers(&self.clips).map(|(id, time, share)| {
                    (FootState::of(&self.character.clips[id.index()].motion.track, self.clip(id).phase(time)), share)
                });
                layers.reduce(|(a, _), (b, share)| (a.mix(&b, share), 1.0)).map(|mixed| mixed.0).unwrap_or_default()
            }
        };
        let by_share = [from, to].iter().any(|node| matches!(node, Source::Blend { .. }));
        let latest =
            if matches!(to, Source::Clip(id) if !self.character.clips[id.index()].looping) { 0.5 } else { 1.0 };
        let table = Arc::new(MatchTable::new(feet(from), feet(to), by_share, latest));
        tables.write().insert((from, to), table.clone());
        table
    }

    /// How far a node is through its lap, from 0 to 1.
    pub fn phase_of(&self, port: &Port) -> f64 {
        match port.source {
            Source::Clip(id) => self.clip(id).phase(port.time),
            _ => port.time.fract(),
        }
    }

    /// The normalized time at which `to` fits `from` best. If `to` is a blend, its second clip will have `share`.
    pub fn matched_start(&self, from: &Port, to: Source, share: f64) -> f64 {
        let share = if matches!(from.source, Source::Clip(_)) { share } else { from.share.into() };
        self.match_table(from.source, to).start(self.phase_of(from), share)
    }

    /// Makes the tables of the named pairs now, outside the step. A pair under `any` gets its table when first played.
    pub(super) fn prepare_match_tables(&self) {
        for (from, to, rule) in &self.rules.pairs {
            if let (Some(from), Some(Start::Match)) = (from, rule.start) {
                self.match_table(*from, *to);
            }
        }
    }
}

impl Matcher for Plan {
    fn matched_phase(&self, from: ClipId, phase: f64, to: ClipId) -> f64 {
        self.match_table(Source::Clip(from), Source::Clip(to)).start(phase, 0.0)
    }
}
