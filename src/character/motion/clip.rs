//! One clip, measured.

use glam::{Affine3A, DVec2, Vec3};

use super::root::{self, RootMotion};
use super::{Body, Feet, Span, Track, Travel};
use crate::rig::Clip;
use crate::rig::pose::{Pose, Sampler};

/// Spans played one after another, with their travel taken out. With no spans it is the rest pose.
#[derive(Debug)]
pub(crate) struct Motion {
    pub spans: Vec<Span>,
    roots: Vec<Option<RootMotion>>,
    /// In seconds; 0 for a held pose.
    pub length: f64,
    /// The root motion, if the clip travels.
    pub travel: Option<Travel>,
    /// Where the feet are throughout.
    pub track: Track,
    pub ends: Ends,
    /// For a repaired motion, the keys that play in place of its spans, from 0 s.
    pub mended: Option<(Clip, Sampler)>,
}

impl Motion {
    pub fn measure(body: &Body, feet: &Feet, spans: Vec<Span>) -> Self {
        let roots: Vec<_> = spans.iter().map(|span| RootMotion::find(body, feet, span)).collect();
        let length = spans.iter().map(Span::length).sum();
        let travel = root::joined_travel(&spans, &roots);
        Self { spans, roots, length, travel, track: Track::default(), ends: Ends::default(), mended: None }
            .with_track(body, feet)
    }

    /// The same motion with other keys, from which its travel has been taken out.
    pub fn with_keys(&self, body: &Body, feet: &Feet, keys: Clip) -> Self {
        let (sampler, Self { spans, roots, travel, length, .. }) = (Sampler::new(&body.rig.skeleton, &keys), self);
        let (spans, roots, travel, (track, ends)) = (spans.clone(), roots.clone(), travel.clone(), Default::default());
        Self { spans, roots, travel, length: *length, track, ends, mended: Some((keys, sampler)) }
            .with_track(body, feet)
    }

    fn with_track(mut self, body: &Body, feet: &Feet) -> Self {
        self.ends = Ends::measure(body, feet, &self);
        self.track = Track::measure(body, feet, &self);
        self
    }

    /// The length that playback uses: a held pose is timed as if it lasted 1 s.
    pub fn duration(&self) -> f64 {
        if self.length > 0.0 { self.length } else { 1.0 }
    }

    /// The mean velocity of its root motion, or else the one that its feet imply.
    pub fn velocity(&self) -> DVec2 {
        self.travel.as_ref().map_or(self.track.implied_velocity, |travel| travel.per_lap() / self.duration())
    }

    /// The node whose travel is taken out.
    pub fn root(&self) -> Option<usize> {
        self.roots.iter().flatten().map(|root| root.node).next()
    }

    /// The span that plays so many seconds in, and the time on its file's axis.
    pub fn locate(&self, mut seconds: f64) -> Option<(usize, f64)> {
        for (index, span) in self.spans.iter().enumerate() {
            if seconds < span.length() || index + 1 == self.spans.len() {
                return Some((index, (span.start + seconds).clamp(span.start, span.end)));
            }
            seconds -= span.length();
        }
        None
    }

    /// The pose at `phase`, from 0 to 1.
    pub fn sample(&self, body: &Body, phase: f64, pose: &mut Pose) {
        if let Some((_, sampler)) = &self.mended {
            return sampler.sample(&body.rig.skeleton, phase * self.length, pose);
        }
        let Some((part, time)) = self.locate(phase * self.length) else { return pose.copy_from(&body.rest_pose) };
        body.sample_span(&self.spans[part], time, pose);
        if let Some(root) = &self.roots[part] {
            pose.translate(root.node, -root.local_offset(time));
        }
    }

    /// The pose that an additive layer takes from the others: the first, unless the clip's file names another.
    pub fn sample_reference(&self, body: &Body, pose: &mut Pose) {
        let named = self.spans.first().and_then(|span| Some((span, body.clip_of(span).additive_reference?)));
        let Some((span, time)) = named else { return self.sample(body, 0.0, pose) };
        body.sample_span(span, time, pose);
        if let Some(root) = &self.roots[0] {
            pose.translate(root.node, -root.local_offset(time));
        }
    }

    /// The pose at `phase` with the travel left in, as the file has it.
    pub fn sample_travelling(&self, body: &Body, phase: f64, pose: &mut Pose) {
        self.sample(body, phase, pose);
        if let Some((root, time)) =
            self.locate(phase * self.length).and_then(|(part, time)| Some((self.roots[part].as_ref()?, time)))
        {
            pose.translate(root.node, root.local_offset(time));
        }
    }
}

/// A clip that ends further than this share of the height from where it began was never meant to loop.
const WIDE_OPEN: f32 = 0.1;
/// A gap of this share is a seam, and so is a turn of ten times as many radians.
const SEAM: f32 = 0.002;

/// How a clip's last pose compares with its first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ends {
    /// Whether the clip ends in quite another pose, as a death does.
    pub are_far_apart: bool,
    /// Whether any joint is seen to jump as it loops.
    pub has_a_seam: bool,
    /// How far the body has turned about +Y, in degrees.
    pub turn: f32,
}

impl Ends {
    fn measure(body: &Body, feet: &Feet, motion: &Motion) -> Self {
        let mut pose = body.rest_pose();
        let [first, last] = [0.0, 1.0].map(|phase| {
            let mut matrices = body.matrices();
            motion.sample(body, phase, &mut pose);
            body.hierarchy.place(&pose, Affine3A::IDENTITY, &mut matrices);
            matrices
        });
        let nodes = || (0..first.len()).filter(|&node| body.shapes[node]);
        let are_far_apart =
            nodes().any(|node| first[node].translation.distance(last[node].translation) > WIDE_OPEN * body.height);
        let has_a_seam = nodes().any(|node| {
            let [first, last] = [first[node], last[node]];
            first.translation.distance(last.translation) > SEAM * body.height
                || !first.matrix3.abs_diff_eq(last.matrix3, 10.0 * SEAM * first.matrix3.y_axis.length())
        });
        let hips = nodes().rfind(|&node| root::carries_all(body, feet, node));
        let turn = hips.map(|hips| {
            let ahead = (last[hips].matrix3 * first[hips].matrix3.inverse()) * Vec3::Z;
            ahead.x.atan2(ahead.z).to_degrees()
        });
        Self { are_far_apart, has_a_seam, turn: turn.filter(|turn| turn.is_finite()).unwrap_or(0.0) }
    }
}
