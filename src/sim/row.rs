//! A tick in the built-in player's own terms. Recordings store these, and frames that it wrote give them back.

use super::legend::{cause_of, keys_of, state_of};
use crate::controller::{Port, Source, Switch};
use crate::player::{Change, Controls, Keys, Player, State};
use crate::trace::{Frame, Legend, NodeId, NodeKind, Slot, Trace};

/// How things stand at the end of a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Row {
    pub ports: [Port; 2],
    /// Weight of the current port; the other has 1 minus this.
    pub current_weight: f64,
    pub walk_to_run: f64,
    /// The current node's playback rate, to more digits than its port has.
    pub speed: f64,
    pub x: f64,
    pub z: f64,
    pub heading: f64,
    /// In metres a second.
    pub ground_speed: f32,
    pub camera_yaw: f32,
    pub keys: Keys,
    pub state: State,
    pub current_port: u8,
    pub pooled_nodes: u8,
}

impl Row {
    #[inline]
    pub fn of(player: &Player, controls: &Controls) -> Self {
        let (controller, [x, z]) = (player.controller(), player.position());
        Self {
            ports: [controller.port(0), controller.port(1)],
            current_weight: controller.weight(controller.current_port()),
            walk_to_run: player.walk_to_run(),
            speed: controller.speed(),
            x,
            z,
            heading: player.heading(),
            ground_speed: player.ground_speed() as f32,
            camera_yaw: controls.camera_yaw as f32,
            keys: controls.keys,
            state: player.state(),
            current_port: controller.current_port() as u8,
            pooled_nodes: controller.pooled_nodes() as u8,
        }
    }

    pub fn of_frame(frame: Frame) -> Self {
        let (layer, current) = (frame.base(), frame.base().current());
        Self {
            ports: [0, 1].map(|port| port_of(frame.legend, layer.slot(port))),
            current_weight: current.weight,
            walk_to_run: frame.param(0),
            speed: current.speed,
            x: frame.x,
            z: frame.z,
            heading: frame.heading,
            ground_speed: frame.ground_speed,
            camera_yaw: frame.camera_yaw,
            keys: keys_of(frame),
            state: state_of(layer.state()),
            current_port: current.index as u8,
            pooled_nodes: frame.pooled_nodes,
        }
    }
}

/// The node that a slot holds, as the controller knows it.
pub(crate) fn source_of(legend: &Legend, node: Option<NodeId>) -> Source {
    match node.map(|id| legend.node(id)).map(|node| (node.kind, &node.leaves[..])) {
        Some((NodeKind::Frozen, _)) => Source::Frozen,
        Some((NodeKind::Extrapolated, _)) => Source::Extrapolated,
        Some((_, [(clip, _)])) => Source::Clip(*clip),
        Some((kind, [(first, _), (second, _)])) => {
            Source::Blend { clips: [*first, *second], synced: kind == NodeKind::Synced }
        }
        _ => Source::Empty,
    }
}

pub(crate) fn port_of(legend: &Legend, slot: Slot) -> Port {
    let (second_time, share) = slot.leaves().nth(1).map_or((0.0, 0.0), |leaf| (leaf.time, leaf.share));
    Port { source: source_of(legend, slot.node), time: slot.time, second_time, share, speed: slot.speed as f32 }
}

/// One of a trace's changes, by its place among them, as the player told it.
pub(crate) fn change_of(trace: &Trace, index: usize) -> Change {
    let (tick, change) = trace.changes[index];
    let switch = change.switch.map(|switch| Switch {
        from: source_of(&trace.legend, switch.from),
        entry: port_of(&trace.legend, trace.frame(tick).base().current().rewound(switch.fade.start)),
        fade: switch.fade,
        interrupted_at: switch.interrupted_at,
    });
    Change {
        from: state_of(change.from),
        to: state_of(change.to),
        cause: cause_of(change.reason, change.values),
        switch,
    }
}
