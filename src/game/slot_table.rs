//! Giving each play of a clip a slot of its own, for as long as it plays.

use std::sync::Arc;

use crate::trace::{LayerLayout, Layout, Legend, NodeId, Numbers, StateId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Play {
    pub node: NodeId,
    /// It tells two plays of one node apart.
    pub id: u64,
    pub weight: f64,
    pub time: f64,
    pub speed: f64,
}

impl Play {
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
}

impl SlotTable {
    /// Moves on a frame. A slot rests for a frame between two plays, so that neighbouring frames can be compared
    /// slot by slot.
    pub fn fill(&mut self, plays: &[Play]) {
        std::mem::swap(&mut self.before, &mut self.slots);
        self.slots.clear();
        self.slots.resize(self.before.len().max(1), None);
        for play in plays {
            let is_open = |slot: usize| self.slots[slot].is_none();
            let was = |slot: usize| self.before.get(slot).copied().flatten();
            let mut open = (0..self.slots.len()).filter(|slot| is_open(*slot));
            let own = open.clone().find(|slot| was(*slot).is_some_and(|was| was.is(play)));
            match own.or_else(|| open.find(|slot| was(*slot).is_none())) {
                Some(slot) => self.slots[slot] = Some(*play),
                None => self.slots.push(Some(*play)),
            }
        }
        while self.slots.len() > 1 && self.slots.pop_if(|last| last.is_none()).is_some() {}
    }

    pub fn plays(&self) -> impl Iterator<Item = (usize, Play)> + Clone {
        self.slots.iter().enumerate().filter_map(|(slot, play)| Some((slot, (*play)?)))
    }

    pub fn at(&self, slot: usize) -> Option<Play> {
        self.slots.get(slot).copied().flatten()
    }

    pub fn was_at(&self, slot: usize) -> Option<Play> {
        self.before.get(slot).copied().flatten()
    }
}

/// Writes a frame's numbers, and returns its layout.
pub(super) fn describe(legend: &mut Arc<Legend>, params: &[f64], layers: &[SlotTable], numbers: &mut Numbers) -> u32 {
    numbers.begin(params);
    for layer in layers {
        numbers.layer(layer.weight);
        for slot in &layer.slots {
            let (weight, time, speed) = slot.map_or((0.0, 0.0, 1.0), |play| (play.weight, play.time, play.speed));
            numbers.slot(weight, time, speed);
        }
    }
    let layer = |layer: &SlotTable| LayerLayout {
        has_weight: true,
        state: layer.state,
        current: layer.current,
        slots: layer.slots.iter().map(|slot| slot.map(|play| play.node)).collect(),
    };
    let layout = Layout { params: params.len(), layers: layers.iter().map(layer).collect() };
    legend.layout_id(layout)
}
