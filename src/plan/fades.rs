//! The fade that a plan gives each switch.

use super::Plan;
use super::rules::{ROLE_NAMES, role_source};
use crate::controller::{Fade, Port, Source};
use crate::player::Transitions;
use crate::setup::{Key, Start};

impl Plan {
    /// What the setup says for a pair of nodes. The fade's own `start` is left at 0.
    pub fn rule(&self, from: Source, to: Source) -> (Fade, Start) {
        let (mut fade, mut start) = (self.settings().fade, Start::Seconds(0.0));
        for (source, target, rule) in &self.rules.pairs {
            if *target == to && source.is_none_or(|source| source == from) {
                rule.apply(&mut fade);
                start = rule.start.unwrap_or(start);
            }
        }
        (fade, start)
    }

    /// The table under `[transitions]` that has the last word on a pair.
    pub fn transition_key(&self, from: Source, to: Source) -> Key {
        let synced = self.settings().player.blend_sync;
        let role =
            |node| ROLE_NAMES[..5].iter().copied().find(|name| role_source(name, &self.roles, synced) == Some(node));
        let own = |node| match node {
            Source::Clip(id) if self.clip_ids().any(|known| known == id) => Some(self.clip(id).name()),
            _ => None,
        };
        let [sources, targets] =
            [from, to].map(|node| [own(node), role(node)].into_iter().flatten().collect::<Vec<_>>());
        let keys = sources.iter().flat_map(|from| targets.iter().map(move |to| Key::new(&["transitions", from, to])));
        let keys: Vec<Key> = keys.collect();
        let written = keys.iter().find(|key| self.setup.has(key));
        written.or(keys.last()).cloned().unwrap_or_else(|| Key::new(&["fade"]))
    }

    /// The seconds that a node takes for one lap at speed 1.
    pub fn node_duration(&self, node: Source, share: f64) -> f64 {
        match node {
            Source::Clip(id) | Source::Blend { clips: [id, _], synced: false } => self.clip(id).duration,
            Source::Blend { clips: [a, b], .. } => {
                self.clip(a).duration * (1.0 - share) + self.clip(b).duration * share
            }
            _ => 1.0,
        }
    }
}

impl Transitions for Plan {
    fn fade(&self, from: &Port, to: Source, share: f64) -> Fade {
        let (fade, start) = self.rule(from.source, to);
        let start = match start {
            Start::Seconds(seconds) => seconds / self.node_duration(to, share),
            Start::Match => self.matched_start(from, to, share),
            Start::Phase(laps) => laps,
            Start::Carry => self.phase_of(from),
        };
        Fade { start, ..fade }
    }
}
