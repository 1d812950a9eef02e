//! Some frames of any trace, as columns. They bring their layouts and sets of keys, which a legend gains as it goes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::columns::{Column, MILLIONTHS, WHOLE};
use super::line::{index, is_false};
use crate::trace::{Frame, Head, LayerLayout, Layout, Legend, NodeId, NodeKind, Numbers, Seat, StateId};

/// More than any machine or game can fill.
const MOST_NUMBERS: usize = 1 << 17;
/// Any number but a param is within this, so that it stays finite in single precision.
const LARGEST: f64 = 1e30;
/// The first of a head's columns hold whole numbers.
const WHOLE_COLUMNS: usize = 4;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StoredFrames {
    layouts: Vec<StoredLayout>,
    /// Each has a bit for each of the legend's keys that is held.
    key_sets: Vec<u64>,
    /// The layout and the set of keys, as indices into those two; the pooled nodes; whether it is a teleport; x, y and
    /// z; the heading; the ground speed; the camera's yaw.
    heads: [Column; 10],
    /// The first number of each frame, then the second of each that has two, and so on. A frame has its params; then for
    /// each layer any weight, and each slot's weight, time and speed; then each blend's shares and any times of its own.
    numbers: Vec<Column>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredLayout {
    params: usize,
    layers: Vec<StoredLayer>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredLayer {
    state: Option<usize>,
    #[serde(default, skip_serializing_if = "is_false")]
    weighted: bool,
    current: usize,
    slots: Vec<Option<usize>>,
    /// Each slot's order, and a bit for each layer that spares it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    seats: Vec<(u16, u32)>,
}

impl StoredFrames {
    pub fn of<'a>(frames: impl Iterator<Item = Frame<'a>>) -> Self {
        let (mut layout_ids, mut layouts, mut key_sets) = (Vec::new(), Vec::new(), Vec::new());
        let (mut heads, mut columns, mut row) = (Vec::new(), Vec::<Vec<f64>>::new(), Vec::new());
        for frame in frames {
            let layout = place_in(&mut layout_ids, frame.layout);
            if layout == layouts.len() {
                layouts.push(frame.to_layout());
            }
            let keys =
                place_in(&mut key_sets, frame.legend.key_sets.get(usize::from(frame.keys)).copied().unwrap_or(0));
            let Head { pooled_nodes, teleport, x, y, z, heading, ground_speed, camera_yaw, .. } = *frame;
            let [pooled, teleport] = [f64::from(pooled_nodes), f64::from(teleport)];
            let [y, speed, yaw] = [y, ground_speed, camera_yaw].map(f64::from);
            heads.push([layout as f64, keys as f64, pooled, teleport, x, y, z, heading, speed, yaw]);
            fill_row(&mut row, frame, &layouts[layout]);
            columns.resize_with(columns.len().max(row.len()), Vec::new);
            columns.iter_mut().zip(&row).for_each(|(column, number)| column.push(*number));
        }
        Self {
            layouts: layouts.iter().map(StoredLayout::of).collect(),
            key_sets,
            heads: std::array::from_fn(|column| Column::of(heads.iter().map(|head| head[column]), steps_of(column))),
            numbers: columns.iter().map(|column| Column::of(column.iter().copied(), MILLIONTHS)).collect(),
        }
    }

    /// There must be `count` of them. The legend gains what they need.
    pub fn read(&self, legend: &mut Arc<Legend>, count: usize) -> Result<Vec<(Head, Numbers)>, String> {
        let layouts = self.layouts.iter().map(|stored| stored.to_layout(legend)).collect::<Result<Vec<_>, _>>()?;
        let widths: Vec<usize> = layouts.iter().map(|layout| width(legend, layout)).collect();
        if widths.iter().max().is_none_or(|widest| *widest != self.numbers.len() || *widest > MOST_NUMBERS) {
            return Err("its columns do not fit its layouts".to_owned());
        }
        let layout_ids: Vec<u32> = layouts.iter().map(|layout| legend.layout_id(layout)).collect();
        let key_ids: Vec<u16> = self.key_sets.iter().map(|set| legend.key_set_id(*set)).collect();

        let heads = self.heads.iter().enumerate().map(|(column, stored)| stored.values(count, steps_of(column)));
        let heads = heads.collect::<Result<Vec<_>, _>>()?;
        heads.iter().try_for_each(|column| check_size(column))?;
        let places = heads[0].iter().map(|place| index(*place as i64, layouts.len(), "layout"));
        let places = places.collect::<Result<Vec<_>, _>>()?;
        let mut columns = Vec::new();
        for (column, stored) in self.numbers.iter().enumerate() {
            let count = places.iter().filter(|place| widths[**place] > column).count();
            columns.push(stored.values(count, MILLIONTHS)?.into_iter());
        }

        let mut row = Vec::new();
        let frame = |(tick, &place): (usize, &usize)| {
            let [_, keys, pooled, teleport, x, y, z, heading, speed, yaw] = std::array::from_fn(|at| heads[at][tick]);
            let head = Head {
                x,
                z,
                y: y as f32,
                heading,
                ground_speed: speed as f32,
                camera_yaw: yaw as f32,
                keys: key_ids[index(keys as i64, key_ids.len(), "set of keys")?],
                pooled_nodes: index(pooled as i64, 256, "count of nodes")? as u8,
                teleport: teleport != 0.0,
                layout: layout_ids[place],
                start: 0,
            };
            row.clear();
            row.extend(columns[..widths[place]].iter_mut().filter_map(Iterator::next));
            check_size(&row[layouts[place].params..])?;
            Ok((head, numbers_of(&row, legend, &layouts[place])))
        };
        places.iter().enumerate().map(frame).collect()
    }
}

impl StoredLayout {
    fn of(layout: &Layout) -> Self {
        let layer = |layer: &LayerLayout| StoredLayer {
            state: layer.state.map(StateId::index),
            weighted: layer.has_weight,
            current: layer.current,
            slots: layer.slots.iter().map(|node| node.map(NodeId::index)).collect(),
            seats: layer.seats.iter().map(|seat| (seat.order, seat.spared_by)).collect(),
        };
        Self { params: layout.params, layers: layout.layers.iter().map(layer).collect() }
    }

    fn to_layout(&self, legend: &Legend) -> Result<Layout, String> {
        if self.params > legend.params.len() || self.layers.len() > legend.layers.len() {
            return Err("a layout has more params or layers than the legend".to_owned());
        }
        let layer = |layer: &StoredLayer| {
            Ok(LayerLayout {
                state: layer.state.map(|state| state_id(legend, state)).transpose()?,
                has_weight: layer.weighted,
                seats: layer.seats.iter().map(|&(order, spared_by)| Seat { order, spared_by }).collect(),
                current: index(layer.current, usize::from(u8::MAX) + 1, "slot")?,
                slots: layer
                    .slots
                    .iter()
                    .map(|node| node.map(|node| node_id(legend, node)).transpose())
                    .collect::<Result<_, String>>()?,
            })
        };
        Ok(Layout { params: self.params, layers: self.layers.iter().map(layer).collect::<Result<_, String>>()? })
    }
}

pub(super) fn state_id(legend: &Legend, state: usize) -> Result<StateId, String> {
    index(state, legend.states.len(), "state").map(StateId::new)
}

pub(super) fn node_id(legend: &Legend, node: usize) -> Result<NodeId, String> {
    index(node, legend.nodes.len(), "node").map(NodeId::new)
}

/// An item's index in a list, which gains it if it is new.
fn place_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().rposition(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

fn steps_of(head_column: usize) -> f64 {
    if head_column < WHOLE_COLUMNS { WHOLE } else { MILLIONTHS }
}

pub(super) fn check_size(numbers: &[f64]) -> Result<(), String> {
    let is_sound = numbers.iter().all(|number| number.abs() <= LARGEST);
    if is_sound { Ok(()) } else { Err("a number is missing or too large".to_owned()) }
}

/// How many numbers a frame has before those of its blends.
fn fixed_width(layout: &Layout) -> usize {
    layout.params
        + layout.layers.iter().map(|layer| usize::from(layer.has_weight) + 3 * layer.slots.len()).sum::<usize>()
}

fn width(legend: &Legend, layout: &Layout) -> usize {
    let nodes = layout.layers.iter().flat_map(|layer| layer.slots.iter().flatten());
    fixed_width(layout) + nodes.map(|node| legend.node(*node).extra_numbers()).sum::<usize>()
}

/// The blends' numbers go last, so that the others keep their columns as blends come and go.
fn fill_row(row: &mut Vec<f64>, frame: Frame, layout: &Layout) {
    row.clear();
    row.extend((0..layout.params).map(|param| frame.param(param)));
    for (layer, layout) in frame.layers().zip(&layout.layers) {
        row.extend(layout.has_weight.then(|| layer.weight()));
        row.extend(layer.slots().flat_map(|slot| [slot.weight, slot.time, slot.speed]));
    }
    for blend in frame.layers().flat_map(|layer| layer.slots()).filter(|slot| slot.leaves().len() > 1) {
        row.extend(blend.leaves().map(|leaf| f64::from(leaf.share)));
        if blend.definition().is_some_and(|node| node.kind == NodeKind::Unsynced) {
            row.extend(blend.leaves().map(|leaf| leaf.time));
        }
    }
}

/// The reverse of [`fill_row`].
fn numbers_of(row: &[f64], legend: &Legend, layout: &Layout) -> Numbers {
    let (mut numbers, mut next, mut next_of_blend) = (Numbers::default(), layout.params, fixed_width(layout));
    let take = |cursor: &mut usize, count: usize| &row[std::mem::replace(cursor, *cursor + count)..][..count];
    numbers.begin(&row[..layout.params]);
    for layer in &layout.layers {
        take(&mut next, layer.has_weight.into()).iter().for_each(|weight| numbers.layer(*weight));
        for node in &layer.slots {
            let slot = take(&mut next, 3);
            numbers.slot(slot[0], slot[1], slot[2]);
            numbers.leaves(take(&mut next_of_blend, node.map_or(0, |node| legend.node(node).extra_numbers())));
        }
    }
    numbers
}
