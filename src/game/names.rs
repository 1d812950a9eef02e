//! The names that a game brings, each given its place in the legend when it first comes.

use std::collections::HashMap;
use std::sync::Arc;

use super::{ClipReport, LeafReport, SwitchReport};
use crate::text::quoted;
use crate::trace::{ClipEntry, ClipId, Legend, NamedSwitch, Node, NodeId, NodeKind, Param, StateEntry, StateId};

/// Of clips, of states and of events. A name with a counter in it would otherwise fill the memory.
const MOST_NAMES: usize = 4096;
const MOST_PARAMS: usize = 512;
const LONGEST_NAME: usize = 1024;
/// A node whose clip is set by code gathers clips without end, so past this many it keeps only those that play.
const MOST_GATHERED: usize = 32;
/// What fadescope's own mixer calls a pose that it holds.
pub(super) const HELD: [(&str, NodeKind); 2] = [("Frozen", NodeKind::Frozen), ("Extrapolated", NodeKind::Extrapolated)];

pub(crate) fn is_a_held_pose(node: &str) -> bool {
    HELD.iter().any(|(held, _)| held.eq_ignore_ascii_case(node))
}

#[derive(Debug, Default)]
pub(super) struct Names {
    clips: HashMap<String, usize>,
    nodes: HashMap<String, usize>,
    /// One map for each layer.
    states: Vec<HashMap<String, usize>>,
    params: HashMap<String, usize>,
    events: HashMap<String, usize>,
    switches: HashMap<String, usize>,
    key_sets: HashMap<u64, u16>,
    /// Whether the names in [`HELD`] mean that. A game may well have a clip called Frozen.
    pub knows_held_poses: bool,
}

type Found<T> = Result<T, String>;

/// `add` puts a new name in the legend, and says where.
fn place(known: &mut HashMap<String, usize>, name: &str, most: usize, add: impl FnOnce() -> usize) -> Found<usize> {
    if let Some(index) = known.get(name) {
        return Ok(*index);
    }
    if name.len() > LONGEST_NAME {
        return Err(format!("{} is longer than the limit of {LONGEST_NAME} bytes", quoted(name)));
    }
    if known.len() == most {
        return Err(format!("{} is one more than the limit of {most} different names", quoted(name)));
    }
    Ok(*known.entry(name.to_owned()).or_insert(add()))
}

impl Names {
    pub fn clip(&mut self, legend: &mut Arc<Legend>, name: &str) -> Found<ClipId> {
        let add = || {
            Arc::make_mut(legend).clips.push(ClipEntry {
                name: name.to_owned(),
                looping: true,
                ..ClipEntry::default()
            });
            legend.clips.len() - 1
        };
        place(&mut self.clips, name, MOST_NAMES, add).map(|index| ClipId(index as u16))
    }

    /// A blend keeps the leaves that it first came with.
    pub fn node(&mut self, legend: &mut Arc<Legend>, report: &ClipReport) -> Found<NodeId> {
        let ClipReport { name, leaves, is_held, .. } = report;
        if *is_held {
            return self.bare_node(legend, name, NodeKind::Drawn);
        }
        if let Some(index) = self.nodes.get(name) {
            return Ok(NodeId::new(*index));
        }
        let held = HELD.iter().find(|(held, _)| self.knows_held_poses && held.eq_ignore_ascii_case(name));
        let (kind, leaves) = match held {
            Some(&(_, kind)) => (kind, Vec::new()),
            None if leaves.is_empty() => (NodeKind::Synced, vec![(self.clip(legend, name)?, 0.0)]),
            None => {
                let leaves = leaves.iter().map(|leaf| Ok((self.clip(legend, &leaf.clip)?, leaf.shift)));
                (NodeKind::Synced, leaves.collect::<Found<_>>()?)
            }
        };
        let add = || Arc::make_mut(legend).add_node(Node { name: name.clone(), kind, leaves }).index();
        place(&mut self.nodes, name, MOST_NAMES, add).map(NodeId::new)
    }

    /// A node with no clips.
    pub fn bare_node(&mut self, legend: &mut Arc<Legend>, name: &str, kind: NodeKind) -> Found<NodeId> {
        let add = || Arc::make_mut(legend).add_node(Node { name: name.to_owned(), kind, leaves: Vec::new() }).index();
        // No clip's name has a line break.
        place(&mut self.nodes, &format!("{kind:?}\n{name}"), MOST_NAMES, add).map(NodeId::new)
    }

    /// The node for clips that each have their own time, and each one's place in it. A game lists only those that
    /// play, so a node that lacks one gives way to a new one that has it too.
    pub fn blend(
        &mut self,
        legend: &mut Arc<Legend>,
        name: &str,
        leaves: &[LeafReport],
    ) -> Found<(NodeId, Vec<usize>)> {
        let key = format!("Blend\n{name}");
        let known = self.nodes.get(&key).map(|index| NodeId::new(*index));
        let clips = leaves.iter().map(|leaf| self.clip(legend, &leaf.clip)).collect::<Found<Vec<_>>>()?;
        let old = known.map_or(&[][..], |node| &legend.node(node).leaves);
        let (mut all, mut places) = gathered(old, &clips);
        if let Some(node) = known.filter(|_| all.len() == old.len()) {
            return Ok((node, places));
        }
        if all.len() > MOST_GATHERED {
            (all, places) = gathered(&[], &clips);
        }
        if legend.nodes.len() >= 4 * MOST_NAMES {
            return Err(format!("the clips of {} have changed more often than the limit allows", quoted(name)));
        }
        place(&mut self.nodes, &key, MOST_NAMES, || legend.nodes.len())?;
        let kind = if all.len() > 1 { NodeKind::Unsynced } else { NodeKind::Synced };
        let node = Arc::make_mut(legend).add_node(Node { name: name.to_owned(), kind, leaves: all });
        self.nodes.insert(key, node.index());
        Ok((node, places))
    }

    /// The reason for the changes that a switch makes. `None` if the game gives it no name.
    pub fn switch(&mut self, legend: &mut Arc<Legend>, switch: &SwitchReport) -> Found<Option<u16>> {
        let [name, setting] = [&switch.name, &switch.setting].map(|text| text.clone().unwrap_or_default());
        let key = format!("{name}\n{setting}");
        if key.len() == 1 {
            return Ok(None);
        }
        let add = || {
            let legend = Arc::make_mut(legend);
            let reason = legend.reasons.len();
            let made = if name.is_empty() { "a switch".to_owned() } else { format!("the switch {}", quoted(&name)) };
            legend.reasons.push(format!("the game made {made}"));
            legend.named_switches.push(NamedSwitch { reason: reason as u16, name, setting });
            reason
        };
        place(&mut self.switches, &key, MOST_NAMES, add).map(|reason| Some(reason as u16))
    }

    pub fn state(&mut self, legend: &mut Arc<Legend>, layer: usize, name: &str) -> Found<StateId> {
        self.states.resize_with(self.states.len().max(layer + 1), HashMap::new);
        let add = || {
            Arc::make_mut(legend).states.push(StateEntry { name: name.to_owned(), layer, ..StateEntry::default() });
            legend.states.len() - 1
        };
        place(&mut self.states[layer], name, MOST_NAMES, add).map(StateId::new)
    }

    pub fn param(&mut self, legend: &mut Arc<Legend>, name: &str) -> Found<usize> {
        place(&mut self.params, name, MOST_PARAMS, || {
            Arc::make_mut(legend).params.push(Param { name: name.to_owned(), ..Param::default() });
            legend.params.len() - 1
        })
    }

    pub fn event(&mut self, legend: &mut Arc<Legend>, name: &str) -> Found<u32> {
        let add = || {
            Arc::make_mut(legend).event_names.push(name.to_owned());
            legend.event_names.len() - 1
        };
        place(&mut self.events, name, MOST_NAMES, add).map(|index| index as u32)
    }

    pub fn key_set(&mut self, legend: &mut Arc<Legend>, keys: &[String]) -> Found<u16> {
        let mut set = 0u64;
        for key in keys {
            let known = legend.key_names.iter().position(|name| name.eq_ignore_ascii_case(key));
            let bit = known.unwrap_or(legend.key_names.len());
            if bit == u64::BITS as usize || key.len() > LONGEST_NAME {
                return Err(format!("{} is one more than the limit of {} different keys", quoted(key), u64::BITS));
            }
            if known.is_none() {
                Arc::make_mut(legend).key_names.push(key.clone());
            }
            set |= 1 << bit;
        }
        if set == 0 {
            return Ok(0);
        }
        if let Some(index) = self.key_sets.get(&set) {
            return Ok(*index);
        }
        let index = u16::try_from(legend.key_sets.len()).map_err(|_| "there are too many different sets of keys")?;
        Arc::make_mut(legend).key_sets.push(set);
        Ok(*self.key_sets.entry(set).or_insert(index))
    }
}

/// `old` with whichever of `clips` it lacks, in an order that suits both, and the place of each of `clips`.
fn gathered(old: &[(ClipId, f64)], clips: &[ClipId]) -> (Vec<(ClipId, f64)>, Vec<usize>) {
    let (mut all, mut places) = (old.to_vec(), Vec::<usize>::new());
    for &clip in clips {
        let next = places.last().map_or(0, |last| last + 1);
        let found = all[next..].iter().position(|(known, _)| *known == clip);
        if found.is_none() {
            all.insert(next, (clip, 0.0));
        }
        places.push(next + found.unwrap_or(0));
    }
    (all, places)
}
