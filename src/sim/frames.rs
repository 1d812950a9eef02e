//! From a tick's mixers to a frame, and the parts of a legend that do not depend on what drives them.

use std::sync::Arc;

use glam::DVec2;

use crate::controller::{Clip, Mixer, PassedEvent, Playing};
use crate::player::{Controls, Keys};
use crate::trace::{
    ClipEntry, Clock, Event, Frame, Head, LayerLayout, Layout, Legend, Node, NodeId, NodeKind, Numbers, StateId, Trace,
};

/// Where a tick leaves the character.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Root {
    /// `[x, z]` in metres.
    pub position: DVec2,
    /// Above the ground, in metres.
    pub height: f64,
    /// In degrees.
    pub heading: f64,
    /// In metres a second.
    pub ground_speed: f64,
    /// Whether it was put there on purpose, as by a restart.
    pub teleport: bool,
}

/// How things stand at the end of a tick.
pub(crate) struct Tick<'a, Layers> {
    pub root: Root,
    pub controls: &'a Controls,
    pub params: &'a [f64],
    /// Each layer's state and mixer, the base first.
    pub layers: Layers,
    /// Whether a state or a node may differ from the last frame's.
    pub is_reshaped: bool,
}

/// Holds the last frame, so that the next allocates nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct FrameWriter {
    head: Head,
    numbers: Numbers,
    keys: Keys,
    layout: Layout,
}

impl FrameWriter {
    /// Also gives the trace to write into, which starts from `initial`. The legend's nodes are the mixers', and then
    /// those of [`add_held_nodes`].
    pub fn begin<'a>(
        mut legend: Arc<Legend>,
        rate: f64,
        initial: Tick<'a, impl Iterator<Item = (StateId, &'a Mixer)> + Clone>,
    ) -> (Self, Trace) {
        let mut writer = Self::default();
        writer.frame(&mut legend, Tick { is_reshaped: true, ..initial });
        let trace = Trace::new(legend, Clock::Fixed(rate), writer.head, writer.numbers.clone());
        (writer, trace)
    }

    /// Adds the tick's frame and its events.
    #[inline(always)]
    pub fn push<'a>(&mut self, trace: &mut Trace, tick: Tick<'a, impl Iterator<Item = (StateId, &'a Mixer)> + Clone>) {
        for (_, mixer) in tick.layers.clone() {
            for event in &mixer.events {
                trace.events.push((trace.len(), event_of(&trace.legend, event)));
            }
        }
        self.frame(&mut trace.legend, tick);
        trace.push(&self.head, &self.numbers);
    }

    /// The tick's frame. It adds to the legend what that lacks.
    #[inline(always)]
    pub fn frame<'a, 'w>(
        &'w mut self,
        legend: &'w mut Arc<Legend>,
        tick: Tick<'a, impl Iterator<Item = (StateId, &'a Mixer)> + Clone>,
    ) -> Frame<'w> {
        let Tick { root, controls, params, layers, is_reshaped } = tick;
        let is_rekeyed = std::mem::replace(&mut self.keys, controls.keys) != controls.keys;
        self.head = Head {
            x: root.position.x,
            z: root.position.y,
            y: root.height as f32,
            heading: root.heading,
            ground_speed: root.ground_speed as f32,
            camera_yaw: controls.camera_yaw as f32,
            keys: if is_rekeyed { legend.key_set_id(controls.keys.bits()) } else { self.head.keys },
            pooled_nodes: layers.clone().next().map_or(0, |(_, base)| base.pooled_nodes() as u8),
            teleport: root.teleport,
            layout: if is_reshaped { self.reshape(legend, params.len(), layers.clone()) } else { self.head.layout },
            start: 0,
        };
        self.numbers.begin(params);
        for (index, (_, mixer)) in layers.enumerate() {
            if index > 0 {
                self.numbers.layer(mixer.gain);
            }
            for (port, node) in mixer.ports.iter().enumerate() {
                self.numbers.slot(mixer.weight(port), mixer.time(port), node.as_ref().map_or(1.0, |node| node.speed));
                if let Some(blend) = node.as_ref().filter(|node| node.leaves.len() > 1) {
                    blend.leaves.iter().for_each(|leaf| self.numbers.leaves(&[leaf.share]));
                    if !blend.synced {
                        blend.leaves.iter().for_each(|leaf| self.numbers.leaves(&[leaf.time]));
                    }
                }
            }
        }
        Frame::new(legend, &self.head, &self.numbers)
    }

    #[cold]
    fn reshape<'a>(
        &mut self,
        legend: &mut Arc<Legend>,
        params: usize,
        layers: impl Iterator<Item = (StateId, &'a Mixer)> + Clone,
    ) -> u32 {
        let node_id = |playing: Playing| match playing {
            Playing::Node(node) => node,
            Playing::Frozen => NodeId::new(legend.nodes.len() - 2),
            Playing::Extrapolated => NodeId::new(legend.nodes.len() - 1),
        };
        self.layout.params = params;
        self.layout.layers.resize_with(layers.clone().count(), LayerLayout::default);
        for (index, (layout, (state, mixer))) in self.layout.layers.iter_mut().zip(layers).enumerate() {
            (layout.state, layout.has_weight, layout.current) = (Some(state), index > 0, mixer.current);
            layout.slots.clear();
            layout.slots.extend(mixer.ports.iter().map(|port| port.as_ref().map(|node| node_id(node.playing))));
        }
        legend.layout_id(&self.layout)
    }
}

pub(super) fn event_of(legend: &Legend, &PassedEvent { clip, port, fired, weight, index }: &PassedEvent) -> Event {
    let (_, name) = legend.clip(clip).events[index as usize];
    Event { name, clip: Some(clip), index, port, fired, weight }
}

/// A legend that names these keys, and knows only the set of none.
pub(crate) fn legend_with_keys(keys: Keys) -> Legend {
    let mut legend = Legend::default();
    (legend.key_names, legend.key_sets) = (keys.names().map(str::to_owned).collect(), vec![0]);
    legend
}

/// All of a frame's held keys that fadescope has a name for, mouse and gamepad included.
pub(crate) fn keys_of(frame: Frame) -> Keys {
    frame.held_keys().filter_map(Keys::named).fold(Keys::NONE, |all, key| all | key)
}

/// `measured` is the clip's index among the character's.
pub(super) fn add_clip<'a>(legend: &'a mut Legend, clip: &Clip, measured: usize) -> &'a mut ClipEntry {
    let events = clip.events.iter().map(|event| {
        legend.event_names.push(event.name.clone());
        (event.phase, legend.event_names.len() as u32 - 1)
    });
    let (name, events) = (clip.name.clone(), events.collect());
    let (duration, looping, measured) = (Some(clip.duration), clip.looping, Some(measured));
    legend.clips.push_mut(ClipEntry { name, duration, looping, measured, events })
}

/// The two nodes that hold a pose. They must be the legend's last.
pub(super) fn add_held_nodes(legend: &mut Legend) {
    for (name, kind) in [("Frozen", NodeKind::Frozen), ("Extrapolated", NodeKind::Extrapolated)] {
        legend.add_node(Node { name: name.to_owned(), kind, leaves: Vec::new() });
    }
}
