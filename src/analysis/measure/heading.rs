//! A character that turns at once, or the long way round.

use std::ops::Range;

use super::{Candidate, Evidence};
use crate::analysis::Kind;
use crate::character::motion::wrap_degrees;
use crate::trace::Trace;

/// A turn of so many degrees in a frame is a snap, if it is so many times that of the frames beside it.
const SNAP: f64 = 45.0;
const SUDDEN: f64 = 4.0;
/// A turn of so many degrees within so many seconds could have gone the shorter way.
const LONG_WAY: f64 = 270.0;
const SPIN_SECONDS: f64 = 0.6;

pub(super) fn find(trace: &Trace, ticks: Range<usize>) -> impl Iterator<Item = Candidate> {
    let turn = |tick: usize| {
        let (before, frame) = (trace.frame_before(tick), trace.frame(tick));
        let is_known = tick < trace.len() && !frame.teleport && !before.teleport && frame.heading != before.heading;
        if is_known { wrap_degrees(frame.heading - before.heading) } else { 0.0 }
    };
    let is_fast = move |tick: usize| turn(tick).abs() * SPIN_SECONDS > 0.5 * LONG_WAY * trace.clock.step(tick);
    ticks.filter(move |tick| *tick > 1 && is_fast(*tick)).filter_map(move |tick| {
        let found = |degrees: f64, is_at_once| {
            Candidate::new(Kind::Heading, tick, degrees.abs(), Evidence::Heading { is_at_once })
        };
        if turn(tick).abs() > SNAP.max(SUDDEN * turn(tick - 1).abs().max(turn(tick + 1).abs())) {
            return Some(found(turn(tick), true));
        }
        let goes_on = |near: &usize| is_fast(*near) && turn(*near) * turn(tick) > 0.0;
        let spin = (tick..trace.clock.after(tick, 2.0 * SPIN_SECONDS)).take_while(goes_on);
        let (degrees, end) = spin
            .take(if goes_on(&(tick - 1)) { 0 } else { usize::MAX })
            .fold((0.0, tick), |(sum, _), tick| (sum + turn(tick), tick + 1));
        let is_spin = (LONG_WAY..=360.0).contains(&f64::abs(degrees)) && trace.clock.between(tick, end) <= SPIN_SECONDS;
        is_spin.then(|| Candidate { ticks: tick..end, ..found(degrees, false) })
    })
}
