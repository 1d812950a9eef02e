//! Where the foot lock starts from, to reach a stretch.
//!
//! A foot in the air returns to its animation, and so forgets where it stood. A run-up is long enough for every foot to
//! have done that. Where there is none, the lock goes on from an earlier stretch.

use super::caches::{start_of, stretch_of};
use super::footfalls::Footfalls;
use crate::character::{Character, FootLock, LET_GO};
use crate::trace::Trace;

/// A run-up has every foot in the air for this many times the lock's release.
const RELEASES_IN_THE_AIR: f64 = 6.0;
/// The run-up is looked for on one tick in this many.
const LOOK_EVERY: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct RunUp {
    pub first_tick: usize,
    /// The stretch at whose end it stands as it does on that tick. With none, the feet are as animated.
    pub after: Option<usize>,
}

impl RunUp {
    pub fn find(character: &Character, trace: &Trace, lock: &FootLock, stretch: usize) -> Self {
        let (start, Some(earlier)) = (start_of(stretch), stretch.checked_sub(1)) else {
            return Self { first_tick: 0, after: None };
        };
        let mut to_go =
            vec![RELEASES_IN_THE_AIR * lock.tuning.release.max(2.0 * trace.clock.step(start)); lock.legs.legs.len()];
        let mut contacts = Vec::new();
        let forgets = (start_of(earlier)..start).rev().step_by(LOOK_EVERY).find(|&tick| {
            let (footfalls, seconds) = (
                Footfalls::on(character, trace, tick, &mut contacts),
                trace.clock.between(tick, (tick + LOOK_EVERY).min(start)),
            );
            for (foot, to_go) in to_go.iter_mut().enumerate() {
                *to_go -= if footfalls.weigh(foot).planted < LET_GO { seconds } else { 0.0 };
            }
            to_go.iter().zip(&lock.legs.legs).all(|(to_go, leg)| *to_go <= 0.0 || leg.is_none())
        });
        match forgets {
            Some(first_tick) => Self { first_tick, after: None },
            None => {
                Self::in_a_stand(character, trace, start).unwrap_or(Self { first_tick: start, after: Some(earlier) })
            }
        }
    }

    /// A character that stands in one clip repeats itself, so whole laps are passed over.
    fn in_a_stand(character: &Character, trace: &Trace, start: usize) -> Option<Self> {
        let since = trace.changes_in(0..start).next_back().map_or(0, |change| trace.changes[change].0);
        let settled = stretch_of(since) + 1;
        let from = Some(start_of(settled + 1)).filter(|from| *from < start && !trace.legend.has_snapshots)?;
        let [then, now] = [from, start].map(|tick| trace.frame_before(tick));
        let slot = Some(now.base().current()).filter(|slot| slot.leaves().len() == 1 && slot.weight == 1.0)?;
        let feet = &slot.leaves().next()?.measured(character).motion.track.feet;
        let laps = slot.time - then.base().current().time;
        let stands = (then.x, then.z, then.heading) == (now.x, now.z, now.heading)
            && feet.iter().all(|foot| !foot.planted.contains(&false));
        let skipped = if laps > 0.0 { laps.floor() / laps } else { 1.0 } * (start - from) as f64;
        stands.then(|| Self { first_tick: from + skipped.round() as usize, after: Some(settled) })
    }
}
