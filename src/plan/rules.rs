//! Which fade a switch gets: the exact pair's keys, else those for `any` source, else `[fade]`.

use super::names::ClipNames;
use crate::controller::{ClipId, Source};
use crate::error::Result;
use crate::player::Roles;
use crate::setup::{Key, Role, Rule, Setup};
use crate::text::suggestion;

pub(super) const ROLE_NAMES: [&str; 6] = ["idle", "walk", "move", "run_stop", "jump", "run"];

#[derive(Debug, Default)]
pub(super) struct Rules {
    /// The widest first, so that later ones override. No source is `any`.
    pub pairs: Vec<(Option<Source>, Source, Rule)>,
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
        Ok(Self { pairs: ranked.into_iter().map(|entry| entry.1).collect() })
    }
}
