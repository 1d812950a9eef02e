//! Joining the ticks on which a foot is planted into contacts.

use std::ops::Range;

use glam::{DVec2, Vec3, Vec3Swizzles};

use super::contact::{Soles, Touch};
use super::steadiness::{STEADY_SECONDS, STRIDE_SECONDS, WALKING, is_cruising, steady_around};
use super::{Candidate, Drift, Evidence, Ways};
use crate::analysis::Kind;
use crate::character::Character;
use crate::character::motion::{on_ground, turned};
use crate::trace::Trace;

/// A switch begins new footprints if the character stood still, or for a foot that has stood this many seconds.
const STANDING_SECONDS: f64 = 1.0;
/// A footprint is followed for this many seconds at most, so that a report need not wait for an idle to end.
pub(crate) const FOOTPRINT_SECONDS: f64 = 2.5;

/// A foot that slips by less than this many metres a second says nothing of why it slides.
const CREEPING: f64 = 0.02;
/// The cosine of 150°.
const OPPOSED: f64 = -0.87;

/// One contact of one foot.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Footprint {
    /// An index into the character's feet.
    pub foot: usize,
    pub ticks: Range<usize>,
    /// Where it came down, in world metres.
    pub at: Vec3,
    /// The furthest place that it slid to.
    pub end: Vec3,
    /// The character's heading when it came down, in degrees.
    pub heading: f32,
    /// From `at` to `end`, in metres.
    pub slide: f32,
}

pub(super) struct Contact {
    pub print: Footprint,
    /// The tick on which it slips most.
    worst_tick: usize,
    worst_slip: f64,
    /// The sum of its slips so far.
    offset: DVec2,
    drift: Drift,
    /// Each earlier `offset`. A foot that slides back and then forth has slid from the furthest of those.
    path: Vec<DVec2>,
    /// The one that `print.at` is at.
    start: DVec2,
    /// How far turning has swept it along, and when and how far it did so most.
    swept: f64,
    most_swept_tick: usize,
    most_swept: f64,
}

impl Contact {
    fn begin(trace: &Trace, tick: usize, foot: usize, centre: Vec3, floor: f32) -> Self {
        let frame = trace.frame(tick);
        let at = frame.world_from_character().transform_point3(centre.with_y(floor));
        let print = Footprint { foot, ticks: tick..tick + 1, at, end: at, heading: frame.heading as f32, slide: 0.0 };
        Self {
            print,
            worst_tick: tick,
            worst_slip: 0.0,
            offset: DVec2::ZERO,
            drift: Drift::default(),
            path: vec![DVec2::ZERO],
            start: DVec2::ZERO,
            swept: 0.0,
            most_swept_tick: tick,
            most_swept: 0.0,
        }
    }

    /// Its slide, if that is over the limit.
    pub fn slide(&self, character: &Character, limit: f64) -> Option<Candidate> {
        let Footprint { foot, slide, at, end, .. } = self.print;
        (f64::from(slide) > limit).then(|| Candidate {
            ticks: self.print.ticks.clone(),
            joint: Some(character.node_name(character.feet.feet[foot].node).to_owned()),
            place: Some([at, end]),
            ..Candidate::new(Kind::FootSlide, self.worst_tick, slide.into(), Evidence::Slide(self.drift))
        })
    }

    /// The slide that turning adds, if that is over the limit.
    pub fn turn_slide(&self, character: &Character, limit: f64) -> Option<Candidate> {
        let Footprint { foot, at, .. } = self.print;
        (self.swept > limit).then(|| Candidate {
            ticks: self.print.ticks.clone(),
            joint: Some(character.node_name(character.feet.feet[foot].node).to_owned()),
            place: Some([at; 2]),
            ..Candidate::new(Kind::TurnSlide, self.most_swept_tick, self.swept, Evidence::Turn)
        })
    }

    fn sweep(&mut self, tick: usize, distance: f64) {
        self.swept += distance;
        if distance > self.most_swept {
            (self.most_swept_tick, self.most_swept) = (tick, distance);
        }
    }

    fn extend(&mut self, trace: &Trace, tick: usize, ways: Ways) {
        let Ways { slip, seconds, .. } = ways;
        self.print.ticks.end = tick + 1;
        if slip == DVec2::ZERO {
            return;
        }
        // Rounding must not choose among the ticks of an even slide.
        if slip.length() > self.worst_slip + 1e-4 {
            (self.worst_tick, self.worst_slip) = (tick, slip.length());
        }

        self.offset += slip;
        if slip.length() > CREEPING * seconds {
            let drift = &mut self.drift;
            self.path.push(self.offset);
            drift.own = drift.own + ways;
            *if trace.fading_at(tick).is_some() { &mut drift.in_fades } else { &mut drift.outside_fades } +=
                slip.length();
        }
        let way = |from: &&DVec2| from.distance_squared(self.offset);
        let start = self.path.iter().max_by(|a, b| way(a).total_cmp(&way(b))).copied().unwrap_or_default();
        if start.distance(self.offset) as f32 > self.print.slide {
            let in_world = |way: DVec2| turned(way, self.print.heading.into()).as_vec2().extend(0.0).xzy();
            self.print.at += in_world(start - std::mem::replace(&mut self.start, start));
            self.print.end = self.print.at + in_world(self.offset - start);
            self.print.slide = start.distance(self.offset) as f32;
        }
    }
}

/// The first tick that says whether a contact begins within some ticks.
fn first_telling(trace: &Trace, ticks: &Range<usize>) -> usize {
    trace.clock.before(ticks.start, STANDING_SECONDS).saturating_sub(1)
}

/// What [`beginning_in`] reads for some ticks.
pub(super) fn soles<'a>(character: &'a Character, trace: &'a Trace, ticks: &Range<usize>) -> Soles<'a> {
    Soles::new(character, trace, first_telling(trace, ticks)..ticks.end)
}

/// The contacts that begin within `ticks`, each followed to its end. Slides of over `limit` are given their strides.
pub(super) fn beginning_in(soles: Soles, limit: f64, ticks: Range<usize>) -> Vec<Contact> {
    let (character, trace, from) = (soles.character, soles.trace, first_telling(soles.trace, &ticks));
    let (mut contacts, firmest) = follow(soles, from..ticks.end, trace.len());
    contacts.retain(|contact| contact.print.ticks.start >= ticks.start);
    for contact in contacts.iter_mut().filter(|contact| f64::from(contact.print.slide) > limit) {
        // The tail of a fade tells nothing of the gait.
        let sum = |ticks: &mut dyn Iterator<Item = usize>| {
            let settled = ticks.filter(|tick| trace.fading_at(*tick).is_none());
            settled.filter_map(|tick| firmest.get(tick - from)).fold(Ways::default(), |sum, ways| sum + *ways)
        };
        // A walk between two jumps is never steady for a whole stride, and its speed may still make most of a slide.
        let Footprint { ticks, slide, .. } = &contact.print;
        let while_cruising = || {
            let ways = sum(&mut ticks.clone().filter(|tick| is_cruising(trace, *tick, contact.worst_tick)));
            let along = ways.slip.dot(ways.root.normalize_or_zero()).abs();
            (ways.seconds >= 2.0 * STEADY_SECONDS && 2.0 * along > f64::from(*slide)).then_some(ways)
        };
        let steady = steady_around(trace, contact.worst_tick).map(|mut ticks| sum(&mut ticks));
        let stride =
            steady.filter(|ways| ways.seconds > 0.0).or_else(|| trace.legend.has_snapshots.then(while_cruising)?);
        contact.drift.stride =
            stride.map(|ways| against_its_clip(character, trace, contact.worst_tick, ways).unwrap_or(ways));
    }
    contacts
}

/// The stride of a game's own clip, where the root goes the other way. The swinging foot is then the stiller one, and
/// would pass for a slow gait.
fn against_its_clip(character: &Character, trace: &Trace, tick: usize, ways: Ways) -> Option<Ways> {
    let slot = trace.frame(tick).base().current();
    let leaf = slot.lead().filter(|leaf| character.engine.is_some() && leaf.entry.measured.is_some())?;
    let in_model = leaf.measured(character).motion.velocity().as_vec2().extend(0.0).xzy();
    let stepped =
        on_ground(character.placement.character_from_model.transform_vector3(in_model)) * slot.speed * ways.seconds;
    let is_opposed = stepped.normalize_or_zero().dot(ways.root.normalize_or_zero()) < OPPOSED;
    (is_opposed && stepped.length() > WALKING * ways.seconds).then_some(Ways { slip: ways.root - stepped, ..ways })
}

/// Each foot's longest slide in one contact, counting only what happens within `ticks`.
pub(crate) fn slides_within(character: &Character, trace: &Trace, ticks: Range<usize>) -> Vec<f64> {
    let (mut slides, end) = (vec![0.0f64; character.feet.feet.len()], ticks.end.min(trace.len()));
    for Contact { print, .. } in follow(Soles::new(character, trace, ticks.start..end), ticks.start..end, end).0 {
        slides[print.foot] = slides[print.foot].max(print.slide.into());
    }
    slides
}

/// Contacts begin within `ticks`, and end by `until`. Nothing is known of the time before. With them are the
/// ways of the firmest foot on each tick, up to a stride after the last.
fn follow(mut soles: Soles, ticks: Range<usize>, until: usize) -> (Vec<Contact>, Vec<Ways>) {
    let (character, trace) = (soles.character, soles.trace);
    let [standing, longest] = [STANDING_SECONDS, FOOTPRINT_SECONDS].map(|seconds| trace.clock.frames_in(seconds));
    let feet = character.feet.feet.len();
    let mut touches = vec![Touch::default(); feet];
    let (mut planted_for, mut open) = (vec![0; feet], vec![None; feet]);
    let mut switches = trace.transitions_in(ticks.start..until).map(|transition| transition.tick).peekable();
    let (mut contacts, mut firmest, mut last_needed) = (Vec::<Contact>::new(), Vec::new(), ticks.end);
    for tick in ticks.start..until {
        if feet == 0 || tick > last_needed {
            break;
        }
        soles.read(tick, &mut touches);
        let (seconds, root) = (trace.clock.step(tick), soles.root);
        let ways = |&Touch { planted, slip, .. }: &Touch| Ways {
            seconds: seconds * planted,
            slip: slip * planted,
            root: root * planted,
        };
        let planted = touches.iter().filter(|touch| touch.planted > 0.0);
        let slowest = planted.min_by(|a, b| a.slip.length_squared().total_cmp(&b.slip.length_squared()));
        firmest.push(slowest.map(ways).unwrap_or_default());
        let switched = switches.next_if_eq(&tick).is_some();
        let stood_still = switched
            && Some(trace.frame_before(tick))
                .is_some_and(|before| before.base().current().weight >= 1.0 && before.ground_speed == 0.0);
        for (foot, touch) in touches.iter().enumerate() {
            let (was_down, is_down) = (planted_for[foot] > 0, touch.planted > 0.0);
            let begins = is_down && (!was_down || (switched && (stood_still || planted_for[foot] >= standing)));
            planted_for[foot] = if is_down { planted_for[foot] + 1 } else { 0 };
            open[foot] =
                open[foot].filter(|&index: &usize| is_down && !begins && contacts[index].print.ticks.len() < longest);
            if begins && tick < ticks.end {
                let came_down = touch.centre - ways(touch).slip.as_vec2().extend(0.0).xzy();
                open[foot] = Some(contacts.len());
                contacts.push(Contact::begin(trace, tick, foot, came_down, character.placement.floor));
            }
            if let Some(index) = open[foot] {
                last_needed = last_needed.max(trace.clock.after(tick, STRIDE_SECONDS) + 1);
                contacts[index].extend(trace, tick, ways(touch));
                contacts[index].sweep(tick, touch.swept.length() * touch.planted);
            }
        }
    }
    (contacts, firmest)
}
