//! Which fade a switch gets: the exact pair's keys, else those for `any` source, else `[fade]`.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use super::Plan;
use super::names::ClipNames;
use crate::controller::{ClipId, Fade, Port, Source};
use crate::error::Result;
use crate::motion::{FootState, MatchTable};
use crate::player::{Roles, Transitions};
use crate::setup::{Key, Role, Rule, Setup, Start};
use crate::text::suggestion;

pub(super) const ROLE_NAMES: [&str; 6] = ["idle", "walk", "move", "run_stop", "jump", "run"];

#[derive(Debug)]
pub(super) struct Rules {
    /// The widest first, so that later ones override. No source is `any`.
    pairs: Vec<(Option<Source>, Source, Rule)>,
    match_tables: RwLock<HashMap<(Source, Source), Arc<MatchTable>>>,
}

pub(super) fn role_source(name: &str, roles: &Roles, synced: bool) -> Option<Source> {
    match Role::named(name) {
        Some(Role::Idle) => Some(Source::Clip(roles.idle)),
        Some(Role::Walk) => Some(Source::Clip(roles.walk)),
        Some(Role::Run) => Some(Source::Clip(roles.run)),
        Some(Role::RunStop) => roles.run_stop.map(Source::Clip),
        Some(Role::Jump) => roles.jump.map(Source::Clip),
        None => (name == "move").then(|| roles.move_source(synced)),
    }
}

impl Rules {
    pub fn new(clips: &ClipNames, roles: &Roles, setup: &Setup) -> Result<Self> {
        let settings = setup.settings();
        // Each node that goes by a name, and how narrowly: a clip's own name beats a role's.
        let nodes = |name: &str, key: Key, is_source: bool| {
            let clip = clips.exact(name).map(|index| Source::Clip(ClipId(index as u16)));
            let role = role_source(name, roles, settings.player.blend_sync);
            let mut nodes: Vec<_> = [(role, 1), (clip, 2)].into_iter().filter(|node| node.0.is_some()).collect();
            match name {
                "any" if is_source => nodes.push((None, 0)),
                "any" if clip.is_none() => return Err(setup.error(&key, "`any` can only be the source")),
                _ if clip.is_some() || ROLE_NAMES.contains(&name) => {}
                _ => {
                    let hint = suggestion(
                        name,
                        ROLE_NAMES.into_iter().chain(["any"]).chain(clips.all().iter().map(String::as_str)),
                    );
                    return Err(setup.error(&key, format!("there is no role or clip named `{name}`{hint}")));
                }
            }
            Ok(nodes)
        };
        let mut ranked = Vec::new();
        for ((from, to), rule) in &settings.transitions {
            let targets = nodes(to, Key::new(&["transitions", from, to]), false)?;
            for (source, source_rank) in nodes(from, Key::new(&["transitions", from]), true)? {
                let pair =
                    |&(target, rank): &(Option<Source>, u8)| Some(((source_rank, rank), (source, target?, *rule)));
                ranked.extend(targets.iter().filter_map(pair));
            }
        }
        ranked.sort_by_key(|entry| entry.0);
        Ok(Self { pairs: ranked.into_iter().map(|entry| entry.1).collect(), match_tables: RwLock::default() })
    }
}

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

    /// The start times that `start = "match"` reads.
    pub fn match_table(&self, from: Source, to: Source) -> Arc<MatchTable> {
        let tables = &self.rules.match_tables;
        if let Some(table) = tables.read().unwrap_or_else(PoisonError::into_inner).get(&(from, to)) {
            return table.clone();
        }
        let feet = |source: Source| {
            move |time: f64, share: f32| {
                let port = Port { source, time, second_time: time, share, ..Port::EMPTY };
                let layers = port.layers(&self.clips).map(|(id, time, share)| {
                    (FootState::of(&self.facts[id.index()].motion.track, self.clip(id).phase(time)), share)
                });
                layers.reduce(|(a, _), (b, share)| (a.mix(&b, share), 1.0)).map(|mixed| mixed.0).unwrap_or_default()
            }
        };
        let by_share = [from, to].iter().any(|node| matches!(node, Source::Blend { .. }));
        let latest = if matches!(to, Source::Clip(id) if !self.clip(id).looping) { 0.5 } else { 1.0 };
        let table = Arc::new(MatchTable::new(feet(from), feet(to), by_share, latest));
        tables.write().unwrap_or_else(PoisonError::into_inner).insert((from, to), table.clone());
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

impl Transitions for Plan {
    fn fade(&self, from: &Port, to: Source, share: f64) -> Fade {
        let (fade, start) = self.rule(from.source, to);
        let start = match start {
            Start::Seconds(seconds) => seconds / self.node_duration(to, share),
            Start::Match => self.matched_start(from, to, share),
        };
        Fade { start, ..fade }
    }
}
