//! Where one chosen joint goes, for its trail and its speed plot.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;

use crate::posing::Poser;
use crate::session::Session;

/// The joint is followed this many ticks to either side of the playhead.
const REACH: usize = 400;

#[derive(Default)]
pub(crate) struct JointPath {
    /// By name, which outlasts a reload.
    pub name: Option<String>,
    /// The session's revision and the node that `places` is for.
    known: (u64, usize),
    /// In the world, by tick.
    places: HashMap<usize, Vec3>,
}

impl JointPath {
    /// The joint's place at each of those ticks that are near the playhead.
    pub fn follow(&mut self, session: &Session, ticks: Range<usize>) -> Vec<(usize, Vec3)> {
        let replay = &session.take.replay;
        let Some(character) = replay.origin.character() else { return Vec::new() };
        let nodes = &character.body.rig.skeleton.nodes;
        let node = self.name.as_ref().and_then(|name| nodes.iter().position(|node| node.name == *name));
        let Some(node) = node else { return Vec::new() };
        if self.known != (session.revision, node) || self.places.len() > 16 * REACH {
            (self.known, self.places) = ((session.revision, node), HashMap::new());
        }
        let mut poser = Poser::new(character, &replay.trace);
        let (mut pose, mut world_from_node) = (poser.blank(), character.body.matrices());
        let end = ticks.end.min(session.tick() + REACH).min(replay.trace.len());
        let place = |tick: usize| {
            let place = self.places.entry(tick).or_insert_with(|| {
                poser.output(tick, &mut pose);
                poser.place(&pose, replay.trace.frame(tick).world_from_character(), &mut world_from_node);
                world_from_node[node].translation.into()
            });
            (tick, *place)
        };
        (ticks.start.max(session.tick().saturating_sub(REACH))..end).map(place).collect()
    }
}
