//! What a tick's clips tell the foot lock.

use super::ContactWeight;
use crate::character::Character;
use crate::character::motion::Track;
use crate::trace::{Footing, Trace};

/// A root that rises or falls faster than this many metres a second is in the air.
const AIRBORNE: f64 = 1.0;
/// A foot skims the floor for up to this many seconds before its gait plants it, so it is held from then.
const LANDING: f64 = 0.12;

pub(super) struct Footfalls<'a> {
    contacts: &'a [ContactWeight],
    has_ground: bool,
    gait: Option<Gait<'a>>,
    /// Whether a gait plays with no fade.
    pub is_in_stride: bool,
}

/// The gait that is fading in, or has.
struct Gait<'a> {
    track: &'a Track,
    /// The track's step now, and two within the next moment.
    step: usize,
    soon: [usize; 2],
    weight: f32,
    speed: f64,
}

impl<'a> Footfalls<'a> {
    /// `contacts` is room for those of the tick.
    pub fn on(character: &'a Character, trace: &'a Trace, tick: usize, contacts: &'a mut Vec<ContactWeight>) -> Self {
        ContactWeight::count(character, trace, tick, contacts);
        let (before, frame, seconds) = (trace.frame_before(tick), trace.frame(tick), trace.clock.step(tick));
        let current = frame.base().current();
        let is_on_the_spot = frame.base().footing() == Footing::Still && {
            let is_fading_out = || trace.fading_at(tick).is_some_and(|fade| fade.switch.is_on_the_spot);
            current.leaves().any(|leaf| leaf.measured(character).motion.track.is_gait) || is_fading_out()
        };
        let has_ground = !is_on_the_spot && f64::from(frame.y - before.y).abs() <= AIRBORNE * seconds;
        let gait = current.leaves().max_by(|a, b| a.share.total_cmp(&b.share)).and_then(|leaf| {
            let track = Some(&leaf.measured(character).motion.track).filter(|track| track.is_gait)?;
            let (phase, lap) = (leaf.phase(), track.step_seconds * track.steps as f64);
            let soon = [LANDING / 2.0, LANDING]
                .map(|ahead| phase + ahead / lap)
                .map(|laps| track.step_at(laps - (laps as i64) as f64));
            Some(Gait { track, step: track.step_at(phase), soon, weight: current.weight as f32, speed: current.speed })
        });
        let is_in_stride = gait.is_some() && current.weight > 0.99 && trace.inertia_at(tick).is_none();
        Self { contacts, has_ground, gait, is_in_stride }
    }

    /// The clips' contact, with a foot that is about to land counted as planted.
    pub fn weigh(&self, foot: usize) -> ContactWeight {
        let contact = self.contacts[foot];
        let landing =
            self.gait.as_ref().filter(|gait| gait.soon.iter().any(|step| gait.track.feet[foot].planted[*step]));
        let planted = contact.planted.max(landing.map_or(0.0, |gait| gait.weight));
        ContactWeight { planted: if self.has_ground { planted } else { 0.0 }, ..contact }
    }

    /// In a gait, the seconds until the animation lifts a foot.
    pub fn lifts_in(&self, foot: usize) -> Option<f32> {
        let Gait { track, step, speed, .. } = self.gait.as_ref()?;
        let planted = track.feet[foot].planted.iter().cycle().skip(*step).take(track.steps);
        Some((planted.take_while(|planted| **planted).count() as f64 * track.step_seconds / speed.max(0.1)) as f32)
    }
}
