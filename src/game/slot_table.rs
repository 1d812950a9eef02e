//! Giving each play of a clip a slot of its own, for as long as it plays.

use std::sync::Arc;

use crate::trace::{Layer, LayerLayout, Layout, Legend, NodeId, Numbers, Seat, Slot, StateId};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Play {
    pub node: NodeId,
    /// Tells it from every other play on its layer. It may come to hold another node, as when a blend gains a clip.
    pub id: u64,
    pub weight: f64,
    pub time: f64,
    pub speed: f64,
    /// The share of each leaf, if the node has several.
    pub shares: Option<Arc<[f64]>>,
    /// How far each leaf is ahead of `time`, if they have times of their own.
    pub leads: Option<Arc<[f64]>>,
    pub seat: Option<Seat>,
}

impl Play {
    /// A play of a node that has no clips.
    pub fn bare(node: NodeId, id: u64, weight: f64) -> Self {
        Self { node, id, weight, time: 0.0, speed: 1.0, shares: None, leads: None, seat: None }
    }

    /// What a slot of another trace plays, as a play of `node`.
    pub fn like(layer: Layer, slot: Slot, node: NodeId, id: u64) -> Self {
        let shares = (slot.leaves().len() > 1).then(|| slot.leaves().map(|leaf| leaf.share.into()).collect());
        let leads = slot.has_own_seconds().then(|| slot.leaves().map(|leaf| leaf.time - slot.time).collect());
        let Slot { weight, time, speed, index, .. } = slot;
        Self { node, id, weight, time, speed, shares, leads, seat: layer.seat(index) }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// One layer as it stands.
#[derive(Clone, Debug, Default)]
pub(super) struct SlotTable {
    pub state: Option<StateId>,
    pub weight: f64,
    pub current: usize,
    /// The id of the play that the game last called current, if it ever has.
    pub told: Option<u64>,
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
            let leads = play.and_then(|play| play.leads.as_deref()).unwrap_or_default();
            leads.iter().for_each(|lead| numbers.leaves(&[time + lead]));
        }
    }
    let layer = |layer: &SlotTable| LayerLayout {
        has_weight: true,
        state: layer.state,
        current: layer.current,
        slots: layer.shown().map(|play| play.map(|play| play.node)).collect(),
        seats: match layer.plays().any(|(_, play)| play.seat.is_some()) {
            true => layer.shown().map(|play| play.and_then(|play| play.seat).unwrap_or_default()).collect(),
            false => Vec::new(),
        },
    };
    let layout = Layout { params: params.len(), layers: layers.iter().map(layer).collect() };
    legend.layout_id(&layout)
}
