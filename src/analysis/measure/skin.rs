//! A few points of the skin, followed from frame to frame as it is drawn and as its clips alone have it.

use std::ops::Range;

use glam::{Affine3A, DVec3, Vec3, Vec3A};
use wide::f32x4;

use super::course::{AROUND, Course, Quiet, RANK, REACH, STANDS_OUT};
use super::joints::beyond;
use super::stances::Stances;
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
    let legend = &trace.legend;
    let is_all_known =
        trace.has_poses() || (!legend.has_snapshots && legend.clips.iter().all(|clip| clip.measured.is_some()));
    let is_known = |tick: usize| is_all_known || is_rebuildable(trace.frame(tick)) || is_silent(trace, tick);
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

impl Row {
    fn emptied_for(&mut self, sample: usize) -> &mut Vec<Vec3A> {
        self.sample = Some(sample);
        self.points.clear();
        &mut self.points
    }
}

/// The change of velocity along three places.
#[inline(always)]
fn change_of([a, b, c]: [Vec3A; 3], [first_rate, second_rate]: [f32; 2]) -> Vec3A {
    (c - b) * second_rate - (b - a) * first_rate
}

/// The changes of velocity of four points.
#[derive(Clone, Copy)]
struct Changes {
    axes: [f32x4; 3],
    square: f32x4,
}

impl Changes {
    #[inline(always)]
    fn of(axes @ [x, y, z]: [f32x4; 3]) -> Self {
        Self { axes, square: x * x + y * y + z * z }
    }

    /// The square of a bound on how far the velocity between two changes is from any between its neighbours: it is
    /// no further than from either, or from their mean. A fast curve is near to that mean.
    #[inline(always)]
    fn most_missed(&self, next: &Self) -> f32x4 {
        let from_the_mean = Self::of(std::array::from_fn(|axis| (self.axes[axis] - next.axes[axis]) * 0.5));
        self.square.fast_min(next.square).fast_min(from_the_mean.square)
    }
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
    /// A ring of the drawn points' changes of velocity that lead up to a sample. There are none where a velocity is not
    /// known.
    changes: [Vec<Changes>; KEPT],
    /// For the sample in hand, the square of the most by which each point's velocity can be out of line.
    misses: Vec<f32x4>,
    /// The first sample that is yet to be drawn.
    next: usize,
    /// Whether the points are a capture's own joints, which need no posing.
    is_captured: bool,
}

impl<'a> Skin<'a> {
    pub fn new(character: &'a Character, trace: &'a Trace, samples: &'a [Sample]) -> Self {
        let (poser, body) = (Poser::new(character, trace), &character.body);
        let driven = character.fit.iter().flat_map(|fit| &fit.drivers).flatten().count();
        let is_captured = !body.has_mesh() && driven == body.sparse_landmarks().points.len();
        let (pose, matrices) = (poser.blank(), body.matrices());
        Self {
            character,
            trace,
            samples,
            poser,
            pose,
            matrices,
            rows: Default::default(),
            changes: Default::default(),
            misses: Vec::new(),
            next: 0,
            is_captured,
        }
    }

    pub fn len(&self) -> usize {
        self.character.body.sparse_landmarks().points.len()
    }

    /// Draws the samples up to the end of one's course, and gives their soles to `stances`. All that follows reads those.
    pub fn advance_to(&mut self, index: usize, stances: &mut Stances) {
        let end = (index + REACH as usize + 1).min(self.samples.len());
        for index in std::mem::replace(&mut self.next, end)..end {
            let tick = self.samples[index].tick;
            if let Some(pose) = self.trace.poses.get(tick).filter(|_| self.is_captured) {
                let drivers = self.character.fit.iter().flat_map(|fit| &fit.drivers).flatten();
                let points = self.rows[Source::Drawn as usize][index % KEPT].emptied_for(index);
                points.extend(drivers.map(|(joint, _)| Vec3A::from(joint_transform(pose, *joint).0)));
            } else {
                stances.reach(tick + 1);
                self.poser.output(tick, &mut self.pose);
                self.place_row(Source::Drawn, index);
                stances.offer(tick + 1, &self.matrices);
            }
            self.note_changes(index);
        }
        let mut misses = std::mem::take(&mut self.misses);
        misses.clear();
        match (self.changes(index), self.changes(index + 1)) {
            (Some(into), Some(out_of)) => misses.extend(into.iter().zip(out_of).map(|(a, b)| a.most_missed(b))),
            // Beside a teleport, one side stands for both.
            (into, out_of) => misses.extend(into.or(out_of).into_iter().flatten().map(|changes| changes.square)),
        }
        self.misses = misses;
    }

    /// Poses the clips for a course of so many frames on either side of a sample.
    pub fn pose_clips(&mut self, index: usize, reach: isize) {
        for index in index.saturating_sub(reach as usize + 1)..(index + reach as usize + 1).min(self.samples.len()) {
            let (row, tick) = (&mut self.rows[Source::Clips as usize][index % KEPT], self.samples[index].tick);
            if row.sample != Some(index) {
                row.emptied_for(index);
                if is_rebuildable(self.trace.frame(tick)) {
                    self.poser.rebuilt(tick, &mut self.pose);
                    self.place_row(Source::Clips, index);
                }
            }
        }
    }

    fn place_row(&mut self, source: Source, index: usize) {
        self.poser.place(&self.pose, Affine3A::IDENTITY, &mut self.matrices);
        let points = self.rows[source as usize][index % KEPT].emptied_for(index);
        points.extend(self.character.body.sparse_landmarks().placed(&self.matrices));
    }

    /// Whether the change of velocity that leads up to a sample is known.
    fn has_a_change(&self, index: usize) -> bool {
        index >= 2 && self.samples.get(index - 1..=index).is_some_and(|two| two.iter().all(|one| one.root.is_some()))
    }

    fn note_changes(&mut self, index: usize) {
        let mut changes = std::mem::take(&mut self.changes[index % KEPT]);
        changes.clear();
        if self.has_a_change(index) {
            let (rates, [a, b, c]) =
                (self.rates(index), [2, 1, 0].map(|back| self.points(Source::Drawn, index - back)));
            let four = |points: [[Vec3A; 4]; 3]| {
                let lane = |lane: usize| change_of([points[0][lane], points[1][lane], points[2][lane]], rates);
                let row = |place: usize| f32x4::from_array(lane(place).extend(0.0).to_array());
                let [x, y, z, _] = f32x4::transpose([row(0), row(1), row(2), row(3)]);
                Changes::of([x, y, z])
            };
            let [(a, last_a), (b, last_b), (c, last_c)] = [a, b, c].map(<[Vec3A]>::as_chunks::<4>);
            changes.extend(a.iter().zip(b).zip(c).map(|((a, b), c)| four([*a, *b, *c])));
            let padded = |last: &[Vec3A]| std::array::from_fn(|lane| last.get(lane).copied().unwrap_or_default());
            changes.extend((!last_c.is_empty()).then(|| four([last_a, last_b, last_c].map(padded))));
        }
        self.changes[index % KEPT] = changes;
    }

    /// What turns the step before a sample's, and its own, into velocities.
    fn rates(&self, index: usize) -> [f32; 2] {
        [1.0 / self.samples[index - 1].seconds, 1.0 / self.samples[index].seconds]
    }

    fn changes(&self, index: usize) -> Option<&[Changes]> {
        self.has_a_change(index).then(|| &self.changes[index % KEPT][..])
    }

    /// Where one clip puts each point.
    pub fn of_clip(&mut self, leaf: &Leaf) -> Vec<Vec3A> {
        leaf.measured(self.character).motion.sample(&self.character.body, leaf.phase(), &mut self.pose);
        self.placed()
    }

    /// For each point, how far a sample's step would be out of line if no weight moved: the clips' own jerk, in metres
    /// a second. `None` where the clips are not known.
    pub fn own_misses(&mut self, index: usize) -> Option<Vec<f32>> {
        let Sample { tick, seconds, .. } = self.samples[index];
        let frames = [-2.0, -1.0, 0.0, 1.0].map(|frames| f64::from(frames * seconds));
        is_rebuildable(self.trace.frame(tick))
            .then(|| self.misses_along(index, frames, |poser, later, pose| poser.played_on(tick, later, pose)))
    }

    /// The same if nothing moved but the nodes above the bones, which a game's scripts lean and turn.
    pub fn carried_misses(&mut self, index: usize, ticks: [usize; 4]) -> Option<Vec<f32>> {
        self.character.engine.as_ref().filter(|_| self.trace.has_poses())?;
        self.poser.output(ticks[2], &mut self.pose);
        Some(self.misses_along(index, ticks, |poser, tick, pose| poser.carry(tick, pose)))
    }

    /// For each point, how far the middle step through four poses is out of line.
    fn misses_along<T>(&mut self, index: usize, at: [T; 4], pose: impl Fn(&mut Poser, T, &mut Pose)) -> Vec<f32> {
        let [a, b, c, d] = at.map(|at| {
            pose(&mut self.poser, at, &mut self.pose);
            self.placed()
        });
        let step = |from: &[Vec3A], to: &[Vec3A], point: usize| Vec3::from(to[point] - from[point]);
        let miss = |point| beyond(step(&b, &c, point), [step(&a, &b, point), step(&c, &d, point)]).length();
        (0..a.len()).map(|point| miss(point) / self.samples[index].seconds).collect()
    }

    fn placed(&mut self) -> Vec<Vec3A> {
        self.poser.place(&self.pose, Affine3A::IDENTITY, &mut self.matrices);
        self.character.body.sparse_landmarks().placed(&self.matrices).collect()
    }

    pub fn points(&self, source: Source, index: usize) -> &[Vec3A] {
        &self.rows[source as usize][index % KEPT].points
    }

    /// The square of the velocity that goes so many metres on a sample.
    fn square_for(&self, index: usize, metres: f32) -> f32x4 {
        f32x4::splat((metres / self.samples[index].seconds).powi(2))
    }

    /// Whether [`Self::out_of_line`] has any point.
    pub fn is_out_of_line(&self, index: usize, metres: f32) -> bool {
        self.misses
            .iter()
            .fold(f32x4::ZERO, |most, miss| most.fast_max(*miss))
            .simd_gt(self.square_for(index, metres))
            .any()
    }

    /// The drawn points whose step on the sample in hand may be over so many metres out of line with those beside it.
    /// With `quiet`, only those that may also stand out from those samples. It is a quick look, before any [`Course`].
    pub fn out_of_line(&self, index: usize, metres: f32, quiet: Option<&Quiet>) -> impl Iterator<Item = usize> {
        let least = self.square_for(index, metres);
        let around: [&[Changes]; AROUND.len()] = std::array::from_fn(|place| {
            let near = quiet.filter(|quiet| quiet[place]).and_then(|_| index.checked_add_signed(AROUND[place]));
            near.and_then(|near| self.changes(near)).unwrap_or_default()
        });
        let groups = self.misses.iter().enumerate().filter(move |(_, miss)| miss.simd_gt(least).any());
        let groups = groups.map(move |(group, miss)| {
            let usual_at_most = *miss * (1.0 / (STANDS_OUT * STANDS_OUT));
            let squares = around.iter().filter_map(|changes| Some(changes.get(group)?.square));
            let larger = squares.fold(f32x4::ZERO, |sum, square| sum + (square.simd_gt(usual_at_most) & f32x4::ONE));
            (group, (miss.simd_gt(least) & larger.simd_le(f32x4::splat(RANK as f32))).to_bitmask())
        });
        groups.filter(|(_, lanes)| *lanes != 0).flat_map(|(group, lanes)| {
            (0..4).filter(move |lane| lanes >> lane & 1 == 1).map(move |lane| 4 * group + lane)
        })
    }

    /// Tells whether a point's way from its clips may be over so many metres out of line on a sample.
    pub fn may_stray(&self, index: usize, metres: f32) -> impl Fn(usize) -> bool {
        let side = if self.has_a_change(index) { index } else { index + 1 };
        let [drawn, clips] =
            [Source::Drawn, Source::Clips].map(|source| [2, 1, 0].map(|back| self.points(source, side - back)));
        let (rates, least) = (self.rates(side), (metres / self.samples[index].seconds).powi(2));
        let is_known = clips.iter().all(|points| !points.is_empty());
        move |point| {
            let stray = |row: usize| drawn[row][point] - clips[row][point];
            is_known && change_of([stray(0), stray(1), stray(2)], rates).length_squared() > least
        }
    }

    /// The course of a point, or with `None` the root's in the world.
    pub fn course(&self, source: Source, index: usize, point: Option<usize>) -> Course {
        self.course_within(REACH, source, index, point)
    }

    /// As much of it as is within so many frames.
    #[inline]
    pub fn course_within(&self, reach: isize, source: Source, index: usize, point: Option<usize>) -> Course {
        Course::new(reach, |offset| {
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
