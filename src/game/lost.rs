//! Where a game's adapter lost frames.

use super::{FRAMES_DROPPED, NAN_IN};
use crate::trace::Trace;

/// A frame that is so many times as long as the one before or after has lost some.
const GAP: f64 = 1.75;

/// In version 1 of a capture, the frame after any that were dropped is only marked as a teleport.
pub(crate) fn follows_lost_frames(trace: &Trace, tick: usize) -> bool {
    let neighbours = [tick.saturating_sub(1), tick + 1].map(|near| trace.clock.step(near));
    let shortest = neighbours.into_iter().filter(|step| *step > 0.0).reduce(f64::min);
    let mut events = trace.events_in(tick..tick + 1).map(|(_, event)| trace.legend.event_name(event));
    (trace.frame(tick).teleport && shortest.is_some_and(|step| trace.clock.step(tick) > GAP * step))
        || events.any(|name| name == FRAMES_DROPPED || name.starts_with(NAN_IN))
}
