//! A few points of the skin, followed from frame to frame as it is drawn and as its clips alone have it.

use std::ops::Range;

use glam::{Affine3A, DVec3, Vec3, Vec3A};

use super::course::{Course, REACH};
use crate::character::{Character, joint_transform};
use crate::game::is_rebuildable;
use crate::posing::Poser;
use crate::rig::pose::Pose;
use crate::trace::{Leaf, Trace};

/// A pause longer than this many frames is not looked across.
const LONGEST_PAUSE: usize = 600;
/// How many samples' points are kept: those of one course.
const KEPT: usize = 2 * REACH as usize + 2;

/// A frame on which time passed and something moved.
pub(super) struct Sample {
    pub tick: usize,
    /// The time since the sample before.
    pub seconds: f32,
    /// The root's velocity in the world. It is `None` where nothing is to be measured since the sample before.
    pub root: Option<Vec3>,
}

/// The samples within `ticks`, with `margin` more on either side where the trace has them.
pub(super) fn samples(trace: &Trace, ticks: Range<usize>, margin: usize) -> Vec<Sample> {
    let root = |tick: usize| Some(trace.frame(tick)).map_or(DVec3::ZERO, |at| DVec3::new(at.x, at.y.into(), at.z));
    // A game that is paused, or that animates on only some frames, repeats its pose.
    let is_new = |&tick: &usize| {
        let is_repeated =
            || trace.has_poses() && trace.poses[tick] == trace.poses[tick - 1] && root(tick) == root(tick - 1);
        tick == 0 || (trace.clock.step(tick) > 0.0 && (!is_repeated() || is_still(trace, tick)))
    };
    let is_known = |tick: usize| trace.has_poses() || is_rebuildable(trace.frame(tick)) || is_silent(trace, tick);
    let first = (0..ticks.start).rev().take(LONGEST_PAUSE).filter(is_new).take(margin).last().unwrap_or(ticks.start);
    let after = (ticks.end..trace.len()).take(LONGEST_PAUSE).filter(is_new).take(margin);
    let mut last = None;
    let sample = |tick: usize| {
        let since = std::mem::replace(&mut last, is_known(tick).then_some(tick)).filter(|_| last.is_some());
        let seconds = trace.clock.between(since.unwrap_or(tick.saturating_sub(1)), tick) as f32;
        let since = since.filter(|since| !trace.frames(since + 1..tick + 1).any(|frame| frame.teleport));
        Sample { tick, seconds, root: since.map(|since| (root(tick) - root(since)).as_vec3() / seconds) }
    };
    (first..ticks.end).filter(is_new).chain(after).map(sample).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Drawn,
    /// The clips, played as the frames say.
    Clips,
}

/// One sample's points, in the character's space. There are none where its source does not know them.
#[derive(Clone, Default)]
struct Row {
    sample: Option<usize>,
    points: Vec<Vec3A>,
}

/// The points that are watched: a few of the skin, or with no mesh the nodes.
pub(super) struct Skin<'a> {
    character: &'a Character,
    trace: &'a Trace,
    samples: &'a [Sample],
    pub poser: Poser<'a>,
    pose: Pose,
    matrices: Vec<Affine3A>,
    /// For each source, a ring of the latest rows.
    rows: [[Row; KEPT]; 2],
    /// Whether the points are a capture's own joints, which need no posing.
    is_captured: bool,
}

impl<'a> Skin<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace, samples: &'a [Sample]) -> Self {
        let (poser, body) = (Poser::new(character, trace), &character.body);
        let driven = character.fit.iter().flat_map(|fit| &fit.drivers).flatten().count();
        let is_captured = !body.has_mesh() && driven == body.sparse_landmarks().points.len();
        let (pose, matrices) = (poser.blank(), body.matrices());
        Self { character, trace, samples, poser, pose, matrices, rows: Default::default(), is_captured }
    }

    pub fn len(&self) -> usize {
        self.character.body.sparse_landmarks().points.len()
    }

    /// Poses the samples around one, unless they are posed. All that follows reads those.
    pub fn look_around(&mut self, source: Source, index: usize) {
        let reach = REACH as usize;
        for index in index.saturating_sub(reach + 1)..(index + reach + 1).min(self.samples.len()) {
            if self.rows[source as usize][index % KEPT].sample != Some(index) {
                let mut points = std::mem::take(&mut self.rows[source as usize][index % KEPT].points);
                self.find_points(source, self.samples[index].tick, &mut points);
                self.rows[source as usize][index % KEPT] = Row { sample: Some(index), points };
            }
        }
    }

    fn find_points(&mut self, source: Source, tick: usize, points: &mut Vec<Vec3A>) {
        points.clear();
        match (source, self.trace.poses.get(tick)) {
            (Source::Drawn, Some(pose)) if self.is_captured => {
                let drivers = self.character.fit.iter().flat_map(|fit| &fit.drivers).flatten();
                return points.extend(drivers.map(|(joint, _)| Vec3A::from(joint_transform(pose, *joint).0)));
            }
            (Source::Drawn, _) => self.poser.output(tick, &mut self.pose),
            (Source::Clips, _) if is_rebuildable(self.trace.frame(tick)) => self.poser.rebuilt(tick, &mut self.pose),
            (Source::Clips, _) => return,
        }
        points.extend(self.place());
    }

    fn place(&mut self) -> impl Iterator<Item = Vec3A> {
        self.poser.place(&self.pose, Affine3A::IDENTITY, &mut self.matrices);
        let landmarks = &self.character.body.sparse_landmarks().points;
        landmarks.iter().map(|(node, local)| self.matrices[*node].transform_point3a((*local).into()))
    }

    /// Where one clip puts each point.
    pub fn of_clip(&mut self, leaf: &Leaf) -> Vec<Vec3A> {
        leaf.measured(self.character).motion.sample(&self.character.body, leaf.phase(), &mut self.pose);
        self.place().collect()
    }

    pub fn points(&self, source: Source, index: usize) -> &[Vec3A] {
        &self.rows[source as usize][index % KEPT].points
    }

    /// The drawn points whose step on a sample is over so many metres from the steps both before and after it.
    pub fn out_of_line(&self, index: usize, metres: f32) -> impl Iterator<Item = usize> {
        // Beside a teleport, one side stands for both.
        let [before, after] =
            [index - 1, index + 1].map(|side| Some(side).filter(|side| self.samples[*side].root.is_some()));
        let step = |index: usize| [index - 1, index].map(|index| self.points(Source::Drawn, index));
        let side = |side: Option<usize>| {
            let side = side.unwrap_or(index);
            (step(side), self.samples[index].seconds / self.samples[side].seconds)
        };
        let ([was, is], sides) = (step(index), [side(before.or(after)), side(after.or(before))]);
        (0..is.len()).filter(move |&point| {
            let miss =
                |([from, to], pace): &([&[Vec3A]; 2], f32)| is[point] - was[point] - (to[point] - from[point]) * *pace;
            sides.iter().all(|side| miss(side).length_squared() > metres * metres)
        })
    }

    /// The course of a point, or with `None` the root's in the world.
    pub fn course(&self, source: Source, index: usize, point: Option<usize>) -> Course {
        Course::new(|offset| {
            let index = index.checked_add_signed(offset)?;
            let sample = self.samples.get(index).filter(|sample| sample.root.is_some())?;
            let Some(point) = point else { return sample.root };
            let step = self.points(source, index).get(point)? - self.points(source, index - 1).get(point)?;
            Some((step / sample.seconds).into())
        })
    }
}

/// Whether a pose has been the same for so many frames that the character is standing still.
fn is_still(trace: &Trace, tick: usize) -> bool {
    const HELD_AT_MOST: usize = 4;
    (tick.saturating_sub(HELD_AT_MOST)..tick).all(|earlier| trace.poses[earlier] == trace.poses[tick])
}

/// Whether no clip has any weight, which gives the rest pose.
fn is_silent(trace: &Trace, tick: usize) -> bool {
    trace.frame(tick).base().slots().map(|slot| slot.weight <= 0.0).reduce(|a, b| a && b).unwrap_or(false)
}
