//! Single frames that are wrong: spikes, stray ends, and seams that are a frame off.

use glam::{Affine3A, Vec3};

use super::{Flaw, FlawKind};
use crate::character::motion::{Body, Motion};
use crate::rig::pose::{Pose, key_times};

/// Keys further apart than this many seconds are poses, and no frames.
const LONGEST_FRAME: f64 = 0.1;
const MOST_FRAMES: usize = 4000;
/// A spike or a stray end is at least this share of the height, and so many times the steps beside it.
const SPIKE: f32 = 0.06;
const OVER_ITS_STEPS: f32 = 3.5;
/// A loop that moves less than this share of the height in a frame shows no hitch.
const MOVING: f32 = 0.004;
/// A frame that moves less than this share of those beside it is held.
const HELD: f32 = 0.05;
/// A gap that is one frame's step to within this share of it is a missing frame.
const ONE_STEP: f32 = 0.35;

/// Returns the flaws, and the usual time between frames.
pub(super) fn examine(body: &Body, motion: &Motion) -> (Vec<Flaw>, Option<f64>) {
    let times = frame_times(body, motion);
    let mut gaps: Vec<f64> = times.array_windows().map(|[a, b]| b - a).collect();
    gaps.sort_by(f64::total_cmp);
    let Some(&usual) = gaps.get(gaps.len() / 2).filter(|usual| **usual <= LONGEST_FRAME && gaps.len() >= 5) else {
        return (Vec::new(), None);
    };
    let (mut pose, mut matrices) = (body.rest_pose(), body.matrices());
    let mut place = |pose: &Pose| {
        body.hierarchy.place(pose, Affine3A::IDENTITY, &mut matrices);
        body.sparse_landmarks().place(&matrices)
    };
    let on_frame = |time: &f64| {
        motion.sample(body, time / motion.length, &mut pose);
        place(&pose)
    };
    let points = times.iter().map(on_frame).collect();
    let frames = Frames {
        body,
        rest: place(&body.rest_pose),
        phases: times.iter().map(|time| time / motion.length).collect(),
        points,
    };
    let last = times.len() - 1;
    let is_close = |frame: &usize| times[(frame + 1).min(last)] - times[frame.saturating_sub(1)] <= 2.0 * LONGEST_FRAME;
    let spikes = (1..last).filter(is_close).filter_map(|frame| frames.spike(frame));
    let ends = [[0, 1, 2, 3], [last, last - 1, last - 2, last - 3]].into_iter().filter(|end| is_close(&end[0]));
    let mut found: Vec<Flaw> = ends.filter_map(|end| frames.stray_end(end)).collect();
    // A clip that spikes again and again is meant to tremble.
    found.extend(Some(spikes.collect::<Vec<_>>()).filter(|spikes| spikes.len() <= 3).into_iter().flatten());
    found.extend(frames.seam().filter(|_| is_close(&0) && is_close(&last)));
    (found, Some(usual))
}

/// The key times in seconds from the clip's start, with both ends.
pub(in crate::character::motion) fn frame_times(body: &Body, motion: &Motion) -> Vec<f64> {
    let (mut times, mut elapsed) = (vec![0.0], 0.0);
    for span in &motion.spans {
        let keys =
            key_times(&body.clip_of(span).channels).into_iter().filter(|time| (span.start..span.end).contains(time));
        times.extend(keys.map(|time| elapsed + time - span.start));
        elapsed += span.length();
        times.push(elapsed);
    }
    times.dedup_by(|later, earlier| *later - *earlier < 1e-3);
    if times.len() > MOST_FRAMES { Vec::new() } else { times }
}

struct Frames<'a> {
    body: &'a Body,
    phases: Vec<f64>,
    /// The landmarks on each frame, and in the rest pose.
    points: Vec<Vec<Vec3>>,
    rest: Vec<Vec3>,
}

/// The landmark that is furthest by some measure, and how far.
#[derive(Clone, Copy, Default)]
struct Furthest {
    point: usize,
    size: f32,
}

fn furthest(count: usize, distance: impl Fn(usize) -> f32) -> Furthest {
    let all = (0..count).map(|point| Furthest { point, size: distance(point) });
    all.fold(Furthest::default(), |best, next| if next.size > best.size { next } else { best })
}

impl Frames<'_> {
    fn flaw(&self, kind: FlawKind, frame: usize, Furthest { point, size }: Furthest) -> Flaw {
        Flaw { kind, phase: self.phases[frame], node: self.body.sparse_landmarks().node(point), size: size.into() }
    }

    fn step(&self, from: usize, to: usize, point: usize) -> Vec3 {
        self.points[to][point] - self.points[from][point]
    }

    fn largest_step(&self, from: usize, to: usize) -> Furthest {
        furthest(self.rest.len(), |point| self.step(from, to, point).length())
    }

    fn spike(&self, frame: usize) -> Option<Flaw> {
        let (earlier, later) = (frame.saturating_sub(2), (frame + 2).min(self.points.len() - 1));
        let stray = |point: usize| {
            let size = (self.step(frame - 1, frame, point) + self.step(frame + 1, frame, point)).length() / 2.0;
            let beside = self.step(earlier, frame - 1, point).length().max(self.step(frame + 1, later, point).length());
            let across = self.step(frame - 1, frame + 1, point).length() / 2.0;
            if size > OVER_ITS_STEPS * beside.max(across) { size } else { 0.0 }
        };
        let worst = Some(furthest(self.rest.len(), stray)).filter(|worst| worst.size > SPIKE * self.body.height)?;
        Some(self.flaw(FlawKind::Spike, frame, worst))
    }

    /// `frames` go inward from an end.
    fn stray_end(&self, [end, next, third, fourth]: [usize; 4]) -> Option<Flaw> {
        let worst = self.largest_step(next, end);
        let usual = self.largest_step(next, third).size.max(self.largest_step(third, fourth).size);
        let from_rest = |frame: usize| {
            furthest(self.rest.len(), |point| {
                (self.points[frame][point] - self.points[frame][0] - self.rest[point] + self.rest[0]).length()
            })
            .size
        };
        let is_bind_pose = from_rest(end) < 0.1 * worst.size;
        // A hit or a shot may well begin with a snap. A loop's own ends agree.
        let is_stray =
            worst.size > (SPIKE * self.body.height).max(if is_bind_pose { 2.0 } else { 2.0 * OVER_ITS_STEPS } * usual);
        let other_end = if end == 0 { self.points.len() - 1 } else { 0 };
        let loops_without_it = self.largest_step(next, other_end).size < 2.0 * usual;
        (is_stray && (is_bind_pose || loops_without_it))
            .then(|| self.flaw(FlawKind::StrayEnd { is_bind_pose }, end, worst))
    }

    fn seam(&self) -> Option<Flaw> {
        let last = self.points.len() - 1;
        let (gap, moving) = (self.largest_step(last, 0), MOVING * self.body.height);
        let miss = |point: usize| {
            (self.step(last, 0, point) - (self.step(last - 1, last, point) + self.step(0, 1, point)) / 2.0).length()
        };
        if gap.size > moving {
            return (furthest(self.rest.len(), miss).size < ONE_STEP * gap.size)
                .then(|| self.flaw(FlawKind::FrameShort, last, gap));
        }
        let steps: Vec<_> = (0..last).map(|frame| self.largest_step(frame, frame + 1)).collect();
        let beside = |frame: usize| [frame + last - 1, frame + 1].map(|other| steps[other % last]);
        let is_held = |frame: &usize| {
            beside(*frame).iter().all(|step| step.size > moving && steps[*frame].size < HELD * step.size)
        };
        // Stepped animation holds frames throughout.
        match (0..last).filter(is_held).collect::<Vec<_>>()[..] {
            [frame] if frame == 0 || frame == last - 1 => Some(self.flaw(FlawKind::HeldFrame, frame, beside(frame)[1])),
            _ => None,
        }
    }
}
