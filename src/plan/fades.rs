//! The fade that a plan gives each switch, the table that sets it, and where `start = "match"` begins a clip.

use std::sync::Arc;

use super::Plan;
use super::names::ClipNames;
use crate::character::motion::{FootState, MatchTable};
use crate::controller::{ClipId, Fade};
use crate::error::Result;
use crate::machine::Matcher;
use crate::player::{Outgoing, Roles, Source, Transitions};
use crate::setup::{FadeRules, Key, PairRule, Role, Rule, Setup, Start, Timing};
use crate::text::suggestion;
use crate::trace::{Change, NodeId, Switch};

pub(super) const ROLE_NAMES: [&str; 6] = ["idle", "walk", "move", "run_stop", "jump", "run"];

/// How a table names one of its ends. A narrower way overrides a wider.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    Any,
    Role,
    Clip,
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

/// The tables under `[transitions]`, between the built-in player's nodes. Under a machine they name its states instead.
pub(super) fn player_rules(clips: &ClipNames, roles: &Roles, setup: &Setup) -> Result<FadeRules<Source>> {
    let settings = setup.settings();
    // Each node that goes by a name. `any` is no node.
    let nodes = |name: &str, key: Key, is_source: bool| {
        let clip = clips.exact(name).map(|index| Source::Clip(ClipId(index as u16)));
        let role = role_source(name, roles, settings.player.blend_sync);
        let mut nodes = vec![(role, Naming::Role), (clip, Naming::Clip)];
        nodes.retain(|(node, _)| node.is_some());
        match name {
            "any" if is_source => nodes.push((None, Naming::Any)),
            "any" if clip.is_none() => return Err(setup.error(&key, "`any` can only be the source")),
            _ if clip.is_some() || ROLE_NAMES.contains(&name) => {}
            _ => {
                let known = ROLE_NAMES.into_iter().chain(["any"]).chain(clips.all().iter().map(String::as_str));
                let hint = suggestion(name, known);
                return Err(setup.error(&key, format!("there is no role or clip named `{name}`{hint}")));
            }
        }
        Ok(nodes)
    };
    let mut ranked = Vec::new();
    for ((source, target), rule) in settings.transitions.iter().filter(|_| settings.machine.states.is_empty()) {
        // The player has no fades in laps.
        let rule = Rule { laps: None, ..*rule };
        let targets = nodes(target, Key::new(&["transitions", source, target]), false)?;
        for (from, from_naming) in nodes(source, Key::new(&["transitions", source]), true)? {
            for &(to, to_naming) in &targets {
                ranked.extend(to.map(|to| ([from_naming, to_naming], PairRule { from, to, rule })));
            }
        }
    }
    ranked.sort_by_key(|(namings, _)| *namings);
    Ok(FadeRules { usual: settings.fade, pairs: ranked.into_iter().map(|(_, pair)| pair).collect() })
}

impl Plan {
    /// The table that has the last word on a change in this plan's trace, and what the setup says of its fade.
    pub fn fade_settings(&self, change: &Change) -> Option<(Key, Timing)> {
        if let Some(machine) = &self.machine {
            let link = machine.links.get(usize::from(change.reason));
            return Some(machine.settings_of(link, change.from?.index(), change.to?.index()));
        }
        let (from, to) = self.sources_of(&change.switch?)?;
        Some((self.transition_key(from, to), self.timing(from, to)))
    }

    /// What a node plays, in a trace of the built-in player. `None` for a held pose.
    pub fn source_of(&self, node: NodeId) -> Option<Source> {
        let clip = (node.index() < self.clips.len()).then(|| Source::Clip(ClipId(node.index() as u16)));
        clip.or(Some(self.move_source()).filter(|blend| blend.node(&self.clips) == node))
    }

    /// What one of the built-in player's switches left, and what it began.
    pub fn sources_of(&self, switch: &Switch) -> Option<(Source, Source)> {
        self.source_of(switch.from?).zip(self.source_of(switch.to))
    }

    /// What the setup says for a pair of the built-in player's nodes.
    pub fn timing(&self, from: Source, to: Source) -> Timing {
        self.rules.timing(from, to)
    }

    /// The table under `[transitions]` that has the last word on such a pair.
    pub fn transition_key(&self, from: Source, to: Source) -> Key {
        let synced = self.settings().player.blend_sync;
        let role_name =
            |node| ROLE_NAMES[..5].iter().copied().find(|name| role_source(name, &self.roles, synced) == Some(node));
        let clip_name = |node| match node {
            Source::Clip(id) if self.clip_ids().any(|known| known == id) => Some(self.clip(id).name()),
            _ => None,
        };
        let [sources, targets] =
            [from, to].map(|node| [clip_name(node), role_name(node)].into_iter().flatten().collect::<Vec<_>>());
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
        }
    }

    /// How far a node is through its lap at a normalized time, from 0 to 1.
    pub fn phase_of(&self, node: Source, time: f64) -> f64 {
        match node {
            Source::Clip(id) => self.clip(id).phase(time),
            Source::Blend { .. } => time.fract(),
        }
    }

    /// The start times that `start = "match"` reads.
    pub fn match_table(&self, from: Source, to: Source) -> Arc<MatchTable> {
        let tables = &self.match_tables;
        if let Some(table) = tables.read().get(&(from, to)) {
            return table.clone();
        }
        let feet_in = |clip: ClipId, time: f64| {
            FootState::of(&self.character.clips[clip.index()].motion.track, self.clip(clip).phase(time))
        };
        let feet = |node: Source| {
            move |time: f64, share: f32| match node {
                Source::Clip(clip) => feet_in(clip, time),
                Source::Blend { clips, .. } => {
                    let [first, second] = clips.map(|clip| feet_in(clip, time + self.clip(clip).shift()));
                    first.mix(&second, share)
                }
            }
        };
        let by_share = [from, to].iter().any(|node| matches!(node, Source::Blend { .. }));
        let latest =
            if matches!(to, Source::Clip(id) if !self.character.clips[id.index()].looping) { 0.5 } else { 1.0 };
        let table = Arc::new(MatchTable::new(feet(from), feet(to), by_share, latest));
        tables.write().insert((from, to), table.clone());
        table
    }

    /// The normalized time at which `to` fits `from` best. If `to` is a blend, its second clip will have `share`.
    pub fn matched_start(&self, from: Outgoing, to: Source, share: f64) -> f64 {
        let share = if matches!(from.source, Source::Clip(_)) { share } else { from.share.into() };
        self.match_table(from.source, to).start(self.phase_of(from.source, from.time), share)
    }

    /// Makes the tables of the named pairs now, outside the step. A pair under `any` gets its table when first played.
    pub(super) fn prepare_match_tables(&self) {
        for pair in &self.rules.pairs {
            if let (Some(from), Some(Start::Match)) = (pair.from, pair.rule.start) {
                self.match_table(from, pair.to);
            }
        }
    }
}

impl Transitions for Plan {
    fn fade(&self, from: Outgoing, to: Source, share: f64) -> Fade {
        let timing = self.timing(from.source, to);
        let (carried, matched) = (|| self.phase_of(from.source, from.time), || self.matched_start(from, to, share));
        Fade { start: timing.start_time(self.node_duration(to, share), carried, matched), ..timing.fade }
    }
}

impl Matcher for Plan {
    fn matched_phase(&self, from: ClipId, phase: f64, to: ClipId) -> f64 {
        self.match_table(Source::Clip(from), Source::Clip(to)).start(phase, 0.0)
    }
}
