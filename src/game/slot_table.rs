//! Giving each play of a clip a slot of its own, for as long as it plays.

use std::sync::Arc;

use crate::trace::{LayerLayout, Layout, Legend, NodeId, Numbers, Slot, StateId};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Play {
    pub node: NodeId,
    /// Tells two plays of one node apart.
    pub id: u64,
    pub weight: f64,
    pub time: f64,
    pub speed: f64,
    /// The share of each leaf, if the node has several.
    pub shares: Option<Arc<[f64]>>,
}

impl Play {
    /// What a slot of another trace plays, as a play of `node`.
    pub fn like(slot: Slot, node: NodeId, id: u64) -> Self {
        let shares = (slot.leaves().len() > 1).then(|| slot.leaves().map(|leaf| leaf.share.into()).collect());
        Self { node, id, weight: slot.weight, time: slot.time, speed: slot.speed, shares }
    }

    pub fn is(&self, other: &Self) -> bool {
        (self.node, self.id) == (other.node, other.id)
    }
}

/// One layer as it stands.
#[derive(Clone, Debug, Default)]
pub(super) struct SlotTable {
    pub state: Option<StateId>,
    pub weight: f64,
    pub current: usize,
    pub slots: Vec<Option<Play>>,
    /// The slots one frame earlier.
    pub before: Vec<Option<Play>>,
    /// What each port holds with no weight. That is shown, but does not play.
    faded_out: Vec<Option<Play>>,
}

impl SlotTable {
    /// Moves on a frame. A slot rests for a frame between two plays, so that neighbouring frames can be compared
    /// slot by slot.
    pub fn fill(&mut self, plays: impl IntoIterator<Item = Play>) {
        std::mem::swap(&mut self.before, &mut self.slots);
        self.slots.clear();
        self.slots.resize(self.before.len().max(1), None);
        for play in plays {
            let was = |slot: usize| self.before.get(slot).and_then(Option::as_ref);
            let mut open = (0..self.slots.len()).filter(|slot| self.slots[*slot].is_none());
            let same = open.clone().find(|slot| was(*slot).is_some_and(|was| was.is(&play)));
            match same.or_else(|| open.find(|slot| was(*slot).is_none())) {
                Some(slot) => self.slots[slot] = Some(play),
                None => self.slots.push(Some(play)),
            }
        }
        while self.slots.len() > 1 && self.slots.pop_if(|last| last.is_none()).is_some() {}
    }

    /// Moves on a frame, with each play in the port that the source gave it.
    pub fn fill_ports(&mut self, ports: Vec<Option<Play>>, current: Option<usize>) {
        let is_silent = ports.iter().flatten().all(|play| play.weight == 0.0);
        self.before = std::mem::take(&mut self.slots);
        self.faded_out = ports;
        for (port, held) in self.faded_out.iter_mut().enumerate() {
            let played = |play: &Play| self.before.iter().flatten().any(|old| old.is(play));
            self.slots
                .push(held.take_if(|play| play.weight != 0.0 || current == Some(port) || (is_silent && played(play))));
        }
    }

    pub fn plays(&self) -> impl Iterator<Item = (usize, &Play)> + Clone {
        self.slots.iter().enumerate().filter_map(|(slot, play)| Some((slot, play.as_ref()?)))
    }

    pub fn at(&self, slot: usize) -> Option<&Play> {
        self.slots.get(slot)?.as_ref()
    }

    /// The same play one frame earlier, unless it has only just begun.
    pub fn earlier(&self, play: &Play) -> Option<&Play> {
        self.before.iter().flatten().find(|old| old.is(play))
    }

    fn shown(&self) -> impl Iterator<Item = Option<&Play>> {
        (0..self.slots.len()).map(|slot| self.at(slot).or_else(|| self.faded_out.get(slot)?.as_ref()))
    }
}

/// Writes a frame's numbers, and returns its layout.
pub(super) fn describe(legend: &mut Arc<Legend>, params: &[f64], layers: &[SlotTable], numbers: &mut Numbers) -> u32 {
    numbers.begin(params);
    for layer in layers {
        numbers.layer(layer.weight);
        for play in layer.shown() {
            let (weight, time, speed) = play.map_or((0.0, 0.0, 1.0), |play| (play.weight, play.time, play.speed));
            numbers.slot(weight, time, speed);
            numbers.leaves(play.and_then(|play| play.shares.as_deref()).unwrap_or_default());
        }
    }
    let layer = |layer: &SlotTable| LayerLayout {
        has_weight: true,
        state: layer.state,
        current: layer.current,
        slots: layer.shown().map(|play| play.map(|play| play.node)).collect(),
    };
    let layout = Layout { params: params.len(), layers: layers.iter().map(layer).collect() };
    legend.layout_id(&layout)
}
