//! What a stored trace needs besides its frames, to be read with no model.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::frames::{StoredFrames, state_id};
use super::line::{find, index, is_false, name_of};
use crate::setup::Limits;
use crate::trace::{
    Chunks, ClipEntry, ClipId, Clock, Footing, LayerEntry, Legend, NamedSwitch, Node, NodeKind, Overlay, Param,
    StateEntry, Trace,
};

const KINDS: [(&str, NodeKind); 5] = [
    ("synced", NodeKind::Synced),
    ("unsynced", NodeKind::Unsynced),
    ("frozen", NodeKind::Frozen),
    ("extrapolated", NodeKind::Extrapolated),
    ("drawn", NodeKind::Drawn),
];
const FOOTINGS: [(&str, Footing); 5] = [
    ("still", Footing::Still),
    ("steered", Footing::Steered),
    ("carried", Footing::Carried),
    ("coasting", Footing::Coasting),
    ("unknown", Footing::Unknown),
];
/// Whether a layer is additive.
const OVERLAYS: [(&str, bool); 2] = [("override", false), ("additive", true)];

/// A stored legend leaves out what ties a legend to a character: the clips' places among its clips, and the layers' masks.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StoredLegend {
    /// In Hz. Without one, each frame has its time.
    rate: Option<f64>,
    clips: Vec<StoredClip>,
    nodes: Vec<StoredNode>,
    layers: Vec<StoredLayer>,
    states: Vec<StoredState>,
    arrows: Vec<[usize; 2]>,
    params: Vec<StoredParam>,
    keys: Vec<String>,
    reasons: Vec<String>,
    /// Each has its reason, its name and its setting.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    switches: Vec<(u16, String, String)>,
    events: Vec<String>,
    #[serde(default, skip_serializing_if = "is_false")]
    times_are_seconds: bool,
    #[serde(default, skip_serializing_if = "is_false")]
    lacks_root: bool,
    #[serde(default, skip_serializing_if = "is_false")]
    machine: bool,
    #[serde(default, skip_serializing_if = "is_false")]
    snapshots: bool,
    /// The number that exports give tick 0.
    first_tick: u32,
    /// The one frame before tick 0.
    initial: StoredFrames,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredClip {
    name: String,
    duration: Option<f64>,
    looping: bool,
    /// Each event's phase, and its index among the legend's events.
    events: Vec<(f64, u32)>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredNode {
    name: String,
    kind: String,
    /// Each clip, with what is added to its time.
    leaves: Vec<(u16, f64)>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredLayer {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    overlay: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredState {
    name: String,
    layer: usize,
    footing: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    help: String,
    #[serde(default, skip_serializing_if = "is_false")]
    unreachable: bool,
    #[serde(default, skip_serializing_if = "is_false")]
    keeps_unkeyed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<[f32; 2]>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredParam {
    name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    help: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<[f32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<(String, f64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    used_by: Option<Vec<u16>>,
}

impl StoredLegend {
    pub fn of(trace: &Trace) -> Self {
        let legend = &trace.legend;
        let clip =
            |ClipEntry { name, duration, looping, measured: _, events }| StoredClip { name, duration, looping, events };
        let node = |Node { name, kind, leaves }| {
            let leaves = leaves.into_iter().map(|(ClipId(clip), shift)| (clip, shift)).collect();
            StoredNode { name, kind: name_of(&KINDS, kind), leaves }
        };
        let layer = |LayerEntry { name, slots: _, overlay }| StoredLayer {
            name,
            overlay: overlay.map(|overlay| name_of(&OVERLAYS, overlay.is_additive)),
        };
        let state = |StateEntry { name, layer, footing, group, help, is_unreachable, keeps_unkeyed, place }| {
            let footing = name_of(&FOOTINGS, footing);
            StoredState { name, layer, footing, group, help, unreachable: is_unreachable, keeps_unkeyed, place }
        };
        let param =
            |Param { name, help, range, threshold, used_by }| StoredParam { name, help, range, threshold, used_by };
        Self {
            rate: if let Clock::Fixed(rate) = trace.clock { Some(rate) } else { None },
            clips: legend.clips.iter().cloned().map(clip).collect(),
            nodes: legend.nodes.iter().cloned().map(node).collect(),
            layers: legend.layers.iter().cloned().map(layer).collect(),
            states: legend.states.iter().cloned().map(state).collect(),
            arrows: legend.arrows.iter().map(|(from, to)| [from.index(), to.index()]).collect(),
            params: legend.params.iter().cloned().map(param).collect(),
            keys: legend.key_names.clone(),
            reasons: legend.reasons.clone(),
            switches: legend
                .named_switches
                .iter()
                .map(|one| (one.reason, one.name.clone(), one.setting.clone()))
                .collect(),
            events: legend.event_names.clone(),
            times_are_seconds: legend.times_are_seconds,
            lacks_root: legend.lacks_root,
            machine: legend.is_a_machine,
            snapshots: legend.has_snapshots,
            first_tick: legend.first_tick as u32,
            initial: StoredFrames::of(std::iter::once(trace.frame_before(0))),
        }
    }

    /// A trace with no frames yet.
    pub fn into_trace(self) -> Result<Trace, String> {
        let mut legend = Legend::default();
        (legend.key_names, legend.key_sets) = (self.keys, vec![0]);
        (legend.reasons, legend.event_names) = (self.reasons, self.events);
        (legend.times_are_seconds, legend.lacks_root) = (self.times_are_seconds, self.lacks_root);
        (legend.is_a_machine, legend.has_snapshots) = (self.machine, self.snapshots);
        let named = self.switches.into_iter().map(|(reason, name, setting)| NamedSwitch { reason, name, setting });
        legend.named_switches = named.collect();
        legend.first_tick = self.first_tick as usize;
        for StoredClip { name, duration, looping, events } in self.clips {
            if duration.is_some_and(|seconds| seconds <= 0.0) {
                return Err("a clip has no length".to_owned());
            }
            events.iter().try_for_each(|(_, name)| index(*name, legend.event_names.len(), "event").map(drop))?;
            legend.clips.push(ClipEntry { name, duration, looping, measured: None, events });
        }
        for StoredNode { name, kind, leaves } in self.nodes {
            leaves.iter().try_for_each(|(clip, _)| index(*clip, legend.clips.len(), "clip").map(drop))?;
            let leaves = leaves.into_iter().map(|(clip, shift)| (ClipId(clip), shift)).collect();
            legend.add_node(Node { name, kind: find(&KINDS, &kind)?, leaves });
        }
        for StoredLayer { name, overlay } in self.layers {
            let is_additive = overlay.map(|overlay| find(&OVERLAYS, &overlay)).transpose()?;
            let overlay = is_additive.map(|is_additive| Arc::new(Overlay { is_additive, ..Overlay::default() }));
            legend.layers.push(LayerEntry { name, slots: 0, overlay });
        }
        for StoredState { name, layer, footing, group, help, unreachable, keeps_unkeyed, place } in self.states {
            let (layer, footing) = (index(layer, legend.layers.len(), "layer")?, find(&FOOTINGS, &footing)?);
            legend.states.push(StateEntry {
                name,
                layer,
                footing,
                group,
                help,
                is_unreachable: unreachable,
                keeps_unkeyed,
                place,
            });
        }
        for [from, to] in self.arrows {
            legend.arrows.push((state_id(&legend, from)?, state_id(&legend, to)?));
        }
        for StoredParam { name, help, range, threshold, used_by } in self.params {
            legend.params.push(Param { name, help, range, threshold, used_by });
        }
        let clock = match self.rate {
            Some(rate) => Clock::Fixed(Limits::RATE.check(rate)?),
            None => Clock::Stamped(Chunks::default()),
        };
        let mut legend = Arc::new(legend);
        let (head, numbers) = self.initial.read(&mut legend, 1)?.remove(0);
        Ok(Trace::new(legend, clock, head, numbers))
    }
}
