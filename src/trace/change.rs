//! What happens on a frame, as against what holds on it.

use super::{ClipId, Fade, Legend, NamedSwitch, NodeId, StateId};

/// A change of a layer's state, a switch of its node, or both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Change {
    pub layer: u16,
    /// The states before and after, which may be the same.
    pub from: Option<StateId>,
    pub to: Option<StateId>,
    /// An index into the legend's reasons.
    pub reason: u16,
    /// The numbers that the reason quotes.
    pub values: [f64; 2],
    pub switch: Option<Switch>,
}

/// A new node in a layer's current slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Switch {
    pub from: Option<NodeId>,
    pub to: NodeId,
    /// A hard cut has a duration of 0. Its `start` is in the unit of the slots' times.
    pub fade: Fade,
    /// How many frames the fade was seen to take, where that does not follow from its duration.
    pub frames_seen: Option<u32>,
    /// If a fade was still running, the weight that it had reached.
    pub interrupted_at: Option<f64>,
    /// Whether a gait is shown on the spot, so that there is no ground for its feet to slide over.
    pub is_on_the_spot: bool,
    /// The states that it is between, where the user names it by those.
    pub states: Option<[StateId; 2]>,
}

impl Switch {
    /// A switch between two nodes whose fade runs as it says.
    pub fn new(from: Option<NodeId>, to: NodeId, fade: Fade, interrupted_at: Option<f64>) -> Self {
        Self { from, to, fade, frames_seen: None, interrupted_at, is_on_the_spot: false, states: None }
    }
}

/// A switch, with how its fade turned out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transition {
    /// Its place among the trace's changes.
    pub index: usize,
    pub tick: usize,
    pub layer: usize,
    pub switch: Switch,
    /// The slot of the new node.
    pub port: usize,
    /// How many frames the fade has run.
    pub ticks: usize,
    /// If the next switch came first, the weight that this fade had reached.
    pub cut_short_at: Option<f64>,
}

/// A named moment that a clip's time went past.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Event {
    /// An index into the legend's event names.
    pub name: u32,
    pub clip: Option<ClipId>,
    /// Its place among that clip's events.
    pub index: u32,
    /// The slot that played the clip.
    pub port: u8,
    /// False if the weight filter dropped it.
    pub fired: bool,
    /// The slot's weight times the clip's share.
    pub weight: f32,
}

/// A moment that the user has named.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Marker {
    pub time: f64,
    pub name: String,
}

impl Legend {
    /// Why a change happened, as a phrase.
    pub fn reason(&self, change: &Change) -> String {
        let fill = |text: String, value: &f64| text.replacen("{}", &format!("{value:.2}"), 1);
        let values = change.values.iter().filter(|_| self.named_switch(change).is_none());
        values.fold(self.reasons[usize::from(change.reason)].clone(), fill)
    }

    pub fn named_switch(&self, change: &Change) -> Option<&NamedSwitch> {
        self.named_switches.iter().find(|named| named.reason == change.reason)
    }

    pub fn event_name(&self, event: &Event) -> &str {
        &self.event_names[event.name as usize]
    }

    /// `name@clip`, or the name alone where the clip is not known.
    pub fn event_label(&self, event: &Event) -> String {
        let name = self.event_name(event);
        event.clip.map_or(name.to_owned(), |clip| format!("{name}@{}", self.clip(clip).name))
    }

    /// Such as "Move → Stop", by the states.
    pub fn change_name(&self, change: &Change) -> String {
        [change.from, change.to].map(|state| state.map_or("nothing", |state| &self.state(state).name)).join(" → ")
    }

    /// Such as "Move → RunStop", by the nodes or by a machine's states.
    pub fn switch_name(&self, switch: &Switch) -> String {
        self.switch_ends(switch).map(|end| if end.is_empty() { "nothing" } else { end }).join(" → ")
    }

    pub fn switch_ends(&self, switch: &Switch) -> [&str; 2] {
        switch.states.map_or([switch.from, Some(switch.to)].map(|node| self.node_name(node)), |states| {
            states.map(|state| self.state_name(Some(state)))
        })
    }
}
