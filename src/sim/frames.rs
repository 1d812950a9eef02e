//! From the built-in player's rows to frames, which know nothing of it.

use std::collections::HashMap;
use std::sync::Arc;

use super::legend::{PlayerSetup, reason_of};
use super::{Row, source_of};
use crate::controller::{Clip, PassedEvent, Source};
use crate::player::{self, Cause};
use crate::trace::{
    Change, Clock, Event, Frame, Head, LayerLayout, Layout, Legend, Node, NodeId, NodeKind, Numbers, StateId, Switch,
    Trace,
};

/// A row's state, its current port, and what its ports play: all that its layout depends on.
type Shape = (u8, u8, [Source; 2]);

#[derive(Debug)]
pub(crate) struct FrameWriter {
    pub clips: Arc<[Clip]>,
    has_run_stop: bool,
    nodes: HashMap<Source, NodeId>,
    layouts: HashMap<Shape, u32>,
    /// The last frame, with the shape that it had.
    head: Head,
    numbers: Numbers,
    shape: Option<Shape>,
}

impl FrameWriter {
    /// As [`Self::begin`], with the legend of a trace that the same player wrote.
    pub fn begin_like(other: &Trace, player: &PlayerSetup, initial: &Row) -> (Self, Trace) {
        Self::with_legend(other.legend.clone(), player, initial)
    }

    /// Also gives the trace to write into, which starts from `initial`.
    pub fn begin(player: &PlayerSetup, initial: &Row) -> (Self, Trace) {
        Self::with_legend(Arc::new(player.legend()), player, initial)
    }

    fn with_legend(mut legend: Arc<Legend>, player: &PlayerSetup, initial: &Row) -> (Self, Trace) {
        let (layouts, head, numbers, shape) = Default::default();
        let nodes =
            (0..legend.nodes.len()).map(|id| (source_of(&legend, Some(NodeId::new(id))), NodeId::new(id))).collect();
        let mut writer = Self {
            clips: player.clips.clone(),
            has_run_stop: player.roles.run_stop.is_some(),
            nodes,
            layouts,
            head,
            numbers,
            shape,
        };

        writer.frame(&mut legend, initial);
        let trace = Trace::new(legend, Clock::Fixed(player.rate), writer.head, writer.numbers.clone());
        (writer, trace)
    }

    #[inline(always)]
    pub fn push(&mut self, trace: &mut Trace, row: &Row, change: Option<player::Change>, events: &[PassedEvent]) {
        let tick = trace.len();
        self.frame(&mut trace.legend, row);
        trace.push(&self.head, &self.numbers);
        if let Some(change) = &change {
            let change = self.change(&mut trace.legend, change);
            trace.push_change(tick, change);
        }
        events.iter().for_each(|event| trace.events.push((tick, event_of(&trace.legend, event))));
    }

    /// The frame for a row. It adds to the legend what that lacks.
    #[inline(always)]
    pub fn frame<'a>(&'a mut self, legend: &'a mut Arc<Legend>, row: &Row) -> Frame<'a> {
        let shape = (row.state as u8, row.current_port, [row.ports[0].source, row.ports[1].source]);
        let layout = if self.shape == Some(shape) { self.head.layout } else { self.layout(legend, shape) };
        let Row { x, z, heading, ground_speed, camera_yaw, pooled_nodes, .. } = *row;
        self.head = Head {
            x,
            z,
            y: 0.0,
            heading,
            ground_speed,
            camera_yaw,
            keys: row.keys.bits().into(),
            pooled_nodes,
            teleport: false,
            layout,
            start: 0,
        };
        self.numbers.begin(&[row.walk_to_run]);
        for (index, port) in row.ports.iter().enumerate() {
            match index == usize::from(row.current_port) {
                true => self.numbers.slot(row.current_weight, port.time, row.speed),
                false => self.numbers.slot(1.0 - row.current_weight, port.time, port.speed.into()),
            }
            if let Source::Blend { synced, .. } = port.source {
                self.numbers.leaves(&[(1.0 - port.share).into(), port.share.into()]);
                if !synced {
                    self.numbers.leaves(&[port.time, port.second_time]);
                }
            }
        }
        Frame::new(legend, &self.head, &self.numbers)
    }

    #[cold]
    fn layout(&mut self, legend: &mut Arc<Legend>, shape @ (state, current, sources): Shape) -> u32 {
        self.shape = Some(shape);
        if let Some(&known) = self.layouts.get(&shape) {
            return known;
        }
        let slots = sources.map(|source| self.node(legend, source)).into();
        let layers = vec![LayerLayout {
            state: Some(StateId::new(state.into())),
            has_weight: false,
            current: current.into(),
            slots,
        }];
        let layout = Layout { params: 1, layers };
        *self.layouts.entry(shape).or_insert(legend.layout_id(layout))
    }

    fn node(&mut self, legend: &mut Arc<Legend>, source: Source) -> Option<NodeId> {
        if let Some(&known) = self.nodes.get(&source) {
            return Some(known);
        }
        let (name, kind, leaves) = match source {
            Source::Empty => return None,
            Source::Clip(clip) => (self.clips[clip.index()].name(), NodeKind::Synced, vec![(clip, 0.0)]),
            Source::Blend { clips, synced } => {
                let kind = if synced { NodeKind::Synced } else { NodeKind::Unsynced };
                ("Move", kind, clips.map(|clip| (clip, self.clips[clip.index()].shift())).into())
            }
            Source::Frozen => ("Frozen", NodeKind::Frozen, Vec::new()),
            Source::Extrapolated => ("Extrapolated", NodeKind::Extrapolated, Vec::new()),
        };
        let id = Arc::make_mut(legend).add_node(Node { name: name.to_owned(), kind, leaves });
        Some(*self.nodes.entry(source).or_insert(id))
    }

    #[cold]
    fn change(&mut self, legend: &mut Arc<Legend>, change: &player::Change) -> Change {
        let is_on_the_spot = matches!(change.cause, Cause::THeld | Cause::TReleased);
        let switch = change.switch.and_then(|switch| {
            let (from, to) = (self.node(legend, switch.from), self.node(legend, switch.entry.source)?);
            Some(Switch {
                from,
                to,
                fade: switch.fade,
                frames_seen: None,
                interrupted_at: switch.interrupted_at,
                is_on_the_spot,
                states: None,
            })
        });
        let [from, to] = [change.from, change.to].map(|state| Some(StateId::new(state as usize)));
        let (reason, values) = reason_of(change.cause, self.has_run_stop);
        Change { layer: 0, from, to, reason, values, switch }
    }
}

pub(super) fn event_of(legend: &Legend, &PassedEvent { clip, port, fired, weight, index }: &PassedEvent) -> Event {
    Event { name: legend.clip(clip).events[index as usize].1, clip: Some(clip), index, port, fired, weight }
}
