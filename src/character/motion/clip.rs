//! One clip, measured.

use glam::DVec2;

use super::ends::Ends;
use super::root::{self, RootMotion};
use super::{Body, Feet, Span, Track, Travel};
use crate::rig::Clip;
use crate::rig::pose::Pose;
use crate::rig::pose::Sampler;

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
    /// What it plays in place of its spans, from 0 s, if it has been repaired.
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

    /// The same with its travel left in, as its file has it.
    pub fn sample_travelling(&self, body: &Body, phase: f64, pose: &mut Pose) {
        self.sample(body, phase, pose);
        if let Some((root, time)) =
            self.locate(phase * self.length).and_then(|(part, time)| Some((self.roots[part].as_ref()?, time)))
        {
            pose.translate(root.node, root.local_offset(time));
        }
    }
}
