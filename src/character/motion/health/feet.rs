//! What a clip's feet do on the floor.

use glam::Affine3A;
use glam::DVec2;

use super::{Flaw, FlawKind};
use crate::character::motion::{Body, CONTACT_HEIGHT, Feet, Motion, on_ground, turned};

/// A foot that is down for this share of a clip stands on it.
const STANDING: f64 = 0.95;
/// Feet rest at a height if one of them is there for this share of the clip.
const RESTING: f64 = 0.25;
const MOST_STRIDES: usize = 8;
/// A lunge or a scuff is over in a moment. A skate is slower than this at its fastest, in heights a second.
const DRIFT: f64 = 0.2;
/// Or a skate is slower than this, and keeps up this share of its top speed on average.
const GLIDE_SPEED: f64 = 1.0;
const GLIDE_EVENNESS: f64 = 0.4;
/// A sole whose points are within this share of the height of how they stand is flat.
const FLAT: f32 = 0.015;
/// How far from over its feet a standing body may be, as a share of its height.
const BALANCED: f64 = 0.1;

/// How a gait steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// The speed of the ground under its planted feet.
    pub speed: f64,
    /// The seconds for which a foot is down in one step.
    pub contact: f64,
    /// How many steps each foot takes in a lap.
    pub strides: usize,
    /// How far a foot swings, from back to front.
    pub reach: f64,
    /// The first foot's node, and the phase in the middle of its contact.
    pub foot_node: usize,
    pub mid_contact: f64,
}

/// Where a clip's lowest foot rests.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foothold {
    pub height: f32,
    pub node: usize,
    pub phase: f64,
}

impl Pace {
    pub(super) fn of(body: &Body, feet: &Feet, motion: &Motion) -> Option<Self> {
        let (track, direction) = (&motion.track, motion.velocity().try_normalize()?);
        let speed = Some(track.least_slide_velocity(body, direction).dot(direction)).filter(|speed| *speed > 0.0)?;
        let ahead = |step: usize| on_ground(track.foot_centre(0, step as f64 / track.steps as f64)).dot(direction);
        let swing = |strides: usize| {
            let turn =
                |step: usize| turned(DVec2::Y, 360.0 * (strides * step) as f64 / track.steps as f64) * ahead(step);
            (0..track.steps).map(turn).sum::<DVec2>().length() * 4.0 / track.steps as f64
        };
        let (strides, reach) =
            (1..=MOST_STRIDES).map(|strides| (strides, swing(strides))).max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        let pushes = |foot: usize, step: usize| {
            track.feet[foot].clearance[step] <= CONTACT_HEIGHT * body.height
                && track.feet[foot].velocity[step].dot(direction) < -0.5 * speed
        };
        let down =
            (0..track.feet.len()).map(|foot| (0..track.steps).filter(|step| pushes(foot, *step)).count()).min()?;
        let contact = down as f64 * track.step_seconds / strides as f64;
        // Root motion at the wrong speed hides a gait from the track, since no foot then stands still.
        let is_gait =
            track.is_gait || (motion.travel.is_some() && !motion.ends.are_far_apart && speed * contact > 0.4 * reach);
        is_gait.then_some(Self {
            speed,
            contact,
            strides,
            reach,
            foot_node: feet.feet[0].node,
            mid_contact: track.feet[0].mid_stance.rem_euclid(1.0),
        })
    }
}

/// The foot that slides furthest, in a clip that stays in place and lifts none.
pub(super) fn skating(body: &Body, feet: &Feet, motion: &Motion) -> Option<Flaw> {
    let track = &motion.track;
    let stands = |foot: usize| {
        let down = track.feet[foot].clearance.iter().filter(|clearance| **clearance <= CONTACT_HEIGHT * body.height);
        down.count() as f64 >= STANDING * track.steps as f64
    };
    if motion.travel.is_some() || !(0..track.feet.len()).all(stands) {
        return None;
    }
    let at = |point: usize, step: usize| on_ground(track.point(point, step as f64 / track.steps as f64));
    let furthest_from = |point: usize, from: usize| {
        let distances = (0..=track.steps).map(|step| (step, at(point, step).distance(at(point, from))));
        distances.fold((0, 0.0), |best @ (_, most), next @ (_, distance)| if distance > most { next } else { best })
    };
    // A foot that pivots has a point that stays.
    let slides = feet.feet.iter().filter_map(|foot| {
        let ranges = foot.points.clone().map(|point| {
            let (extreme, _) = furthest_from(point, 0);
            (point, furthest_from(point, extreme))
        });
        let (point, (step, size)) = ranges.min_by(|(_, (_, a)), (_, (_, b))| a.total_cmp(b))?;
        let speeds = (0..track.steps)
            .map(|step| at(point, step + 1).distance(at(point, step)) / track.step_seconds / f64::from(body.height));
        let (top, mean) = (speeds.clone().fold(0.0, f64::max), speeds.sum::<f64>() / track.steps as f64);
        let skates = top <= DRIFT || (top <= GLIDE_SPEED && mean >= GLIDE_EVENNESS * top);
        skates.then(|| Flaw { kind: FlawKind::Skating, phase: step as f64 / track.steps as f64, node: foot.node, size })
    });
    slides.max_by(|a, b| a.size.total_cmp(&b.size))
}

/// The height at which the lowest foot dwells, if it does. A swimmer's and a flier's never rest.
pub(super) fn foothold(body: &Body, feet: &Feet, motion: &Motion) -> Option<Foothold> {
    let track = &motion.track;
    let lowest = |step: usize| {
        let heights =
            track.feet.iter().enumerate().map(|(index, foot)| (foot.ground + foot.clearance[step], index, step));
        heights.min_by(|(a, ..), (b, ..)| a.total_cmp(b))
    };
    let mut heights: Vec<_> = (0..track.steps).filter_map(lowest).collect();
    heights.sort_by(|(a, ..), (b, ..)| a.total_cmp(b));
    let &(low, ..) = heights.first()?;
    let &(height, foot, step) = heights.get((RESTING * track.steps as f64) as usize)?;
    let phase = step as f64 / track.steps as f64;
    // Pointed toes belong to a jump or a seat, whose height is the game's to set.
    let tilts = feet.feet[foot]
        .points
        .clone()
        .map(|point| track.point(point, phase).y - feet.points[point].position(&body.stance, 1.0).y);
    let is_flat = tilts.clone().fold(f32::MIN, f32::max) - tilts.fold(f32::MAX, f32::min) <= FLAT * body.height;
    let is_steady = is_flat && height - low <= 2.0 * CONTACT_HEIGHT * body.height;
    let rests = track.is_gait || (is_steady && is_balanced(body, motion, phase));
    rests.then(|| Foothold { height, node: feet.feet[foot].node, phase })
}

/// Whether the body is over its feet. One that sits has them in front of it.
fn is_balanced(body: &Body, motion: &Motion, phase: f64) -> bool {
    let (mut pose, mut matrices, track) = (body.rest_pose(), body.matrices(), &motion.track);
    motion.sample(body, phase, &mut pose);
    body.hierarchy.place(&pose, Affine3A::IDENTITY, &mut matrices);
    let feet = (0..track.feet.len()).map(|foot| on_ground(track.foot_centre(foot, phase))).sum::<DVec2>()
        / track.feet.len() as f64;
    let hips = (0..matrices.len()).rfind(|node| body.carries_body(*node));
    hips.is_none_or(|hips| {
        on_ground(matrices[hips].translation.into()).distance(feet) <= BALANCED * f64::from(body.height)
    })
}
