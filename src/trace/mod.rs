//! What a run put out, frame by frame. A trace does not know what made it, and knows nothing of files.

mod change;
mod checkpoints;
mod chunks;
mod clock;
mod contact_weights;
#[cfg(test)]
mod cure_tests;
mod fade;
mod footfalls;
mod frame;
mod inertia;

mod jumps;
mod layering;
mod layout;
mod legend;
mod locking;
mod mixing;
mod poser;
mod pyramid;
mod run_up;
mod series;
mod store;
mod stretches;
#[cfg(test)]
pub(crate) mod tests;
mod timeline;

pub(crate) use change::{Change, Event, Marker, Switch, Transition};
pub(crate) use chunks::Chunks;
pub(crate) use clock::{Clock, SLACK};
pub(crate) use contact_weights::ContactWeight;
pub(crate) use fade::{Blend, Interrupt};
pub use fade::{Curve, Fade};
pub(crate) use frame::{Frame, Head, Layer, Leaf, Slot};
pub(crate) use layout::{LayerLayout, Layout, NodeId, Numbers, StateId};
pub use legend::ClipId;
pub(crate) use legend::{ClipEntry, Footing, Joint, LayerEntry, Legend, Node, NodeKind, Overlay, Param, StateEntry};
#[cfg(any(test, feature = "bench"))]
pub(crate) use locking::strays_from_one_pass;
pub(crate) use poser::Poser;
pub(crate) use pyramid::Pyramid;
pub(crate) use series::Series;
pub(crate) use timeline::Trace;

pub(crate) use jumps::TimeJump;
