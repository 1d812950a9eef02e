//! What a run put out, frame by frame. A trace does not know what made it, and knows nothing of files or of posing.

mod change;
mod chunks;
mod clock;
mod fade;
mod frame;
mod ground;
mod jumps;
mod layout;
mod legend;
mod pyramid;
mod series;
mod store;
#[cfg(test)]
pub(crate) mod tests;
mod timeline;

pub(crate) use change::{Change, Event, Marker, Switch, Transition};
pub(crate) use chunks::Chunks;
pub(crate) use clock::{Clock, SLACK};

pub(crate) use fade::{Blend, Interrupt};
pub use fade::{Curve, Fade};
pub(crate) use frame::{Frame, Head, Layer, Leaf, Slot};
pub(crate) use ground::Ground;
pub(crate) use jumps::TimeJump;
pub(crate) use layout::{LayerLayout, Layout, NodeId, Numbers, Seat, StateId};
pub use legend::ClipId;
pub(crate) use legend::{
    ClipEntry, Footing, Joint, LayerEntry, Legend, NamedSwitch, Node, NodeKind, Overlay, Param, StateEntry,
};
pub(crate) use pyramid::Pyramid;
pub(crate) use series::Series;
pub(crate) use timeline::Trace;
