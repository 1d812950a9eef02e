//! What the user is doing that no tick has read yet.

use std::collections::VecDeque;

use crate::player::Keys;
use crate::sim::Request;
#[derive(Debug, Default)]
pub(crate) struct Live {
    /// The keys that are down now.
    pub held: Keys,
    /// In degrees.
    pub camera_yaw: f64,
    /// Sets of keys that no tick has read yet. Each gets a tick, so a tap within one frame is not lost.
    pub(super) pending: VecDeque<Keys>,
    pub(super) request: Option<Request>,
    pub(super) quiet_seconds: f64,
}
