//! What the user is doing that no tick has read yet.

use std::collections::VecDeque;

use crate::player::Keys;
use crate::sim::Action;
#[derive(Debug, Default)]
pub(crate) struct Live {
    /// The keys that are down now.
    pub held: Keys,
    /// In degrees.
    pub camera_yaw: f64,
    pub stick: [f64; 2],
    /// Sets of keys that no tick has read yet. Each gets a tick, so a tap within one frame is not lost.
    pub(super) pending: VecDeque<Keys>,
    /// Previews, and what a machine's sliders and buttons ask for.
    pub(super) requests: Vec<Action>,
    pub(super) quiet_seconds: f64,
}
