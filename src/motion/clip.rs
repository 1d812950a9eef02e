//! One clip, measured.

use glam::DVec2;



use super::ends::Ends;
use super::root::{self, RootMotion};
use super::{Body, Feet, Span, Track, Travel};
use crate::pose::Pose;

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
    
}

impl Motion {
    pub fn measure(body: &Body, feet: &Feet, spans: Vec<Span>) -> Self {
        let roots: Vec<_> = spans.iter().map(|span| RootMotion::find(body, feet, span)).collect();
        let length = spans.iter().map(Span::length).sum();
        let travel = root::joined_travel(&spans, &roots);
        let mut motion = Self {
            spans,
            roots,
            length,
            travel,
            track: Track::default(),
            ends: Ends::default(),
            
        };
        motion.ends = Ends::measure(body, feet, &motion);
        motion.track = Track::measure(body, feet, &motion);
        motion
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
        let Some((part, time)) = self.locate(phase * self.length) else { return pose.copy_from(&body.rest_pose) };
        body.sample(self.spans[part].clip, time, pose);
        if let Some(root) = &self.roots[part] {
            pose.translate(root.node, -root.local_offset(time));
        }
    }
}
