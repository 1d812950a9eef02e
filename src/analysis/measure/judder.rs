//! A root or a clip that moves by fits, as when it is stepped at one rate and drawn at another.

use std::ops::Range;

use glam::DVec2;

use super::ground::ground_step;
use super::joints::beyond;
use super::{Candidate, Evidence, Judder};
use crate::analysis::{Kind, SETTLE_SECONDS};
use crate::trace::Trace;

/// Fits are counted over so many seconds either way, and so many of them are a judder.
const WINDOW: f64 = 0.5;
const FITS: usize = 3;
/// A clip that is stepped at another rate stands still for no longer than this many seconds.
const LONGEST_WAIT: f64 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Root,
    Clip,
}

impl Part {
    /// How far it moves on a tick: in metres, or in seconds of the current clip.
    fn step(self, trace: &Trace, tick: usize) -> Option<DVec2> {
        let (before, frame) = (trace.frame(tick.checked_sub(1)?), trace.frame(tick));
        let is_known = tick < trace.len() && !frame.teleport && trace.clock.step(tick) > 0.0;
        let (was, now) = (before.base().current(), frame.base().current());
        match self {
            Self::Root => is_known.then(|| ground_step(trace, tick)),
            Self::Clip => (is_known && was.node == now.node).then_some(DVec2::X * (now.time - was.time)),
        }
    }

    /// How far out of line it is on a tick, if that is a fit. Of a step out and the step after, only the first counts.
    fn fit(self, trace: &Trace, limit: f64, tick: usize) -> Option<f64> {
        let size = |tick: usize| {
            let velocity = |tick: usize| Some((self.step(trace, tick)? / trace.clock.step(tick)).extend(0.0).as_vec3());
            let (now, sides) = (velocity(tick)?, [velocity(tick.checked_sub(1)?)?, velocity(tick + 1)?]);
            let size = f64::from(beyond(now, sides).length()) * trace.clock.step(tick);
            // A clip also leaps as it wraps, but it does not wait before that.
            let has_waited = || sides.into_iter().chain([now]).any(|velocity| velocity == glam::Vec3::ZERO);
            let is_fit =
                if self == Self::Root { size > limit } else { size > 0.0 && size < LONGEST_WAIT && has_waited() };
            is_fit.then_some(size)
        };
        size(tick).filter(|_| size(tick - 1).is_none() || tick.is_multiple_of(2))
    }

    /// Whether the fits around a tick are too many to be told apart.
    pub fn judders(self, trace: &Trace, limit: f64, tick: usize) -> bool {
        let [from, to] = trace.clock.window(tick, WINDOW);
        [from..tick, tick + 1..to + 1]
            .into_iter()
            .any(|side| side.filter_map(|tick| self.fit(trace, limit, tick)).nth(FITS).is_some())
    }
}

/// One for each stretch, at its first fit.
pub(super) fn find(trace: &Trace, limit: f64, ticks: Range<usize>) -> Vec<Candidate> {
    let stretch = |part: Part, first: usize| {
        let fit = |tick: usize| part.fit(trace, limit, tick);
        fit(first)?;
        let [from, _] = trace.clock.window(first, WINDOW);
        let mut earlier = (from..first).rev();
        if earlier.any(|tick| fit(tick).is_some() && part.judders(trace, limit, tick))
            || !part.judders(trace, limit, first)
        {
            return None;
        }
        let mut fits = vec![(first, fit(first)?)];
        for tick in first + 1..trace.clock.after(first, SETTLE_SECONDS - WINDOW).min(trace.len()) {
            if trace.clock.between(fits[fits.len() - 1].0, tick) > WINDOW {
                break;
            }
            fits.extend(fit(tick).map(|size| (tick, size)));
        }
        let (ticks, count) = (first..fits.last()?.0, fits.len() as f64 - 1.0);
        let moving =
            ticks.clone().filter(|tick| part.step(trace, *tick).is_some_and(|step| step.length() > 1e-6)).count();
        let (seconds, waits) = (trace.clock.between(first, ticks.end), (ticks.len() - moving) as f64 > 0.5 * count);
        fits.sort_by(|(_, a), (_, b)| a.total_cmp(b));
        let judder = Judder {
            node: trace.frame(first).base().current().node.filter(|_| part == Part::Clip),
            waits,
            rate: if waits { moving as f64 } else { count } / seconds,
            frame_rate: ticks.len() as f64 / seconds,
        };
        let kind = if part == Part::Root { Kind::Judder } else { Kind::ChoppyClip };
        let candidate = Candidate::new(kind, first, fits[fits.len() / 2].1, Evidence::Judder(judder));
        (fits.len() > FITS).then_some(Candidate { ticks: first..ticks.end + 1, ..candidate })
    };
    ticks.flat_map(|tick| [Part::Root, Part::Clip].map(|part| stretch(part, tick))).flatten().collect()
}
